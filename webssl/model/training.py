"""From examples and their class codes to a classifier, by the names that users give algorithms and learners."""

from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from webssl.errors import SourceError
from webssl.features.space import FeatureSpace
from webssl.learn.algorithms import DEFAULT_ALGORITHM, fit_algorithm
from webssl.learn.frozen.classifiers import Frozen
from webssl.learn.multiview.fit import fit_multiview
from webssl.model.examples import Examples


class Trained(NamedTuple):
    """A classifier, the same before it saw the unlabelled pages, and the features that both take."""

    space: FeatureSpace
    initial: Frozen
    final: Frozen
    shares: np.ndarray
    doubt: float = 0.0


@threadpool_limits.wrap(1)  # on matrices this small, more BLAS threads only wait for each other
def train(examples: Examples, y: np.ndarray, algo: str, learner: str, known_shares: np.ndarray) -> Trained:
    if not examples.term_matrix.shape[1]:
        raise SourceError("The pages have no words to learn from. `webssl pages` shows what was read.")
    if algo != DEFAULT_ALGORITHM:
        return _train_estimator(examples, y, algo, learner)
    X = examples.term_matrix
    fit = fit_multiview(X, examples.teaching_views, y, known_shares, seed=examples.seed)
    if learner == "linear":
        return Trained(examples.space, fit.rounds[0], fit.final, fit.verdict.shares, fit.verdict.doubt)
    # The views teach each other as linear models. Another learner is then taught by the result.
    taught = np.where(y >= 0, y, fit.final.predict_proba(X).argmax(axis=1))
    initial, final = (_train_estimator(examples, labels, "supervised", learner) for labels in (y, taught))
    return Trained(final.space, initial.final, final.final, fit.verdict.shares, fit.verdict.doubt)


def _train_estimator(examples: Examples, y: np.ndarray, algo: str, learner: str) -> Trained:
    space, X = examples.suited_to(learner)
    is_binary = examples.features == "paper"
    estimator = fit_algorithm(algo, learner, X, y, space.page_and_links(), binary=is_binary, seed=examples.seed)
    shares = np.bincount(estimator.predict(X), minlength=y.max() + 1) / len(y)
    return Trained(space, estimator.freeze(round=0), estimator.freeze(), shares)
