"""Tables III to VI and their summary, with the paper's row under each of ours."""

import math
from collections.abc import Iterator
from itertools import product

import numpy as np

from webssl.experiments.uci.scores import ALGORITHMS, AVERAGE, LEARNERS, TABLES, Results, Scores, winners
from webssl.output.document import Bold, Document

_HEADER = ["Source", *(cell for name in ALGORITHMS.values() for cell in (name, "improv."))]


def add_summary(report: Document, results: Results) -> None:
    report.heading("Averages over the data sets")
    report.paragraph(
        "Each algorithm has its initial and final test error, and the improvement of the second on the first. The "
        "biggest improvement of a row is bold. A dash is a figure that could not be read in our scan of the paper."
    )
    rows = [
        [name, *row]
        for learner, rate in product(results.learners, results.rates)
        for name, row in zip([f"{LEARNERS[learner]}, {rate}%", ""], _pair(results, rate, learner, AVERAGE), strict=True)
    ]
    report.table(["Learner, unlabel rate", *_HEADER], rows)


def add_tables(report: Document, results: Results) -> None:
    for rate in results.rates:
        report.heading(f"Table {TABLES[rate]}: {rate}% unlabelled")
        for learner in results.learners:
            report.heading(LEARNERS[learner], level=3)
            report.table(["Data set", *_HEADER], _table(results, rate, learner))


def csv_rows(results: Results) -> list[dict[str, object]]:
    rows = []
    for (rate, learner), dataset, algorithm in product(results.settings, [*results.datasets, AVERAGE], ALGORITHMS):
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
    for name, source, scores in ((Bold("wins"), "webssl", results.ours), ("", "paper", results.paper)):
        wins = winners(results.improvements(scores)[:, setting]).sum(axis=0)
        yield [name, source, *(cell for count in wins for cell in ("", str(count)))]


def _pair(results: Results, rate: int, learner: str, dataset: str) -> list[list[str]]:
    key = (rate, learner, dataset)
    return [["webssl", *_cells(results.ours, key)], ["paper", *_cells(results.paper, key)]]


def _cells(scores: Scores, key: tuple[int, str, str]) -> Iterator[str]:
    row = [scores[(*key, algorithm)] for algorithm in ALGORITHMS]
    for score, wins in zip(row, winners(np.array(row)[:, 2]), strict=True):
        yield f"{_error(score.initial)}\N{NO-BREAK SPACE}→\N{NO-BREAK SPACE}{_error(score.final)}"
        improvement = "–" if math.isnan(score.improvement) else f"{score.improvement:z.1f}%"
        yield Bold(improvement) if wins else improvement


def _error(error: float) -> str:
    return "–" if math.isnan(error) else f"{error:.3f}".removeprefix("0")
