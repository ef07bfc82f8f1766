"""An evaluation as one self-contained page with figures."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from webssl.evaluation import tables
from webssl.evaluation.scoring import Evaluation
from webssl.output.document import COLOURS, Document

ERRORS_SHOWN = 50
CURVE_POINTS = 200


def evaluation_report(result: Evaluation, title: str = "Evaluation") -> Document:
    report = Document(title)
    report.bullets(tables.summary(result))
    for note in tables.notes(result):
        report.paragraph(note)
    _section(
        report,
        tables.class_table(result),
        "Precision is the share of a class's predictions that are right, and recall the share of its pages that are "
        "found. The scores hold for the whole crawl only if the labelled pages were drawn from it at random.",
    )
    _section(
        report,
        tables.confusion_table(result),
        "Each row counts the pages of one true class, by the class that they were given.",
    )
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
