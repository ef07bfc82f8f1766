"""Classifiers that each see some of the columns, and predict by multiplying their probabilities."""

from typing import Any

import numpy as np

from webssl.learn.base import PseudoLabels, RoundsClassifier, or_default, probabilities, seeded_clone
from webssl.learn.freeze import freeze_learner
from webssl.learn.frozen.classifiers import Frozen, Matrix, OnColumns, Product, product_rule


class TwoViewClassifier(RoundsClassifier):
    """What co-training and SSLCA share. A view without columns gets no classifier, and the other works alone."""

    estimator: Any
    views: Any

    def freeze(self, round: int | None = None) -> Frozen:
        """The product of the views after a round (by default the last), as plain arrays."""
        classifiers = map(freeze_learner, self._voters(self.round_number(round)))
        return Product(tuple(map(OnColumns, self.views_, classifiers)), self.shares_)

    def _prepare_views(self, y: np.ndarray, rng: np.random.RandomState) -> list[Any]:
        """Set ``views_`` and ``shares_``, and return an unfitted learner for each view."""
        selections = np.array_split(np.arange(self.n_features_in_), 2) if self.views is None else self.views
        learners = self._base_learners()
        if len(selections) != 2 or len(learners) != 2:
            raise ValueError("views must be two selections of columns, and estimator one classifier or two.")
        views = [column_numbers(selection, self) for selection in selections]
        self.views_ = [view for view in views if len(view)]
        if not self.views_:
            raise ValueError("Both views are empty: give at least one of them a column.")
        counts = np.bincount(PseudoLabels.known_in(y).labels)
        self.shares_ = counts / counts.sum()
        return [seeded_clone(learner, rng) for learner, view in zip(learners, views, strict=True) if len(view)]

    def _view_probabilities(self, X: Matrix, round: int = -1) -> list[np.ndarray]:
        classifiers = self.history_[round].classifiers
        return [probabilities(each, self._seen_by(i, X), len(self.classes_)) for i, each in enumerate(classifiers)]

    def _predict_proba(self, X: Matrix, round: int = -1) -> np.ndarray:
        return product_rule(self._view_probabilities(X, round), self.shares_)

    def _seen_by(self, classifier: int, X: Matrix) -> Matrix:
        return X[:, self.views_[classifier]]

    def _base_learners(self) -> list[Any]:
        pair = self.estimator if isinstance(self.estimator, list | tuple) else [self.estimator] * 2
        return [or_default(learner) for learner in pair]


def column_numbers(selection: Any, fitted: Any) -> np.ndarray:
    """The columns of a fitted estimator's input that a slice, a mask, or a list of numbers or names selects."""
    columns = np.arange(fitted.n_features_in_)
    if isinstance(selection, slice):
        return columns[selection]
    numbers = {name: i for i, name in enumerate(getattr(fitted, "feature_names_in_", []))}
    try:
        chosen = [numbers[each] if isinstance(each, str) else each for each in selection]
        return np.array(list(dict.fromkeys(columns[chosen])), dtype=int)
    except (KeyError, IndexError, TypeError) as error:
        raise ValueError(f"A view must select among the {len(columns)} columns of X: {error}") from error


def class_quotas(shares: np.ndarray) -> np.ndarray:
    """How many rows of each class a view labels in a round: one of the rarest, and the others in proportion."""
    return np.rint(shares / shares.min()).astype(int)
