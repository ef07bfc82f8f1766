"""`multiview` from a teacher to one linear classifier: teach, check on held-out labels, and distil.

It is kept apart from its estimator, so that training the default model need not import scikit-learn.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from webssl.learn.calibration import Tempering, is_rare, lead
from webssl.learn.frozen.classifiers import Linear, Matrix
from webssl.learn.multiview.checking import Calibration, calibrate, unchecked
from webssl.learn.multiview.distillation import Targets, calibrated, distil, plain_weights
from webssl.learn.multiview.settings import Settings
from webssl.learn.multiview.shares import Prior, label_balance, standardised
from webssl.learn.multiview.teaching import Teacher, teach_with_restart
from webssl.learn.multiview.validation import Validated, cross_validate
from webssl.learn.multiview.views import TopicView


class Checked(NamedTuple):
    """What students learn from, what the held-out labels said of it, and each class's recall of those."""

    targets: Targets
    calibration: Calibration
    recall: np.ndarray
    settings: Settings
    seed: int

    def student(self, X: Matrix) -> Linear:
        """The linear classifier on these columns, of the same pages, that agrees with the teacher best."""
        return distil(X, self.targets, self.calibration, self.settings, self.seed)

    def tempering(self, probabilities: np.ndarray) -> Tempering | None:
        """A rare class's pages stand far out from the crawl whether or not they are the ones meant.

        So the typical page that a student gives to one is made as sure as the class's hidden labels were right.
        """
        shares, labels, leads = self.calibration.shares, probabilities.argmax(axis=1), lead(probabilities)
        exponents = np.ones(len(shares))
        for code in np.intersect1d(np.flatnonzero(is_rare(shares)), labels):
            odds = max(self.recall[code] / (1 - self.recall[code]), 1.5)
            exponents[code] = min(1, np.log(odds) / (np.median(leads[labels == code]) + 1e-6))
        return Tempering(exponents) if (exponents < 1).any() else None

    def plain(self, X: Matrix, y: np.ndarray) -> Linear:
        """The classifier of these labels alone."""
        weights = plain_weights(X, y, len(self.recall), self.settings)
        return calibrated(X, weights, self.calibration, self.settings)


def teach_kinds(
    views: Sequence[TopicView], y: np.ndarray, given_shares: np.ndarray, settings: Settings, seed: int
) -> Validated:
    """Learn from class codes `y`, with -1 for none. `given_shares` has NaN for each share that is to be estimated."""
    prior = Prior(given_shares, settings.kind_offset_deviation)
    topics, votes = zip(*views, strict=True)
    teacher = Teacher(topics, votes, prior, settings.kind_smoothing, settings)
    return cross_validate(teacher, teach_with_restart(teacher, y), y, seed)


def check(taught: Validated, X: Matrix, y: np.ndarray, seed: int) -> Checked:
    """Set the teacher against a plain model of the labelled rows of `X`, a CSR matrix, and calibrate the result."""
    settings, first, last = taught.teacher.settings, taught.rounds[0], taught.rounds[-1]
    scores, n_classes = standardised(last.scores), len(last.shares)
    if not np.isnan(taught.teacher.prior.given).any():  # there is no doubt of the shares to allow for
        settings = replace(settings, bias_warming=1)
    if len(np.unique(y[y >= 0])) < n_classes or (taught.hidden < 0).all():
        return Checked(Targets(scores, last.shares, y), unchecked(taught), taught.recall, settings, seed)
    # A rare class may spread to a neighbouring cluster. The first round keeps the pages nearest to its labels on top.
    scores = standardised(scores + (1 - label_balance(np.bincount(y[y >= 0]))) * standardised(first.scores))
    plain, sample = np.zeros_like(taught.scores), X[taught.sample]
    for fold in np.unique(taught.folds):
        own = taught.folds == fold
        seen = np.where(own & (taught.hidden >= 0), -1, y[taught.sample])
        plain[own] = standardised(sample @ plain_weights(sample, seen, n_classes, settings))[own]
    calibration = calibrate(taught, standardised(plain))
    return Checked(Targets(scores, last.shares, y), calibration, taught.recall, settings, seed)
