"""Table I of Zhou and Li, "Tri-training: exploiting unlabeled data using three classifiers" (2005).

`tri_training` is the table, and `Procedures` has what it calls. The paper's other algorithms stop as tri-training
does, so they run the same function with a procedure or two of their own.

Errors are exact fractions, because the table rounds them up and down and compares them strictly: floating point
would now and then be one example off.
"""

from collections.abc import Iterable, Iterator
from copy import deepcopy
from dataclasses import dataclass, replace
from fractions import Fraction
from math import ceil, floor
from typing import Any, Self

import numpy as np

from webssl.learn.base import UNLABELLED, PseudoLabels, Round, learn
from webssl.learn.frozen.classifiers import Matrix, count_votes
from webssl.learn.papers.editing import edit


def tri_training(L: PseudoLabels, U: np.ndarray, learners: Iterable["Hypothesis"], do: "Procedures") -> Iterator[Round]:
    """Round 0, and each round that changes a classifier. L is the labelled examples, and U the other rows' numbers.

    The table's e'_i and l'_i are ``e_prev[i]`` and ``l_prev[i]``, and its L_i is ``L_[i]``.
    """
    h = [learner.learn(do.bootstrap_sample(L)) for learner in learners]
    n = len(h)
    e_prev, l_prev = [Fraction(1, 2)] * n, [0] * n
    yield Round(tuple(h_i.classifier for h_i in h))

    while True:
        e, L_, update = list(e_prev), [PseudoLabels()] * n, [False] * n
        for i in range(n):
            h_jk = do.combine_teachers(h, i)  # h_j & h_k, where j, k != i
            e[i] = do.measure_error(h_jk, L, i)
            if e[i] < e_prev[i]:  # otherwise Eq. 9 is violated
                L_[i] = do.label(h_jk, U, L)  # every x in U for which h_j(x) = h_k(x)
                if l_prev[i] == 0:  # h_i has not been updated before
                    l_prev[i] = floor(e[i] / (e_prev[i] - e[i]) + 1)  # Eq. 11
                if l_prev[i] < len(L_[i]):  # otherwise Eq. 9 is violated
                    if e[i] * len(L_[i]) < e_prev[i] * l_prev[i]:  # otherwise Eq. 9 is violated
                        update[i] = True
                    elif l_prev[i] > e[i] / (e_prev[i] - e[i]):  # Eq. 11
                        L_[i] = do.subsample(L_[i], ceil(e_prev[i] * l_prev[i] / e[i] - 1))  # Eq. 10
                        update[i] = True
        if not any(update):  # repeat until none of h_i changes
            return
        for i in range(n):
            if update[i]:
                h[i] = h[i].learn(L + L_[i])
                e_prev[i], l_prev[i] = e[i], len(L_[i])
        learnt = tuple(L_[i] if update[i] else PseudoLabels() for i in range(n))
        yield Round(tuple(h_i.classifier for h_i in h), tuple(map(float, e)), learnt)


@dataclass
class Procedures:
    """What the table calls, as tri-training has it. An opinion is a class code for each row, or `UNLABELLED`."""

    rng: np.random.RandomState
    neighbours: np.ndarray | None = None  # each row's nearest rows, for data editing

    def bootstrap_sample(self, L: PseudoLabels) -> PseudoLabels:
        """Draw with replacement. Our one addition to the table: a class that was missed gets one example."""
        sample = L[self.rng.randint(len(L), size=len(L))]
        for missed in np.setdiff1d(L.labels, sample.labels):
            sample += L[self.rng.choice(np.flatnonzero(L.labels == missed), size=1)]
        return sample

    def combine_teachers(self, h: list["Hypothesis"], i: int) -> np.ndarray:
        """The opinion of those who teach h_i: of two others both must agree, and of more, three quarters."""
        others = h[:i] + h[i + 1 :]
        return agreement(others, needed=ceil(0.75 * len(others)))

    def measure_error(self, opinion: np.ndarray, L: PseudoLabels, i: int) -> Fraction:
        """The share of wrong opinions among the examples that have one. With no such example, nothing is trusted."""
        judged = L[opinion[L.rows] != UNLABELLED]
        wrong = int((opinion[judged.rows] != judged.labels).sum())
        return Fraction(wrong, len(judged)) if judged else Fraction(1, 2)

    def label(self, opinion: np.ndarray, U: np.ndarray, L: PseudoLabels) -> PseudoLabels:
        """The rows of U on which there is an opinion, less any that editing drops."""
        guessed = PseudoLabels(U, opinion[U])[opinion[U] != UNLABELLED]
        if self.neighbours is None:
            return guessed
        labels = opinion.copy()
        labels[L.rows] = L.labels
        return edit(guessed, labels, self.neighbours)

    def subsample(self, examples: PseudoLabels, size: int) -> PseudoLabels:
        """Keep ``size`` examples, chosen at random."""
        return examples[np.sort(self.rng.choice(len(examples), size, replace=False))]


@dataclass(frozen=True)
class Hypothesis:
    """One h_i: a learner, the matrix that it sees and, once it has learnt, its classifier and its vote on each row."""

    learner: Any
    X: Matrix
    incremental: bool = False
    classifier: Any = None
    votes: Any = None
    seen: Any = None  # the rows that it has learnt from

    def learn(self, examples: PseudoLabels) -> Self:
        """The table's Learn. It gives a new hypothesis, so that the history keeps the earlier one."""
        if not self.incremental or self.classifier is None:
            return self._with(learn(self.learner, self.X, examples), examples.rows)
        new = examples[~np.isin(examples.rows, self.seen)]
        if not new:
            return self
        updated = deepcopy(self.classifier).partial_fit(self.X[new.rows], new.labels)
        return self._with(updated, np.union1d(self.seen, new.rows))

    def _with(self, classifier: Any, seen: np.ndarray) -> Self:
        return replace(self, classifier=classifier, votes=classifier.predict(self.X), seen=seen)


def agreement(voters: list[Hypothesis], needed: int) -> np.ndarray:
    """Each row's class where at least ``needed`` voters give it, and `UNLABELLED` elsewhere."""
    votes = [voter.votes for voter in voters]
    counts = count_votes(votes, int(np.max(votes)) + 1)
    return np.where(counts.max(axis=1) >= needed, counts.argmax(axis=1), UNLABELLED)
