"""How like a few examples each page of an atlas is."""

from collections.abc import Collection, Sequence

import numpy as np
from scipy.special import expit

from webssl.errors import WebsslError
from webssl.explore.atlas import Atlas

GATE_SLOPE = 6
LEAD_OF_SUBJECTS = 0.05
PLAIN_MEANING = 0.7  # beside the smoothed subjects, which blur fine differences
RIDGE_PENALTY = 1.5
FEEDBACK_PAGES = 30
FEEDBACK_WEIGHT = 0.1  # of a page that is only guessed to be wanted
ABOUTNESS = 0.25
PAGES_A_GUESS = 20  # a small crawl has few wanted pages to feed back


def rank_pages(
    atlas: Atlas, like: Collection[str], unlike: Collection[str] = (), about: np.ndarray | None = None
) -> list[tuple[str, float]]:
    """The URL and score of each page, best first, without the examples and any copies."""
    scores = relevance(atlas, like, unlike, about)
    given = {atlas.rows.get(url) for url in (*like, *unlike)}
    return [(atlas.urls[row], float(scores[row])) for row in np.argsort(-scores, kind="stable") if row not in given]


def relevance(atlas: Atlas, like: Collection[str], unlike: Collection[str], about: np.ndarray | None) -> np.ndarray:
    """A score for each row: about 0 for an average page, and up to about 1. `about` is each row's `aboutness`."""
    wanted, unwanted = (sorted({atlas.rows[url] for url in urls if url in atlas.rows}) for urls in (like, unlike))
    if not wanted and about is None:
        raise WebsslError("The examples have no text to go by. Give others; `webssl pages` shows what was read.")
    # Words name a subject more often than a kind.
    kind = _weight_of_kind(atlas, wanted) if wanted else 0.1
    subjects = [atlas.subjects] if atlas.meaning is None else [atlas.subjects, PLAIN_MEANING * atlas.meaning]
    points = np.hstack([kind**0.5 * atlas.kinds, *((1 - kind) ** 0.5 * each for each in subjects)])
    by_words = 0 if about is None else ABOUTNESS * about
    scores = by_words + _regression(points, wanted, unwanted)
    # Pseudo-relevance feedback: the best pages are taken for more examples, of little weight.
    best = np.argsort(-scores, kind="stable")
    guessed = best[~np.isin(best, wanted + unwanted)][: min(FEEDBACK_PAGES, len(best) // PAGES_A_GUESS)]
    if not wanted:
        guessed = guessed[scores[guessed] > scores.max() / 2]
    return by_words + _regression(points, wanted, unwanted, guessed.tolist())


def _weight_of_kind(atlas: Atlas, rows: list[int]) -> float:
    """The examples show what is meant: they lie closer together in the cloud that matters."""
    kinds, subjects = (_mean_cosine(points[rows]) for points in (atlas.kinds, atlas.subjects))
    return float(expit(GATE_SLOPE * (kinds - subjects - LEAD_OF_SUBJECTS)))


def _mean_cosine(points: np.ndarray) -> float:
    """Over pairs of different points."""
    return ((points.sum(axis=0) ** 2).sum() - (points**2).sum()) / max(1, len(points) * (len(points) - 1))


def _regression(points: np.ndarray, wanted: list[int], unwanted: list[int], guessed: Sequence[int] = ()) -> np.ndarray:
    """Ridge regression with no intercept. The points are centred, so the crawl itself is the negative example."""
    sizes = len(wanted), len(unwanted), len(guessed)
    known, importance = points[[*wanted, *unwanted, *guessed]], np.repeat([1, 1, FEEDBACK_WEIGHT], sizes)
    weighted = known.T * importance
    weights = np.linalg.solve(
        weighted @ known + RIDGE_PENALTY * np.eye(len(weighted)), weighted @ np.repeat([1, 0, 1], sizes)
    )
    return points @ weights.astype(points.dtype)
