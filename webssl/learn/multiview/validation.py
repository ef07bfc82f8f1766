"""Cross-validation of a teacher: what it makes of each page when a fifth of the labels is hidden from it."""

from typing import NamedTuple

import numpy as np

from webssl.learn.multiview.shares import matched, standardised
from webssl.learn.multiview.teaching import Teacher, TeachingRound, teach


class Validated(NamedTuple):
    """A teacher's rounds on all its pages, and its standardised out-of-fold `scores` on a sample of them.

    `hidden` has the class code of each page of the sample whose label was hidden in its fold, and -1 for the others.
    """

    teacher: Teacher
    rounds: list[TeachingRound]
    sample: np.ndarray
    folds: np.ndarray
    hidden: np.ndarray
    scores: np.ndarray

    @property
    def log_likelihood(self) -> float:
        """Of a hidden label, as a mean over the classes, so that a rare one counts. A wrong label costs about 4."""
        by_class = [self._beliefs[self.hidden == code, code] for code in np.unique(self.hidden[self.hidden >= 0])]
        return float(np.mean([np.log(0.02 + 0.98 * own).mean() for own in by_class]))

    @property
    def recall(self) -> np.ndarray:
        """The share of each class's hidden labels that were guessed, under Jeffreys's prior."""
        y, guesses = self.hidden[self.hidden >= 0], self._beliefs.argmax(axis=1)[self.hidden >= 0]
        n_classes = self.scores.shape[1]
        return (np.bincount(y, guesses == y, n_classes) + 0.5) / (np.bincount(y, None, n_classes) + 1)

    @property
    def _beliefs(self) -> np.ndarray:
        return matched(self.scores / self.teacher.settings.share_temperature, self.rounds[-1].shares)


def cross_validate(teacher: Teacher, rounds: list[TeachingRound], y: np.ndarray, seed: int) -> Validated:
    """Teach again for each fold. Hiding the labels only at the end would flatter the result."""
    settings = teacher.settings
    is_drawn = np.random.default_rng(seed).permutation(len(y)) < settings.validation_sample
    sample = np.flatnonzero(is_drawn | (y >= 0) | (teacher.seeds is not None and teacher.seeds >= 0))
    on_sample, y, folds = teacher.on_rows(sample), y[sample], assign_folds(y[sample], settings.n_folds)
    hidden, scores = np.where(folds >= 0, y, -1), np.asfortranarray(rounds[-1].scores[sample])
    if n_folds := folds.max() + 1:
        folds = np.where(folds >= 0, folds, np.arange(len(y)) % n_folds)
    for fold in range(n_folds):
        seen = np.where((folds == fold) & (hidden >= 0), -1, y)
        scores[folds == fold] = standardised(teach(on_sample, seen, rounds[-1].shares)[-1].scores)[folds == fold]
    return Validated(teacher, rounds, sample, folds, hidden, standardised(scores))


def assign_folds(y: np.ndarray, n_folds: int) -> np.ndarray:
    """The fold that hides each page's label, spread evenly over each class; -1 for a class's only label, or none."""
    rows = np.flatnonzero(y >= 0)
    rows = rows[np.bincount(y[rows])[y[rows]] > 1]
    folds = np.full(len(y), -1)
    folds[rows[np.argsort(y[rows], kind="stable")]] = np.arange(len(rows)) % n_folds
    return folds
