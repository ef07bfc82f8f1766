"""The tri-training paper's experiments on twelve UCI data sets, beside its own figures."""

from collections.abc import Iterable
from functools import partial
from itertools import product
from pathlib import Path

from webssl.datasets.uci import read_uci
from webssl.experiments.paper import CITATION
from webssl.experiments.parallel import run_jobs
from webssl.experiments.uci.claims import add_claims
from webssl.experiments.uci.figures import add_figures
from webssl.experiments.uci.scores import Results
from webssl.experiments.uci.tables import add_effort, add_summary, add_tables, csv_rows
from webssl.experiments.uci.trials import CO_TRAINING_ROUNDS, Trial, resume_trial
from webssl.experiments.uci.variants import add_variants
from webssl.output.document import Document, make_folder
from webssl.output.progress import Advance, no_progress


def plan(runs: int, seed: int, datasets: Iterable[str], learners: Iterable[str], rates: Iterable[int]) -> list[Trial]:
    return [Trial(*each, seed) for each in product(datasets, rates, learners, range(runs))]


def run(folder: Path, trials: list[Trial], jobs: int | None = None, advance: Advance = no_progress) -> Path:
    """Run the trials that `folder` does not hold yet, write the report there, and return its HTML page."""
    datasets = {name: read_uci(name) for name in dict.fromkeys(trial.dataset for trial in trials)}
    make_folder(folder / "uci-trials")
    outcomes = run_jobs(partial(resume_trial, folder / "uci-trials", datasets), trials, jobs, advance)
    results = Results(dict(zip(trials, outcomes, strict=True)))
    return _document(results, trials[-1].run + 1, trials[0].seed).write(folder, "uci", csv_rows(results))


def _document(results: Results, runs: int, seed: int) -> Document:
    report = Document("Tri-training on the UCI data sets", seed)
    report.paragraph(
        f"This repeats section III of {CITATION}. A quarter of each data set is "
        "kept for testing. The rest is divided at random into labelled and unlabelled rows, and all three parts keep "
        f"the shares of the classes. Each error is the mean over {runs} such division{'s' * (runs > 1)}. The data sets "
        f"come from the UCI Machine Learning Repository and its donors: {', '.join(results.datasets)}."
    )
    report.paragraph(
        f"Co-training is Blum and Mitchell's, on two random halves of the attributes, for {CO_TRAINING_ROUNDS} rounds. "
        "The other algorithms stop by the conditions of the paper's Table I."
    )
    add_claims(report, results)
    add_variants(report, results)
    add_summary(report, results)
    add_effort(report, results)
    add_figures(report, results)
    add_tables(report, results)
    return report
