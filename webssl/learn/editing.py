"""Data editing: doubt a pseudo-label that the rows around it contradict."""

import numpy as np
from scipy.sparse import issparse
from sklearn.neighbors import NearestNeighbors

from webssl.learn.base import PseudoLabels
from webssl.learn.frozen import Matrix


def edit(X: Matrix, labelled: PseudoLabels, guessed: PseudoLabels, neighbours: int) -> PseudoLabels:
    """Keep the guesses that at least half of their nearest labelled or guessed rows share (Wilson's rule)."""
    everything = guessed + labelled
    nearest = nearest_rows(X[everything.rows], neighbours)[: len(guessed)]
    support = (everything.labels[nearest] == guessed.labels[:, None]).mean(axis=1)
    return guessed[support >= 0.5]


def nearest_rows(X: Matrix, count: int) -> np.ndarray:
    """For each row, the ``count`` other rows that are nearest by Euclidean distance, nearest first."""
    has_gaps = not issparse(X) and np.isnan(X).any()
    search = NearestNeighbors(n_neighbors=min(count, X.shape[0] - 1), metric="nan_euclidean" if has_gaps else "l2")
    return search.fit(X).kneighbors(return_distance=False)
