"""Ridge regression on all columns: of the labels alone, and of a teacher's scores (knowledge distillation)."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg, lsqr

from webssl.learn.frozen.classifiers import Linear, Matrix
from webssl.learn.multiview.settings import Settings
from webssl.learn.multiview.shares import matched, matching_offsets, spread, standardised


def plain_weights(X: Matrix, y: np.ndarray, n_classes: int, settings: Settings) -> np.ndarray:
    """The model of the labelled pages alone. It sees every column, also the rare words that no topic holds."""
    labelled, weights = np.flatnonzero(y >= 0), np.zeros((X.shape[1], n_classes), dtype=np.float32)
    roots = np.sqrt(len(labelled) / n_classes / np.bincount(y[labelled])[y[labelled]])
    rows = sparse.diags(roots) @ X[labelled]
    used = np.unique(rows.indices)
    rows = rows[:, used]
    for code in range(n_classes):
        target = roots * ((y[labelled] == code) - 1 / n_classes)
        weights[used, code] = lsqr(rows, target, damp=settings.plain_penalty**0.5, atol=1e-3, btol=1e-3)[0]
    return weights


def distil(
    X: Matrix, scores: np.ndarray, y: np.ndarray, shares: np.ndarray, temperature: float, settings: Settings, seed: int
) -> Linear:
    """A linear student of the teacher's standardised scores, with its temperature and its class shares.

    A regression gives its own training pages stronger scores than new ones, so its scale and biases are set on pages
    that are held out from it.
    """
    beliefs = matched(scores / settings.temperature, shares)
    beliefs[y >= 0] = np.eye(len(shares))[y[y >= 0]]
    targets = (standardised(beliefs) + settings.score_weight * scores).astype(np.float32)
    folds = np.random.default_rng(seed).permutation(len(y)) % settings.n_folds
    held_out, on_held_out = np.zeros(len(y), dtype=bool), np.zeros_like(targets)
    for fold in range(min(settings.n_folds, len(y))):
        if held_out.sum() < settings.held_out_pages:
            own, others = folds == fold, X[folds != fold]
            weights = ridge(others, targets[~own], settings)
            on_held_out[own] = X[own] @ weights - (others @ weights).mean(axis=0)
            held_out |= own
    weights = ridge(X, targets, settings)
    # Where unseen pages share next to nothing with the others, their scores are noise and must not be blown up.
    scale = 1 / (temperature * max(spread(on_held_out[held_out]), spread(X @ weights) / 5))
    held_out_shares = matched(scores / temperature, shares)[held_out].mean(axis=0) + 1e-9
    offsets = matching_offsets(scale * on_held_out[held_out], held_out_shares, steps=100)
    return Linear(scale * weights, offsets - scale * (X @ weights).mean(axis=0))


def ridge(X: Matrix, targets: np.ndarray, settings: Settings) -> np.ndarray:
    """The weights of a ridge regression with an intercept, by a few steps of conjugate gradients."""
    shape, penalty = (X.shape[1], targets.shape[1]), settings.student_penalty * float(X.data @ X.data) / X.shape[0]

    def normal_equations(flat: np.ndarray) -> np.ndarray:
        scores = X @ flat.reshape(shape)
        return (X.T @ (scores - scores.mean(axis=0))).ravel() + (penalty + 1e-12) * flat

    system = LinearOperator((shape[0] * shape[1],) * 2, normal_equations, dtype=np.float32)
    wanted = X.T @ (targets - targets.mean(axis=0))
    return cg(system, wanted.ravel(), maxiter=settings.student_steps)[0].reshape(shape)
