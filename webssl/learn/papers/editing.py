"""Nearest neighbours, and data editing: doubt a pseudo-label that the rows around it contradict."""

import numpy as np
from scipy.sparse import issparse
from sklearn.utils import gen_batches
from sklearn.utils.extmath import row_norms

from webssl.learn.base import UNLABELLED, PseudoLabels
from webssl.learn.frozen.classifiers import Matrix

CELLS_A_BLOCK = 2**22  # bounds the memory of the search


def edit(guessed: PseudoLabels, labels: np.ndarray, neighbours: np.ndarray) -> PseudoLabels:
    """Drop the guesses that more of their neighbours' ``labels`` contradict than share (Wilson's rule)."""
    around = labels[neighbours[guessed.rows]]
    sharing = (around == guessed.labels[:, None]).sum(axis=1)
    return guessed[2 * sharing >= (around != UNLABELLED).sum(axis=1)]


def nearest_rows(X: Matrix, count: int) -> np.ndarray:
    """For each row, the ``count`` other rows that are nearest by Euclidean distance, in no order.

    A missing value counts as its column's mean. On words, scikit-learn's search takes far longer.
    """
    X = X.astype(np.result_type(X.dtype, np.float32))
    if not issparse(X):
        X = np.nan_to_num(X - np.nanmean(X, axis=0))
    count, squares, nearest = min(count, X.shape[0] - 1), row_norms(X, squared=True), []
    for rows in gen_batches(X.shape[0], max(1, CELLS_A_BLOCK // max(X.shape))):
        block = X[rows].toarray() if issparse(X) else X[rows]
        distances = squares - 2 * (X @ block.T).T  # less the row's own square, which changes no order
        np.fill_diagonal(distances[:, rows], np.inf)
        nearest.append(np.argpartition(distances, count - 1, axis=1)[:, :count].copy())
    return np.vstack(nearest)
