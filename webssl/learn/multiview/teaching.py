"""Views that teach each other: the rounds at the heart of `multiview`. A view here is a dense matrix of topics."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from webssl.learn.multiview.shares import Evidence, estimate_shares, matched, spread, standardised

ROUNDS = 4
TEACHING_SHARPNESS = 2.5
FIRST_PENALTY = 0.1  # on a view's weights, while it has only the labelled pages to go by
PENALTY = 0.007
SMALL_CRAWL_PENALTY = 4  # shared out over the pages
CLEARLY_BETTER = 2.5  # in log-likelihood
CRAWL_WEIGHT = 200  # all the guesses together count for no more than this many true labels


class Opinion(NamedTuple):
    """One view's ridge regression."""

    weights: np.ndarray  # topics by classes
    scores: np.ndarray  # pages by classes; zero for a page whose view is empty
    left_out: np.ndarray  # the score of each labelled page, had the regression not seen it


class Lesson(NamedTuple):
    """How a round ended."""

    opinions: list[Opinion]
    shares: np.ndarray
    loss: float = 0.0  # of the estimate of the shares

    @property
    def scores(self) -> np.ndarray:
        return _total([opinion.scores for opinion in self.opinions])


def teach_from_two_starts(
    views: Sequence[np.ndarray], votes: Sequence[float], y: np.ndarray, known_shares: np.ndarray, rounds: int
) -> list[Lesson]:
    """Where two classes are alike, the first estimate may give one of them both, and no later round undoes that.

    Equal shares are a start that has no such fault, but harms a skewed crawl. So it must end clearly better.
    """
    lessons = teach(views, votes, y, known_shares, rounds)
    if not np.isnan(known_shares).any():
        return lessons
    from_even = teach(views, votes, y, known_shares, rounds, start_even=True)
    return from_even if from_even[-1].loss < lessons[-1].loss - CLEARLY_BETTER else lessons


def teach(
    views: Sequence[np.ndarray],
    votes: Sequence[float],
    y: np.ndarray,
    known_shares: np.ndarray,
    rounds: int = ROUNDS,
    *,
    exact: bool = False,
    start_even: bool = False,
) -> list[Lesson]:
    """Round 0 learns from the labels. In each later round, every view learns what the other views believe.

    The beliefs are probabilities, not hard guesses, and are formed afresh each round: no early mistake is kept.
    `known_shares` are rough, or NaN, and each round refines them, unless they are `exact`. With `start_even`, the
    first round takes all classes to be of one size.
    """
    labelled = np.flatnonzero(y >= 0)
    truth = np.eye(len(known_shares), dtype=np.float32)[y[labelled]]
    importance = np.ones(len(y), dtype=np.float32)
    importance[labelled] = max(1, len(y) / CRAWL_WEIGHT)

    def conclude(opinions: list[Opinion], use_gaps: bool) -> Lesson:
        opinions = [Opinion(*(vote * part for part in each)) for vote, each in zip(votes, opinions, strict=True)]
        if exact:
            return Lesson(opinions, known_shares)
        scores = _total([opinion.scores for opinion in opinions])
        left_out = (_total([opinion.left_out for opinion in opinions]) - scores.mean(axis=0)) / spread(scores)
        evidence = Evidence(standardised(scores), left_out, truth)
        return Lesson(opinions, *estimate_shares(evidence, known_shares, use_gaps=use_gaps))

    def learn_from_others(view: np.ndarray, others: np.ndarray, shares: np.ndarray) -> Opinion:
        beliefs = matched(TEACHING_SHARPNESS * standardised(others), shares)
        beliefs[labelled] = truth
        return _ridge(view, slice(None), beliefs, importance, PENALTY + SMALL_CRAWL_PENALTY / len(y), labelled)

    first = [_ridge(view, labelled, truth, importance[labelled], FIRST_PENALTY, slice(None)) for view in views]
    lessons = [conclude(first, use_gaps=False)]  # a few labels alone draw no trustworthy gaps
    for done in range(rounds):
        opinions, total = lessons[-1].opinions, lessons[-1].scores
        shares = np.full_like(known_shares, 1 / len(known_shares)) if start_even and not done else lessons[-1].shares
        teachers = [total - opinion.scores for opinion in opinions] if len(views) > 1 else [total]
        opinions = [learn_from_others(view, others, shares) for view, others in zip(views, teachers, strict=True)]
        lessons.append(conclude(opinions, use_gaps=True))
    return lessons


def _ridge(
    view: np.ndarray,
    rows: np.ndarray | slice,
    targets: np.ndarray,
    importance: np.ndarray,
    penalty: float,
    labelled: np.ndarray | slice,
) -> Opinion:
    """Regress the targets of some rows, of which some are labelled. A class weighs as the root of its size.

    It has no intercept, so that a page whose view is empty gets no opinion from it.
    """
    topics = view[rows]
    importance = importance * (targets @ (importance @ targets + 1e-6) ** -0.5)
    importance /= importance.sum()
    targets = targets - importance @ targets
    rooted = topics * np.sqrt(importance)[:, None]
    inverse = np.linalg.inv(rooted.T @ rooted + penalty * np.eye(view.shape[1])).astype(np.float32)
    weights = inverse @ (topics.T @ (targets * importance[:, None]))
    own = topics[labelled]
    leverage = (((own @ inverse) * own).sum(axis=1) * importance[labelled]).clip(0, 0.999)[:, None]
    left_out = (own @ weights - leverage * targets[labelled]) / (1 - leverage)
    return Opinion(weights, (weights.T @ view.T).T, left_out)  # stored class by class, which makes softmax quick


def _total(scores: list[np.ndarray]) -> np.ndarray:
    return sum(scores[1:], scores[0])
