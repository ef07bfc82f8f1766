"""What held-out labels say of the teaching: how far to trust it, and how sure to be."""

from typing import NamedTuple

import numpy as np

from webssl.learn.frozen import softmax
from webssl.learn.shares import matching_offsets

FOLDS = 5
FALLBACKS = (0.0, 0.15, 0.3, 0.5, 0.75, 1.0)
FALLBACK_COST = 6.0  # the log-likelihood by which the labels alone must win to replace the teaching
SHARPNESSES = np.geomspace(0.4, 8, 21).tolist()
DOUBT_AN_ERROR = 0.6
USUAL_SHARPNESS = 2.5
SHARPNESS_DOUBT = 0.35  # the deviation of its logarithm


class Verdict(NamedTuple):
    """The final logits are `sharpness` times a blend, with `fallback` the part of the labelled pages' own model."""

    fallback: float
    sharpness: float
    error: float  # on the held-out labels


UNCHECKED = Verdict(0.0, 1.5, 0.5)  # with one label a class nothing can be held out, and the model is seldom good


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

    def tried(fallback: float, sharpness: float) -> tuple[float, Verdict]:
        offsets = matching_offsets(sharpness * crawl.blend(fallback), shares)
        beliefs = softmax(sharpness * held_out.blend(fallback) + offsets)
        fit = np.log(beliefs[np.arange(len(y)), y] + 1e-4).sum()
        oddness = (np.log(sharpness / USUAL_SHARPNESS) / SHARPNESS_DOUBT) ** 2 / 2 + FALLBACK_COST * fallback
        return fit - oddness, Verdict(fallback, sharpness, float(np.mean(beliefs.argmax(axis=1) != y)))

    return max(tried(fallback, sharpness) for fallback in FALLBACKS for sharpness in SHARPNESSES)[1]


def doubt(verdict: Verdict, y: np.ndarray) -> float:
    """The probability to spread over all classes where the shares are only estimated.

    Wrong shares make errors that are confident, and that labels drawn class by class cannot show. They are likelier
    the more the classes blend and the fewer the labels are.
    """
    labels_a_class = np.bincount(y[y >= 0]).mean()
    return DOUBT_AN_ERROR * verdict.error * min(1.0, float(5 / labels_a_class))
