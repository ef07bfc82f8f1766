"""What every semi-supervised estimator shares: validation, labels as codes, and a history of rounds."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score
from sklearn.utils import Tags, get_tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d, validate_data

from webssl.learn.freeze import freeze_learner
from webssl.learn.frozen.classifiers import Frozen, Matrix, Vote, majority_vote, softmax

UNLABELLED = -1


class SemiSupervisedClassifier(ClassifierMixin, BaseEstimator, ABC):
    """Validates once, so that an algorithm sees only a dense or CSR matrix and class codes.

    A subclass fills ``_fit`` and ``_predict_proba``. Code ``c`` stands for ``classes_[c]``.
    """

    def fit(self, X: Matrix, y: ArrayLike) -> Self:
        """Learn from all rows of ``X``. In ``y``, -1 marks a row that has no label."""
        X, labels = validate_data(self, X, y, accept_sparse="csr", ensure_all_finite=self._finiteness())
        self.classes_, codes = encode_labels(labels)
        self._fit(X, codes)
        return self

    def predict_proba(self, X: Matrix) -> np.ndarray:
        """Each row's probabilities, in the order of ``classes_``."""
        return self._predict_proba(self._checked(X))

    def predict(self, X: Matrix) -> np.ndarray:
        """Each row's most probable class."""
        codes = self.predict_proba(X).argmax(axis=1)
        return self.classes_[codes]

    def score(self, X: Matrix, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The accuracy on the rows that have a label. Those marked -1 are neither right nor wrong."""
        check_consistent_length(X, y, sample_weight)
        labelled, labels = known_labels(column_or_1d(y))
        if not labelled.any():
            raise ValueError("y has no label to score against: every row is marked -1.")
        weights = None if sample_weight is None else np.asarray(sample_weight)[labelled]
        return accuracy_score(labels, self.predict(X)[labelled], sample_weight=weights)

    @abstractmethod
    def _fit(self, X: Matrix, y: np.ndarray) -> None:
        """Learn from class codes ``y``, which are `UNLABELLED` where unknown."""

    @abstractmethod
    def _predict_proba(self, X: Matrix) -> np.ndarray:
        """The probabilities of a validated matrix, a column a class code."""

    def _checked(self, X: Matrix) -> Matrix:
        check_is_fitted(self)
        return validate_data(self, X, reset=False, accept_sparse="csr", ensure_all_finite=self._finiteness())

    def _base_learners(self) -> list[Any]:
        """The estimators that this one wraps. They decide what input it takes."""
        return []

    def _finiteness(self) -> bool | str:
        # Base learners judge NaN themselves: a pipeline with an imputer takes it, although its tags deny that.
        return "allow-nan" if self._base_learners() else True

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        inputs = [get_tags(learner).input_tags for learner in self._base_learners()]
        tags.input_tags.sparse = all(each.sparse for each in inputs)
        tags.input_tags.allow_nan = bool(inputs) and all(each.allow_nan for each in inputs)
        tags.input_tags.positive_only = any(each.positive_only for each in inputs)
        return tags


@dataclass(frozen=True)
class PseudoLabels:
    """Rows of the training matrix, and the class code guessed for each."""

    rows: np.ndarray = field(default_factory=lambda: np.empty(0, dtype=int))
    labels: np.ndarray = field(default_factory=lambda: np.empty(0, dtype=int))

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, chosen: np.ndarray) -> "PseudoLabels":
        return PseudoLabels(self.rows[chosen], self.labels[chosen])

    def __add__(self, other: "PseudoLabels") -> "PseudoLabels":
        return PseudoLabels(np.concatenate([self.rows, other.rows]), np.concatenate([self.labels, other.labels]))

    @classmethod
    def known_in(cls, y: np.ndarray) -> "PseudoLabels":
        """The rows of ``y`` that are not `UNLABELLED`."""
        rows = np.flatnonzero(y != UNLABELLED)
        return cls(rows, y[rows])


@dataclass(frozen=True)
class Round:
    """One round of learning. Round 0 used the labelled rows alone, so it has no errors and no pseudo-labels.

    Attributes
    ----------
    classifiers : tuple
        The fitted classifiers as the round left them. They predict class codes.
    errors : tuple of float
        The error on the labelled rows of each one who labelled in this round.
    pseudo_labels : tuple of PseudoLabels
        For each classifier, what it learnt from beside the labelled rows. Empty if it was not updated.
    """

    classifiers: tuple[Any, ...]
    errors: tuple[float, ...] = ()
    pseudo_labels: tuple[PseudoLabels, ...] = ()


class RoundsClassifier(SemiSupervisedClassifier):
    """An algorithm that learns in rounds, keeps each in ``history_`` and can predict with any of them.

    A subclass fills ``history_`` in ``_fit``. A round predicts with its classifier, or by the vote of several.
    """

    history_: list[Round]

    @property
    def estimators_(self) -> list[Any]:
        """The last round's classifiers."""
        return list(self.history_[-1].classifiers)

    def round_number(self, round: int | None) -> int:
        """The index in ``history_`` of a round. None, or a round after learning stopped, is the last one."""
        check_is_fitted(self)
        last = len(self.history_) - 1
        return last if round is None else range(last + 1)[min(round, last)]

    def predict_proba(self, X: Matrix, round: int | None = None) -> np.ndarray:
        """Each row's probabilities after a round (by default the last), in the order of ``classes_``."""
        return self._predict_proba(self._checked(X), self.round_number(round))

    def predict(self, X: Matrix, round: int | None = None) -> np.ndarray:
        """Each row's class after a round (by default the last)."""
        codes = self.predict_proba(X, round).argmax(axis=1)
        return self.classes_[codes]

    def predict_components(self, X: Matrix, round: int | None = None) -> np.ndarray:
        """The classes that each classifier of a round predicts by itself, a row a classifier."""
        X, classifiers = self._checked(X), self.history_[self.round_number(round)].classifiers
        return self.classes_[np.array([each.predict(self._seen_by(i, X)) for i, each in enumerate(classifiers)])]

    def freeze(self, round: int | None = None) -> Frozen:
        """What predicts after a round (by default the last), as plain arrays that need no scikit-learn."""
        voters = tuple(map(freeze_learner, self._voters(self.round_number(round))))
        return Vote(voters) if len(voters) > 1 else voters[0]

    def _predict_proba(self, X: Matrix, round: int = -1) -> np.ndarray:
        voters = self._voters(round)
        graded = [probabilities(each, X, len(self.classes_)) for each in voters]
        return majority_vote([each.predict(X) for each in voters], graded) if len(voters) > 1 else graded[0]

    def _voters(self, round: int) -> tuple[Any, ...]:
        return self.history_[round].classifiers

    def _seen_by(self, classifier: int, X: Matrix) -> Matrix:
        return X


def encode_labels(y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The sorted classes, and each row's place among them or `UNLABELLED`."""
    labelled, labels = known_labels(y)
    check_classification_targets(labels)
    classes, known = np.unique(labels, return_inverse=True)
    if len(classes) < 2:
        found = "one class" if len(classes) else "no class"
        raise ValueError(f"y has {found}, but two or more are needed. -1 is not a class: it marks unlabelled rows.")
    codes = np.full(len(y), UNLABELLED)
    codes[labelled] = known
    return classes, codes


def known_labels(y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which rows have a label, and those labels."""
    labelled = ~is_unlabelled(y)
    # The marker may have forced numbers into an array of objects.
    labels = np.array(y[labelled].tolist()) if y.dtype == object else y[labelled]
    if labels.dtype == object:
        raise ValueError("Unknown label type: labels must be strings or whole numbers, with -1 (not None) for none.")
    return labelled, labels


def is_unlabelled(y: np.ndarray) -> np.ndarray:
    """Where ``y`` holds -1, which NumPy turns into text when the other labels are strings."""
    return np.isin(y.astype(str), ["-1", "-1.0"]) if y.dtype.kind in "OSU" else y == UNLABELLED


def or_default(estimator: Any) -> Any:
    """The given base learner, or class-balanced logistic regression."""
    return LogisticRegression(class_weight="balanced", max_iter=1000) if estimator is None else estimator


def seeded_clone(estimator: Any, rng: np.random.RandomState) -> Any:
    """An unfitted copy whose unset seeds come from ``rng``, so that one seed gives one result."""
    seed = int(rng.randint(2**31 - 1))
    parameters = estimator.get_params()
    unset = [name for name, value in parameters.items() if name.split("__")[-1] == "random_state" and value is None]
    return clone(estimator).set_params(**dict.fromkeys(unset, seed))


def learn(learner: Any, X: Matrix, examples: PseudoLabels) -> Any:
    """A new classifier like ``learner``, fitted to the examples."""
    return clone(learner).fit(X[examples.rows], examples.labels)


def probabilities(classifier: Any, X: Matrix, n_classes: int) -> np.ndarray:
    """A classifier's probabilities, or the nearest thing to them that it offers."""
    if hasattr(classifier, "predict_proba"):
        return classifier.predict_proba(X)
    if hasattr(classifier, "decision_function"):
        scores = classifier.decision_function(X)
        return softmax(scores if scores.ndim == 2 else np.column_stack([np.zeros_like(scores), scores]))
    return np.eye(n_classes)[classifier.predict(X)]


def require_count(name: str, value: object, least: int) -> None:
    """Refuse a parameter that is not a whole number of at least ``least``."""
    if not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}.")
