"""What held-out labels say of the teaching: how far to trust it, and how sure to be."""

from typing import NamedTuple

import numpy as np

from webssl.learn.frozen import softmax
from webssl.learn.shares import matching_offsets

FOLDS = 5
FALLBACKS = (0.0, 0.15, 0.3, 0.5, 0.75, 1.0)
FALLBACK_COST = 4.0  # the log-likelihood by which the labels alone must win to replace the teaching
SHARPNESSES = np.geomspace(0.4, 8, 21)
USUAL_SHARPNESS = 2.5
SHARPNESS_DOUBT = 0.4  # the deviation of its logarithm
UNCHECKED_SHARPNESS = 1.2  # with one label a class nothing can be held out, and the model is seldom good
CW = 0.5


class Verdict(NamedTuple):
    """The final logits are `sharpness` times a blend, with `fallback` the part of the labelled pages' own model."""

    fallback: float
    sharpness: float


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


def judge(crawl: Trial, held_out: Trial, y: np.ndarray, shares: np.ndarray) -> Verdict:
    """The blend and the sharpness that make the held-out labels `y` most probable, within reason."""
    # Labels are about equal in number and the crawl is not. Weighing them fully by share would trust the shares too far.
    importance = (shares[y] / np.bincount(y)[y]) ** CW
    importance /= importance.mean()

    def plausibility(verdict: Verdict) -> float:
        fallback, sharpness = verdict
        offsets = matching_offsets(sharpness * crawl.blend(fallback), shares)
        beliefs = softmax(sharpness * held_out.blend(fallback) + offsets)[np.arange(len(y)), y]
        surprise = np.log(sharpness / USUAL_SHARPNESS) / SHARPNESS_DOUBT
        return importance @ np.log(beliefs + 1e-4) - surprise**2 / 2 - FALLBACK_COST * fallback

    return max((Verdict(each, float(sharpness)) for each in FALLBACKS for sharpness in SHARPNESSES), key=plausibility)
