"""`webssl report benchmark`: every algorithm and every way of asking, on the labelled web corpora."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain, product
from pathlib import Path
from statistics import fmean, pstdev
from typing import Any

from matplotlib.figure import Figure

from webssl.crawl.workers import Advance
from webssl.experiments.benchmark.trials import BATCH, BUDGET, Score, run_trial
from webssl.experiments.parallel import run_jobs
from webssl.experiments.protocol import load_task
from webssl.output.document import LINE_STYLES, Document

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
    advance: Advance | None = None,
) -> Path:
    for name in tasks:
        load_task(name, jobs=1)  # once, before the workers are forked
    trials = run_jobs(partial(run_trial, tuple(experiments)), product(tasks, seeds), jobs, advance)
    scores = list(chain.from_iterable(trials))
    report = Document("Benchmark", seeds.start)
    report.paragraph(PROTOCOL.format(runs=len(seeds)))
    for experiment, own in _grouped(scores, lambda score: score.experiment).items():
        {"algorithms": _algorithms, "curves": _curves, "asking": _asking}[experiment](report, own)
    return report.write(folder, "benchmark", [score._asdict() for score in scores])


def _algorithms(report: Document, scores: list[Score]) -> None:
    report.heading("Algorithms")
    header = ["Method", "Error", "Deviation", "Worst split", "Macro-F1", "Calibration error", "Kept at 0.9", "Right"]
    for task, of_task in _grouped(scores, lambda score: score.task).items():
        report.heading(task, level=3)
        report.table(header, [[method, *_summary(own)] for method, own in _by_method(of_task).items()])
    report.paragraph(
        "Kept is the share of pages that `--min-confidence 0.9` labels, and Right is its accuracy on those."
    )


def _summary(scores: list[Score]) -> list[float | None]:
    errors, kept = [score.error for score in scores], _mean(scores, "kept")
    quality = [_mean(scores, "macro_f1"), _mean(scores, "calibration_error")]
    return [
        fmean(errors),
        pstdev(errors),
        max(errors),
        *quality,
        kept,
        _mean(scores, "kept_right") / kept if kept else None,
    ]


def _curves(report: Document, scores: list[Score]) -> None:
    report.heading("Learning curves")
    report.figure(_figure(scores, "Labels a class"), "learning-curves", "Test error against the labels a class.")
    counts = sorted({score.labels or 0 for score in scores})
    groups = _grouped(scores, lambda score: (score.task, score.method))
    rows = [[*key, *_errors_by_labels(own).values()] for key, own in groups.items()]
    report.table(["Task", "Algorithm", *(f"{count} a class" for count in counts)], rows)


def _asking(report: Document, scores: list[Score]) -> None:
    report.heading("Asking for labels")
    report.paragraph(
        f"From 5 labels a class to {BUDGET} in all, in batches of {BATCH}, with the truth as the oracle. Whichever "
        "strategy asks, the default model is trained on the answers, and is not told which were asked for."
    )
    report.figure(_figure(scores, "Labels in all"), "asking-curves", "Test error against the labels asked for.")
    last = _grouped((score for score in scores if score.labels == BUDGET), lambda score: (score.task, score.method))
    rows = [[*key, *_summary(own)[:5]] for key, own in last.items()]
    report.table(["Task", "Strategy", "Error", "Deviation", "Worst split", "Macro-F1", "Calibration error"], rows)


def _figure(scores: list[Score], across: str) -> Figure:
    by_task = _grouped(scores, lambda score: score.task)
    figure = Figure(figsize=(max(6, 2.8 * len(by_task)), 3.4), layout="constrained")
    for panel, (task, of_task) in zip(figure.subplots(1, len(by_task), squeeze=False)[0], by_task.items(), strict=True):
        panel.set_prop_cycle(LINE_STYLES)
        for method, own in _by_method(of_task).items():
            errors = _errors_by_labels(own)
            panel.plot(list(errors), list(errors.values()), marker="o", label=method, markersize=3)
        panel.set(title=task, xlabel=across, ylim=(0, None))
        panel.spines[["top", "right"]].set_visible(False)
    figure.axes[0].set_ylabel("Test error")
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=4, frameon=False)
    return figure


def _errors_by_labels(scores: list[Score]) -> dict[int, float]:
    return {count: _mean(own, "error") for count, own in sorted(_grouped(scores, lambda score: score.labels).items())}


def _by_method(scores: list[Score]) -> dict[str, list[Score]]:
    return _grouped(scores, lambda score: score.method)


def _mean(scores: list[Score], figure: str) -> float:
    return fmean(getattr(score, figure) for score in scores)


def _grouped(scores: Iterable[Score], key: Callable[[Score], Any]) -> dict[Any, list[Score]]:
    groups = defaultdict(list)
    for score in scores:
        groups[key(score)].append(score)
    return groups
