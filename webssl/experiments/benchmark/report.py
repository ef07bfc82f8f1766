"""`webssl report benchmark`: every algorithm and every way of asking, on the labelled web corpora."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain, product
from pathlib import Path
from statistics import fmean, pstdev
from typing import Any

from matplotlib.figure import Figure

from webssl.experiments.benchmark.trials import BATCH, BUDGET, BenchmarkRow, run_trial
from webssl.experiments.parallel import run_jobs
from webssl.experiments.protocol import load_task
from webssl.output.document import LINE_STYLES, Document
from webssl.output.progress import Advance, no_progress

PANELS_A_ROW = 4
PROTOCOL = (
    "Each split holds out a quarter of the pages. Of the rest, 3 course and 9 other pages keep their label on "
    "`webkb-course`, and 5 a class elsewhere. Anchors come from the whole corpus. Error is the share of the held-out "
    "pages classified wrongly, and calibration error is over 10 bins. Each figure is the mean of {runs} splits."
)


def run(
    folder: Path,
    tasks: Sequence[str],
    experiments: Sequence[str],
    seeds: range,
    jobs: int | None = None,
    advance: Advance = no_progress,
) -> Path:
    for name in tasks:
        load_task(name, jobs=1)  # once, before the workers are forked
    trials = run_jobs(partial(run_trial, tuple(experiments)), product(tasks, seeds), jobs, advance)
    rows = list(chain.from_iterable(trials))
    report = Document("Benchmark", seeds.start)
    report.paragraph(PROTOCOL.format(runs=len(seeds)))
    for experiment, own in _grouped(rows, lambda row: row.experiment).items():
        {"default": _default, "algorithms": _algorithms, "curves": _curves, "asking": _asking}[experiment](report, own)
    return report.write(folder, "benchmark", list(map(_flat, rows)))


def _flat(row: BenchmarkRow) -> dict[str, Any]:
    fields = row._asdict()
    measures = fields.pop("measures")
    return fields | measures._asdict()


def _default(report: Document, rows: list[BenchmarkRow]) -> None:
    report.heading("The default")
    _task_tables(report, rows)
    report.paragraph("The shares that it is told are rounded to 5%. The names are those of the classes in the corpus.")


def _algorithms(report: Document, rows: list[BenchmarkRow]) -> None:
    report.heading("Algorithms")
    _task_tables(report, rows)


def _task_tables(report: Document, rows: list[BenchmarkRow]) -> None:
    header = ["Method", "Error", "Deviation", "Worst split", "Macro-F1", "Calibration error", "Kept at 0.9", "Right"]
    for task, of_task in _grouped(rows, lambda row: row.task).items():
        report.heading(task, level=3)
        report.table(header, [[method, *_summary(own)] for method, own in _by_method(of_task).items()])
    report.paragraph(
        "Kept is the share of pages that `--min-confidence 0.9` labels, and Right is its accuracy on those."
    )


def _summary(rows: list[BenchmarkRow]) -> list[float | None]:
    errors, kept = [row.measures.error for row in rows], _mean(rows, "kept")
    quality = [_mean(rows, "macro_f1"), _mean(rows, "calibration_error")]
    return [
        fmean(errors),
        pstdev(errors),
        max(errors),
        *quality,
        kept,
        _mean(rows, "kept_right") / kept if kept else None,
    ]


def _curves(report: Document, rows: list[BenchmarkRow]) -> None:
    report.heading("Learning curves")
    report.figure(_figure(rows, "Labels a class"), "learning-curves", "Test error against the labels a class.")
    counts = sorted({row.labels or 0 for row in rows})
    groups = _grouped(rows, lambda row: (row.task, row.method))
    cells = [[*key, *_errors_by_labels(own).values()] for key, own in groups.items()]
    report.table(["Task", "Algorithm", *(f"{count} a class" for count in counts)], cells)


def _asking(report: Document, rows: list[BenchmarkRow]) -> None:
    report.heading("Asking for labels")
    report.paragraph(
        f"From 5 labels a class to {BUDGET} in all, in batches of {BATCH}, with the truth as the oracle. Whichever "
        "strategy asks, the default model is trained on the answers, and is not told which were asked for."
    )
    report.figure(_figure(rows, "Labels in all"), "asking-curves", "Test error against the labels asked for.")
    last = _grouped((row for row in rows if (row.labels or 0) >= BUDGET), lambda row: (row.task, row.method))
    cells = [[*key, *_summary(own)[:5]] for key, own in last.items()]
    report.table(["Task", "Strategy", "Error", "Deviation", "Worst split", "Macro-F1", "Calibration error"], cells)


def _figure(rows: list[BenchmarkRow], across: str) -> Figure:
    by_task = _grouped(rows, lambda row: row.task)
    n_across, n_down = min(len(by_task), PANELS_A_ROW), math.ceil(len(by_task) / PANELS_A_ROW)
    figure = Figure(figsize=(max(6, 2.8 * n_across), 0.7 + 2.7 * n_down), layout="constrained")
    for number, (task, of_task) in enumerate(by_task.items(), 1):
        panel = figure.add_subplot(n_down, n_across, number)
        panel.set_prop_cycle(LINE_STYLES)
        for method, own in _by_method(of_task).items():
            errors = _errors_by_labels(own)
            panel.plot(list(errors), list(errors.values()), marker="o", label=method, markersize=3)
        panel.set(title=task, xlabel=across, ylim=(0, None))
        panel.spines[["top", "right"]].set_visible(False)
    figure.axes[0].set_ylabel("Test error")
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=4, frameon=False)
    return figure


def _errors_by_labels(rows: list[BenchmarkRow]) -> dict[int, float]:
    return {count: _mean(own, "error") for count, own in sorted(_grouped(rows, lambda row: row.labels).items())}


def _by_method(rows: list[BenchmarkRow]) -> dict[str, list[BenchmarkRow]]:
    return _grouped(rows, lambda row: row.method)


def _mean(rows: list[BenchmarkRow], figure: str) -> float:
    return fmean(getattr(row.measures, figure) for row in rows)


def _grouped(rows: Iterable[BenchmarkRow], key: Callable[[BenchmarkRow], Any]) -> dict[Any, list[BenchmarkRow]]:
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return groups
