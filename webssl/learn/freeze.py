"""Turn a fitted estimator into plain arrays that give the same probabilities."""

from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import BernoulliNB, MultinomialNB

from webssl.learn.base import RoundsClassifier
from webssl.learn.frozen.classifiers import Frozen, Linear, OnColumns, Product, Vote
from webssl.learn.papers.em import EMNaiveBayes
from webssl.learn.papers.self_training import SelfTraining2Classifier
from webssl.learn.papers.two_views import TwoViewClassifier


def freeze(estimator: Any, round: int | None = None) -> Frozen:
    """The estimator after a round, by default its last. One that has no rounds is the same in all of them."""
    if hasattr(estimator, "freeze"):
        return estimator.freeze()
    if isinstance(estimator, RoundsClassifier):
        return _freeze_round(estimator, estimator.round_number(round))
    if isinstance(estimator, LogisticRegression):
        return _freeze_logistic(estimator)
    if isinstance(estimator, MultinomialNB):
        return Linear(estimator.feature_log_prob_.T, estimator.class_log_prior_)
    if isinstance(estimator, BernoulliNB) and estimator.binarize is None:
        return _freeze_bernoulli(estimator)
    raise TypeError(f"{estimator!r} cannot be stored as plain arrays: give it a freeze() method.")


def _freeze_round(estimator: RoundsClassifier, round: int) -> Frozen:
    if isinstance(estimator, SelfTraining2Classifier):
        return freeze(estimator.hypotheses_[round])
    members = tuple(freeze(classifier) for classifier in estimator.history_[round].classifiers)
    if isinstance(estimator, TwoViewClassifier):
        return Product(tuple(map(OnColumns, estimator.views_, members)), estimator.shares_)
    return members[0] if isinstance(estimator, EMNaiveBayes) else Vote(members)


def _freeze_logistic(model: LogisticRegression) -> Linear:
    weights, bias = model.coef_.T, model.intercept_
    if len(bias) == 1:  # two classes have one score, that of the second against the first
        return Linear(np.hstack([np.zeros_like(weights), weights]), np.append(np.zeros_like(bias), bias))
    return Linear(weights, bias)


def _freeze_bernoulli(model: BernoulliNB) -> Linear:
    """On zeros and ones it is linear: start from every word being absent, and correct for each that is present."""
    present = model.feature_log_prob_.T
    absent = np.log1p(-np.exp(present))
    return Linear(present - absent, model.class_log_prior_ + absent.sum(axis=0))
