"""`multiview` from start to end: topics, teaching, polishing, a check on held-out labels, and one linear classifier.

It is kept apart from its estimator, so that training the default model need not import scikit-learn.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import lsqr

from webssl.features.topics import find_topics
from webssl.learn.frozen.classifiers import Linear, Matrix
from webssl.learn.multiview.checking import FOLDS, Trial, Verdict, assign_folds, judge, unchecked
from webssl.learn.multiview.polishing import polished
from webssl.learn.multiview.shares import matching_offsets, spread, standardised
from webssl.learn.multiview.teaching import ROUNDS, Lesson, teach, teach_from_two_starts

TOPICS_A_VIEW = 80
PLAIN_PENALTY = 1.0
PAGES_A_FOLD = 2000


class View(NamedTuple):
    """Some columns, the matrix that turns them into topics, the topics of the training pages, and its vote's weight."""

    columns: np.ndarray
    projection: np.ndarray
    topics: np.ndarray
    vote: float = 1.0


class MultiViewFit(NamedTuple):
    """A classifier for each round, and the final one, which is the last round's once it is polished and checked."""

    rounds: list[Linear]
    final: Linear
    verdict: Verdict


def reduce_views(
    X: Matrix, selections: Sequence[np.ndarray], votes: Sequence[float], seed: int, n_topics: int = TOPICS_A_VIEW
) -> list[View]:
    """Each view as topics of total variance 1. A view that is the same for all pages is dropped. No label is used."""
    views = []
    for columns, vote in zip(selections, votes, strict=True):
        part = X[:, columns].astype(np.float32)
        projection = find_topics(part, n_topics, seed)
        topics = part @ projection
        deviation = np.sqrt(topics.var(axis=0, dtype=float).sum()).astype(np.float32)
        if deviation > 1e-4 * np.abs(topics).max(initial=0):
            views.append(View(columns, projection / deviation, topics / deviation, float(vote)))
    return views


def fit_multiview(
    X: Matrix, views: Sequence[View], y: np.ndarray, known_shares: np.ndarray, rounds: int = ROUNDS, seed: int = 0
) -> MultiViewFit:
    """Learn from class codes `y`, with -1 for none. `known_shares` has NaN for each share that is to be estimated."""
    views = views or [View(np.arange(0), np.zeros((0, 1), np.float32), np.zeros((len(y), 1), np.float32))]
    lessons = teach_from_two_starts(
        [view.topics for view in views], [view.vote for view in views], y, known_shares, rounds
    )
    verdict = _cross_validate(X, views, y, lessons[-1].shares, known_shares, rounds, seed)
    taught, plain = [_on_columns(lesson, views, X.shape[1]) for lesson in lessons], _plain_weights(X, y)
    has_lost_columns = any(view.topics.shape[1] < len(view.columns) for view in views)
    best = polished(X, taught[-1], y, lessons[-1].shares) if rounds and has_lost_columns else taught[-1]
    final = (1 - verdict.fallback) * best + verdict.fallback * plain / spread(X @ plain)
    each_round = [
        _classifier(X, verdict.sharpness * each, lesson.shares) for each, lesson in zip(taught, lessons, strict=True)
    ]
    return MultiViewFit(each_round, _classifier(X, verdict.sharpness * final, verdict.shares, verdict.stretch), verdict)


def _on_columns(lesson: Lesson, views: Sequence[View], n_columns: int) -> np.ndarray:
    """Topics are linear in the columns, so they fold into the weights and predicting never computes them."""
    weights = np.zeros((n_columns, len(lesson.shares)), dtype=np.float32)
    for view, opinion in zip(views, lesson.opinions, strict=True):
        weights[view.columns] += view.projection @ opinion.weights
    return weights / spread(lesson.scores)


def _plain_weights(X: Matrix, y: np.ndarray) -> np.ndarray:
    """Ridge regression on the labelled pages alone. It sees every column, also the rare words that no topic holds."""
    labelled = np.flatnonzero(y >= 0)
    counts = np.bincount(y[labelled])
    roots = np.sqrt(counts.mean() / counts)[y[labelled]]
    rows = sparse.diags(roots) @ sparse.csr_matrix(X[labelled])
    used = np.unique(rows.indices)
    rows, weights = rows[:, used], np.zeros((X.shape[1], len(counts)), dtype=np.float32)
    for code in range(len(counts)):
        target = roots * ((y[labelled] == code) - 1 / len(counts))
        weights[used, code] = lsqr(rows, target, damp=PLAIN_PENALTY**0.5, atol=1e-3, btol=1e-3)[0]
    return weights


def _cross_validate(
    X: Matrix, views: Sequence[View], y: np.ndarray, shares: np.ndarray, known: np.ndarray, rounds: int, seed: int
) -> Verdict:
    """Teach again with a fifth of the labels hidden each time. Hiding them only at the end would flatter the result."""
    in_sample = np.random.default_rng(seed).permutation(len(y)) < PAGES_A_FOLD
    rows = np.flatnonzero(in_sample | (y >= 0))
    X, y, topics, folds = X[rows], y[rows], [view.topics[rows] for view in views], assign_folds(y[rows])
    checked, votes = folds >= 0, [view.vote for view in views]
    if not checked.any():
        return unchecked(shares, known)
    folds = np.where(checked, folds, np.arange(len(y)) % min(FOLDS, checked.sum()))
    taught, plain = np.zeros((2, len(shares), len(y)), dtype=np.float32).transpose(0, 2, 1)
    for fold in np.unique(folds):
        own = folds == fold
        seen = np.where(own & checked, -1, y)
        taught[own] = standardised(teach(topics, votes, seen, shares, rounds, exact=True)[-1].scores)[own]
        plain[own] = standardised(X @ _plain_weights(X, seen))[own]
    return judge(Trial(taught, plain), Trial(taught[checked], plain[checked]), y[checked], shares, known)


def _classifier(X: Matrix, weights: np.ndarray, shares: np.ndarray, stretch: float = 1.0) -> Linear:
    """With the biases that make its mean probabilities on `X` the shares."""
    logits = X @ weights
    centre = logits.mean(axis=0)
    return Linear(stretch * weights, matching_offsets(logits - centre, shares, steps=100) - stretch * centre)
