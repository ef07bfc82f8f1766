"""From examples to a classifier: each algorithm gets the features that suit its learner."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from webssl.features.space import FeatureSpace
from webssl.features.views import LINK_VIEWS
from webssl.learn.frozen import Frozen
from webssl.model.examples import Examples


class Trained(NamedTuple):
    """A classifier, the same before it saw the unlabelled pages, and the features that both take."""

    space: FeatureSpace
    initial: Frozen
    final: Frozen
    shares: np.ndarray


def train(examples: Examples, y: np.ndarray, algo: str, learner: str, features: str, shares, seed: int) -> Trained:
    from webssl.learn.algorithms import fit_algorithm
    from webssl.learn.freeze import freeze

    takes_terms = features == "paper" or learner == "nb" or algo == "em"
    space = examples.space if takes_terms else examples.space.with_topics(examples.terms, seed)
    X = space.matrix(examples.terms)
    X = X.tocsr().toarray() if features == "paper" else X.tocsr() if takes_terms else X
    is_link = np.concatenate([np.full(len(own), view in LINK_VIEWS) for view, own in space.views().items()])
    views = np.flatnonzero(~is_link), np.flatnonzero(is_link)
    estimator = fit_algorithm(
        "tri" if algo == "multiview" else algo, learner, X, y, views, binary=features == "paper", seed=seed
    )
    shares = np.bincount(estimator.predict(X), minlength=y.max() + 1) / len(y)
    return Trained(space, freeze(estimator, 0), freeze(estimator), shares)
