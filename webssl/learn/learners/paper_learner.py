"""What the paper's three learners have in common: their input, and predicting through a frozen record."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Generic, Self, TypeVar

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from webssl.learn.frozen.learners import FrozenNaiveBayes, FrozenNetwork, FrozenTree, dense

FrozenLearner = TypeVar("FrozenLearner", FrozenTree, FrozenNaiveBayes, FrozenNetwork)
Codes = dict[int, np.ndarray]  # each nominal column's sorted codes, as seen in training

_INPUT = {"accept_sparse": "csr", "dtype": np.float64, "ensure_all_finite": "allow-nan"}
_TIE = 1e-9  # probabilities this close differ only by rounding


class PaperLearner(ClassifierMixin, BaseEstimator, ABC, Generic[FrozenLearner]):
    """A classifier over numeric, nominal and missing values. A subclass fills in `_learn`."""

    categorical_features: Sequence[int] | None

    @abstractmethod
    def _learn(self, X: Any, y: np.ndarray, codes: Codes) -> FrozenLearner:
        """Learn from a checked matrix and classes numbered from 0."""

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from a dense or sparse matrix, in which nominal values are numeric codes and NaN is missing."""
        X, y = validate_data(self, X, y, **_INPUT)
        check_classification_targets(y)
        self.classes_, numbered = np.unique(y, return_inverse=True)
        self.model_: FrozenLearner = self._learn(X, numbered, self._codes(X))
        return self

    def freeze(self) -> FrozenLearner:
        """The fitted model as plain arrays, which predict without scikit-learn."""
        check_is_fitted(self, "model_")
        return self.model_

    def predict_proba(self, X: Any) -> np.ndarray:
        """The probability of each of `classes_` for each row."""
        return self.freeze().predict_proba(validate_data(self, X, reset=False, **_INPUT))

    def predict(self, X: Any) -> np.ndarray:
        """The likeliest class of each row; of equals, the first."""
        proba = self.predict_proba(X)
        return self.classes_[(proba >= proba.max(axis=1, keepdims=True) - _TIE).argmax(axis=1)]

    def _codes(self, X: Any) -> Codes:
        columns = np.unique([] if self.categorical_features is None else self.categorical_features)
        if len(columns) and (columns.dtype.kind not in "iu" or columns[0] < 0 or columns[-1] >= X.shape[1]):
            raise ValueError(f"categorical_features must be column numbers from 0 to {X.shape[1] - 1}.")
        seen = map(np.unique, dense(X[:, columns.astype(int)]).T)
        return {column: codes[~np.isnan(codes)] for column, codes in zip(columns.tolist(), seen, strict=True)}

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags


def numeric_columns(X: Any, codes: Codes) -> np.ndarray:
    return np.setdiff1d(np.arange(X.shape[1]), list(codes))


def flat_codes(codes: Codes) -> tuple[np.ndarray, np.ndarray]:
    """Every (column, code) pair, as two arrays."""
    columns = np.repeat(np.array(list(codes), dtype=int), [len(values) for values in codes.values()])
    return columns, np.concatenate([np.empty(0), *codes.values()])
