"""Two ways to calibrate a classifier's confidence that change none of its labels."""

from dataclasses import dataclass

import numpy as np

from webssl.learn.frozen.classifiers import softmax
from webssl.learn.frozen.learners import sigmoid

PRIOR_PAGES = 1.0  # the weight of the prior, which keeps the coefficients near zero
NEWTON_STEPS = 12
TINY = 1e-30


@dataclass(frozen=True)
class Tempering:
    """Temperature scaling by class: a row's probabilities are raised to the exponent of its label."""

    exponents: np.ndarray

    def rescaled(self, probabilities: np.ndarray) -> np.ndarray:
        return softmax(self.exponents[probabilities.argmax(axis=1), None] * np.log(probabilities + TINY))


@dataclass(frozen=True)
class PlattScaling:
    """The log-odds that a label is right: `slope` times its lead over the next class, plus its class's intercept."""

    slope: float
    intercepts: np.ndarray

    def rescaled(self, probabilities: np.ndarray) -> np.ndarray:
        """Each row moved straight towards certainty or towards equal odds, so that the order of its classes stays."""
        labels, top, n_classes = probabilities.argmax(axis=1), probabilities.max(axis=1), probabilities.shape[1]
        wanted = np.maximum(
            sigmoid(self.slope * _capped_lead(probabilities) + self.intercepts[labels]), 1.001 / n_classes
        )
        goal = np.where((wanted > top)[:, None], np.eye(n_classes)[labels], 1 / n_classes)
        step = np.abs(wanted - top) / (np.abs(goal.max(axis=1) - top) + 1e-12)
        return probabilities + step[:, None] * (goal - probabilities)


def fit_platt_scaling(probabilities: np.ndarray, beliefs: np.ndarray) -> PlattScaling:
    """Logistic regression of how probable each row's label is under `beliefs`: the truth, or a calibrated model's."""
    labels = probabilities.argmax(axis=1)
    X = np.column_stack([_capped_lead(probabilities), np.ones(len(labels)), np.eye(beliefs.shape[1])[labels]])
    right, weights = beliefs[np.arange(len(labels)), labels], np.zeros(X.shape[1])
    prior = PRIOR_PAGES * np.diag([0.1, 0.1, *np.ones(beliefs.shape[1])])
    for _ in range(NEWTON_STEPS):
        fitted = sigmoid(X @ weights)
        curvature = (X.T * (fitted * (1 - fitted))) @ X + prior
        weights += np.linalg.solve(curvature, X.T @ (right - fitted) - prior @ weights)
    return PlattScaling(float(weights[0]), weights[1] + weights[2:])


def is_rare(shares: np.ndarray) -> np.ndarray:
    """Which classes have less than a quarter of an equal share."""
    return shares < 0.25 / len(shares)


def lead(probabilities: np.ndarray, floor: float = TINY) -> np.ndarray:
    """The log-odds of each row's likeliest class against the next."""
    second, first = np.log(np.sort(probabilities, axis=1)[:, -2:] + floor).T
    return first - second


def _capped_lead(probabilities: np.ndarray) -> np.ndarray:
    """Trees and naive Bayes rule classes out."""
    return lead(probabilities, floor=1e-4)
