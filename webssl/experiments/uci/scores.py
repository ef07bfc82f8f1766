"""The figures of Tables III to VI, ours and the paper's, in one shape."""

import math
import tomllib
from collections import defaultdict
from collections.abc import Callable, Mapping
from importlib.resources import files
from itertools import product
from operator import methodcaller
from typing import NamedTuple

import numpy as np

from webssl.experiments.paper import COMPARED, PAPER_LEARNERS
from webssl.experiments.uci.trials import Outcome, Trial

_PAPER = tomllib.loads(files("webssl.experiments.uci").joinpath("paper.toml").read_text("utf-8"))

AVERAGE = "ave"
DATASETS = [name for name in _PAPER["columns"] if name != AVERAGE]
TABLE_NUMBERS = {80: "III", 60: "IV", 40: "V", 20: "VI"}  # by unlabel rate


class Entry(NamedTuple):
    """Test errors, and the improvement in percent. NaN is unreadable in the paper, or an improvement on no error."""

    initial: float
    final: float
    improvement: float


Entries = dict[tuple[int, str, str, str], Entry]  # by rate, learner, data set or AVERAGE, and algorithm


class Results:
    """The outcomes of every run of some rates, learners and data sets, scored beside the paper's."""

    def __init__(self, outcomes: Mapping[Trial, Outcome]) -> None:
        self.runs: dict[tuple[int, str, str], list[Outcome]] = defaultdict(list)
        for trial, outcome in outcomes.items():
            self.runs[trial.rate, trial.learner, trial.dataset].append(outcome)
        self.rates, self.learners, self.datasets = (list(dict.fromkeys(each)) for each in zip(*self.runs, strict=True))
        self.settings = list(product(self.rates, self.learners))
        self.cases: list[tuple[int, str, str]] = [
            (*setting, dataset) for dataset, setting in product(self.datasets, self.settings)
        ]
        ours = {(*case, a): pooled(self.runs[case], methodcaller("ends", a)) for case in self.cases for a in COMPARED}
        self.ours = self._with_averages(ours)
        self.paper = paper_entries() if self.datasets == DATASETS else self._with_averages(paper_entries())

    def improvements(self, entries: Entries) -> np.ndarray:
        """Data sets by settings by algorithms."""
        values = [entries[(*case, algorithm)].improvement for case, algorithm in product(self.cases, COMPARED)]
        return np.reshape(values, (len(self.datasets), len(self.settings), len(COMPARED)))

    def _with_averages(self, entries: Entries) -> Entries:
        """As in the paper, the average improvement is the mean of the data sets' improvements."""
        for (rate, learner), algorithm in product(self.settings, COMPARED):
            table = np.array([entries[rate, learner, dataset, algorithm] for dataset in self.datasets])
            initial, final = table[:, :2].mean(axis=0).tolist()
            entries[rate, learner, AVERAGE, algorithm] = Entry(initial, final, float(mean_of_known(table[:, 2])))
        return entries


def paper_entries() -> Entries:
    entries = {}
    for rate, learner, algorithm in product(TABLE_NUMBERS, PAPER_LEARNERS, COMPARED):
        lists = _PAPER[str(rate)][learner][algorithm]
        for dataset, initial, final, gain in zip(_PAPER["columns"], *map(lists.get, Entry._fields), strict=True):
            entries[rate, learner, dataset, algorithm] = Entry(initial / 1000, final / 1000, gain)
    return entries


def mean_of_known(values: np.ndarray, axis: int | None = None) -> np.ndarray:
    with np.errstate(invalid="ignore"):  # NaN where nothing is known
        return np.nansum(values, axis=axis) / (~np.isnan(values)).sum(axis=axis)


def winners(values: np.ndarray) -> np.ndarray:
    """Which algorithms, along the last axis, have the biggest value. As in the paper, a tie is a win for each."""
    return values >= np.fmax.reduce(values, axis=-1, keepdims=True) - 1e-9


def pooled(runs: list[Outcome], mistakes: Callable[[Outcome], tuple[int, int]]) -> Entry:
    """The entry of a case, from each run's initial and final mistakes."""
    initial, final = np.sum([mistakes(run) for run in runs], axis=0).tolist()
    tested = sum(run.test_size for run in runs)
    improvement = 100 * (initial - final) / initial if initial else math.nan if final else 0.0
    return Entry(initial / tested, final / tested, improvement)
