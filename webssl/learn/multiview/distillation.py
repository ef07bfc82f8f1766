"""Knowledge distillation: from a teacher's scores of the crawl to one weight for each column and class."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg, lsqr

from webssl.learn.frozen.classifiers import Linear, Matrix
from webssl.learn.multiview.checking import Calibration, blend
from webssl.learn.multiview.settings import Settings
from webssl.learn.multiview.shares import matched, matching_offsets, spread, standardised


class Targets(NamedTuple):
    """What a student learns from: the teacher's standardised scores and class shares, and the labels or -1."""

    scores: np.ndarray
    shares: np.ndarray
    y: np.ndarray


def distil(X: Matrix, targets: Targets, calibration: Calibration, settings: Settings, seed: int) -> Linear:
    """A linear student on a CSR matrix, blended with the plain model as the calibration says.

    A regression gives its own training pages stronger scores than new ones. So it first learns without a fold of the
    pages, which shows by how much.
    """
    (scores, shares, y), folds = targets, np.random.default_rng(seed).permutation(X.shape[0]) % settings.n_folds
    beliefs = matched(scores / settings.temperature, shares)
    beliefs[y >= 0] = np.eye(len(shares))[y[y >= 0]]
    wanted = (standardised(beliefs) + settings.score_weight * scores).astype(np.float32)

    def blended(X: Matrix, weights: np.ndarray, y: np.ndarray) -> np.ndarray:
        if calibration.fallback:
            plain = plain_weights(X, y, len(shares), settings)
            weights = blend(weights / spread(X @ weights), plain / spread(X @ plain), calibration.fallback)
        return weights / spread(X @ weights)

    held_out = np.empty((0, len(shares)))
    for fold in range(min(settings.n_folds, len(y))):
        if len(held_out) < settings.held_out_pages:
            seen = X[folds != fold]
            weights = ridge(seen, wanted[folds != fold], settings)
            unit = blended(seen, weights, y[folds != fold])
            held_out = np.vstack([held_out, X[folds == fold] @ unit - (seen @ unit).mean(axis=0)])
    weights = blended(X, ridge(X, wanted, settings, start=weights), y)
    # Where new pages share next to nothing with the others, their scores are noise and must not be blown up.
    shrinkage = float(np.clip(np.sqrt(np.mean(held_out**2)), 0.2, 1))
    return calibrated(X, weights, calibration, settings, shrinkage)


def calibrated(
    X: Matrix, weights: np.ndarray, calibration: Calibration, settings: Settings, shrinkage: float = 1.0
) -> Linear:
    """Scale the weights to the temperature, and add the biases that give each class its share."""
    scores, warming = X @ weights, settings.bias_warming
    offsets = matching_offsets(standardised(scores) / (warming * calibration.temperature), calibration.shares, 100)
    scale = 1 / (calibration.temperature * spread(scores) * shrinkage)
    return Linear(scale * weights, warming * offsets - scale * scores.mean(axis=0))


def plain_weights(X: Matrix, y: np.ndarray, n_classes: int, settings: Settings) -> np.ndarray:
    """Ridge regression on the labelled pages alone. It sees every column, also the rare words that no topic holds."""
    labelled, weights = np.flatnonzero(y >= 0), np.zeros((X.shape[1], n_classes), dtype=np.float32)
    roots = np.sqrt(len(labelled) / n_classes / np.bincount(y[labelled])[y[labelled]])
    rows = sparse.diags(roots) @ X[labelled]
    used = np.unique(rows.indices)
    rows = rows[:, used]
    for code in range(n_classes):
        target = roots * ((y[labelled] == code) - 1 / n_classes)
        weights[used, code] = lsqr(rows, target, damp=settings.plain_penalty**0.5, atol=1e-3, btol=1e-3)[0]
    return weights


def ridge(X: Matrix, targets: np.ndarray, settings: Settings, start: np.ndarray | None = None) -> np.ndarray:
    """A few steps of conjugate gradients towards the weights of a ridge regression with an intercept."""
    start = np.zeros((X.shape[1], targets.shape[1]), np.float32) if start is None else start
    penalty = settings.student_penalty * float(X.data @ X.data) / X.shape[0] + 1e-12

    def normal_equations(flat: np.ndarray) -> np.ndarray:
        scores = X @ flat.reshape(start.shape)
        return (X.T @ (scores - scores.mean(axis=0))).ravel() + penalty * flat

    system = LinearOperator((start.size, start.size), normal_equations, dtype=np.float32)
    wanted = X.T @ (targets - targets.mean(axis=0))
    return cg(system, wanted.ravel(), start.ravel(), maxiter=settings.student_steps)[0].reshape(start.shape)
