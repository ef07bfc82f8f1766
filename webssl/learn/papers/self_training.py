"""The two baselines of the tri-training paper's section III: Table I with other teachers."""

from typing import Any

import numpy as np

from webssl.learn.base import PseudoLabels, Round
from webssl.learn.frozen.classifiers import Matrix
from webssl.learn.papers.tri_training import BootstrapCommittee, Member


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

    def _opinion_for(self, i: int, votes: list[np.ndarray]) -> np.ndarray:
        return votes[i]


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

    def _opinion_for(self, i: int, votes: list[np.ndarray]) -> np.ndarray:
        return self._agreed(votes, needed=len(votes) // 2 + 1)

    def _refine(self, members: list[Member], X: Matrix, y: np.ndarray, rng: np.random.RandomState) -> None:
        labelled, n = PseudoLabels.known_in(y), len(members)
        single = Member(members[0].learner, X, labelled)
        self.hypotheses_: list[Any] = [single.classifier]
        opinion = self._opinion_for(0, [member.votes for member in members])
        while True:
            error, guessed = self._lesson(single, opinion, y, rng)
            if not guessed:
                return
            self._teach(single, labelled + guessed)
            self.hypotheses_.append(single.classifier)
            self.history_.append(Round((single.classifier,) * n, (error,) * n, (guessed,) * n))
            opinion = single.votes

    def _voters(self, round: int) -> tuple[Any, ...]:
        return (self.hypotheses_[round],)
