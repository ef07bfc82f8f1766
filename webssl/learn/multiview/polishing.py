"""The last step of `multiview`: what the topics have learnt is passed on to the terms that no topic holds."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from webssl.learn.frozen.classifiers import Matrix
from webssl.learn.multiview.shares import matched, spread, standardised
from webssl.learn.multiview.teaching import TEACHING_SHARPNESS

ROUNDS = 3
STEPS_A_ROUND = 4  # of conjugate gradients; each round goes on from where the last stopped
PENALTY = 0.35  # in squared lengths of a row
TERMS_PART = 0.6  # of the result; the topics keep the rest, which steadies it


def polished(X: Matrix, weights: np.ndarray, y: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Self-training by ridge regression on all columns, starting from the beliefs that `weights` give."""
    X = sparse.csr_matrix(X, dtype=np.float32)
    penalty, labelled = PENALTY * float(X.data @ X.data) / len(y), np.flatnonzero(y >= 0)

    def normal_equations(flat: np.ndarray) -> np.ndarray:
        scores = X @ flat.reshape(weights.shape)
        return (X.T @ (scores - scores.mean(axis=0))).ravel() + penalty * flat

    system = LinearOperator((weights.size, weights.size), normal_equations, dtype=np.float32)
    on_terms, scores = np.zeros_like(weights), X @ weights
    for _ in range(ROUNDS):
        beliefs = matched(TEACHING_SHARPNESS * standardised(scores), shares)
        beliefs[labelled] = np.eye(len(shares))[y[labelled]]
        targets = X.T @ (beliefs - beliefs.mean(axis=0))
        on_terms = cg(system, targets.ravel(), on_terms.ravel(), maxiter=STEPS_A_ROUND)[0].reshape(weights.shape)
        scores = X @ on_terms
    return TERMS_PART * on_terms / spread(scores) + (1 - TERMS_PART) * weights
