"""From a few runs to an interval, and from an interval to a verdict on a claim.

Resampling five runs gives intervals that are far too narrow, so these are Student's.
`benchmarks/interval_coverage.py` checks them by simulation.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from webssl.output.document import Bold, Document

HOLDS, FAILS, UNDECIDED = "holds", "does not hold", "too few runs to tell"
FEWEST_SAMPLES = 5  # fewer are too often all alike by chance
RULE = (
    "Each claim gets two verdicts. It holds at all if the 95% interval lies wholly on the paper's side of 0 "
    "(50% for a share), and in size if it lies wholly past the point halfway from there to the paper's figure. It "
    f"{FAILS} if the interval falls wholly short. Otherwise there are {UNDECIDED}."
)


class Estimate(NamedTuple):
    """A figure and its 95% interval, which has no bounds when there are too few samples."""

    value: float
    low: float = -math.inf
    high: float = math.inf

    def interval(self) -> str:
        return f"{self.low:z.1f} to {self.high:z.1f}" if math.isfinite(self.high - self.low) else "–"


class Claim(NamedTuple):
    """That a figure lies above a line, or below it."""

    words: str
    line: float = 0
    above: bool = True

    def verdict(self, estimate: Estimate) -> str:
        if not (estimate.low > self.line or estimate.high < self.line):
            return UNDECIDED
        return HOLDS if (estimate.low > self.line) == self.above else FAILS


class Finding(NamedTuple):
    """A claim of the paper's, with the paper's figure and ours."""

    claim: Claim
    in_paper: float
    measured: Estimate

    def verdicts(self) -> tuple[str, str]:
        """On the claim at all, and on its size: that the figure is nearer to the paper's than to the line."""
        halfway = self.claim._replace(line=(self.claim.line + self.in_paper) / 2)
        return self.claim.verdict(self.measured), halfway.verdict(self.measured)


def add_findings(report: Document, findings: Sequence[Finding]) -> None:
    at_all, in_size = zip(*(each.verdicts() for each in findings), strict=True)
    report.bullets([f"At all: {_tally(at_all)}", f"In size: {_tally(in_size)}"])
    header = ["Tri-training", "Paper", "Measured", "95% interval", "At all", "In size"]
    report.table(header, map(_row, findings))


def _row(finding: Finding) -> list[str]:
    claim, in_paper, measured = finding
    figures = ["–" if math.isnan(value) else f"{value:z.1f}" for value in (in_paper, measured.value)]
    verdicts = [verdict if verdict == UNDECIDED else Bold(verdict) for verdict in finding.verdicts()]
    return [claim.words, *figures, measured.interval(), *verdicts]


def mean_of(samples: np.ndarray, risk: float = 0.05) -> Estimate:
    """The mean of those that are not NaN."""
    known = samples[~np.isnan(samples)]
    if len(known) < 2:
        return Estimate(known[0] if len(known) else math.nan)
    return _student(known.mean(), known.var(ddof=1), len(known), risk)


def least_mean_of(samples: np.ndarray) -> Estimate:
    """The least of the columns' means. Any column may look low by chance, so the upper end is Bonferroni's."""
    each = [mean_of(column) for column in samples.T if not np.isnan(column).all()] or [Estimate(math.nan)]
    high = min(mean_of(column, risk=0.05 / len(each)).high for column in samples.T)
    return Estimate(min(one.value for one in each), min(one.low for one in each), high)


def improvement_of(errors: np.ndarray, rival: np.ndarray | None = None) -> Estimate:
    """The fall of the mean error in per cent, less a rival's. A row is a run's initial and final error.

    The variance is the delta method's. Errors that are equal in most runs and far apart in a few look certain in a
    small sample, so a fifth of it (one run in five) is what it would be if they varied independently.
    """
    sides = [(1, errors)] if rival is None else [(1, errors), (-1, rival)]
    value, effects = 0.0, []  # how far each error of each run moves the figure
    for sign, side in sides:
        initial, final = side.mean(axis=0)
        if not initial:
            return Estimate(math.nan)
        value += sign * 100 * (1 - final / initial)
        effects += [sign * 100 * side[:, 0] * final / initial**2, -sign * 100 * side[:, 1] / initial]
    n = len(errors)
    if n < FEWEST_SAMPLES:
        return Estimate(value)
    paired, independent = np.sum(effects, axis=0).var(ddof=1), np.var(effects, axis=1, ddof=1).sum()
    return _student(value, 0.8 * paired + 0.2 * independent, n)


def _tally(verdicts: Iterable[str]) -> str:
    counts = Counter(verdicts)
    return (
        f"of {counts.total()} claims, {counts[HOLDS]} {'holds' if counts[HOLDS] == 1 else 'hold'} and {counts[FAILS]} "
        f"{'does' if counts[FAILS] == 1 else 'do'} not. For {counts[UNDECIDED]} there are {UNDECIDED}."
    )


def _student(value: float, variance: float, n: int, risk: float = 0.05) -> Estimate:
    if n < FEWEST_SAMPLES:
        return Estimate(value)
    margin = stdtrit(n - 1, 1 - risk / 2) * math.sqrt(variance / n)
    return Estimate(value, value - margin, value + margin)
