"""How often the reports' 95% intervals hold the true figure: `python benchmarks/interval_coverage.py`.

The published runs stand for all possible runs, so their figure is the truth. Each simulated report draws a few of them
with replacement: runs for Table VII, and data sets for the UCI tables.
"""

import csv
from collections import defaultdict
from pathlib import Path

import numpy as np

from webssl.experiments.paper import COMPARED, PAPER_LEARNERS, RIVALS
from webssl.experiments.table7.trials import SELECTIONS
from webssl.experiments.uci.claims import estimates
from webssl.experiments.uci.scores import DATASETS
from webssl.experiments.verdicts import Estimate, improvement_of

REPORTS = Path(__file__).parent.parent / "docs" / "reports"


def read(name):
    with open(REPORTS / name, encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def table7_figures():
    """For each figure that a verdict rests on, the errors of tri-training and of its rival, if it has one."""
    errors = defaultdict(list)
    for row in read("table7-runs.csv"):
        errors[row["selection"], row["learner"], row["algorithm"]].append([float(row["initial"]), float(row["final"])])
    for selection in SELECTIONS:
        for learner in PAPER_LEARNERS:
            for names in [["tri"], *(["tri", rival] for rival in RIVALS)]:
                yield np.array([errors[selection, learner, name] for name in names])


def by_resampling(*sides):
    """The percentile bootstrap, to compare with."""
    n, rng = len(sides[0]), np.random.default_rng(0)
    means = np.array(sides)[:, rng.integers(n, size=(500, n))].mean(axis=2)
    gains = 100 * (1 - means[..., 1] / means[..., 0])
    return Estimate(np.nan, *np.percentile(gains[0] - gains[1:].sum(axis=0), [2.5, 97.5]))


def holds(estimate, truth):
    return estimate.low <= truth.value <= estimate.high


def table7_coverage(runs, reports, method=improvement_of):
    """For each figure, the share of the simulated reports whose interval holds the truth."""
    rng, shares = np.random.default_rng(0), []
    for errors in table7_figures():
        truth, draws = improvement_of(*errors), rng.integers(errors.shape[1], size=(reports, runs))
        shares.append(np.mean([holds(method(*errors[:, draw]), truth) for draw in draws]))
    return np.array(shares)


def uci_coverage(reports):
    rows = read("uci.csv")
    gains = np.array([[float(row["improv"] or "nan") for row in rows if row["dataset"] == name] for name in DATASETS])
    gains = gains.reshape(len(DATASETS), -1, len(COMPARED))
    truths, draws = estimates(gains).values(), np.random.default_rng(0).integers(12, size=(reports, 12))
    return np.mean([list(map(holds, estimates(gains[draw]).values(), truths)) for draw in draws], axis=0)


def main():
    print("| Intervals | Mean coverage | Worst figure's |\n| --- | --: | --: |")
    for name, shares in [
        ("Table VII, 5 runs", table7_coverage(5, 1000)),
        ("Table VII, 20 runs", table7_coverage(20, 1000)),
        ("Table VII, 5 runs, by the percentile bootstrap", table7_coverage(5, 1000, by_resampling)),
        ("UCI, 12 data sets", uci_coverage(1000)),
    ]:
        print(f"| {name} | {shares.mean():.1%} | {shares.min():.1%} |")


if __name__ == "__main__":
    main()
