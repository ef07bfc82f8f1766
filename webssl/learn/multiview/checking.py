"""What held-out labels say of the teaching: how far to trust it against the labels alone, and how sure to be."""

from itertools import product
from typing import NamedTuple

import numpy as np

from webssl.learn.frozen.classifiers import softmax
from webssl.learn.multiview.shares import ShareEvidence, estimate_shares, matching_offsets
from webssl.learn.multiview.validation import Validated

FALLBACKS = (0.0, 0.15, 0.3, 0.5, 0.75, 1.0)
TEMPERATURES = np.geomspace(0.125, 2.5, 21).tolist()


class Calibration(NamedTuple):
    """How to turn the teacher's scores into probabilities.

    Attributes
    ----------
    fallback
        The part that the plain model, of the labelled pages alone, takes in the scores.
    temperature
        What divides those scores.
    shares
        The class shares that go with the blend.
    smoothing
        The probability to spread evenly over the classes.
    """

    fallback: float
    temperature: float
    shares: np.ndarray
    smoothing: float


def blend(taught: np.ndarray, plain: np.ndarray, fallback: float) -> np.ndarray:
    return (1 - fallback) * taught + fallback * plain


def unchecked(taught: Validated) -> Calibration:
    """With one label a class, or none, nothing can be held out."""
    teacher, settings, shares = taught.teacher, taught.teacher.settings, taught.rounds[-1].shares
    if teacher.seeds is not None:
        return Calibration(0.0, settings.name_temperature, shares, settings.names_smoothing)
    smoothing = settings.one_label_smoothing if np.isnan(teacher.prior.given).any() else 0.0
    return Calibration(0.0, settings.one_label_temperature, shares, smoothing)


def calibrate(taught: Validated, plain: np.ndarray) -> Calibration:
    """The blend and the temperature that make the hidden labels most probable, within reason.

    `plain` has the plain model's out-of-fold scores, on the same sample.
    """
    prior, settings, rows = taught.teacher.prior, taught.teacher.settings, np.flatnonzero(taught.hidden >= 0)
    y, n_classes = taught.hidden[rows], len(prior.given)
    # Teaching that drifted also estimated the shares of the wrong classes, so the plain model needs its own.
    evidence = ShareEvidence(plain, plain[rows], np.eye(n_classes)[y])
    shares = taught.rounds[-1].shares, estimate_shares(evidence, prior, settings, use_entropy=True).shares

    def beliefs(pages: np.ndarray | slice, fallback: float, temperature: float = settings.temperature) -> np.ndarray:
        logits = blend(taught.scores, plain, fallback) / temperature
        return softmax(logits[pages] + matching_offsets(logits, blend(*shares, fallback)))

    def log_posterior(choice: tuple[float, float]) -> float:
        fallback, temperature = choice
        fit = np.log(beliefs(rows, fallback, temperature)[np.arange(len(y)), y] + 1e-4).sum()
        strayed = np.log(temperature / settings.temperature) / settings.temperature_deviation
        return fit - strayed**2 / 2 - settings.fallback_cost * fallback

    fallback, temperature = max(product(FALLBACKS, TEMPERATURES), key=log_posterior)
    guesses = [beliefs(slice(None), either).argmax(axis=1) for either in (0, 1)]
    error, disagreement = min(np.mean(each[rows] != y) for each in guesses), np.mean(guesses[0] != guesses[1])
    # Two kinds of error are confident, so that no temperature allows for them. Wrong shares make some, the more so as
    # the classes blend. Views that agree on something other than the classes make many, nearly as many as guessing.
    of_shares = taught.teacher.smoothing * disagreement * error**0.5 * np.isnan(prior.given).any()
    of_drift = min(error / (1 - 1 / n_classes), 0.95) ** 3
    smoothing = max(of_shares, of_drift) * min(1, settings.plenty_of_labels * n_classes / len(y))
    cooling = np.interp(error, [0, settings.cooling_error], [settings.cooling, 1])
    return Calibration(fallback, float(cooling * temperature), blend(*shares, fallback), float(smoothing))
