"""Intervals against SciPy's and by simulation, and the verdicts that follow from them."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from webssl.experiments.verdicts import Claim, Estimate, Finding, improvement_of, least_mean_of, mean_of

SIMULATION = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "interval_coverage.py"))


@pytest.mark.parametrize(
    ("claim", "estimate", "verdict"),
    [
        (Claim(""), Estimate(2, 1, 3), "holds"),
        (Claim(""), Estimate(-2, -3, -1), "does not hold"),
        (Claim("", above=False), Estimate(-2, -3, -1), "holds"),
        (Claim("", 5), Estimate(2, 1, 3), "does not hold"),
        (Claim(""), Estimate(2, -1, 5), "too few runs to tell"),
        (Claim(""), Estimate(0, 0, 0), "too few runs to tell"),
        (Claim(""), mean_of(np.array([9.0, 9.0, 9.1, 9.1, np.nan])), "too few runs to tell"),
        (Claim(""), improvement_of(np.zeros((5, 2))), "too few runs to tell"),
    ],
)
def test_verdicts(claim, estimate, verdict):
    assert claim.verdict(estimate) == verdict


def test_a_small_effect_holds_at_all_but_not_in_size():
    assert Finding(Claim(""), 10, Estimate(2, 1, 3)).verdicts() == ("holds", "does not hold")
    assert Finding(Claim("", 50), 90, Estimate(75, 71, 79)).verdicts() == ("holds", "holds")
    assert Finding(Claim("", above=False), -10, Estimate(-4, -6, -2)).verdicts() == ("holds", "too few runs to tell")


def test_a_mean_has_students_interval():
    samples = np.random.default_rng(0).normal(size=7)
    expected = stats.ttest_1samp(samples, 0).confidence_interval()
    assert mean_of(np.append(samples, np.nan)) == pytest.approx((samples.mean(), *expected))


def test_the_least_of_many_equal_means_is_not_judged_low():
    least = [least_mean_of(samples) for samples in np.random.default_rng(0).normal(size=(200, 12, 12))]
    assert np.mean([each.low <= 0 <= each.high for each in least]) > 0.95


def test_a_clear_gain_is_found_in_five_runs():
    errors = np.array([[0.20, 0.10], [0.24, 0.13], [0.18, 0.08], [0.22, 0.12], [0.16, 0.07]])
    gain = improvement_of(errors)
    assert gain.value == pytest.approx(50)
    assert 35 < gain.low < gain.high < 65
    assert improvement_of(errors, errors[:, [0, 0]]).low > 20


def test_intervals_hold_their_coverage_at_five_runs_where_the_bootstrap_does_not():
    shares = SIMULATION["table7_coverage"](5, 300)
    assert shares.mean() >= 0.95
    assert shares.min() >= 0.9
    assert SIMULATION["table7_coverage"](5, 50, SIMULATION["by_resampling"]).mean() < 0.9


def test_intervals_over_the_data_sets_hold_theirs():
    assert SIMULATION["uci_coverage"](200).mean() >= 0.92
