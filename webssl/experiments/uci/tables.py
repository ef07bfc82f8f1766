"""Tables III to VI and their summary, with the paper's row under each of ours."""

import math
from collections.abc import Callable, Iterator
from itertools import product
from statistics import median_low

import numpy as np

from webssl.experiments.paper import COMPARED, PAPER_LEARNERS
from webssl.experiments.uci.scores import AVERAGE, TABLE_NUMBERS, Entries, Results, winners
from webssl.experiments.uci.trials import CO_IN_TABLE_1, Outcome
from webssl.output.document import Bold, Document

_COUNTED = [*COMPARED, CO_IN_TABLE_1]
_HEADER = ["Source", *(cell for name in COMPARED.values() for cell in (name, "improv."))]


def add_summary(report: Document, results: Results) -> None:
    report.heading("Averages over the data sets")
    report.paragraph(
        "Each algorithm has its initial and final test error, and the improvement of the second on the first. The "
        "biggest improvement of a row is bold. A dash is a figure that could not be read in our scan of the paper."
    )
    rows = [
        [name, *row]
        for learner, rate in product(results.learners, results.rates)
        for name, row in zip(
            [f"{PAPER_LEARNERS[learner]}, {rate}%", ""], _pair(results, rate, learner, AVERAGE), strict=True
        )
    ]
    report.table(["Learner, unlabel rate", *_HEADER], rows)


def add_effort(report: Document, results: Results) -> None:
    report.heading("Rounds and rows")
    report.paragraph("Each figure is the median over data sets and runs. In brackets is the largest.")
    report.heading("Rounds that changed a classifier", level=3)
    _add_counts(report, results, lambda run: {name: len(run.mistakes[name]) - 1 for name in _COUNTED})
    report.heading("Unlabelled rows that any classifier learnt from, in any round", level=3)
    _add_counts(report, results, lambda run: {name: run.rows_used[name] for name in _COUNTED} | {"All": run.unlabelled})


def _add_counts(report: Document, results: Results, count: Callable[[Outcome], dict[str, int]]) -> None:
    rows = []
    for learner, rate in product(results.learners, results.rates):
        runs = [count(run) for dataset in results.datasets for run in results.runs[rate, learner, dataset]]
        columns = zip(*(run.values() for run in runs), strict=True)
        rows.append([f"{PAPER_LEARNERS[learner]}, {rate}%", *(f"{median_low(c):,} ({max(c):,})" for c in columns)])
    report.table(["Learner, unlabel rate", *(COMPARED.get(name, name) for name in runs[0])], rows)


def add_tables(report: Document, results: Results) -> None:
    for rate in results.rates:
        report.heading(f"Table {TABLE_NUMBERS[rate]}: {rate}% unlabelled")
        for learner in results.learners:
            report.heading(PAPER_LEARNERS[learner], level=3)
            report.table(["Data set", *_HEADER], _table(results, rate, learner))


def csv_rows(results: Results) -> list[dict[str, object]]:
    rows = []
    for (rate, learner), dataset, algorithm in product(results.settings, [*results.datasets, AVERAGE], COMPARED):
        initial, final, improvement = results.ours[rate, learner, dataset, algorithm]
        names = {"unlabel_rate": rate, "learner": learner, "dataset": dataset, "algorithm": algorithm}
        improv = "" if math.isnan(improvement) else f"{improvement:z.2f}"
        rows.append({**names, "initial": f"{initial:.4f}", "final": f"{final:.4f}", "improv": improv})
    return rows


def _table(results: Results, rate: int, learner: str) -> Iterator[list[str]]:
    for dataset in [*results.datasets, AVERAGE]:
        ours, paper = _pair(results, rate, learner, dataset)
        yield [Bold("average") if dataset == AVERAGE else dataset, *ours]
        yield ["", *paper]
    setting = results.settings.index((rate, learner))
    for name, source, entries in ((Bold("wins"), "webssl", results.ours), ("", "paper", results.paper)):
        wins = winners(results.improvements(entries)[:, setting]).sum(axis=0)
        yield [name, source, *(cell for count in wins for cell in ("", str(count)))]


def _pair(results: Results, rate: int, learner: str, dataset: str) -> list[list[str]]:
    key = (rate, learner, dataset)
    return [["webssl", *_cells(results.ours, key)], ["paper", *_cells(results.paper, key)]]


def _cells(entries: Entries, key: tuple[int, str, str]) -> Iterator[str]:
    row = [entries[(*key, algorithm)] for algorithm in COMPARED]
    for entry, wins in zip(row, winners(np.array(row)[:, 2]), strict=True):
        yield f"{error_cell(entry.initial)}\N{NO-BREAK SPACE}→\N{NO-BREAK SPACE}{error_cell(entry.final)}"
        improvement = percent_cell(entry.improvement)
        yield Bold(improvement) if wins else improvement


def percent_cell(value: float) -> str:
    return "–" if math.isnan(value) else f"{value:z.1f}%"


def error_cell(error: float) -> str:
    return "–" if math.isnan(error) else f"{error:.3f}".removeprefix("0")
