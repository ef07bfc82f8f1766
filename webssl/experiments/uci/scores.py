"""The figures of Tables III to VI, ours and the paper's, in one shape."""

import math
import tomllib
from collections import defaultdict
from collections.abc import Mapping
from importlib.resources import files
from itertools import product
from typing import NamedTuple

import numpy as np

from webssl.experiments.uci.trials import Outcome, Trial

_PAPER = tomllib.loads(files("webssl.experiments.uci").joinpath("paper.toml").read_text("utf-8"))

AVERAGE = "ave"
DATASETS = [name for name in _PAPER["columns"] if name != AVERAGE]
TABLES = {80: "III", 60: "IV", 40: "V", 20: "VI"}  # by unlabel rate
LEARNERS = {"tree": "J4.8 decision tree", "mlp": "BP neural network", "nb": "Naive Bayes"}
ALGORITHMS = {"tri": "tri-training", "co": "co-training", "self1": "self-training1", "self2": "self-training2"}


class Score(NamedTuple):
    """Test errors, and the improvement in percent. NaN is unreadable in the paper, or an improvement on no error."""

    initial: float
    final: float
    improvement: float


Scores = dict[tuple[int, str, str, str], Score]  # by rate, learner, data set or AVERAGE, and algorithm


class Results:
    """The outcomes of every run of some rates, learners and data sets, scored beside the paper's."""

    def __init__(self, outcomes: Mapping[Trial, Outcome]) -> None:
        self.runs: dict[tuple[int, str, str], list[Outcome]] = defaultdict(list)
        for trial, outcome in outcomes.items():
            self.runs[trial.rate, trial.learner, trial.dataset].append(outcome)
        self.rates, self.learners, self.datasets = (list(dict.fromkeys(each)) for each in zip(*self.runs, strict=True))
        self.settings = list(product(self.rates, self.learners))
        self.ours = self._with_averages({(*key, a): _score(self.runs[key], a) for key in self.runs for a in ALGORITHMS})
        self.paper = paper_scores() if self.datasets == DATASETS else self._with_averages(paper_scores())

    def improvements(self, scores: Scores) -> np.ndarray:
        """Data sets by settings by algorithms."""
        keys = product(self.datasets, self.settings, ALGORITHMS)
        values = [scores[(*setting, dataset, algorithm)].improvement for dataset, setting, algorithm in keys]
        return np.reshape(values, (len(self.datasets), len(self.settings), len(ALGORITHMS)))

    def _with_averages(self, scores: Scores) -> Scores:
        """As in the paper, the average improvement is the mean of the data sets' improvements."""
        for (rate, learner), algorithm in product(self.settings, ALGORITHMS):
            table = np.array([scores[rate, learner, dataset, algorithm] for dataset in self.datasets])
            initial, final = table[:, :2].mean(axis=0).tolist()
            scores[rate, learner, AVERAGE, algorithm] = Score(initial, final, float(mean_of_known(table[:, 2])))
        return scores


def paper_scores() -> Scores:
    scores = {}
    for rate, learner, algorithm in product(TABLES, LEARNERS, ALGORITHMS):
        lists = _PAPER[str(rate)][learner][algorithm]
        for dataset, initial, final, gain in zip(_PAPER["columns"], *map(lists.get, Score._fields), strict=True):
            scores[rate, learner, dataset, algorithm] = Score(initial / 1000, final / 1000, gain)
    return scores


def mean_of_known(values: np.ndarray, axis: int | None = None) -> np.ndarray:
    with np.errstate(invalid="ignore"):  # NaN where nothing is known
        return np.nansum(values, axis=axis) / (~np.isnan(values)).sum(axis=axis)


def winners(values: np.ndarray) -> np.ndarray:
    """Which algorithms, along the last axis, have the biggest value. As in the paper, a tie is a win for each."""
    return values >= np.fmax.reduce(values, axis=-1, keepdims=True) - 1e-9


def _score(runs: list[Outcome], algorithm: str) -> Score:
    initial, final = (sum(run.mistakes[algorithm][round] for run in runs) for round in (0, -1))
    tested = sum(run.test_size for run in runs)
    improvement = 100 * (initial - final) / initial if initial else math.nan if final else 0.0
    return Score(initial / tested, final / tested, improvement)
