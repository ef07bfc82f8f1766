"""An evaluation as one self-contained page with figures."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from webssl.evaluation import tables
from webssl.evaluation.scoring import Evaluation
from webssl.output.document import COLOURS, Document

ERRORS_SHOWN = 50
CURVE_POINTS = 200
NAMES_SHOWN = 5
MOST_CLASSES_DRAWN = 40
LONGEST_AXIS_LABEL = 30


def evaluation_report(
    result: Evaluation, title: str = "Evaluation", sources: Sequence[str] = (), labels: Sequence[str] = ()
) -> Document:
    report = Document(title)
    if sources:
        report.paragraph(f"Crawl: {_listed(sources)}. Labels: {_listed(labels) or 'those of the corpus'}.")
    report.bullets(tables.summary(result))
    for note in [*tables.notes(result), "The scores hold for the crawl if these pages were drawn from it at random."]:
        report.paragraph(note)
    _section(
        report,
        tables.target_table(result),
        "The lowest `webssl predict --min-confidence` at which the pages that keep their label were this accurate. "
        "It was chosen on these very pages, so expect a little less on others: see the interval. "
        "To show 90, 95 or 99% takes at least 10, 20 or 100 pages kept.",
    )
    _section(
        report,
        tables.class_table(result),
        "Precision is the share of a class's predictions that are right, and recall the share of its pages that are "
        "found. F1 is their harmonic mean, and is high only if both are.",
    )
    _confusion_section(report, result)
    _section(
        report,
        tables.coverage_table(result),
        "`webssl predict --min-confidence P` leaves the label of unsure pages empty. This is what each P keeps.",
    )
    report.figure(_coverage_figure(result), "coverage", "Accuracy of the most confident pages, with its 95% interval.")
    _section(report, tables.calibration_table(result), "Honest confidence equals accuracy in every row.")
    report.figure(_calibration_figure(result), "calibration", "Below the diagonal, the model is too sure of itself.")
    if result.errors:
        hint = "Some may be wrong labels. `webssl explain MODEL SOURCE --page URL` shows what the model saw."
        _section(report, tables.error_table(result, ERRORS_SHOWN), hint)
    return report


def _section(report: Document, table: tables.Table, text: str) -> None:
    report.heading(table.title)
    report.paragraph(text)
    report.table(table.header, table.rows)


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names[:NAMES_SHOWN]) + f" and {len(names) - NAMES_SHOWN:,} more" * (len(names) > NAMES_SHOWN)


def _confusion_section(report: Document, result: Evaluation) -> None:
    if result.errors:
        _section(report, tables.pair_table(result), "Label more pages of these classes, or merge those that overlap.")
    text = "Each row counts the pages of one true class, by the class that they were given."
    if len(result.classes) > MOST_CLASSES_DRAWN:
        _section(report, tables.confusion_table(result), text)
        return
    report.heading("Confusion matrix")
    report.paragraph(text)
    report.figure(_confusion_figure(result), "confusion", "Blue is right, red is wrong, and darker is more of its row.")


def _confusion_figure(result: Evaluation) -> Figure:
    names = [
        name if len(name) <= LONGEST_AXIS_LABEL else f"{name[: LONGEST_AXIS_LABEL - 1]}…"
        for name in map(str, result.classes)
    ]
    counts = result.confusion[:, : len(names) - len(result.unknown_classes)]
    # The root makes a few errors visible beside a full diagonal.
    shades = np.sqrt(counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)) * (2 * np.eye(*counts.shape) - 1)
    side = max(2.4, len(names) * max(0.3, 0.1 * len(str(counts.max()))))
    figure = Figure(figsize=(side, side))
    axes = figure.add_axes((0, 0, 1, 1), xlabel="predicted", ylabel="true")
    axes.pcolormesh(shades, cmap="RdBu", vmin=-1.15, vmax=1.15, edgecolors="white", linewidth=1)
    for row, column in np.argwhere(counts):
        ink = "white" if abs(shades[row, column]) > 0.7 else "black"
        axes.text(column + 0.5, row + 0.5, str(counts[row, column]), color=ink, size=8, ha="center", va="center")
    axes.set_xticks(
        np.arange(counts.shape[1]) + 0.5, names[: counts.shape[1]], rotation=45, ha="left", rotation_mode="anchor"
    )
    axes.set_yticks(np.arange(len(names)) + 0.5, names)
    axes.invert_yaxis()
    axes.xaxis.set_label_position("top")
    axes.tick_params(length=0, labelsize=9, labeltop=True, labelbottom=False)
    axes.spines[:].set_visible(False)
    return figure


def _coverage_figure(result: Evaluation) -> Figure:
    thresholds = np.unique(np.quantile(result.confidence, np.linspace(0, 1, CURVE_POINTS), method="lower"))
    kept, scores = zip(*map(result.accuracy_from, thresholds), strict=True)
    coverage, (accuracy, low, high) = np.array(kept) / len(result.verdicts), np.array(scores).T
    figure, axes = _axes("share of pages kept", (6.5, 3.4))
    axes.plot(coverage, accuracy, color=COLOURS[0], marker="o" if len(kept) < 30 else "")
    axes.fill_between(coverage, low, high, color=COLOURS[0], alpha=0.15, linewidth=0)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    return figure


def _calibration_figure(result: Evaluation) -> Figure:
    _, _, promised, scores = zip(*tables.calibration(result), strict=True)
    accuracy, low, high = np.array(scores).T
    figure, axes = _axes("mean confidence", (4.2, 4))
    axes.plot([0, 1], [0, 1], color=COLOURS[-1], linestyle=":", linewidth=1)
    axes.vlines(promised, low, high, color=COLOURS[0], alpha=0.4)
    axes.plot(promised, accuracy, color=COLOURS[0], marker="o")
    return figure


def _axes(across: str, size: tuple[float, float]) -> tuple[Figure, Axes]:
    figure = Figure(figsize=size, layout="constrained")
    axes = figure.subplots()
    axes.set(xlabel=across, ylabel="accuracy", xlim=(0, 1.02), ylim=(0, 1.02))
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes
