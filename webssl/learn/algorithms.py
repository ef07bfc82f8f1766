"""From the names that users give, such as ``tri`` and ``nb``, to a fitted estimator."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import BernoulliNB, MultinomialNB

from webssl.learn.base import PseudoLabels, learn, seeded_clone
from webssl.learn.frozen.classifiers import Matrix
from webssl.learn.papers.co_training import CoTrainingClassifier
from webssl.learn.papers.em import EMNaiveBayes
from webssl.learn.papers.self_training import SelfTraining1Classifier, SelfTraining2Classifier
from webssl.learn.papers.tri_training import TriTrainingClassifier

COMMITTEES = {"tri": TriTrainingClassifier, "self1": SelfTraining1Classifier, "self2": SelfTraining2Classifier}


def fit_algorithm(
    algo: str, learner: str, X: Matrix, y: np.ndarray, views: Sequence[np.ndarray], *, binary: bool, seed: int
) -> Any:
    """Fit an algorithm to class codes ``y``, in which -1 is unlabelled.

    Only ``co`` uses ``views``, two arrays of column numbers, and ``em`` is naive Bayes whatever the learner.
    ``binary`` says that ``X`` holds the presence of words. Otherwise it holds weights of words for naive Bayes,
    and topics for the other learners.
    """
    if algo == "em":
        return EMNaiveBayes().fit(X, y)
    if algo == "co":
        pair = [make_learner(learner, len(view), binary=binary) for view in views]
        return CoTrainingClassifier(pair, views=views, random_state=seed).fit(X, y)
    base = make_learner(learner, X.shape[1], binary=binary)
    if algo == "supervised":
        return learn(seeded_clone(base, np.random.RandomState(seed)), X, PseudoLabels.known_in(y))
    if algo in COMMITTEES:
        return COMMITTEES[algo](base, random_state=seed).fit(X, y)
    raise ValueError(f"There is no algorithm {algo!r}.")


def make_learner(name: str, n_columns: int, *, binary: bool) -> Any:
    """An unfitted base learner that suits the features."""
    if name == "linear" and binary:
        return LogisticRegression(class_weight="balanced", max_iter=1000)
    if name == "linear":
        # Topics hold a nearly constant direction, which acts as a penalised intercept. A free one, fitted to a few
        # labels, sides with the class that has the most. A firm penalty keeps wrong guesses from being learnt by heart.
        penalty = {"alpha": 4.0} if hasattr(LogisticRegression(), "alpha") else {"C": 0.25}  # renamed in 1.10
        return LogisticRegression(**penalty, class_weight="balanced", fit_intercept=False, max_iter=1000)
    if name == "nb":
        return BernoulliNB(binarize=None) if binary else MultinomialNB(alpha=0.03)
    if name == "tree":
        from webssl.learn.learners.c45.classifier import C45Classifier

        return C45Classifier(categorical_features=list(range(n_columns)) if binary else None)
    if name == "mlp":
        from webssl.learn.learners.network import BPNetworkClassifier

        return BPNetworkClassifier()
    raise ValueError(f"There is no learner {name!r}.")
