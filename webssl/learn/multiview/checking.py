"""What held-out labels say of the teaching: how far to trust it, and how sure to be."""

from itertools import product
from typing import NamedTuple

import numpy as np

from webssl.learn.frozen.classifiers import softmax
from webssl.learn.multiview.shares import Evidence, estimate_shares, matching_offsets, spread

FOLDS = 5
FALLBACKS = (0.0, 0.15, 0.3, 0.5, 0.75, 1.0)
FALLBACK_COST = 6.0  # the log-likelihood by which the labels alone must win to replace the teaching
SHARPNESSES = np.geomspace(0.4, 8, 21).tolist()
DOUBT_A_DISCORD = 0.75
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
    shares
        The class shares that go with the blend.
    doubt
        The probability to spread evenly over the classes.
    stretch
        By how much the scores of new pages fall short of those of the training pages.
    """

    fallback: float
    sharpness: float
    shares: np.ndarray
    doubt: float
    stretch: float = 1.0


def unchecked(shares: np.ndarray, known: np.ndarray) -> Verdict:
    """With one label a class nothing can be held out, and the model is seldom good."""
    return Verdict(0.0, 1.5, shares, 0.25 if np.isnan(known).any() else 0.0)


class Trial(NamedTuple):
    """The same thing by two models: the taught one, and the plain one of the labelled pages alone."""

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


def judge(crawl: Trial, held_out: Trial, y: np.ndarray, taught_shares: np.ndarray, known: np.ndarray) -> Verdict:
    """The blend and the sharpness that make the held-out labels `y` most probable, within reason."""
    # Teaching that drifted also estimated the shares of the wrong classes, so the plain model needs its own.
    evidence = Evidence(crawl.plain, held_out.plain, np.eye(len(known))[y])
    shares = Trial(taught_shares, estimate_shares(evidence, known, use_gaps=True).shares)

    def beliefs(pages: Trial, fallback: float, sharpness: float = USUAL_SHARPNESS) -> np.ndarray:
        offsets = matching_offsets(sharpness * crawl.blend(fallback), shares.blend(fallback))
        return softmax(sharpness * pages.blend(fallback) + offsets)

    def plausibility(choice: tuple[float, float]) -> float:
        fallback, sharpness = choice
        fit = np.log(beliefs(held_out, fallback, sharpness)[np.arange(len(y)), y] + 1e-4).sum()
        return fit - (np.log(sharpness / USUAL_SHARPNESS) / SHARPNESS_DOUBT) ** 2 / 2 - FALLBACK_COST * fallback

    fallback, sharpness = max(product(FALLBACKS, SHARPNESSES), key=plausibility)
    error = min(np.mean(beliefs(held_out, either).argmax(axis=1) != y) for either in (0, 1))
    discord = np.mean(beliefs(crawl, 0).argmax(axis=1) != beliefs(crawl, 1).argmax(axis=1))
    doubt = _doubt(float(error), float(discord), len(y), known)
    return Verdict(fallback, sharpness, shares.blend(fallback), doubt, _stretch(crawl, len(y)))


def _stretch(crawl: Trial, n_labels: int) -> float:
    """Where most pages are labelled, the model knows them by heart, and unseen pages get far fainter scores."""
    labelled_share = n_labels / len(crawl.plain)
    return float(np.clip(spread(crawl.plain), 0.2, 1) ** -labelled_share) if labelled_share > 0.25 else 1.0


def _doubt(error: float, discord: float, n_labels: int, known: np.ndarray) -> float:
    """Two kinds of error are confident, so that no sharpness allows for them.

    Wrong shares make some, the more so as the classes blend: that shows in the held-out error, and in the `discord`
    of the two models over the crawl. And views that agree with each other on something other than the user's classes
    make many: the held-out error is then near that of guessing.
    """
    n_classes = len(known)
    of_shares = DOUBT_A_DISCORD * discord * error**0.5 if np.isnan(known).any() else 0.0
    of_drift = min(error / (1 - 1 / n_classes), 0.95) ** 3
    return max(of_shares, of_drift) * min(1, PLENTY * n_classes / n_labels)
