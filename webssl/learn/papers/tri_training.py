"""Tri-training as a scikit-learn estimator. The algorithm itself is in `table1`."""

from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np
from sklearn.utils import check_random_state

from webssl.learn.base import UNLABELLED, PseudoLabels, Round, RoundsClassifier, or_default, require_count, seeded_clone
from webssl.learn.frozen.classifiers import Matrix
from webssl.learn.papers.neighbours import nearest_rows
from webssl.learn.papers.table1 import Hypothesis, Procedures, tri_training


class BootstrapCommittee(RoundsClassifier):
    """Classifiers that start from bootstrap samples and go through Table I, with a subclass's ``procedures``."""

    procedures: ClassVar[type[Procedures]] = Procedures

    def __init__(
        self,
        estimator: Any = None,
        *,
        n_estimators: int = 3,
        edit_neighbors: int = 0,
        incremental: bool = False,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.edit_neighbors = edit_neighbors
        self.incremental = incremental
        self.random_state = random_state

    def _fit(self, X: Matrix, y: np.ndarray) -> None:
        self._check_parameters()
        rng = check_random_state(self.random_state)
        do = self.procedures(rng, nearest_rows(X, self.edit_neighbors) if self.edit_neighbors else None)
        seeded = (seeded_clone(or_default(self.estimator), rng) for _ in range(self.n_estimators))
        learners = (Hypothesis(learner, X, self.incremental) for learner in seeded)
        self.history_ = self._rounds(PseudoLabels.known_in(y), np.flatnonzero(y == UNLABELLED), learners, do)

    def _rounds(self, L: PseudoLabels, U: np.ndarray, learners: Iterator[Hypothesis], do: Procedures) -> list[Round]:
        return list(tri_training(L, U, learners, do))

    def _base_learners(self) -> list[Any]:
        return [or_default(self.estimator)]

    def _check_parameters(self) -> None:
        require_count("n_estimators", self.n_estimators, 3)
        require_count("edit_neighbors", self.edit_neighbors, 0)
        if self.incremental and not hasattr(self.estimator, "partial_fit"):
            raise ValueError("incremental=True needs an estimator that has partial_fit, such as MultinomialNB.")


class TriTrainingClassifier(BootstrapCommittee):
    """Three classifiers, each taught by the unlabelled rows on which the other two agree.

    Parameters
    ----------
    estimator : classifier, optional
        Any scikit-learn classifier. By default, class-balanced logistic regression.
    n_estimators : int, default=3
        With more than three, a row is labelled for one classifier where three quarters of the others agree.
    edit_neighbors : int, default=0
        If positive, drop each pseudo-label that most of this many nearest rows contradict.
    incremental : bool, default=False
        Learn only new rows, through ``partial_fit``, in place of refitting each round.
    random_state : int, RandomState or None
        Seeds the bootstrap samples, the subsampling, and the estimator unless it has a seed of its own.

    Attributes
    ----------
    classes_ : ndarray
        The labels, sorted. The component classifiers predict indices into it.
    estimators_ : list
        The final classifiers.
    history_ : list of Round
        Round 0, and each round that changed a classifier.

    Examples
    --------
    >>> X = [[0.0], [0.2], [0.4], [0.6], [5.0], [5.2], [5.4], [5.6]]
    >>> y = ["course", "course", -1, -1, "other", "other", -1, -1]
    >>> model = TriTrainingClassifier(random_state=0).fit(X, y)
    >>> model.predict([[0.5], [5.5]]).tolist()
    ['course', 'other']
    >>> model.history_[1].pseudo_labels[0].rows.tolist()
    [2, 3, 6, 7]
    """
