"""Which rows to ask a person about. A ranking gives the open rows, the most useful first, and may be cut short."""

from collections.abc import Iterable, Iterator
from itertools import chain, zip_longest

import numpy as np

from webssl.learn.frozen.classifiers import Matrix, count_votes, margins

CANDIDATES = 1500
NEIGHBOURS = 10
TYPICALITY = 0.2  # a power: enough to pass over oddities, whose labels would say nothing of other rows
NOVELTY = 0.5  # a power
SAME_CLASS = 0.9  # how much a class's rows are worth once one more of them is in the batch
UNSURE_TO_ONE_UNSEEN = 4
NEAR_DUPLICATE = 0.9  # a cosine


def by_margin(probabilities: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return rows[np.argsort(margins(probabilities[rows]), kind="stable")]


def by_disagreement(votes: np.ndarray, probabilities: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Query by committee: the entropy of the votes, a row a member. Three members tie often, and the margin decides."""
    shares = count_votes(list(votes[:, rows]), probabilities.shape[1]) / len(votes)
    entropy = -(shares * np.log(np.maximum(shares, 1e-12))).sum(axis=1)
    return rows[np.lexsort((margins(probabilities[rows]), -entropy.round(9)))]


def by_coverage(points: np.ndarray, rows: np.ndarray, known: np.ndarray) -> Iterator[int]:
    """Each time, the row that resembles most of what no known row resembles. `rows` come in random order.

    `points` are of length 1. This is greedy facility location, and needs no classifier.
    """
    rows = rows[:CANDIDATES]
    likeness = points[rows] @ points[rows].T
    covered = _likeness_to_nearest(points, rows, known)
    is_open = np.ones(len(rows), dtype=bool)
    while is_open.any():
        best = np.where(is_open, np.maximum(likeness, covered).sum(axis=1), -1).argmax()
        yield rows[best]
        covered, is_open[best] = np.maximum(covered, likeness[best]), False


def by_usefulness(points: np.ndarray, probabilities: np.ndarray, rows: np.ndarray, known: np.ndarray) -> Iterator[int]:
    """Rows that are unsure, typical, unlike the known and each other, and spread over the classes."""
    crowd, rows = points[rows[:500]], by_margin(probabilities, rows)[:CANDIDATES]
    crowding = np.sort(points[rows] @ crowd.T, axis=1)[:, -NEIGHBOURS:].mean(axis=1)
    typicality = 0.1 + crowding.argsort().argsort() / len(rows)
    worth = (1.001 - margins(probabilities[rows])) * typicality**TYPICALITY
    guesses, covered = probabilities[rows].argmax(axis=1), _likeness_to_nearest(points, rows, known)
    for _ in rows:
        best = (worth * np.maximum(1 - covered, 1e-6) ** NOVELTY).argmax()
        yield rows[best]
        covered = np.maximum(covered, points[rows] @ points[rows[best]])
        worth[guesses == guesses[best]] *= SAME_CLASS
        worth[best] = -1


def exploring(unsure: Iterator[int], unseen: Iterator[int]) -> Iterator[int]:
    """Now and then a row from a part of the data that has no label yet, where a missing class would be."""
    turns = zip_longest(*[unsure] * UNSURE_TO_ONE_UNSEEN, unseen)
    return (row for row in chain.from_iterable(turns) if row is not None)


def varied_batch(ranking: Iterable[int], texts: Matrix, n: int) -> list[int]:
    """The first `n` rows of which no two are near-duplicates. Those are taken only when nothing else is left."""
    batch: list[int] = []
    passed_over: list[int] = []
    is_copy = np.zeros(texts.shape[0], dtype=bool)
    for row in ranking:
        if len(batch) == n:
            break
        if is_copy[row]:
            passed_over.append(row)
            continue
        batch.append(row)
        is_copy |= texts @ texts[row].toarray()[0] > NEAR_DUPLICATE
        is_copy[row] = True
    return list(dict.fromkeys(batch + passed_over))[:n]


def _likeness_to_nearest(points: np.ndarray, rows: np.ndarray, known: np.ndarray) -> np.ndarray:
    return (points[rows] @ points[known].T).max(axis=1, initial=0)
