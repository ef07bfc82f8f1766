"""The claims of the paper's section IV, and a verdict on each."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from webssl.experiments.paper import COMPARED, PAPER_LEARNERS, RIVALS
from webssl.experiments.table7.scores import Runs, Summary
from webssl.experiments.table7.trials import SELECTIONS, Line
from webssl.experiments.verdicts import (
    FEWEST_SAMPLES,
    RULE,
    Claim,
    Finding,
    add_findings,
    improvement_of,
)
from webssl.output.document import Document


def findings(runs: Runs, selection: str) -> Iterator[Finding]:
    for learner, title in PAPER_LEARNERS.items():
        ours = {name: runs[Line(selection, name, learner)] for name in COMPARED}
        paper = {name: Summary.in_paper(Line("", name, learner)).improvement for name in COMPARED}
        yield Finding(Claim(f"{title}: lowers the error"), paper["tri"], improvement_of(ours["tri"]))
        for rival in RIVALS:
            lead = paper["tri"] - paper[rival]
            claim = Claim(f"{title}: gains {'more' if lead > 0 else 'less'} than {COMPARED[rival]}", above=lead > 0)
            yield Finding(claim, lead, improvement_of(ours["tri"], ours[rival]))


def add_claims(report: Document, runs: Runs) -> None:
    report.heading("The paper's claims")
    report.paragraph(
        "The paper finds that tri-training lowers the error with all three learners, by more than the other "
        "algorithms with the tree and the network, and by less with naive Bayes. A figure is tri-training's "
        f"improvement in per cent, less the other algorithm's if one is named. {RULE} An interval takes "
        f"{FEWEST_SAMPLES} runs, and narrows with more (`--runs`)."
    )
    for selection, meaning in SELECTIONS.items():
        report.heading(f"{selection}: features chosen by {meaning}", level=3)
        add_findings(report, list(findings(runs, selection)))
        report.paragraph(_closeness(runs, selection))


def _closeness(runs: Runs, selection: str) -> str:
    lines = [Line(selection, *pair) for pair in product(COMPARED, PAPER_LEARNERS)]
    excess = [Summary.of(runs[line]).final - Summary.in_paper(line).final for line in lines]
    return (
        f"Over the 12 hypotheses, our final error less the paper's is {np.mean(excess):+.3f} on average and "
        f"{max(excess):+.3f} at most."
    )
