"""Other ways in which the paper may have come by its figures. None of them is our result."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from webssl.experiments.paper import COMPARED
from webssl.experiments.uci.scores import AVERAGE, Entries, Results, mean_of_known, pooled
from webssl.experiments.uci.tables import error_cell, percent_cell
from webssl.experiments.uci.trials import CO_IN_TABLE_1, ONE_BOOTSTRAP, OUT_OF_BAG, Outcome
from webssl.experiments.verdicts import FEWEST_SAMPLES, Estimate, mean_of
from webssl.output.document import Bold, Document


class Variant(NamedTuple):
    words: str
    algorithm: str  # whose figures in the paper it would explain
    mistakes: Callable[[Outcome], tuple[int, int]]  # initial and final

    def entries(self, results: Results) -> np.ndarray:
        return np.array([pooled(results.runs[case], self.mistakes) for case in results.cases])


def _best_round(algorithm: str, run: Outcome) -> tuple[int, int]:
    return run.mistakes[algorithm][0], min(run.mistakes[algorithm])


def _from_one_bootstrap(run: Outcome) -> tuple[int, int]:
    return run.mistakes[ONE_BOOTSTRAP][0], run.mistakes["tri"][-1]


def _from_one_bootstrap_to_best(run: Outcome) -> tuple[int, int]:
    return run.mistakes[ONE_BOOTSTRAP][0], min(run.mistakes["tri"])


VARIANTS = [
    *(Variant("the best round by test error", name, partial(_best_round, name)) for name in COMPARED),
    Variant("the pair's error out of bag", "tri", lambda run: run.ends(OUT_OF_BAG)),
    Variant("one bootstrap classifier as initial", "tri", _from_one_bootstrap),
    Variant("the best round together with one bootstrap classifier", "tri", _from_one_bootstrap_to_best),
    Variant("within Table I's conditions", "co", lambda run: run.ends(CO_IN_TABLE_1)),
]


def add_variants(report: Document, results: Results) -> None:
    report.heading("Variants that might explain the paper's figures")
    report.paragraph("A variant is not our result. These are the changes:")
    report.bullets(
        [
            "The best round: each run ends at the round, 0 included, with the least test error. No user can do that.",
            "Out of bag: the pair's error is measured on the labelled rows that are in neither's bootstrap sample.",
            "One bootstrap classifier: the initial error is the first classifier's, and not that of the vote of three.",
            "Within Table I: each view labels for the other, on tri-training's conditions.",
        ]
    )
    header = ["Algorithm", "Source", "Initial", "Final", "Improvement", "95% interval", "Cases made worse"]
    report.table(header, [row for name in COMPARED for row in _rows(results, name)])
    report.paragraph(_answer(results))


def _rows(results: Results, name: str) -> Iterator[list[str]]:
    paper = _entries(results, results.paper, name)
    paper[:, :2] = np.mean([results.paper[(*each, AVERAGE, name)][:2] for each in results.settings], axis=0)
    yield [Bold(COMPARED[name]), "the paper", *_figures(results, paper)]  # by its averages: some cells are unreadable
    yield ["", "our result", *_figures(results, _entries(results, results.ours, name))]
    for variant in VARIANTS:
        if variant.algorithm == name:
            yield ["", f"variant: {variant.words}", *_figures(results, variant.entries(results))]


def _entries(results: Results, entries: Entries, algorithm: str) -> np.ndarray:
    return np.array([entries[(*case, algorithm)] for case in results.cases])


def _gain(results: Results, entries: np.ndarray) -> Estimate:
    return mean_of(mean_of_known(entries[:, 2].reshape(len(results.datasets), -1), axis=1))


def _figures(results: Results, entries: np.ndarray) -> list[str]:
    errors, gain = map(error_cell, mean_of_known(entries[:, :2], axis=0)), _gain(results, entries)
    return [*errors, percent_cell(gain.value), gain.interval(), f"{(entries[:, 2] < 0).mean():.0%}"]


def _answer(results: Results) -> str:
    if len(results.datasets) < FEWEST_SAMPLES:
        return "There are too few data sets to tell which variant gives the paper's figure."
    claimed = _gain(results, _entries(results, results.paper, "tri")).value
    gains = {each.words: _gain(results, each.entries(results)) for each in VARIANTS if each.algorithm == "tri"}
    reaching = "; ".join(words for words, gain in gains.items() if gain.low <= claimed <= gain.high)
    return f"Variants of tri-training whose interval holds the paper's {claimed:.1f}%: {reaching or 'none'}."
