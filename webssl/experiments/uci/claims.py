"""The claims of the paper's section III, each worked out in one way from its tables and from ours."""

import numpy as np

from webssl.experiments.paper import COMPARED, RIVALS
from webssl.experiments.uci.scores import AVERAGE, Results, mean_of_known, winners
from webssl.experiments.verdicts import (
    FEWEST_SAMPLES,
    RULE,
    Claim,
    Estimate,
    Finding,
    add_findings,
    least_mean_of,
    mean_of,
)
from webssl.output.document import Document


def estimates(gains: np.ndarray) -> dict[Claim, Estimate]:
    """Each claim's figure, from improvements by data set, setting and algorithm. The data sets are the samples."""
    tri, leads, wins = gains[..., 0], gains[..., :1] - gains[..., 1:], winners(gains)[..., 0]
    return {
        Claim("Lowers the error: mean improvement, %"): mean_of(mean_of_known(tri, axis=1)),
        Claim("Lowers it in most cases: their share, %", 50): mean_of(100 * (tri > 0).mean(axis=1)),
        **{
            Claim(f"Gains more than {COMPARED[rival]}: its lead, points"): mean_of(lead)
            for rival, lead in zip(RIVALS, mean_of_known(leads, axis=1).T, strict=True)
        },
        Claim("Wins most cases: their share, %", 50): mean_of(100 * wins.mean(axis=1)),
        Claim("Lowers the error in every setting: the least improvement, %"): least_mean_of(tri),
        Claim("Gains the most in every setting: its least lead, points"): least_mean_of(leads.reshape(len(leads), -1)),
    }


def add_claims(report: Document, results: Results) -> None:
    gains = results.improvements(results.ours)
    ours, paper = estimates(gains), estimates(results.improvements(results.paper))
    report.heading("The paper's claims")
    report.paragraph(
        "The paper finds that tri-training lowers the error by 11.9% on average, and that it almost always wins: it "
        f"improves the most. A setting is a learner at an unlabel rate ({len(results.settings)} here), and a case is a "
        f"data set in a setting ({gains[..., 0].size} here). The paper's column is worked out from its tables for the "
        f"same cases. {RULE} An interval is over the data sets, and takes {FEWEST_SAMPLES} of them."
    )
    add_findings(report, [Finding(claim, paper[claim].value, ours[claim]) for claim in ours])
    report.paragraph(_closeness(results))


def _closeness(results: Results) -> str:
    keys = [(*setting, AVERAGE, algorithm) for setting in results.settings for algorithm in COMPARED]
    excess = np.array([np.subtract(results.ours[key], results.paper[key]) for key in keys])
    initial, final, _ = mean_of_known(excess, axis=0)
    if np.isnan([initial, final]).any():
        return "The paper's errors for these cases could not be read, so ours cannot be compared with them."
    return (
        "As a check on the implementations, we subtract the paper's error from ours in each average by rate, learner "
        f"and algorithm. The mean difference is {initial:+.3f} for initial errors and {final:+.3f} for final errors. "
        f"The largest for a final error is {np.nanmax(excess[:, 1]):+.3f}."
    )
