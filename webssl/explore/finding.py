"""The pages of a crawl that are most like a few examples, or about some words."""

import heapq
import os
import warnings
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any, NamedTuple, TypeVar

import numpy as np

from webssl.crawl.crawl import Crawl, CrawlInMemory, Name
from webssl.crawl.opening import Pages, open_pages
from webssl.crawl.sources import read_pages
from webssl.errors import LabelsError, SourceError, WebsslError
from webssl.explore.about import aboutness, mentions
from webssl.explore.atlas import Atlas
from webssl.explore.ranking import rank_pages, relevance
from webssl.explore.titles import titles
from webssl.explore.unstudied import judge_unstudied
from webssl.labels.classes import class_key, is_catch_all
from webssl.labels.matching import LabelRow, Labels, label_rows, match_all, match_labels
from webssl.model.examples import gather_examples
from webssl.output.progress import Advance, no_progress
from webssl.records import Page, ParsedPage

SHORTLIST = 2000
LEFTOVER = -1.0  # the score of a copy, and of a page without text

Result = TypeVar("Result")
Example = str | os.PathLike[str] | Page | ParsedPage


class Match(NamedTuple):
    """A page that was found. An average page scores about 0, the best up to about 1, and copies and blank pages -1."""

    url: str
    score: float
    title: str


def find_pages(
    pages: Pages,
    like: Example | Iterable[Example] = (),
    *,
    about: str = "",
    labels: Labels = (),
    wanted: Any = None,
    n: int | None = 50,
    encoder: str = "auto",
    seed: int = 0,
    jobs: int | None = None,
    advance: Advance = no_progress,
) -> list[Match]:
    """The `n` best pages, best first, or all of them for None. Examples and labelled pages are left out.

    Parameters
    ----------
    pages
        The crawl.
    like
        Examples: URLs of the crawl, or files or pages from elsewhere.
    about
        Words that describe what is wanted.
    labels
        Verdicts on pages, by URL. Those of one class are more examples, and all others are not wanted.
    wanted
        That class. By default it is the one that is not called "no", "other" or the like, or else the one that fits
        `like` and `about` best.
    encoder, seed, jobs, advance
        As for `group_pages`.

    Examples
    --------
    >>> from webssl import find_pages, load_corpus
    >>> corpus = load_corpus("sample")
    >>> courses = [url for url, label in corpus.labels.items() if label == "course"]
    >>> {corpus.labels[match.url] for match in find_pages(corpus.pages, courses[:3], n=5, encoder="none")}
    {'course'}
    """
    examples = [like] if isinstance(like, str | os.PathLike | Page | ParsedPage) else list(like)
    rows, about = label_rows(labels), about.strip()
    require_query(examples, about, rows)
    with open_pages(pages, jobs) as own:
        known = match_all(rows, own.names())
        liked, crawl = _with_examples(own, examples)

        mentioned = mentions(crawl, about) if about else {}
        chosen = {*liked, *known, *_highest(mentioned, SHORTLIST)}

        def study(urls: set[str]) -> tuple[Atlas, np.ndarray | None]:
            atlas = Atlas(gather_examples(crawl, dict.fromkeys(urls, ""), "full", seed, encoder, jobs), advance)
            return atlas, aboutness(atlas, about, mentioned) if about else None

        atlas, by_words = study(chosen)
        fit = relevance(atlas, liked, (), by_words) if known and (liked or about) else None
        wanted = _wanted_class(atlas, known, fit, wanted, about)
        liked |= {url for url in known if known[url] == wanted}
        unliked = known.keys() - liked
        # Of a large crawl, the pages that look best by their terms join the studied ones, and all are ranked again.
        first = relevance(atlas, liked, unliked, by_words)
        if estimates := judge_unstudied(crawl, atlas, first[:, None], _only_column).verdicts:
            atlas, by_words = study(chosen.union(_highest(estimates, SHORTLIST)))
        scores = {url: LEFTOVER for url, _ in crawl.names()} | estimates | dict.fromkeys(atlas.rows, LEFTOVER)
        scores |= rank_pages(atlas, liked, unliked, by_words)
        for url in liked | unliked:
            del scores[url]
        best = _highest(scores, len(scores) if n is None else n)
        title_of = titles(crawl, set(best))
    return [Match(url, round(scores[url], 4), title_of[url]) for url in best]


def require_query(like: Collection[Example], about: str, labels: Collection[LabelRow]) -> None:
    if not (like or about.strip() or labels):
        raise WebsslError("There is nothing to look for. Give examples with --like, words with --about, or --labels.")


def _with_examples(crawl: Crawl, examples: list[Example]) -> tuple[set[str], Crawl]:
    """The examples' URLs, and the crawl with those that it lacks."""
    typed = [LabelRow(os.fspath(each), "") for each in examples if isinstance(each, str | os.PathLike)]
    found, elsewhere = match_labels(typed, crawl.names())
    given = [[each] for each in examples if isinstance(each, Page | ParsedPage)]
    guests: dict[str, ParsedPage] = {}
    for some in [*given, *(_pages_of_file(row.url) for row in elsewhere)]:
        with open_pages(some, 1) as parsed:  # type: ignore[arg-type]
            guests |= {page.url: page for page in parsed}
    urls = {*found, *guests}
    if guests:
        for url, _ in crawl.names():
            guests.pop(url, None)
    return urls, _CrawlWithGuests(crawl, CrawlInMemory(guests.values())) if guests else crawl


def _pages_of_file(name: str) -> list[Page]:
    if not os.path.exists(name):
        raise SourceError(f"{name}: is neither a page of the crawl nor a file. `webssl pages` lists the URLs.")
    if not (pages := list(read_pages(name))):
        raise SourceError(f"{name}: holds no page. Give a saved web page, or a URL of the crawl.")
    return pages


@dataclass(frozen=True)
class _CrawlWithGuests:
    crawl: Crawl
    guests: Crawl

    def map(self, function: Callable[[list[ParsedPage]], Result]) -> Iterator[Result]:
        return chain(self.crawl.map(function), self.guests.map(function))

    def names(self) -> Iterator[Name]:
        return chain(self.crawl.names(), self.guests.names())

    def __iter__(self) -> Iterator[ParsedPage]:
        return chain(self.crawl, self.guests)

    def __len__(self) -> int:
        return len(self.crawl) + len(self.guests)


def _wanted_class(atlas: Atlas, labels: Mapping[str, Any], fit: np.ndarray | None, named: Any, about: str) -> Any:
    """Which class of the labels is looked for, or None. `fit` is each row's relevance by the rest of the query."""
    classes = {class_key(str(label)): label for label in sorted(set(labels.values()), key=str)}
    listed = ", ".join(map(str, classes.values())) or "none"
    if named is not None and class_key(str(named)) not in classes:
        raise LabelsError(f"No page is labelled {str(named)!r}. The classes of the labels are: {listed}.")
    if (key := class_key(about if named is None else str(named))) in classes:
        return classes[key]
    candidates = [label for key, label in classes.items() if not is_catch_all(key, n_classes=2)]
    if len(candidates) == 1 or not labels or (not candidates and fit is not None):
        return next(iter(candidates), None)
    if fit is None:
        raise LabelsError(f"The labels do not say which class to look for ({listed}). Give --class, or --like.")
    best = max(candidates, key=partial(_mean_score, atlas, fit, labels))
    warnings.warn(f"Of the labelled classes, {str(best)!r} fits best. Choose another with --class.", stacklevel=3)
    return best


def _mean_score(atlas: Atlas, scores: np.ndarray, labels: Mapping[str, Any], label: Any) -> float:
    return float(
        np.mean([scores[atlas.rows[url]] if url in atlas.rows else 0 for url in labels if labels[url] == label])
    )


def _highest(scores: Mapping[str, float], n: int) -> list[str]:
    return heapq.nsmallest(n, scores, key=lambda url: (-scores[url], url))


def _only_column(estimates: np.ndarray) -> list[float]:
    return estimates[:, 0].tolist()
