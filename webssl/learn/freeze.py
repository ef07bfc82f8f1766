"""Turn a fitted base learner into plain arrays that give the same probabilities."""

from functools import singledispatch
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import BernoulliNB, MultinomialNB

from webssl.learn.frozen.classifiers import Frozen, Linear


@singledispatch
def freeze_learner(learner: Any) -> Frozen:
    """Our own learners freeze themselves. Those of scikit-learn are registered below."""
    if not hasattr(learner, "freeze"):
        raise TypeError(f"{learner!r} cannot be stored as plain arrays: give it a freeze() method.")
    return learner.freeze()


@freeze_learner.register
def _logistic(model: LogisticRegression) -> Linear:
    weights, bias = model.coef_.T, model.intercept_
    if len(bias) == 1:  # two classes have one score, that of the second against the first
        return Linear(np.hstack([np.zeros_like(weights), weights]), np.append(np.zeros_like(bias), bias))
    return Linear(weights, bias)


@freeze_learner.register
def _multinomial(model: MultinomialNB) -> Linear:
    return Linear(model.feature_log_prob_.T, model.class_log_prior_)


@freeze_learner.register
def _bernoulli(model: BernoulliNB) -> Linear:
    """On zeros and ones it is linear: start from every word being absent, and correct for each that is present."""
    if model.binarize is not None:
        raise TypeError(f"{model!r} cannot be stored as plain arrays: give it zeros and ones, and binarize=None.")
    present = model.feature_log_prob_.T
    absent = np.log1p(-np.exp(present))
    return Linear(present - absent, model.class_log_prior_ + absent.sum(axis=0))
