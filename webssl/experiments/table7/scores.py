"""The figures of Table VII, ours and the paper's, in one shape."""

import math
import tomllib
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import numpy as np

from webssl.experiments.table7.trials import HYPOTHESIS, Line
from webssl.output.tables import write_table

_PAPER = tomllib.loads(files("webssl.experiments.table7").joinpath("paper.toml").read_text("utf-8"))

Runs = dict[Line, np.ndarray]  # for each line, a row a run: its initial and final error


class Summary(NamedTuple):
    """The mean and the sample deviation of the test error. One run has no deviation, which is NaN."""

    initial: float
    initial_sd: float
    final: float
    final_sd: float

    @classmethod
    def of(cls, errors: np.ndarray) -> "Summary":
        initial, final = errors.mean(axis=0).tolist()
        initial_sd, final_sd = errors.std(axis=0, ddof=1).tolist() if len(errors) > 1 else (math.nan, math.nan)
        return cls(initial, initial_sd, final, final_sd)

    @classmethod
    def in_paper(cls, line: Line) -> "Summary":
        return cls(*(thousandths / 1000 for thousandths in _PAPER[line.algorithm][line.learner][line.row]))

    @property
    def improvement(self) -> float:
        """The fall of the mean error in percent, as the paper has it. NaN where there was no error to lower."""
        return 100 * (self.initial - self.final) / self.initial if self.initial else math.nan


def csv_rows(runs: Runs) -> list[dict[str, object]]:
    return [_csv_row(line, Summary.of(errors)) for line, errors in runs.items()]


def _csv_row(line: Line, summary: Summary) -> dict[str, object]:
    figures = {name: shown("{:.4f}", value) for name, value in summary._asdict().items()}
    keys = {"algorithm": line.algorithm, "learner": line.learner, "row": line.row}
    return {**keys, **figures, "improv": shown("{:.1f}", summary.improvement), "selection": line.selection}


def write_runs(runs: Runs, first_seed: int, path: Path) -> None:
    """Each hypothesis's errors in each run, for those who want statistics of their own."""
    rows = (
        [line.selection, line.algorithm, line.learner, seed, f"{initial:.4f}", f"{final:.4f}"]
        for line, errors in runs.items()
        if line.row == HYPOTHESIS
        for seed, (initial, final) in enumerate(errors, first_seed)
    )
    write_table(["selection", "algorithm", "learner", "seed", "initial", "final"], rows, path)


def shown(layout: str, value: float) -> str:
    """A figure in a layout, or nothing for NaN."""
    return "" if math.isnan(value) else layout.format(value)
