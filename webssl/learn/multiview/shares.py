"""Class shares: making scores agree with them, and estimating them when nobody knows them.

Scores here have a row a page and a column a class, and are standardised: see `standardised`.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from webssl.learn.frozen.classifiers import softmax

PAGES_JUDGED = 1500  # enough to tell a share to a per cent or so
USUAL_SHARPNESS = 2.0
SHARPNESS_DOUBT = 0.3  # the deviation of its logarithm
OFFSET_DOUBT = 3.0
KNOWN_DOUBT = 0.02
GAP_WEIGHT = 40  # in labelled pages
GAP_SHARPNESS = 3.0
EVENNESS = 0.85  # at 1 the gap term is mutual information, which leans to equal shares; at 0 one class takes all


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
    if len(scores) <= PAGES_JUDGED:
        return scores
    return np.asfortranarray(scores[np.random.default_rng(0).choice(len(scores), PAGES_JUDGED, replace=False)])


class Evidence(NamedTuple):
    """The scores of the crawl, and of the labelled pages as if they had been left out, with their one-hot labels."""

    scores: np.ndarray
    left_out: np.ndarray
    truth: np.ndarray


class Estimate(NamedTuple):
    """Class shares, and how implausible even they are, as a negative log-likelihood."""

    shares: np.ndarray
    loss: float


def estimate_shares(evidence: Evidence, known: np.ndarray, *, use_gaps: bool) -> Estimate:
    """The shares that go with the most plausible class offsets. Three things speak for an offset.

    Labels. A page labelled c is a draw from class c, so its likelihood is P(c | page) / share(c). A class grows until
    it holds its labelled pages, and no further. Labels beyond the number that every class has were not drawn class
    by class, and count as plain P(c | page).

    The user. A share that is `known`, and not NaN, is right to a few per cent.

    Gaps. A boundary between classes runs where pages are few. That decides where classes are well apart, and says
    nothing where they blend.
    """
    evidence = evidence._replace(scores=thinned(evidence.scores).astype(float))
    start, bounds = np.zeros(len(known) + 1), [(-30, 30)] * len(known) + [(-3, 3)]
    settings = {"jac": True, "bounds": bounds, "options": {"maxiter": 25}}
    best = minimize(loss_and_gradient, start, (evidence, known, use_gaps), **settings)
    *offsets, surprise = best.x
    shares = softmax(USUAL_SHARPNESS * np.exp(surprise) * evidence.scores + offsets).mean(axis=0) + 1e-6
    return Estimate(shares / shares.sum(), best.fun)


def loss_and_gradient(
    point: np.ndarray, evidence: Evidence, known: np.ndarray, use_gaps: bool
) -> tuple[float, np.ndarray]:
    """How implausible some offsets are. The last number of `point` is the log of the sharpness over its usual value."""
    (scores, left_out, truth), offsets, surprise = evidence, point[:-1], point[-1]
    sharpness = USUAL_SHARPNESS * np.exp(surprise)
    logits = sharpness * scores + offsets
    misfit, by_labelled = _cross_entropy(sharpness * left_out + offsets, truth)
    cost, by_page = _cost_of_shares(logits, truth.sum(axis=0).min(), known)
    loss = misfit + cost + (offsets @ offsets / OFFSET_DOUBT**2 + (surprise / SHARPNESS_DOUBT) ** 2) / 2
    by_offset = by_labelled.sum(axis=0) + by_page.sum(axis=0) + offsets / OFFSET_DOUBT**2
    by_surprise = sharpness * ((by_labelled * left_out).sum() + (by_page * scores).sum())
    if use_gaps:
        blur, by_page = _blur(logits * GAP_SHARPNESS / sharpness)
        by_blur = GAP_WEIGHT * GAP_SHARPNESS / sharpness * by_page.sum(axis=0)
        loss, by_offset, by_surprise = loss + GAP_WEIGHT * blur, by_offset + by_blur, by_surprise - by_blur @ offsets
    return loss, np.append(by_offset, by_surprise + surprise / SHARPNESS_DOUBT**2)


# Each term of the loss comes with its gradient by the logits.


def _cross_entropy(logits: np.ndarray, truth: np.ndarray) -> tuple[float, np.ndarray]:
    beliefs = softmax(logits)
    return -np.log((beliefs * truth).sum(axis=1) + 1e-30).sum(), beliefs - truth


def _cost_of_shares(logits: np.ndarray, labels_a_class: float, known: np.ndarray) -> tuple[float, np.ndarray]:
    beliefs = softmax(logits)
    shares = beliefs.mean(axis=0) + 1e-9
    misses = np.nan_to_num(shares - known) / KNOWN_DOUBT
    cost = labels_a_class * np.log(shares).sum() + misses @ misses / 2
    return cost, _through_softmax(beliefs, labels_a_class / shares + misses / KNOWN_DOUBT)


def _blur(logits: np.ndarray) -> tuple[float, np.ndarray]:
    """The mean entropy of a page, less most of the entropy of the shares."""
    beliefs = softmax(logits)
    by_belief = EVENNESS * np.log(beliefs.mean(axis=0) + 1e-9) - np.log(beliefs + 1e-30)
    return (beliefs * by_belief).sum() / len(beliefs), _through_softmax(beliefs, by_belief)


def _through_softmax(beliefs: np.ndarray, by_belief: np.ndarray) -> np.ndarray:
    weighted = beliefs * by_belief
    return (weighted - beliefs * weighted.sum(axis=1, keepdims=True)) / len(beliefs)
