"""Views that teach each other: the rounds at the heart of `multiview`. A view here is a dense matrix."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from webssl.learn.multiview.settings import Settings
from webssl.learn.multiview.shares import Prior, ShareEvidence, estimate_shares, matched, spread, standardised


@dataclass(frozen=True)
class Teacher:
    """Views of the same pages, the weight of each one's vote, and what is known of the class shares.

    `smoothing` is how much to allow for wrongly estimated shares. `seeds` are class codes, or -1, that stand in for
    labels: pages that match a class's name.
    """

    views: Sequence[np.ndarray]
    votes: Sequence[float]
    prior: Prior
    smoothing: float
    settings: Settings
    seeds: np.ndarray | None = None

    def on_rows(self, rows: np.ndarray) -> "Teacher":
        seeds = None if self.seeds is None else self.seeds[rows]
        return replace(self, views=[view[rows] for view in self.views], seeds=seeds)


class TeachingRound(NamedTuple):
    """Each view's weighted scores, pages by classes, and the class shares that the round ended with."""

    opinions: list[np.ndarray]
    shares: np.ndarray
    loss: float = 0.0  # of the estimate of the shares

    @property
    def scores(self) -> np.ndarray:
        return sum(self.opinions[1:], self.opinions[0])


class RidgeFit(NamedTuple):
    scores: np.ndarray  # pages by classes; zero for a page whose view is empty
    left_out: np.ndarray  # the score of each labelled page, had the regression not seen it


def teach_with_restart(teacher: Teacher, y: np.ndarray) -> list[TeachingRound]:
    """Where two classes are alike, the first estimate may give one of them both, and no later round undoes that.

    Equal shares are a start that has no such fault, but harms a skewed crawl. So it must end clearly better.
    """
    rounds = teach(teacher, y)
    if not np.isnan(teacher.prior.given).any():
        return rounds
    from_even = teach(teacher, y, start_even=True)
    return from_even if from_even[-1].loss < rounds[-1].loss - teacher.settings.restart_margin else rounds


def teach(
    teacher: Teacher, y: np.ndarray, shares: np.ndarray | None = None, *, start_even: bool = False
) -> list[TeachingRound]:
    """Round 0 learns from the labels. In each later round, every view learns what the other views believe.

    The beliefs are probabilities, not hard guesses, and are formed afresh each round: no early mistake is kept.
    Each round estimates the class shares, unless `shares` fixes them. With `start_even`, the first round takes all
    classes to be of one size.
    """
    views, settings, n_classes = teacher.views, teacher.settings, len(teacher.prior.given)
    if teacher.seeds is not None:
        y = np.where(y >= 0, y, teacher.seeds)
    labelled = np.flatnonzero(y >= 0)
    truth = np.eye(n_classes, dtype=np.float32)[y[labelled]]
    importance = np.ones(len(y), dtype=np.float32)
    importance[labelled] = max(1, len(y) / settings.crawl_weight)

    def conclude(fits: list[RidgeFit], use_entropy: bool) -> TeachingRound:
        opinions = [vote * fit.scores for vote, fit in zip(teacher.votes, fits, strict=True)]
        if shares is not None:
            return TeachingRound(opinions, shares)
        scores = sum(opinions[1:], opinions[0])
        left_out = sum(vote * fit.left_out for vote, fit in zip(teacher.votes, fits, strict=True))
        evidence = ShareEvidence(standardised(scores), (left_out - scores.mean(axis=0)) / spread(scores), truth)
        return TeachingRound(opinions, *estimate_shares(evidence, teacher.prior, settings, use_entropy=use_entropy))

    def learn_from_others(view: np.ndarray, others: np.ndarray, shares: np.ndarray) -> RidgeFit:
        beliefs = matched(standardised(others) / settings.temperature, shares)
        beliefs[labelled] = truth
        penalty = settings.penalty + settings.small_crawl_penalty / len(y)
        return _ridge(view, slice(None), beliefs, importance, penalty, labelled)

    first = [_ridge(view, labelled, truth, importance[labelled], settings.first_penalty, slice(None)) for view in views]
    rounds = [conclude(first, use_entropy=False)]  # a few labels alone draw no trustworthy gaps
    for done in range(settings.n_rounds):
        last, total = rounds[-1], rounds[-1].scores
        assumed = np.full(n_classes, 1 / n_classes) if start_even and not done else last.shares
        others = [total - own for own in last.opinions] if len(views) > 1 else [total]
        fits = [learn_from_others(view, scores, assumed) for view, scores in zip(views, others, strict=True)]
        rounds.append(conclude(fits, use_entropy=True))
    return rounds


def _ridge(
    view: np.ndarray,
    rows: np.ndarray | slice,
    targets: np.ndarray,
    importance: np.ndarray,
    penalty: float,
    labelled: np.ndarray | slice,
) -> RidgeFit:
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
    return RidgeFit((weights.T @ view.T).T, left_out)  # stored class by class, which makes softmax quick
