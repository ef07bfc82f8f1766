"""Class shares: making scores agree with them, and estimating them when nobody knows them.

Scores here have a row a page and a column a class, and are standardised: see `standardised`.
"""

from typing import NamedTuple

import numpy as np

from webssl.learn.frozen.classifiers import softmax
from webssl.learn.multiview.settings import Settings

SHARE_SAMPLE = 1500  # enough to tell a share to a per cent or so


def standardised(scores: np.ndarray) -> np.ndarray:
    """Each class centred, and all on one scale. A scale for each class would force equal shares."""
    return (scores - scores.mean(axis=0)) / spread(scores)


def spread(scores: np.ndarray) -> float:
    return float(np.sqrt(scores.var(axis=0).mean())) + 1e-6


def matching_offsets(logits: np.ndarray, shares: np.ndarray, steps: int = 15) -> np.ndarray:
    """What to add to each class's logits so that its mean probability is its share (Sinkhorn's iteration)."""
    odds, factors = softmax(thinned(logits).astype(float)) + 1e-30, np.ones(len(shares))
    for _ in range(steps):
        factors = shares * len(odds) / ((1 / (odds @ factors)) @ odds)
    return np.log(factors).astype(logits.dtype)


def matched(logits: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Probabilities whose means are the shares."""
    return softmax(logits + matching_offsets(logits, shares))


def thinned(scores: np.ndarray) -> np.ndarray:
    """A fixed random sample of the rows. Every n-th row would be fooled by a crawl that alternates."""
    if len(scores) <= SHARE_SAMPLE:
        return scores
    return np.asfortranarray(scores[np.random.default_rng(0).choice(len(scores), SHARE_SAMPLE, replace=False)])


class ShareEvidence(NamedTuple):
    """The scores of the crawl, and of the labelled pages as if they had been left out, with their one-hot labels."""

    scores: np.ndarray
    left_out: np.ndarray
    truth: np.ndarray


class Prior(NamedTuple):
    """The shares that the user gave, or NaN, and how far class offsets are expected to stray from zero."""

    given: np.ndarray
    offset_deviation: float


class ShareEstimate(NamedTuple):
    """Class shares, and how implausible even they are, as a negative log-posterior."""

    shares: np.ndarray
    loss: float


def estimate_shares(evidence: ShareEvidence, prior: Prior, settings: Settings, *, use_entropy: bool) -> ShareEstimate:
    """The shares that go with the most probable class offsets. Beside their prior, three things speak for an offset.

    Labels. A page labelled c is a draw from class c, so its likelihood is P(c | page) / share(c). A class grows until
    it holds its labelled pages, and no further. Labels beyond the number that every class has were not drawn class
    by class, and count as plain P(c | page).

    The user. A share that is given is right to a few per cent.

    Entropy. A boundary between classes runs where pages are few. That decides where classes are well apart, and says
    nothing where they blend.
    """
    from scipy.optimize import minimize

    evidence = evidence._replace(scores=thinned(evidence.scores).astype(float))
    start, bounds = np.zeros(len(prior.given) + 1), [(-30, 30)] * len(prior.given) + [(-3, 3)]
    arguments = (evidence, prior, settings, use_entropy)
    steps = 25 if np.isnan(prior.given).all() else 200  # a small given share makes a narrow valley
    best = minimize(loss_and_gradient, start, arguments, jac=True, bounds=bounds, options={"maxiter": steps})
    *offsets, log_scale = best.x
    shares = softmax(np.exp(log_scale) / settings.share_temperature * evidence.scores + offsets).mean(axis=0) + 1e-6
    return ShareEstimate(shares / shares.sum(), best.fun)


def loss_and_gradient(
    point: np.ndarray, evidence: ShareEvidence, prior: Prior, settings: Settings, use_entropy: bool
) -> tuple[float, np.ndarray]:
    """How improbable some offsets are. The last number of `point` is the log of a factor on the scores."""
    (scores, left_out, truth), offsets, log_scale = evidence, point[:-1], point[-1]
    scale, counts = np.exp(log_scale) / settings.share_temperature, truth.sum(axis=0)
    logits, balance = scale * scores + offsets, label_balance(counts)
    deviations = np.append(
        np.full(len(offsets), prior.offset_deviation / balance**settings.imbalance_power),
        settings.share_temperature_deviation,
    )
    misfit, by_labelled = _cross_entropy(scale * left_out + offsets, truth)
    cost, by_page = _cost_of_shares(logits, counts.min(), prior.given, settings.given_share_deviation)
    loss = misfit + cost + ((point / deviations) ** 2).sum() / 2
    by_offset = by_labelled.sum(axis=0) + by_page.sum(axis=0)
    by_scale = scale * ((by_labelled * left_out).sum() + (by_page * scores).sum())
    if use_entropy:
        rescale = 1 / (scale * settings.entropy_temperature)
        entropy, by_page = _entropy(rescale * logits, settings.evenness * balance**2)
        by_entropy = settings.entropy_weight * rescale * by_page.sum(axis=0)
        loss += settings.entropy_weight * entropy
        by_offset, by_scale = by_offset + by_entropy, by_scale - by_entropy @ offsets
    return loss, np.append(by_offset, by_scale) + point / deviations**2


def label_balance(counts: np.ndarray) -> float:
    """1 where all classes have as many labels, and less otherwise. Few labels for a class hint that it is rare."""
    shares = counts[counts > 0] / counts.sum()
    return max(float(-shares @ np.log(shares) / np.log(len(counts))), 0.3)


# Each term of the loss comes with its gradient by the logits.


def _cross_entropy(logits: np.ndarray, truth: np.ndarray) -> tuple[float, np.ndarray]:
    beliefs = softmax(logits)
    return -np.log((beliefs * truth).sum(axis=1) + 1e-30).sum(), beliefs - truth


def _cost_of_shares(
    logits: np.ndarray, labels_a_class: float, given: np.ndarray, deviation: float
) -> tuple[float, np.ndarray]:
    beliefs = softmax(logits)
    shares = beliefs.mean(axis=0) + 1e-9
    deviations = np.fmin(deviation, 5 * given**2)  # whoever says 2% does not mean 4%
    misses = np.nan_to_num(shares - given) / deviations
    cost = labels_a_class * np.log(shares).sum() + misses @ misses / 2
    return cost, _through_softmax(beliefs, labels_a_class / shares + misses / deviations)


def _entropy(logits: np.ndarray, evenness: float) -> tuple[float, np.ndarray]:
    """The mean entropy of a page, less part of the entropy of the shares."""
    beliefs = softmax(logits)
    by_belief = evenness * np.log(beliefs.mean(axis=0) + 1e-9) - np.log(beliefs + 1e-30)
    return (beliefs * by_belief).sum() / len(beliefs), _through_softmax(beliefs, by_belief)


def _through_softmax(beliefs: np.ndarray, by_belief: np.ndarray) -> np.ndarray:
    weighted = beliefs * by_belief
    return (weighted - beliefs * weighted.sum(axis=1, keepdims=True)) / len(beliefs)
