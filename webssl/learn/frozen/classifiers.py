"""Fitted classifiers as plain arrays: they save without pickle and predict without scikit-learn.

The fields may come from a file that anyone wrote, so each class checks them as it is made.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias, runtime_checkable

import numpy as np

Matrix: TypeAlias = Any  # a NumPy array or a SciPy CSR matrix, a row an example


@runtime_checkable
class Frozen(Protocol):
    """A fitted classifier whose probabilities have a column for each class code, from 0."""

    def predict_proba(self, X: Matrix) -> np.ndarray: ...


@dataclass(frozen=True)
class Linear:
    """The softmax of ``X @ weights + bias``: logistic regression, or naive Bayes on words."""

    weights: np.ndarray  # features by classes
    bias: np.ndarray

    def __post_init__(self) -> None:
        _require(_is_array(self.weights, 2, "f") and _is_array(self.bias, 1, "f"), "finite weights and biases")
        _require(self.weights.shape[1] == len(self.bias), "one bias a class")

    def predict_proba(self, X: Matrix) -> np.ndarray:
        return softmax(np.asarray(X @ self.weights) + self.bias)


@dataclass(frozen=True)
class OnColumns:
    """A classifier that sees one view."""

    columns: np.ndarray
    classifier: Frozen

    def __post_init__(self) -> None:
        _require(_is_array(self.columns, 1, "iu"), "column numbers")
        _require(len(np.unique(self.columns)) == len(self.columns), "each column once")
        _require_classifiers((self.classifier,))

    def predict_proba(self, X: Matrix) -> np.ndarray:
        return self.classifier.predict_proba(X[:, self.columns])


@dataclass(frozen=True)
class Vote:
    """The majority vote of its members: see `majority_vote`."""

    members: tuple[Frozen, ...]

    def __post_init__(self) -> None:
        _require_classifiers(self.members)

    def predict_proba(self, X: Matrix) -> np.ndarray:
        each = [member.predict_proba(X) for member in self.members]
        return majority_vote([one.argmax(axis=1) for one in each], each)


@dataclass(frozen=True)
class Product:
    """The product of its members' probabilities: see `product_rule`."""

    members: tuple[Frozen, ...]
    shares: np.ndarray

    def __post_init__(self) -> None:
        _require_classifiers(self.members)
        _require(_is_array(self.shares, 1, "f") and bool((self.shares > 0).all()), "positive class shares")

    def predict_proba(self, X: Matrix) -> np.ndarray:
        return product_rule([member.predict_proba(X) for member in self.members], self.shares)


def softmax(scores: np.ndarray) -> np.ndarray:
    """Each row of scores as probabilities."""
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def smoothed(probabilities: np.ndarray, smoothing: float) -> np.ndarray:
    """Spread some of the probability evenly. The order of the classes stays."""
    return (1 - smoothing) * probabilities + smoothing / probabilities.shape[-1]


def margins(probabilities: np.ndarray) -> np.ndarray:
    """How far each row's likeliest class leads the next."""
    second, first = np.sort(probabilities, axis=1)[:, -2:].T
    return first - second


def count_votes(votes: Sequence[np.ndarray], n_classes: int) -> np.ndarray:
    """How many voters gave each row each class code."""
    return (np.asarray(votes)[:, :, None] == np.arange(n_classes)).sum(axis=0)


def majority_vote(votes: Sequence[np.ndarray], probabilities: Sequence[np.ndarray]) -> np.ndarray:
    """Each class's share of the votes, with the voters' mean probabilities as one more, divided, vote.

    That vote grades the confidence and breaks ties, but it is too small to overturn a majority.
    """
    mean = np.mean(probabilities, axis=0, dtype=float)
    return (count_votes(votes, mean.shape[1]) + mean) / (len(votes) + 1)


def product_rule(probabilities: Sequence[np.ndarray], shares: np.ndarray) -> np.ndarray:
    """The views' probabilities, multiplied and normalised.

    Trees can be certain and contradict each other. A trace of the class shares then decides, in place of 0 / 0.
    """
    _require(all(each.shape[1] == len(shares) for each in probabilities), "one share a class")
    return softmax(np.log(np.array(probabilities) + 1e-300 * shares).sum(axis=0))


def _is_array(value: object, dimensions: int, kinds: str) -> bool:
    if not isinstance(value, np.ndarray) or value.ndim != dimensions or value.dtype.kind not in kinds:
        return False
    return value.size > 0 and bool(np.isfinite(value).all())


def _require_classifiers(members: object) -> None:
    filled = isinstance(members, tuple) and len(members) > 0 and all(isinstance(each, Frozen) for each in members)
    _require(filled, "one or more classifiers")


def _require(condition: bool, what: str) -> None:
    if not condition:
        raise ValueError(f"a frozen classifier needs {what}")
