"""The baseline of every algorithm: its base learner on the labelled rows alone."""

from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from webssl.learn.base import PseudoLabels, Round, RoundsClassifier, learn, or_default, seeded_clone
from webssl.learn.frozen.classifiers import Matrix


class SupervisedClassifier(RoundsClassifier):
    """Passes over the unlabelled rows, so round 0 is its only round."""

    def __init__(self, estimator: Any = None, *, random_state: int | np.random.RandomState | None = None) -> None:
        self.estimator = estimator
        self.random_state = random_state

    def _fit(self, X: Matrix, y: np.ndarray) -> None:
        learner = seeded_clone(or_default(self.estimator), check_random_state(self.random_state))
        self.history_ = [Round((learn(learner, X, PseudoLabels.known_in(y)),))]

    def _base_learners(self) -> list[Any]:
        return [or_default(self.estimator)]
