"""Scores of predictions against true labels."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

BINS = 10
Z_95 = 1.959964

LabelArray = Sequence[Any] | np.ndarray


def confusion_matrix(truth: LabelArray, predicted: LabelArray, classes: Sequence[Any]) -> np.ndarray:
    """How many pages of each true class (the rows) were given each class (the columns)."""
    places, n = {label: place for place, label in enumerate(classes)}, len(classes)
    cells = [places[true] * n + places[given] for true, given in zip(truth, predicted, strict=True)]
    return np.bincount(np.array(cells, dtype=int), minlength=n * n).reshape(n, n)


def f1_scores(confusion: np.ndarray) -> np.ndarray:
    """Each class's F1, for classes that some page has or was given."""
    return 2 * confusion.diagonal() / (confusion.sum(axis=0) + confusion.sum(axis=1))


def macro_f1(truth: LabelArray, predicted: LabelArray) -> float:
    """The mean F1 of the classes that some page has or was given."""
    return float(f1_scores(confusion_matrix(truth, predicted, list(dict.fromkeys([*truth, *predicted])))).mean())


def calibration_bins(correct: ArrayLike, confidence: ArrayLike) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each tenth of the scale, from its lower edge: the pages, the right ones, and their summed confidence."""
    sure, right = np.asarray(confidence, dtype=float), np.asarray(correct, dtype=float)
    bins = np.minimum((sure * BINS).astype(int), BINS - 1)
    return np.bincount(bins, None, BINS), np.bincount(bins, right, BINS), np.bincount(bins, sure, BINS)


def calibration_error(correct: ArrayLike, confidence: ArrayLike) -> float:
    """The expected calibration error: the gap between confidence and accuracy, over 10 bins of equal width."""
    pages, right, promised = calibration_bins(correct, confidence)
    return float(np.abs(right - promised).sum() / pages.sum())


def lowest_threshold(correct: np.ndarray, confidence: np.ndarray, accuracy: float) -> float | None:
    """The lowest confidence from which pages have this accuracy, on enough pages that one error would be allowed."""
    thresholds, places = np.unique(-confidence, return_inverse=True)
    kept, right = np.bincount(places).cumsum(), np.bincount(places, correct).cumsum()
    reached = (right / kept >= accuracy) & ((kept - 1) / kept >= accuracy)
    thresholds[-1] = 0  # which keeps the same pages here, and all of another crawl
    return abs(float(thresholds[reached][-1])) if reached.any() else None


def wilson_interval(hits: int, trials: int) -> tuple[float, float]:
    """The 95% interval of a proportion. It holds for few trials, and near 0 and 1."""
    if trials == 0:
        return 0.0, 1.0
    centre = hits + Z_95**2 / 2
    spread = Z_95 * math.sqrt(hits * (trials - hits) / trials + Z_95**2 / 4)
    return max(0.0, (centre - spread) / (trials + Z_95**2)), min(1.0, (centre + spread) / (trials + Z_95**2))
