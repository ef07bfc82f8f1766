"""SSLCA: Zhang, Wen, Wang and Jiang, "Semi-supervised learning combining co-training with active learning" (2014).

A RECONSTRUCTION. We had the paper only as far as its section 3.1.2, which describes the method in words. The
formulas are ours. With P(x) the mean of the two views' probabilities, k classes, and x' the nearest row to x:

    uncertainty           U(x) = entropy(P(x)) / log(k)
    contribution degree   C(x) = U(x) * (1 + |U(x) - U(x')|)
"""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import entr
from sklearn.naive_bayes import MultinomialNB
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from webssl.learn.base import (
    UNLABELLED,
    PseudoLabels,
    Round,
    SemiSupervisedClassifier,
    encode_labels,
    learn,
    require_count,
)
from webssl.learn.frozen.classifiers import Matrix
from webssl.learn.papers.em import EMNaiveBayes
from webssl.learn.papers.neighbours import nearest_rows
from webssl.learn.papers.two_views import TwoViewClassifier, class_quotas

NAMED_LEARNERS = {"nb": MultinomialNB(alpha=0.03), "em": EMNaiveBayes()}


class SSLCA(TwoViewClassifier):
    """Co-training that trusts only guesses which a row's nearest neighbour shares, and asks about the rest.

    The formulas are a reconstruction: see this module's docstring. A fitted SSLCA keeps its training matrix.

    Parameters
    ----------
    estimator : "nb", "em" or classifier, default="nb"
        What gives a view its confidence: naive Bayes or EM, both for word counts or weights, or any classifier.
    views : pair of column selections, optional
        As for `CoTrainingClassifier`.
    threshold : float, default=0.9
        The least probability at which a view labels a row.
    n_rounds : int, default=10
        The most rounds. In each, a view labels as many rows as in `CoTrainingClassifier`.
    random_state : int, RandomState or None
        Seeds the estimator unless it has a seed of its own.

    Attributes
    ----------
    classes_, estimators_, history_, views_, shares_
        As for `CoTrainingClassifier`.
    neighbours_ : ndarray
        Each training row's nearest other row, by Euclidean distance over all columns. Past 2,000 rows the
        search is approximate.
    contribution_ : ndarray
        Each training row's contribution degree.

    Examples
    --------
    >>> X = [[5, 0, 5, 0], [0, 5, 0, 5], [4, 0, 4, 0], [0, 4, 0, 4], [2, 2, 2, 2]]
    >>> model = SSLCA().fit(X, ["course", "other", -1, -1, -1])
    >>> model.query(1).tolist()
    [4]
    >>> model.update([4], ["project"]).classes_.tolist()
    ['course', 'other', 'project']
    """

    _y: np.ndarray  # the true class codes so far

    def __init__(
        self,
        estimator: Any = "nb",
        *,
        views: Any = None,
        threshold: float = 0.9,
        n_rounds: int = 10,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.estimator = estimator
        self.views = views
        self.threshold = threshold
        self.n_rounds = n_rounds
        self.random_state = random_state

    def query(self, n: int = 1) -> np.ndarray:
        """The ``n`` training rows without a true label whose contribution degree is highest, highest first."""
        check_is_fitted(self)
        require_count("n", n, 0)
        unlabelled = np.flatnonzero(self._y == UNLABELLED)
        return unlabelled[np.argsort(-self.contribution_[unlabelled], kind="stable")[:n]]

    def update(self, rows: ArrayLike, labels: ArrayLike) -> Self:
        """Give some training rows their true labels, of old classes or new ones, and learn afresh."""
        check_is_fitted(self)
        y = np.append(self.classes_.astype(object), UNLABELLED)[self._y]
        for row, label in zip(np.ravel(rows), np.ravel(np.asarray(labels, dtype=object)), strict=True):
            y[row] = label
        self.classes_, self._y = encode_labels(y)
        self._co_train()
        return self

    def _fit(self, X: Matrix, y: np.ndarray) -> None:
        require_count("n_rounds", self.n_rounds, 0)
        if not 0 <= self.threshold <= 1:
            raise ValueError(f"threshold must be a probability, not {self.threshold!r}.")
        self._X, self._y = X, y
        self.neighbours_ = nearest_rows(X, 1)[:, 0]
        self._co_train()

    def _co_train(self) -> None:
        learners = self._prepare_views(self._y, check_random_state(self.random_state))
        parts = [self._X[:, view] for view in self.views_]
        known, guessed = self._y.copy(), PseudoLabels()
        self.history_ = [Round(self._learn_known(learners, parts, known))]
        for _ in range(self.n_rounds):
            beliefs = self._view_probabilities(self._X)
            for belief in beliefs:
                reliable = self._most_reliable(belief, known)
                known[reliable.rows] = reliable.labels
            before, guessed = guessed, PseudoLabels.known_in(np.where(self._y == UNLABELLED, known, UNLABELLED))
            if len(guessed) == len(before):
                break
            errors = tuple(float(np.mean((each.argmax(axis=1) != self._y)[self._y != UNLABELLED])) for each in beliefs)
            self.history_.append(Round(self._learn_known(learners, parts, known), errors, (guessed,) * len(parts)))
        self.contribution_ = contribution_degree(np.mean(self._view_probabilities(self._X), axis=0), self.neighbours_)

    def _learn_known(self, learners: list[Any], parts: list[Matrix], known: np.ndarray) -> tuple[Any, ...]:
        """Fit each view. A semi-supervised learner, such as EM, gets the unlabelled rows too."""
        everything, labelled = PseudoLabels(np.arange(len(known)), known), PseudoLabels.known_in(known)
        return tuple(
            learn(learner, part, everything if isinstance(learner, SemiSupervisedClassifier) else labelled)
            for learner, part in zip(learners, parts, strict=True)
        )

    def _most_reliable(self, belief: np.ndarray, known: np.ndarray) -> PseudoLabels:
        """Each class's quota of the surest rows whose neighbour has, or failing that is predicted, the same class."""
        guess, confidence = belief.argmax(axis=1), belief.max(axis=1)
        of_neighbour = np.where(known == UNLABELLED, guess, known)[self.neighbours_]
        rows = np.flatnonzero((known == UNLABELLED) & (confidence >= self.threshold) & (guess == of_neighbour))
        ranked = rows[np.argsort(-confidence[rows], kind="stable")]
        quotas = enumerate(class_quotas(self.shares_))
        chosen = np.concatenate([ranked[guess[ranked] == code][:quota] for code, quota in quotas])
        return PseudoLabels(chosen, guess[chosen])

    def _base_learners(self) -> list[Any]:
        try:
            return [NAMED_LEARNERS[each] if isinstance(each, str) else each for each in super()._base_learners()]
        except KeyError as name:
            raise ValueError(f"estimator must be 'nb', 'em' or a classifier, not {name}.") from None

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = isinstance(self.estimator, str)  # those two suit counts alone
        return tags


def contribution_degree(probabilities: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    """C(x) of each row: its uncertainty, raised by as much as that differs from its nearest neighbour's."""
    uncertainty = entr(probabilities).sum(axis=1) / np.log(probabilities.shape[1])
    return uncertainty * (1 + np.abs(uncertainty - uncertainty[neighbours]))
