"""What a crawl holds: its pages in groups, once by kind and once by subject."""

from collections import Counter
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.cluster.vq import kmeans, vq
from scipy.special import rel_entr

from webssl.crawl.opening import Pages, open_pages
from webssl.errors import WebsslError
from webssl.explore.atlas import Atlas
from webssl.explore.unstudied import judge_unstudied
from webssl.features.topics import unit_rows
from webssl.model.examples import gather_examples
from webssl.output.progress import Advance, no_progress

MOST_GROUPS = 500
PAGES_A_GROUP = 3  # at least, on average
STARTS = 5
WORDS_A_GROUP = 8
WORDS_A_NAME = 3
TYPICAL_PAGES = 3
COPIED_PAGES_SHOWN = 5
NO_TEXT = "no text"


class Group(NamedTuple):
    """Its number and first words, the words that tell it from the rest, and its pages, the most typical first.

    `points` place the first of those pages, which were studied: the nearer two are, the more alike.
    """

    name: str
    words: list[str]
    urls: list[str]
    points: np.ndarray


class Groupings(NamedTuple):
    """Two groupings of the same pages, the largest groups first, and the pages that are in neither.

    `copies` gives the URL of each copy's original.
    """

    kinds: list[Group]
    subjects: list[Group]
    without_text: list[str]
    copies: dict[str, str]

    def by_page(self) -> dict[str, tuple[str, str]]:
        """The names of every page's kind and subject. A copy has its original's."""
        kinds, subjects = ({url: group.name for group in each for url in group.urls} for each in self.named().values())
        names = {url: (kinds[url], subjects[url]) for url in kinds} | dict.fromkeys(self.without_text, (NO_TEXT,) * 2)
        return names | {url: names[original] for url, original in self.copies.items()}

    def named(self) -> dict[str, list[Group]]:
        return {"kind": self.kinds, "subject": self.subjects}

    def summary(self) -> str:
        return (
            f"Pages in groups: {sum(len(group.urls) for group in self.kinds):,}. "
            f"Copies: {len(self.copies):,}. Pages without text: {len(self.without_text):,}."
        )

    def apart(self) -> list[tuple[str, list[str]]]:
        """The pages without text and the copies of the most copied pages, each with a phrase that says so."""
        apart = [("without text", self.without_text)] if self.without_text else []
        for original, _ in Counter(self.copies.values()).most_common(COPIED_PAGES_SHOWN):
            apart.append((f"copied from {original}", [url for url in self.copies if self.copies[url] == original]))
        return apart


def group_pages(
    pages: Pages,
    n: int = 20,
    *,
    encoder: str = "auto",
    seed: int = 0,
    jobs: int | None = None,
    advance: Advance = no_progress,
) -> Groupings:
    """Group a crawl by kind of page, and again by subject. It needs no labels.

    Parameters
    ----------
    pages
        The crawl.
    n
        The most groups in each grouping.
    encoder
        The pretrained model that gives a page's meaning: "auto", "none", a name on the Hugging Face hub, or a folder.
    seed
        One seed gives one result.
    jobs
        Processes to use. By default all cores.
    advance
        Is called with the number of pages that each step has encoded, to show progress.

    Examples
    --------
    >>> from webssl import group_pages, load_corpus
    >>> groupings = group_pages(load_corpus("sample").pages, 4, encoder="none")
    >>> len(groupings.kinds), len(groupings.by_page())
    (4, 300)
    """
    if not 1 <= n <= MOST_GROUPS:
        raise WebsslError(f"{n:,} groups cannot be made. Ask for 1 to {MOST_GROUPS}.")
    with open_pages(pages, jobs) as crawl:
        atlas = Atlas(gather_examples(crawl, {}, "full", seed, encoder, jobs), advance)
        kinds, subjects, without_text, copies = find_groups(atlas, n)
        likeness = np.hstack([atlas.kinds @ _centres(kinds).T, atlas.subjects @ _centres(subjects).T])
        rest = judge_unstudied(crawl, atlas, likeness, partial(_nearest_groups, len(kinds)))
    for url, (kind, subject) in rest.verdicts.items():
        kinds[kind].urls.append(url)
        subjects[subject].urls.append(url)
    return Groupings(_numbered(kinds), _numbered(subjects), without_text + rest.without_text, copies | rest.copies)


def find_groups(atlas: Atlas, n: int = 20) -> Groupings:
    """The groups of the studied pages."""
    kinds, subjects = (_numbered(_groups(atlas, points, n)) for points in (atlas.kinds, atlas.subjects))
    return Groupings(kinds, subjects, atlas.without_text, atlas.copies)


def _groups(atlas: Atlas, points: np.ndarray, n: int) -> list[Group]:
    n = max(1, min(n, len(points) // PAGES_A_GROUP))
    centres, _ = kmeans(points, n, STARTS, thresh=1e-4, seed=atlas.examples.seed)
    nearest, distances = vq(points, centres)
    codes, typical_first = np.unique(nearest, return_inverse=True)[1], np.argsort(distances, kind="stable")
    members = (typical_first[codes[typical_first] == code] for code in range(codes.max() + 1))
    return [
        Group("", words, [atlas.urls[row] for row in rows], points[rows])
        for rows, words in zip(members, _telling_words(atlas, codes), strict=True)
    ]


def _telling_words(atlas: Atlas, codes: np.ndarray) -> list[list[str]]:
    """Words that many of a group's pages have, and few others: each word's part in the Kullback-Leibler divergence."""
    scores: list[Counter[str]] = [Counter() for _ in range(codes.max() + 1)]
    for view in ("text", "headings"):
        terms, presence = atlas.examples.vocabularies[view].terms, atlas.terms(view)
        overall = presence.getnnz(axis=0) / len(codes)
        for code, own in enumerate(scores):
            shares = presence[codes == code].getnnz(axis=0) / np.sum(codes == code)
            parts = rel_entr(shares, overall + 1 / len(codes)) * (1 - overall)
            best = np.argsort(-parts, kind="stable")[: 5 * WORDS_A_GROUP]
            own.update({terms[at]: parts[at] for at in best if shares[at] and terms[at][1:] and "#" not in terms[at]})
    return [[word for word, _ in own.most_common(WORDS_A_GROUP)] for own in scores]


def _numbered(groups: list[Group]) -> list[Group]:
    largest_first = enumerate(sorted(groups, key=lambda group: -len(group.urls)), 1)
    return [group._replace(name=" ".join([str(at), *group.words[:WORDS_A_NAME]])) for at, group in largest_first]


def _centres(groups: list[Group]) -> np.ndarray:
    return unit_rows(np.array([group.points.mean(axis=0) for group in groups]))


def _nearest_groups(n_kinds: int, likeness: np.ndarray) -> list[list[int]]:
    return np.column_stack([part.argmax(axis=1) for part in np.hsplit(likeness, [n_kinds])]).tolist()
