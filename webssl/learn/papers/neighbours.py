"""Each row's nearest rows, in time that grows with the rows and not with their square.

scikit-learn's searches compare every pair of rows of words, and its trees take no sparse matrix. Here a forest of
random projection trees (Dasgupta and Freund, 2008) proposes candidates, and true distances choose among them.
"""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import issparse
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.utils.extmath import randomized_svd, row_norms

from webssl.learn.frozen.classifiers import Matrix

EXACT_UP_TO = 2000  # rows; the forest makes about as many comparisons for each
N_TREES = 4
LEAF_SIZE = 512
N_DIRECTIONS = 32
N_HUBS = 64


def nearest_rows(X: Matrix, count: int) -> np.ndarray:
    """For each row, the ``count`` other rows that are nearest by Euclidean distance, in no order.

    It is approximate past `EXACT_UP_TO` rows. A missing value counts as its column's mean.
    """
    X = X.astype(np.result_type(X.dtype, np.float32))
    if not issparse(X):
        X = np.nan_to_num(X - np.nanmean(X, axis=0))
    n = X.shape[0]
    count = min(count, n - 1)
    nearest, distances = np.full((n, count), -1), np.full((n, count), np.inf)
    for rows, candidates in _blocks(X, count):
        found = euclidean_distances(X[rows], X[candidates], squared=True)
        for known in (rows, *nearest[rows].T):  # itself, and what another tree has found
            found[known[:, None] == candidates] = np.inf
        every = np.hstack([nearest[rows], np.broadcast_to(candidates, found.shape)])
        found = np.hstack([distances[rows], found])
        best = np.argpartition(found, count - 1, axis=1)[:, :count]
        nearest[rows], distances[rows] = np.take_along_axis(every, best, 1), np.take_along_axis(found, best, 1)
    return nearest


def _blocks(X: Matrix, count: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Groups of rows, each with the rows among which to look for its neighbours."""
    everything = np.arange(X.shape[0])
    if len(everything) <= EXACT_UP_TO:
        yield everything, everything
        return
    hubs = np.argsort(row_norms(X), kind="stable")[:N_HUBS]  # a nearly empty page is near to everything
    left, strengths, _ = randomized_svd(X, N_DIRECTIONS, n_iter=1, random_state=0)
    rng = np.random.default_rng(0)
    for _ in range(N_TREES):
        for leaf in _leaves(left * strengths, everything, max(LEAF_SIZE, 2 * count + 2), rng):
            yield leaf, np.union1d(leaf, hubs)


def _leaves(points: np.ndarray, rows: np.ndarray, size: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Halve the rows along the line through two of them, until ``size`` or fewer are left."""
    if len(rows) <= size:
        yield rows
        return
    first, second = points[rng.choice(rows, 2, replace=False)]
    for half in np.array_split(rows[np.argsort(points[rows] @ (first - second), kind="stable")], 2):
        yield from _leaves(points, half, size, rng)
