"""From examples to a classifier: each algorithm gets the features that suit its learner."""

from typing import Any, NamedTuple

import numpy as np

from webssl.features.space import FeatureSpace
from webssl.features.views import LINK_VIEWS, VIEW_WEIGHTS
from webssl.learn.frozen import Frozen
from webssl.learn.multiview_fit import View, fit_multiview, reduce_views
from webssl.model.examples import Examples


class Trained(NamedTuple):
    """A classifier, the same before it saw the unlabelled pages, and the features that both take."""

    space: FeatureSpace
    initial: Frozen
    final: Frozen
    shares: np.ndarray


def train(
    examples: Examples, y: np.ndarray, algo: str, learner: str, features: str, known_shares: np.ndarray, seed: int
) -> Trained:
    if algo != "multiview":
        return _train_estimator(examples, y, algo, learner, features, seed)
    X, views = multiview_inputs(examples, seed)
    fit = fit_multiview(X, views, y, known_shares, seed=seed)
    if learner == "linear":
        return Trained(examples.space, fit.rounds[0], fit.final, fit.shares)
    # The views teach each other as linear models. Another learner is then taught by the result.
    taught = np.where(y >= 0, y, fit.final.predict_proba(X).argmax(axis=1))
    initial, final = (_train_estimator(examples, each, "supervised", learner, features, seed) for each in (y, taught))
    return Trained(final.space, initial.final, final.final, fit.shares)


def multiview_inputs(examples: Examples, seed: int) -> tuple[Any, list[View]]:
    X, views = examples.space.matrix(examples.terms).tocsr(), examples.space.views()
    return X, reduce_views(X, list(views.values()), [VIEW_WEIGHTS.get(view, 1) for view in views], seed)


def page_and_links(space: FeatureSpace) -> tuple[np.ndarray, np.ndarray]:
    """The columns of co-training's two natural views: the page itself, and the links that lead to it."""
    is_link = np.concatenate([np.full(len(columns), view in LINK_VIEWS) for view, columns in space.views().items()])
    return np.flatnonzero(~is_link), np.flatnonzero(is_link)


def _train_estimator(examples: Examples, y: np.ndarray, algo: str, learner: str, features: str, seed: int) -> Trained:
    from webssl.learn.algorithms import fit_algorithm
    from webssl.learn.freeze import freeze

    space, X = _features_for(examples, learner, features, seed)
    estimator = fit_algorithm(algo, learner, X, y, page_and_links(space), binary=features == "paper", seed=seed)
    shares = np.bincount(estimator.predict(X), minlength=y.max() + 1) / len(y)
    return Trained(space, freeze(estimator, round=0), freeze(estimator), shares)


def _features_for(examples: Examples, learner: str, features: str, seed: int) -> tuple[FeatureSpace, Any]:
    """The paper's few stems suit every learner. Otherwise naive Bayes needs terms, and the rest do best on topics."""
    if features == "full" and learner != "nb":
        space = examples.space.with_topics(examples.terms, seed)
        return space, space.matrix(examples.terms)
    X = examples.space.matrix(examples.terms).tocsr()
    return examples.space, X.toarray() if features == "paper" else X
