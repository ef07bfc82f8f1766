"""The labels likeliest to be wrong.

Several judges score each labelled page from the other labels alone. A softmax weighs the judges by how well they
foretell the labels, allowing that some labels are noise. Then all is done again, trusting suspect labels less.
"""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from webssl.crawl.opening import Pages, open_pages
from webssl.explore.atlas import Atlas
from webssl.explore.titles import titles
from webssl.features.terms.views import SUBJECT_VIEW
from webssl.labels.matching import Labels, label_rows, match_all
from webssl.model.classes import class_codes, require_classes
from webssl.model.examples import gather_examples
from webssl.output.progress import Advance, no_progress

ROUNDS = 3
NOISE = 0.1  # the share of labels taken to be wrong, before any evidence
LABELS_A_PANEL = 1000  # the work grows as the cube of this
VOTE_TEMPERATURE = 0.125
JUDGE_PENALTY = 0.1


class Suspect(NamedTuple):
    """A label, the class that the other labels point to, and roughly the probability that the label is wrong.

    A page without text cannot be judged, and has no `guess`.
    """

    url: str
    label: Any
    guess: Any
    score: float
    title: str = ""


def audit_labels(
    pages: Pages,
    labels: Labels,
    n: int | None = 20,
    *,
    encoder: str = "auto",
    seed: int = 0,
    jobs: int | None = None,
    advance: Advance = no_progress,
) -> list[Suspect]:
    """The `n` labels likeliest to be wrong, likeliest first, or all of them for None.

    Parameters
    ----------
    pages
        The crawl. Its unlabelled pages help.
    labels
        The class of some pages, by URL.
    encoder, seed, jobs, advance
        As for `group_pages`.

    Examples
    --------
    >>> from webssl import audit_labels, load_corpus
    >>> corpus = load_corpus("sample")
    >>> labels = dict(list(corpus.labels.items())[::5])
    >>> slip = next(url for url in labels if labels[url] == "course")
    >>> [worst] = audit_labels(corpus.pages, labels | {slip: "student"}, 1, encoder="none")
    >>> worst.url == slip, worst.guess
    (True, 'course')
    """
    with open_pages(pages, jobs) as crawl:
        known = match_all(label_rows(labels), crawl.names())
        require_classes(known.values())
        suspects = rank_suspects(Atlas(gather_examples(crawl, known, "full", seed, encoder, jobs), advance), known)[:n]
        title_of = titles(crawl, {suspect.url for suspect in suspects})
    return [suspect._replace(title=title_of[suspect.url]) for suspect in suspects]


def rank_suspects(atlas: Atlas, labels: Mapping[str, Any]) -> list[Suspect]:
    """Every label, the likeliest to be wrong first, without titles. With under two classes there are none."""
    urls = sorted(url for url in labels if url in atlas.rows)
    classes, y = class_codes(urls, labels)
    if len(classes) < 2 or not urls:
        return []
    # Copies with one label are judged as one, or they would vouch for each other.
    cases = np.column_stack([[atlas.rows[url] for url in urls], y]).astype(int)
    cases, places = np.unique(cases, axis=0, return_inverse=True)
    by_name, guesses, wrong = _likeness_to_names(atlas, classes), np.zeros(len(cases), int), np.zeros(len(cases))
    shuffled = np.random.default_rng(atlas.examples.seed).permutation(len(cases))
    for panel in np.array_split(shuffled, 1 + len(cases) // LABELS_A_PANEL):
        rows, codes = cases[panel].T
        guesses[panel], wrong[panel] = _judge(atlas, rows, np.eye(len(classes))[codes], by_name[rows])
    suspects = [
        Suspect(url, labels[url], classes[guesses[at]], wrong[at]) for url, at in zip(urls, places, strict=True)
    ]
    suspects += [Suspect(url, labels[url], None, NOISE) for url in sorted(labels) if url not in atlas.rows]
    return [each._replace(score=round(float(each.score), 4)) for each in sorted(suspects, key=lambda each: -each.score)]


def _judge(atlas: Atlas, rows: np.ndarray, truth: np.ndarray, by_name: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each page's likeliest class, and the probability that its label is wrong."""
    words = atlas.terms(SUBJECT_VIEW)[rows]
    clouds = [points[rows] @ points[rows].T for points in (atlas.kinds, atlas.subjects)]
    trust = np.ones(len(rows))
    for _ in range(ROUNDS):
        trusted = truth * trust[:, None]
        others = trusted.sum(axis=0) - trusted  # the size of each class, without the page that is judged
        opinions = [by_name, np.log(others + 0.5) / 4, _ridge(2 * (words @ words.T).toarray(), truth, trust)]
        for likeness in clouds:
            mean_likeness = (likeness @ trusted - likeness.diagonal()[:, None] * trusted) / (others + 1)
            opinions += [mean_likeness, _vote(likeness, trusted), _ridge(likeness, truth, trust)]
        probabilities = _stacked(np.stack(opinions, axis=-1), truth)
        right, wrong = _ways_to_label(probabilities, truth)
        trust = np.maximum(right / (right + wrong), 1e-3)
    return probabilities.argmax(axis=1), wrong / (right + wrong)


def _likeness_to_names(atlas: Atlas, classes: tuple[Any, ...]) -> np.ndarray:
    """A class's name is a judge that no wrong label can sway. Where names say nothing, it gets no weight."""
    likeness = atlas.likeness_to([re.sub(r"[\W_]+", " ", str(label)).strip() for label in classes])
    return np.zeros((len(atlas.urls), len(classes))) if likeness is None else 3 * likeness


def _vote(likeness: np.ndarray, trusted: np.ndarray) -> np.ndarray:
    """The nearer a neighbour, the more its label counts."""
    votes = (np.exp(likeness / VOTE_TEMPERATURE) * (1 - np.eye(len(likeness)))) @ trusted + 1e-9
    return np.log(votes / votes.sum(axis=1, keepdims=True) + 0.01) / 4


def _ridge(likeness: np.ndarray, truth: np.ndarray, trust: np.ndarray) -> np.ndarray:
    """Kernel ridge regression, whose leave-one-out predictions have a closed form."""
    inverse = np.linalg.inv(likeness + np.diag(1 / trust))
    targets = truth - np.average(truth, axis=0, weights=trust)
    return targets - inverse @ targets / inverse.diagonal()[:, None]


def _stacked(opinions: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Class probabilities from opinions, which are by page, class and judge."""

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        probabilities = softmax(opinions @ weights, axis=1)
        right, wrong = _ways_to_label(probabilities, truth)
        pull = (right - right * NOISE / (1 - NOISE) / (truth.shape[1] - 1)) / (right + wrong)
        gradient = np.tensordot(pull[:, None] * (probabilities - truth), opinions, 2)
        return JUDGE_PENALTY * weights @ weights - np.log(right + wrong).sum(), 2 * JUDGE_PENALTY * weights + gradient

    n_judges = opinions.shape[2]
    return softmax(opinions @ minimize(loss, np.ones(n_judges), jac=True, bounds=[(0, None)] * n_judges).x, axis=1)


def _ways_to_label(probabilities: np.ndarray, truth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The probability that each page got its label rightly, and that it got it by a slip."""
    own = (probabilities * truth).sum(axis=1)
    return (1 - NOISE) * own, NOISE * (1 - own) / (truth.shape[1] - 1)
