"""Tri-training: Table I of Zhou and Li, "Tri-training: exploiting unlabeled data using three classifiers" (2005).

The comments on the right quote the table. Errors are exact fractions, because the table rounds them up and
down and compares them strictly: floating point would now and then be one example off.
"""

from abc import abstractmethod
from copy import deepcopy
from dataclasses import dataclass
from fractions import Fraction
from math import ceil, floor
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from webssl.learn.base import (
    UNLABELLED,
    PseudoLabels,
    Round,
    RoundsClassifier,
    learn,
    or_default,
    require_count,
    seeded_clone,
)
from webssl.learn.frozen.classifiers import Matrix, count_votes
from webssl.learn.papers.editing import edit, nearest_rows


@dataclass
class Conditions:
    """Table I's test of whether new pseudo-labels outweigh their noise, and what it recalls of the last update."""

    error: Fraction = Fraction(1, 2)  # e'_i <- .5
    size: int = 0  # l'_i <- 0

    def admit(self, error: Fraction, offered: PseudoLabels, rng: np.random.RandomState) -> PseudoLabels:
        """The part of ``offered`` to learn from. It is empty where the table leaves update_i FALSE."""
        if not error < self.error:  # if (e_i < e'_i)
            return PseudoLabels()
        bound = error / (self.error - error)  # Eq. 11
        if self.size == 0:  # if (l'_i = 0)
            self.size = floor(bound + 1)
        if self.size < len(offered):  # if (l'_i < |L_i|)
            if error * len(offered) < self.error * self.size:  # if (e_i |L_i| < e'_i l'_i)
                return self._update(error, offered)
            if self.size > bound:  # else if l'_i > e_i / (e'_i - e_i)
                size = ceil(self.error * self.size / error - 1)  # Eq. 10
                return self._update(error, subsample(offered, size, rng))
        return PseudoLabels()

    def _update(self, error: Fraction, admitted: PseudoLabels) -> PseudoLabels:
        self.error, self.size = error, len(admitted)  # e'_i <- e_i; l'_i <- |L_i|
        return admitted


class Member:
    """One classifier h_i, its conditions, and its votes on all training rows."""

    def __init__(self, learner: Any, X: Matrix, sample: PseudoLabels) -> None:
        self.learner, self.X, self.conditions = learner, X, Conditions()
        self.relearn(sample)

    def relearn(self, examples: PseudoLabels) -> None:
        self._become(learn(self.learner, self.X, examples), examples.rows)

    def learn_more(self, examples: PseudoLabels) -> None:
        """Learn only the rows that are new. A copy does, so that the history keeps the earlier classifier."""
        new = examples[~np.isin(examples.rows, self.seen)]
        if len(new):
            updated = deepcopy(self.classifier).partial_fit(self.X[new.rows], new.labels)
            self._become(updated, np.union1d(self.seen, new.rows))

    def _become(self, classifier: Any, seen: np.ndarray) -> None:
        self.classifier: Any = classifier
        self.seen: np.ndarray = seen
        self.votes = classifier.predict(self.X)


class BootstrapCommittee(RoundsClassifier):
    """Table I, but for who labels examples for whom, which a subclass says in ``_opinion_for``."""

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
        if self.edit_neighbors:
            self._neighbours = nearest_rows(X, self.edit_neighbors)
        labelled = PseudoLabels.known_in(y)
        members = [  # h_i <- Learn(BootstrapSample(L))
            Member(seeded_clone(or_default(self.estimator), rng), X, bootstrap_sample(labelled, rng))
            for _ in range(self.n_estimators)
        ]
        self.history_ = [Round(tuple(member.classifier for member in members))]
        self._refine(members, X, y, rng)

    def _refine(self, members: list[Member], X: Matrix, y: np.ndarray, rng: np.random.RandomState) -> None:
        while True:
            votes = [member.votes for member in members]
            lessons = [self._lesson(member, self._opinion_for(i, votes), y, rng) for i, member in enumerate(members)]
            errors, admitted = zip(*lessons, strict=True)
            if not any(admitted):  # repeat until none of h_i changes
                return
            for member, guessed in zip(members, admitted, strict=True):
                if guessed:  # if update_i = TRUE
                    self._teach(member, PseudoLabels.known_in(y) + guessed)  # h_i <- Learn(L u L_i)
            self.history_.append(Round(tuple(member.classifier for member in members), errors, admitted))

    def _lesson(
        self, member: Member, opinion: np.ndarray, y: np.ndarray, rng: np.random.RandomState
    ) -> tuple[float, PseudoLabels]:
        """The teachers' error e_i, and the examples L_i that they may teach."""
        error = measure_error(opinion, y)  # e_i <- MeasureError(h_j & h_k)
        offered = PseudoLabels.known_in(np.where(y == UNLABELLED, opinion, UNLABELLED))  # x in U, h_j(x) = h_k(x)
        if self.edit_neighbors:
            offered = edit(offered, np.where(y == UNLABELLED, opinion, y), self._neighbours)
        return float(error), member.conditions.admit(error, offered, rng)

    def _teach(self, member: Member, examples: PseudoLabels) -> None:
        if self.incremental:
            member.learn_more(examples)
        else:
            member.relearn(examples)

    @abstractmethod
    def _opinion_for(self, i: int, votes: list[np.ndarray]) -> np.ndarray:
        """The class code that the teachers of classifier ``i`` give each row; `UNLABELLED` where they have none."""

    def _agreed(self, votes: list[np.ndarray], needed: int) -> np.ndarray:
        """Each row's class where at least ``needed`` voters give it."""
        counts = count_votes(votes, len(self.classes_))
        return np.where(counts.max(axis=1) >= needed, counts.argmax(axis=1), UNLABELLED)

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

    def _opinion_for(self, i: int, votes: list[np.ndarray]) -> np.ndarray:
        others = votes[:i] + votes[i + 1 :]
        return self._agreed(others, needed=ceil(0.75 * len(others)))  # of two others, both: h_j(x) = h_k(x)


def bootstrap_sample(labelled: PseudoLabels, rng: np.random.RandomState) -> PseudoLabels:
    """Draw with replacement. Our one addition to the table: a class that was missed gets one example."""
    sample = labelled[rng.randint(len(labelled), size=len(labelled))]
    for missed in np.setdiff1d(labelled.labels, sample.labels):
        sample += labelled[rng.choice(np.flatnonzero(labelled.labels == missed), size=1)]
    return sample


def measure_error(opinion: np.ndarray, y: np.ndarray) -> Fraction:
    """The share of wrong opinions among the labelled rows that have one. With no such row, nothing is trusted."""
    judged = (y != UNLABELLED) & (opinion != UNLABELLED)
    wrong = judged & (opinion != y)
    return Fraction(int(wrong.sum()), int(judged.sum())) if judged.any() else Fraction(1, 2)


def subsample(examples: PseudoLabels, size: int, rng: np.random.RandomState) -> PseudoLabels:
    """Keep ``size`` examples, chosen at random."""
    return examples[np.sort(rng.choice(len(examples), size, replace=False))]
