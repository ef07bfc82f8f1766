"""The tri-training paper's experiments on twelve UCI data sets, beside its own figures."""

from collections.abc import Iterable
from functools import partial
from itertools import product
from pathlib import Path
from typing import TypeVar

from webssl.crawl.workers import Advance
from webssl.datasets.uci import read_uci
from webssl.errors import WebsslError
from webssl.experiments.parallel import run_jobs
from webssl.experiments.uci.claims import add_claims
from webssl.experiments.uci.figures import add_figures
from webssl.experiments.uci.scores import DATASETS, LEARNERS, TABLES, Results
from webssl.experiments.uci.tables import add_summary, add_tables, csv_rows
from webssl.experiments.uci.trials import Trial, resume_trial
from webssl.output.document import Document, make_folder

Choice = TypeVar("Choice")


def plan(
    runs: int = 3, seed: int = 0, datasets: str | None = None, learners: str | None = None, rates: str | None = None
) -> list[Trial]:
    """The trials of the whole report, or of the data sets, learners and rates that are named, with commas between."""
    chosen = (
        _chosen(datasets, DATASETS, "data set"),
        _chosen(rates, TABLES, "rate"),
        _chosen(learners, LEARNERS, "learner"),
    )
    return [Trial(dataset, rate, learner, run, seed) for dataset, rate, learner, run in product(*chosen, range(runs))]


def run(folder: Path, trials: list[Trial], jobs: int | None = None, advance: Advance | None = None) -> Path:
    """Run the trials that `folder` does not hold yet, write the report there, and return its HTML page."""
    datasets = {name: read_uci(name) for name in dict.fromkeys(trial.dataset for trial in trials)}
    make_folder(folder / "uci-trials")
    outcomes = run_jobs(partial(resume_trial, folder / "uci-trials", datasets), trials, jobs, advance)
    results = Results(dict(zip(trials, outcomes, strict=True)))
    return _document(results, trials[-1].run + 1, trials[0].seed).write(folder, "uci", csv_rows(results))


def _chosen(names: str | None, known: Iterable[Choice], what: str) -> list[Choice]:
    by_name = {str(choice): choice for choice in known}
    wanted = list(by_name) if names is None else [name.strip() for name in names.split(",")]
    for name in wanted:
        if name not in by_name:
            raise WebsslError(f"There is no {what} {name!r}. Choose among {', '.join(by_name)}.")
    return [choice for name, choice in by_name.items() if name in wanted]


def _document(results: Results, runs: int, seed: int) -> Document:
    report = Document("Tri-training on the UCI data sets", seed)
    report.paragraph(
        'This repeats section III of Z.-H. Zhou and M. Li, "Tri-training: exploiting unlabeled data using three '
        'classifiers", IEEE Transactions on Knowledge and Data Engineering 17(11), 2005. A quarter of each data set is '
        "kept for testing. The rest is divided at random into labelled and unlabelled rows, and all three parts keep "
        f"the shares of the classes. Each error is the mean over {runs} such division{'s' * (runs > 1)}. The data sets "
        f"come from the UCI Machine Learning Repository and its donors: {', '.join(results.datasets)}."
    )
    add_claims(report, results, seed)
    add_summary(report, results)
    add_figures(report, results)
    add_tables(report, results)
    return report
