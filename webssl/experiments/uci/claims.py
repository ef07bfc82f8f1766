"""The claims of the paper's section III, each worked out in one way from its tables and from ours."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from webssl.experiments.uci.scores import ALGORITHMS, AVERAGE, Results, mean_of_known, winners
from webssl.output.document import Document

RESAMPLES = 2000


class Claim(NamedTuple):
    words: str
    measure: Callable[[np.ndarray], float]  # of the improvements: data sets by settings by algorithms
    layout: str


def _mean_improvement(gains: np.ndarray) -> float:
    return float(mean_of_known(gains[..., 0]))


def _lead_over(rival: int, gains: np.ndarray) -> float:
    return float(mean_of_known(gains[..., 0] - gains[..., rival]))


def _cases_won(gains: np.ndarray) -> float:
    return 100 * winners(gains)[..., 0].mean()


def _cases_worse(gains: np.ndarray) -> float:
    return 100 * (gains[..., 0] < 0).mean()


def _settings_improved(gains: np.ndarray) -> float:
    return (mean_of_known(gains, axis=0)[:, 0] > 0).sum()


def _settings_with_best_average(gains: np.ndarray) -> float:
    return winners(mean_of_known(gains, axis=0))[:, 0].sum()


def _settings_with_most_wins(gains: np.ndarray) -> float:
    return winners(winners(gains).sum(axis=0))[:, 0].sum()


CLAIMS = [
    Claim("Mean improvement", _mean_improvement, "{:.1f}%"),
    Claim("Settings in which it improves on average", _settings_improved, "{:.0f}"),
    Claim("Settings in which it has the biggest average improvement", _settings_with_best_average, "{:.0f}"),
    Claim("Settings in which it wins the most data sets", _settings_with_most_wins, "{:.0f}"),
    Claim("Cases that it wins", _cases_won, "{:.0f}%"),
    Claim("Cases that it makes worse", _cases_worse, "{:.0f}%"),
    *(
        Claim(f"Lead in improvement over {name}, in points", partial(_lead_over, rival), "{:.1f}")
        for rival, name in list(enumerate(ALGORITHMS.values()))[1:]
    ),
]


def add_claims(report: Document, results: Results, seed: int) -> None:
    ours, paper = results.improvements(results.ours), results.improvements(results.paper)
    draws = np.random.default_rng(seed).integers(len(ours), size=(RESAMPLES, len(ours)))
    report.heading("The paper's claims")
    report.paragraph(
        "The paper finds that tri-training lowers the error by 11.9% on average, and that it almost always wins: it "
        f"improves the most. A setting is a learner at an unlabel rate ({len(results.settings)} here), and a case is a "
        f"data set in a setting ({ours[..., 0].size} here). The paper's column is worked out from its tables for the "
        f"same cases. An interval holds 95% of {RESAMPLES:,} resamplings of the data sets, and means little with few."
    )
    header = ["Tri-training", "Paper", "Measured", "95% interval", "The paper's figure is"]
    report.table(header, [_row(claim, ours, paper, draws) for claim in CLAIMS])
    report.paragraph(_closeness(results))


def _row(claim: Claim, ours: np.ndarray, paper: np.ndarray, draws: np.ndarray) -> list[str]:
    show, claimed = claim.layout.format, claim.measure(paper)
    row = [claim.words, show(claimed), show(claim.measure(ours))]
    if len(ours) < 2:
        return [*row, "–", "–"]
    low, high = np.nanpercentile([claim.measure(ours[draw]) for draw in draws], [2.5, 97.5], method="nearest")
    place = "above" if claimed > high else "below" if claimed < low else "within"
    return [*row, f"{show(low)} to {show(high)}", f"{place} the interval"]


def _closeness(results: Results) -> str:
    keys = [(*setting, AVERAGE, algorithm) for setting in results.settings for algorithm in ALGORITHMS]
    excess = np.array([np.subtract(results.ours[key], results.paper[key]) for key in keys])
    initial, final, _ = mean_of_known(excess, axis=0)
    if np.isnan([initial, final]).any():
        return "The paper's errors for these cases could not be read, so ours cannot be compared with them."
    return (
        "As a check on the implementations, we subtract the paper's error from ours in each average by rate, learner "
        f"and algorithm. The mean difference is {initial:+.3f} for initial errors and {final:+.3f} for final errors. "
        f"The largest for a final error is {np.nanmax(excess[:, 1]):+.3f}."
    )
