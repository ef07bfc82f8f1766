"""An evaluation in words and tables, for the terminal and the report alike."""

import math
from typing import NamedTuple

import numpy as np

from webssl.evaluation.metrics import BINS, calibration_bins
from webssl.evaluation.scoring import Evaluation, Score
from webssl.labels.matching import describe_unmatched

THRESHOLDS = (0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
TARGETS = (0.9, 0.95, 0.99)
PAIRS_SHOWN = 5
WIDEST_NAMES = 70  # characters
KEPT_COLUMNS = ["min. confidence", "pages kept", "coverage", "accuracy"]


class Table(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]


def summary(result: Evaluation) -> list[str]:
    accuracy = result.accuracy
    return [
        f"Accuracy {accuracy.value:.3f} (95% interval {accuracy.low:.3f} to {accuracy.high:.3f}) "
        f"on {_pages(len(result.verdicts))}: the share that got their true class",
        f"Macro-F1 {result.macro_f1:.3f}: the mean F1 of the classes, so a small class counts as much as a large one",
        f"Calibration error {result.calibration_error:.3f}: how far confidence is from accuracy; 0 is best",
    ]


def notes(result: Evaluation) -> list[str]:
    """What was left out or counted in a way that the scores do not show."""
    lines = ["These are the answers of `predict --fast`, without the model's encoder."] * result.without_encoder
    lines += [f"Scored with a lowered confidence: {_pages(n)} ({note})." for note, n in sorted(result.notes.items())]
    if result.left_out:
        lines.append(f"Left out {_pages(len(result.left_out))} whose labels trained the model.")
    if result.unknown_classes:
        pages = sum(result.per_class[label].pages for label in result.unknown_classes)
        names = ", ".join(repr(str(label)) for label in result.unknown_classes)
        lines.append(f"Counted as errors: {_pages(pages)} of classes that the model does not know ({names}).")
    if result.unmatched:
        lines.append(f"Not scored: {describe_unmatched(result.unmatched)}")
    return lines


def class_table(result: Evaluation) -> Table:
    rows = [[str(label), f"{pages:,}", *map(_score, scores)] for label, (pages, *scores) in result.per_class.items()]
    return Table("Classes, with 95% intervals", ["class", "pages", "precision", "recall", "F1"], rows)


def confusion_table(result: Evaluation) -> Table:
    """Where the names would make the lines too long, the columns go by the numbers of the rows."""
    names = heads = list(map(str, result.classes))
    n_known = len(names) - len(result.unknown_classes)
    if len("  ".join(names)) > WIDEST_NAMES:
        heads = [str(number) for number in range(1, len(names) + 1)]
        names = [f"{number:>{len(heads[-1])}} {name}" for number, name in zip(heads, names, strict=True)]
    rows = [[name, *(f"{n:,}" for n in row[:n_known])] for name, row in zip(names, result.confusion, strict=True)]
    return Table("Confusion matrix", ["true \\ predicted", *heads[:n_known]], rows)


def pair_table(result: Evaluation) -> Table:
    mistakes = result.confusion * (1 - np.eye(len(result.classes), dtype=int))
    worst = sorted(np.argwhere(mistakes).tolist(), key=lambda pair: -mistakes[*pair])[:PAIRS_SHOWN]
    rows = []
    for true, given in worst:
        pages = mistakes[true, given]
        shares = f"{pages / result.confusion[true].sum():.0%}", f"{pages / mistakes.sum():.0%}"
        rows.append([str(result.classes[true]), str(result.classes[given]), f"{pages:,}", *shares])
    return Table("The worst pairs", ["true", "taken for", "pages", "of the true class", "of all errors"], rows)


def target_table(result: Evaluation) -> Table:
    rows = []
    for target in TARGETS:
        threshold = result.threshold_for(target)
        found = ["out of reach", "-", "-", "-"] if threshold is None else _kept(result, threshold)
        rows.append([f"{target:.0%}", *found])
    return Table("The threshold for an accuracy", ["wanted", *KEPT_COLUMNS], rows)


def coverage_table(result: Evaluation) -> Table:
    rows = [_kept(result, threshold) for threshold in THRESHOLDS if threshold <= result.confidence.max()]
    return Table("Accuracy against coverage", KEPT_COLUMNS, rows)


def _kept(result: Evaluation, threshold: float) -> list[str]:
    kept, accuracy = result.accuracy_from(threshold)
    return [f"{threshold:g}", f"{kept:,}", f"{kept / len(result.verdicts):.1%}", _score(accuracy)]


def calibration_table(result: Evaluation) -> Table:
    rows = [
        [f"{tenth / BINS:.1f} to {(tenth + 1) / BINS:.1f}", f"{pages:,}", f"{promised:.3f}", _score(accuracy)]
        for tenth, pages, promised, accuracy in calibration(result)
    ]
    return Table("Calibration", ["confidence", "pages", "mean confidence", "accuracy"], rows)


def calibration(result: Evaluation) -> list[tuple[int, int, float, Score]]:
    """For each bin that has pages: its number, its pages, their mean confidence and their accuracy."""
    pages, right, promised = calibration_bins(result.correct, result.confidence)
    return [(at, n, promised[at] / n, Score.of(right[at], n)) for at, n in enumerate(pages.tolist()) if n]


def error_table(result: Evaluation, most: int) -> Table:
    rows = [
        [f"{each.confidence:.3f}", str(each.truth), str(each.label), each.url, each.title]
        for each in result.errors[:most]
    ]
    return Table("The most confident errors", ["confidence", "true", "predicted", "url", "title"], rows)


def _score(score: Score) -> str:
    return "-" if math.isnan(score.value) else f"{score.value:.3f} ({score.low:.2f}-{score.high:.2f})"


def _pages(count: int) -> str:
    return f"{count:,} page{'s' * (count != 1)}"
