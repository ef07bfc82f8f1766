"""The two baselines of the tri-training paper's section III: Table I with other teachers."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from webssl.learn.base import PseudoLabels, Round
from webssl.learn.papers.table1 import Hypothesis, Procedures, agreement, tri_training
from webssl.learn.papers.tri_training import BootstrapCommittee


class TaughtByItself(Procedures):
    def combine_teachers(self, h: list[Hypothesis], i: int) -> np.ndarray:
        return h[i].votes


@dataclass
class TaughtByVote(Procedures):
    """One classifier that starts from all of L. A committee's vote teaches it first, and from then on its own."""

    vote: np.ndarray | None = field(kw_only=True)

    def bootstrap_sample(self, L: PseudoLabels) -> PseudoLabels:
        return L

    def combine_teachers(self, h: list[Hypothesis], i: int) -> np.ndarray:
        vote, self.vote = self.vote, None
        return h[i].votes if vote is None else vote


class SelfTraining1Classifier(BootstrapCommittee):
    """Three classifiers that each label the unlabelled rows for themselves, and vote at the end.

    The parameters and attributes are those of `TriTrainingClassifier`, and one seed gives both the same
    initial classifiers. Table I's conditions apply to each classifier's own error.

    Examples
    --------
    >>> X, y = [[0.0], [0.2], [0.4], [5.0], [5.2], [5.4]], [1, 1, -1, 2, 2, -1]
    >>> SelfTraining1Classifier(random_state=0).fit(X, y).predict([[0.5], [5.5]]).tolist()
    [1, 2]
    """

    procedures = TaughtByItself


class SelfTraining2Classifier(BootstrapCommittee):
    """Three classifiers whose vote labels the unlabelled rows, from which a single classifier learns to predict.

    The parameters and attributes are those of `TriTrainingClassifier`, and one seed gives both the same
    initial classifiers. Table I's conditions apply to the vote's error. From round 1 the three learn the same
    rows, so they are the single classifier, as in the paper's Table VII, and it is fitted only once a round.

    Attributes
    ----------
    hypotheses_ : list
        The single classifier of each round. That of round 0 learnt from the labelled rows.

    Examples
    --------
    >>> X, y = [[0.0], [0.2], [0.4], [5.0], [5.2], [5.4]], [1, 1, -1, 2, 2, -1]
    >>> SelfTraining2Classifier(random_state=0).fit(X, y).predict([[0.5], [5.5]]).tolist()
    [1, 2]
    """

    def _rounds(self, L: PseudoLabels, U: np.ndarray, learners: Iterator[Hypothesis], do: Procedures) -> list[Round]:
        h = [learner.learn(do.bootstrap_sample(L)) for learner in learners]
        n, single = len(h), Hypothesis(h[0].learner, h[0].X, self.incremental)
        by_vote = TaughtByVote(do.rng, do.neighbours, vote=agreement(h, needed=n // 2 + 1))
        rounds = list(tri_training(L, U, [single], by_vote))
        self.hypotheses_: list[Any] = [each.classifiers[0] for each in rounds]
        later = [Round(each.classifiers * n, each.errors * n, each.pseudo_labels * n) for each in rounds[1:]]
        return [Round(tuple(h_i.classifier for h_i in h)), *later]

    def _voters(self, round: int) -> tuple[Any, ...]:
        return (self.hypotheses_[round],)
