"""Naive Bayes with EM: Nigam, McCallum, Thrun and Mitchell, "Text classification from labeled and unlabeled
documents using EM" (2000)."""

import numpy as np
from sklearn.naive_bayes import MultinomialNB
from sklearn.utils import Tags
from sklearn.utils.validation import check_non_negative

from webssl.learn.base import UNLABELLED, PseudoLabels, Round, RoundsClassifier, require_count
from webssl.learn.frozen.classifiers import Matrix


class EMNaiveBayes(RoundsClassifier):
    """Multinomial naive Bayes, in which each unlabelled row counts toward each class by its probability.

    Parameters
    ----------
    alpha : float, default=0.1
        What is added to each word's count in each class.
    unlabelled_weight : float, default=1.0
        What an unlabelled row weighs beside a labelled one (the paper's lambda).
    max_iter : int, default=10
        The most rounds.
    tol : float, default=1e-3
        Stop once the unlabelled rows' probabilities move less than this in a round, on average.

    Attributes
    ----------
    classes_, estimators_, history_
        As for `TriTrainingClassifier`, with one ``MultinomialNB`` a round. A round's pseudo-labels are the most
        probable classes; what it learnt from is the probabilities.
    n_iter_ : int
        How many times naive Bayes was fitted, round 0 included.

    Examples
    --------
    The last word occurs in no labelled row, yet its class is learnt:

    >>> X, y = [[3, 0, 0], [0, 3, 0], [0, 3, 3]], ["course", "other", -1]
    >>> EMNaiveBayes().fit(X, y).predict([[0, 0, 2]]).tolist()
    ['other']
    """

    def __init__(
        self, *, alpha: float = 0.1, unlabelled_weight: float = 1.0, max_iter: int = 10, tol: float = 1e-3
    ) -> None:
        self.alpha = alpha
        self.unlabelled_weight = unlabelled_weight
        self.max_iter = max_iter
        self.tol = tol

    def _fit(self, X: Matrix, y: np.ndarray) -> None:
        self._check_input(X)
        labelled, unlabelled = PseudoLabels.known_in(y), np.flatnonzero(y == UNLABELLED)
        membership = (y[:, None] == np.arange(len(self.classes_))).astype(float)
        self.history_ = [Round((self._maximise(X, membership),))]
        previous = membership[unlabelled]
        for _ in range(self.max_iter if len(unlabelled) else 0):
            belief = self._predict_proba(X)  # the E-step
            if np.abs(belief[unlabelled] - previous).mean() < self.tol:
                break
            previous = belief[unlabelled]
            membership[unlabelled] = self.unlabelled_weight * previous
            error = float(np.mean(belief[labelled.rows].argmax(axis=1) != labelled.labels))
            guessed = PseudoLabels(unlabelled, previous.argmax(axis=1))
            self.history_.append(Round((self._maximise(X, membership),), (error,), (guessed,)))
        self.n_iter_ = len(self.history_)

    def _maximise(self, X: Matrix, membership: np.ndarray) -> MultinomialNB:
        """The M-step. Naive Bayes needs only sums, so each class is one row: its mean, weighted by its size."""
        sizes = membership.sum(axis=0)
        means = np.asarray(X.T @ membership / sizes).T
        return MultinomialNB(alpha=self.alpha).fit(means, np.arange(len(sizes)), sample_weight=sizes)

    def _check_input(self, X: Matrix) -> None:
        check_non_negative(X, "EMNaiveBayes")
        require_count("max_iter", self.max_iter, 0)
        if not self.unlabelled_weight >= 0:
            raise ValueError(f"unlabelled_weight must be 0 or more, not {self.unlabelled_weight!r}.")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        tags.classifier_tags.poor_score = True  # like MultinomialNB, it suits counts and not points in a plane
        return tags
