"""What held-out labels say of the teaching: how far to trust it, and how sure to be."""

from typing import NamedTuple

import numpy as np

from webssl.learn.frozen import softmax
from webssl.learn.shares import matching_offsets

FOLDS = 5
FALLBACKS = (0.0, 0.15, 0.3, 0.5, 0.75, 1.0)
FALLBACK_COST = 6.0  # the log-likelihood by which the labels alone must win to replace the teaching
SHARPNESSES = np.geomspace(0.4, 8, 21).tolist()
DOUBT_AN_ERROR = 0.5
PLENTY = 10  # labels a class, past which the sharpness alone can be trusted more and more
USUAL_SHARPNESS = 2.5
SHARPNESS_DOUBT = 0.25  # the deviation of its logarithm


class Verdict(NamedTuple):
    """How to correct the taught model.

    Attributes
    ----------
    fallback
        The part that the labelled pages' own model takes in the final scores.
    sharpness
        What turns those scores into logits.
    doubt
        The probability to spread evenly over the classes.
    """

    fallback: float
    sharpness: float
    doubt: float


def unchecked(shares_are_estimated: bool) -> Verdict:
    """With one label a class nothing can be held out, and the model is seldom good."""
    return Verdict(0.0, 1.5, 0.25 * shares_are_estimated)


class Trial(NamedTuple):
    """Standardised scores of some pages, from both models, by folds that did not see those pages' labels."""

    taught: np.ndarray
    plain: np.ndarray

    def blend(self, fallback: float) -> np.ndarray:
        return (1 - fallback) * self.taught + fallback * self.plain


def assign_folds(y: np.ndarray) -> np.ndarray:
    """The fold that hides each page's label, spread evenly over each class; -1 for a class's only label, or none."""
    rows = np.flatnonzero(y >= 0)
    rows = rows[np.bincount(y[rows])[y[rows]] > 1]
    folds = np.full(len(y), -1)
    folds[rows[np.argsort(y[rows], kind="stable")]] = np.arange(len(rows)) % FOLDS
    return folds


def judge(crawl: Trial, held_out: Trial, y: np.ndarray, shares: np.ndarray, shares_are_estimated: bool) -> Verdict:
    """The blend and the sharpness that make the held-out labels `y` most probable, within reason."""

    def beliefs(fallback: float, sharpness: float) -> np.ndarray:
        offsets = matching_offsets(sharpness * crawl.blend(fallback), shares)
        return softmax(sharpness * held_out.blend(fallback) + offsets)

    def plausibility(verdict: Verdict) -> float:
        fit = np.log(beliefs(verdict.fallback, verdict.sharpness)[np.arange(len(y)), y] + 1e-4)
        oddness = (np.log(verdict.sharpness / USUAL_SHARPNESS) / SHARPNESS_DOUBT) ** 2 / 2
        return fit.sum() - oddness - FALLBACK_COST * verdict.fallback

    error = min(np.mean(beliefs(fallback, USUAL_SHARPNESS).argmax(axis=1) != y) for fallback in (0, 1))
    doubt = _doubt(float(error), len(shares), len(y), shares_are_estimated)
    return max((Verdict(each, sharpness, doubt) for each in FALLBACKS for sharpness in SHARPNESSES), key=plausibility)


def _doubt(error: float, n_classes: int, n_labels: int, shares_are_estimated: bool) -> float:
    """Two kinds of error are confident, so that no sharpness allows for them.

    Wrong shares make some, the more so as the classes blend. And views that agree with each other on something other
    than the user's classes make many: the held-out error is then near that of guessing.
    """
    of_shares = DOUBT_AN_ERROR * error * shares_are_estimated
    of_drift = min(error / (1 - 1 / n_classes), 0.95) ** 3
    return max(of_shares, of_drift) * min(1, PLENTY * n_classes / n_labels)
