"""The dense views that teach: LSA topics for kinds of page, and for subjects, vectors shared with neighbours."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from webssl.features.topics import find_topics, unit_rows
from webssl.learn.frozen.classifiers import Matrix
from webssl.learn.multiview.settings import Settings

ROWS_A_BLOCK = 1000  # whose cosines with all pages are held at once


class TopicView(NamedTuple):
    """Each page's topics, and the weight of the view's vote."""

    topics: np.ndarray
    vote: float


def topic_views(
    parts: Sequence[Matrix], votes: Sequence[float], n_topics: int, seed: int, rows: np.ndarray | slice = slice(None)
) -> list[TopicView]:
    """Each part as topics of total variance 1, fitted to `rows`. One that is the same for all pages is dropped."""
    views = []
    for part, vote in zip(parts, votes, strict=True):
        part = part.astype(np.float32)
        topics = part @ find_topics(part[rows], n_topics, seed)
        deviation = _deviation(topics[rows])
        if deviation > 1e-4 * np.abs(topics).max(initial=0):
            views.append(TopicView(topics / deviation, float(vote)))
    return views or [TopicView(np.zeros((parts[0].shape[0], 1), np.float32), 1.0)]


def centred(vectors: np.ndarray) -> np.ndarray:
    """Directions from the mean page, so that a cosine says more than that both are pages."""
    return unit_rows(vectors - vectors.mean(axis=0))


def without_sites(vectors: np.ndarray, sites: np.ndarray, shrinkage: float) -> np.ndarray:
    """Take from each page its site's mean, shrunk for a site of few pages. `sites` are codes."""
    vectors = vectors - vectors.mean(axis=0)
    members = sparse.csr_matrix((np.ones(len(sites), np.float32), (sites, np.arange(len(sites)))))
    means = members @ vectors / (np.bincount(sites)[:, None] + shrinkage)
    return centred(vectors - means[sites].astype(np.float32))


def neighbour_graph(points: np.ndarray, n_neighbours: int) -> Matrix:
    """The transition matrix of the symmetric k-nearest-neighbour graph, by cosine."""
    n_pages, nearest = len(points), []
    k = max(1, min(n_neighbours, n_pages // 10))  # in a tiny crawl, ten pages are no neighbourhood
    for start in range(0, n_pages, ROWS_A_BLOCK):
        distances = -points[start : start + ROWS_A_BLOCK] @ points.T
        np.fill_diagonal(distances[:, start:], np.inf)
        nearest.append(np.argpartition(distances, k - 1)[:, :k])
    edges = (np.ones(n_pages * k, np.float32), np.concatenate(nearest).ravel(), k * np.arange(n_pages + 1))
    graph = sparse.csr_matrix(edges, (n_pages, n_pages))
    graph = graph + graph.T
    return sparse.diags(1 / graph.sum(axis=1).A1) @ graph


def propagated(values: np.ndarray, graph: Matrix, settings: Settings) -> np.ndarray:
    """Each page's values averaged over a random walk from it, as in personalised PageRank."""
    result = values
    for _ in range(settings.propagation_steps):
        result = (1 - settings.damping) * values + settings.damping * (graph @ result)
    return result


def subject_views(points: np.ndarray, graph: Matrix, settings: Settings, seed: int) -> list[np.ndarray]:
    """Two views: what a page's neighbourhood is about, and what the page itself is."""
    own = points @ find_topics(points, settings.n_subject_topics, seed)
    return [view / (_deviation(view) + 1e-6) for view in (centred(propagated(own, graph, settings)), own)]


def _deviation(view: np.ndarray) -> np.float32:
    return np.float32(np.sqrt(view.var(axis=0, dtype=float).sum()))
