"""Latent semantic analysis: the few directions in which the rows of a matrix differ most."""

from typing import Any

import numpy as np

SPARE_DIRECTIONS = 10
PASSES = 2


def find_topics(X: Any, n_topics: int, seed: int) -> np.ndarray:
    """The leading right singular vectors of `X`, as columns; fewer if its rank is lower.

    This is randomised SVD (Halko, Martinsson and Tropp, 2011). It is written out because importing scikit-learn's
    takes longer than running it.
    """
    if X.shape[1] <= n_topics:
        return np.eye(X.shape[1], dtype=X.dtype)
    size = (X.shape[0], n_topics + SPARE_DIRECTIONS)
    rows = np.random.default_rng(seed).standard_normal(size, dtype=np.float32)
    for _ in range(PASSES):
        rows = _principal_axes(X @ (X.T @ rows))
    return _principal_axes(X.T @ rows)[:, :n_topics]


def unit_rows(X: np.ndarray) -> np.ndarray:
    return X / np.maximum(np.linalg.norm(X, axis=1, keepdims=True), 1e-6)


def _principal_axes(tall: np.ndarray) -> np.ndarray:
    """Orthonormal columns that span those of a tall matrix, the strongest first."""
    precise = tall.astype(float)
    variances, axes = np.linalg.eigh(precise.T @ precise)
    kept = np.flatnonzero(variances > 1e-13 * variances.max(initial=0))[::-1]
    return (precise @ (axes[:, kept] / np.sqrt(variances[kept]))).astype(tall.dtype)
