"""Which rows to ask a person about. Each strategy ranks the rows that have no label, the most useful first."""

from collections.abc import Iterator, Sequence

import numpy as np

from webssl.learn.shares import matched, standardised
from webssl.learn.teaching import TEACHING_SHARPNESS, Lesson

POWER = 1.0
STEPS = 5


def margins(probabilities: np.ndarray) -> np.ndarray:
    """How far each row's likeliest class leads the next."""
    second, first = np.sort(probabilities, axis=1)[:, -2:].T
    return first - second


def vote_entropy(votes: np.ndarray, n_classes: int) -> np.ndarray:
    """How much a committee disagrees about each row. `votes` has a row a member."""
    shares = (votes[:, :, None] == np.arange(n_classes)).mean(axis=0)
    return -(shares * np.log(np.maximum(shares, 1e-12))).sum(axis=1)


def representatives(
    points: np.ndarray, weights: np.ndarray, known: np.ndarray, n: int, rng: np.random.Generator
) -> np.ndarray:
    """Rows of unit length that stand for the weighty parts of `points` that the `known` points do not: k-means."""
    distances = 1 - (points @ known.T).max(axis=1, initial=0)
    centres = []
    for _ in range(n):
        odds = weights * np.maximum(distances, 0) ** 2 + 1e-12
        centres.append(points[rng.choice(len(points), p=odds / odds.sum())])
        distances = np.minimum(distances, 1 - points @ centres[-1])
    C = np.array(centres)
    for _ in range(STEPS):
        members = (points @ C.T).argmax(axis=1)[:, None] == np.arange(n)
        C = (members * weights[:, None]).T.astype(np.float32) @ points
        C /= np.linalg.norm(C, axis=1, keepdims=True) + 1e-9
    return ((points @ C.T + 2) * members * weights[:, None] ** 0.2).argmax(axis=0)
