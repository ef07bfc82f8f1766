"""The claims of the paper's section IV, each worked out in one way from its table and from ours."""

from collections.abc import Callable
from functools import partial
from itertools import product

import numpy as np

from webssl.experiments.table7.scores import Runs, Summary
from webssl.experiments.table7.trials import SELECTIONS, Line
from webssl.experiments.uci.claims import RESAMPLES
from webssl.experiments.uci.scores import ALGORITHMS, LEARNERS
from webssl.output.document import Document

Claim = Callable[[np.ndarray], np.ndarray]  # of improvements, with the algorithms along the first axis


def _lead_over(rival: int, gains: np.ndarray) -> np.ndarray:
    return gains[0] - gains[rival]


CLAIMS: dict[str, Claim] = {"Improvement, %": lambda gains: gains[0]} | {
    f"Lead over {name}, points": partial(_lead_over, rival) for rival, name in enumerate(ALGORITHMS.values()) if rival
}


def add_claims(report: Document, runs: Runs, seed: int) -> None:
    report.heading("The paper's claims")
    report.paragraph(
        "The paper finds that tri-training lowers the error with all three learners, by more than the other "
        "algorithms with the tree and the network, and by less with naive Bayes. A lead is its improvement less "
        f"another algorithm's. Each interval holds 95% of {RESAMPLES:,} resamplings of the runs, so it needs several."
    )
    columns = [(name, "95% interval") for name in SELECTIONS]
    rows = [_row(runs, learner, words, seed) for learner, words in product(LEARNERS, CLAIMS)]
    report.table(["Learner", "Tri-training's", "Paper", *(word for pair in columns for word in pair)], rows)
    report.paragraph(
        "As a check on the implementations, take our final error less the paper's, for each of the 12 hypotheses. "
        + " ".join(_closeness(runs, selection) for selection in SELECTIONS)
    )


def _row(runs: Runs, learner: str, words: str, seed: int) -> list[str]:
    claim = CLAIMS[words]
    paper = np.array([Summary.in_paper(Line("", algorithm, learner)).improvement for algorithm in ALGORITHMS])
    row = [LEARNERS[learner], words, f"{claim(paper):.1f}"]
    for selection in SELECTIONS:
        row += _measured(claim, np.array([runs[Line(selection, each, learner)] for each in ALGORITHMS]), seed)
    return row


def _measured(claim: Claim, errors: np.ndarray, seed: int) -> list[str]:
    """A claim's figure and its interval, from errors by algorithm, run and stage. All algorithms share each draw."""
    n_runs = errors.shape[1]
    draws = np.random.default_rng(seed).integers(n_runs, size=(RESAMPLES, n_runs))
    low, high = np.percentile(claim(_improvements(errors[:, draws])), [2.5, 97.5])
    return [f"{claim(_improvements(errors)):.1f}", f"{low:.1f} to {high:.1f}" if n_runs > 1 else "–"]


def _improvements(errors: np.ndarray) -> np.ndarray:
    means = errors.mean(axis=-2)
    return 100 * (1 - means[..., 1] / means[..., 0])


def _closeness(runs: Runs, selection: str) -> str:
    lines = [Line(selection, *pair) for pair in product(ALGORITHMS, LEARNERS)]
    excess = [Summary.of(runs[line]).final - Summary.in_paper(line).final for line in lines]
    return f"Under `{selection}` its mean is {np.mean(excess):+.3f} and the largest is {max(excess):+.3f}."
