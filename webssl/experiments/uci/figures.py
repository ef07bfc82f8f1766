"""The paper's Figures 1 to 3 (mean error by round) and 4 to 6 (median runs)."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from webssl.experiments.paper import COMPARED, PAPER_LEARNERS
from webssl.experiments.uci.scores import Results
from webssl.experiments.uci.trials import Outcome
from webssl.output.document import COLOURS, Document

BASELINES = {"single": "--", "ens-all": ":"}
DRAWN = [*COMPARED, *BASELINES]
Curves = Mapping[str, Sequence[float]]  # by algorithm or baseline, a value for each round


def add_figures(report: Document, results: Results) -> None:
    report.heading("Error by round")
    report.paragraph(
        "An algorithm that has stopped keeps its last error. `single` is one classifier that learnt from the labelled "
        "rows alone, and `ens-all` is three bagged classifiers that were given every label of the pool."
    )
    for learner in results.learners:
        panels = {f"{rate}% unlabelled": mean_errors(results, rate, learner) for rate in results.rates}
        _add(
            report,
            _figure(panels, "test error", one_scale=True),
            1,
            learner,
            "test error averaged over data sets and runs",
        )
    report.heading("Median runs")
    report.paragraph(
        "Each panel shows a data set on which tri-training's improvement is the median, and for each algorithm the "
        "run whose final error is the median."
    )
    shown: list[str] = []
    for learner in results.learners:
        panels = {}
        for rate in results.rates:
            shown.append(min(median_datasets(results, rate, learner), key=shown.count))  # vary them, as the paper does
            panels[f"{shown[-1]}, {rate}% unlabelled"] = median_runs(results.runs[rate, learner, shown[-1]])
        _add(report, _figure(panels, "test rows wrong"), 4, learner, "test rows misclassified in the median runs")


def mean_errors(results: Results, rate: int, learner: str) -> Curves:
    runs = [run for dataset in results.datasets for run in results.runs[rate, learner, dataset]]
    rounds = max(len(run.mistakes[name]) for run in runs for name in COMPARED)
    return {
        name: np.mean([_held(run.mistakes[name], rounds) / run.test_size for run in runs], axis=0).tolist()
        for name in DRAWN
    }


def median_datasets(results: Results, rate: int, learner: str) -> list[str]:
    """The data sets in the middle by tri-training's improvement: of twelve, the sixth and seventh."""
    gains = [results.ours[rate, learner, dataset, "tri"].improvement for dataset in results.datasets]
    order = np.argsort(np.negative(gains), kind="stable")
    return [results.datasets[place] for place in order[(len(order) - 1) // 2 : len(order) // 2 + 1]]


def median_runs(runs: list[Outcome]) -> Curves:
    by_final = {name: sorted((run.mistakes[name] for run in runs), key=lambda c: c[-1]) for name in DRAWN}
    return {name: curves[len(runs) // 2] for name, curves in by_final.items()}


def _held(curve: Sequence[float], rounds: int) -> np.ndarray:
    return np.pad(curve, (0, rounds - len(curve)), mode="edge")


def _add(report: Document, figure: Figure, first_number: int, learner: str, what: str) -> None:
    number = first_number + list(PAPER_LEARNERS).index(learner)
    report.figure(figure, f"uci-figure{number}", f"Figure {number}. {PAPER_LEARNERS[learner]}: {what}.")


def _figure(panels: Mapping[str, Curves], measure: str, one_scale: bool = False) -> Figure:
    figure = Figure(figsize=(max(2.75 * len(panels), 8), 3.3), layout="constrained")
    row = figure.subplots(1, len(panels), squeeze=False, sharey=one_scale)[0]
    for axes, (title, curves) in zip(row, panels.items(), strict=True):
        _draw(axes, curves)
        axes.set_title(title, fontsize=10)
    row[0].set_ylabel(measure)
    figure.legend(*row[0].get_legend_handles_labels(), loc="outside lower center", ncols=6, frameon=False)
    return figure


def _draw(axes: Axes, curves: Curves) -> None:
    rounds = max(2, *map(len, curves.values()))
    for (name, label), colour, marker in zip(COMPARED.items(), COLOURS, "os^v", strict=False):
        layer = 3 if name == "tri" else 2
        axes.plot(_held(curves[name], rounds), label=label, color=colour, marker=marker, markersize=4, zorder=layer)
    for name, dashes in BASELINES.items():
        axes.axhline(curves[name][0], label=name, color=COLOURS[-1], linestyle=dashes, linewidth=1.2)
    axes.set_xlabel("round")
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.yaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5]))
    axes.spines[["top", "right"]].set_visible(False)
