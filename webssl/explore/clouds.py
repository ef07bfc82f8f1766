"""Some rows of the examples as points of length 1: once so that pages of a kind lie together, and once for subjects.

No one cloud serves both. An article and a shop's page on tents share their subject, and two shops' pages their kind.
"""

import numpy as np

from webssl.features.terms.views import SUBJECT_VIEW
from webssl.features.topics import find_topics, unit_rows
from webssl.learn.multiview.views import centred, neighbour_graph, propagated, without_sites
from webssl.model.examples import Examples

KIND_DIRECTIONS = 40
KIND_SHRINKAGE = 200  # a site often has pages of one kind, so kinds lose less of their site than subjects do
WHITENING_PENALTY = 0.003


def kind_cloud(examples: Examples, rows: np.ndarray) -> np.ndarray:
    """A kind shows in a page's words, markup, address and anchors at once, so it is what the views agree on.

    This is generalised canonical correlation analysis: once each view is whitened, the variance along a direction
    counts the views that have it.
    """
    views = (without_sites(view.topics[rows], examples.sites[rows], KIND_SHRINKAGE) for view in examples.teaching_views)
    whitened = [points / np.sqrt(variances + WHITENING_PENALTY) for points, variances in map(_principal, views)]
    points, n_views = _principal(np.hstack(whitened), KIND_DIRECTIONS)
    return unit_rows(points * n_views**2)


def subject_cloud(examples: Examples, rows: np.ndarray, meaning: np.ndarray | None) -> np.ndarray:
    """The prose's topics beside the rows' `meaning`, with each point then drawn towards its neighbours."""
    settings, terms = examples.settings, examples.readings[SUBJECT_VIEW].terms.tocsr()[rows]
    topics = unit_rows(terms @ find_topics(terms, settings.n_subject_topics, examples.seed))
    parts = [(topics, settings.words_weight)] + ([] if meaning is None else [(meaning, 1.0)])
    joined = np.hstack(
        [weight * without_sites(each, examples.sites[rows], settings.site_shrinkage) for each, weight in parts]
    )
    points = unit_rows(_principal(joined, settings.n_subject_topics)[0])
    return centred(propagated(points, neighbour_graph(points, settings.n_neighbours), settings))


def _principal(points: np.ndarray, most: int | None = None) -> tuple[np.ndarray, np.ndarray]:
    """The points along their widest axes, and the variance along each."""
    points = points - points.mean(axis=0)
    variances, axes = np.linalg.eigh(points.T @ points / len(points))
    return points @ axes[:, ::-1][:, :most], variances[::-1][:most].clip(0)
