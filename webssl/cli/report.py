"""webssl report: repeat an experiment and write it up."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from webssl.cli import options
from webssl.cli.console import progress
from webssl.model.settings import require_choice


@click.group()
def report() -> None:
    """Repeat an experiment, and write it as Markdown, HTML and CSV."""


def _report(runs: int) -> Callable[[Any], click.Command]:
    """A subcommand with the options that all reports share."""
    folder = options.output("The folder to write the report into.", "DIR", required=True)
    splits = click.option(
        "--runs", type=options.COUNT, default=runs, show_default=True, metavar="N", help="Splits to average."
    )
    return lambda function: report.command()(folder(splits(options.seed(options.jobs(function)))))


def _some(name: str, what: str) -> Any:
    return click.option(name, metavar="A,B", show_default="all", help=f"Run only these {what}.")


@_report(runs=5)
def table7(output: Path, runs: int, seed: int, jobs: int | None) -> None:
    """The tri-training paper's Table VII: course pages from 12 labels."""
    from webssl.experiments.table7.report import run
    from webssl.output.document import make_folder

    make_folder(output)
    with progress("Table VII") as advance:
        run(output, runs, seed, jobs, advance)
    print(output / "table7.html")


@_report(runs=3)
@_some("--datasets", "data sets, such as vote,wdbc")
@_some("--learners", "of tree, mlp and nb")
@_some("--rates", "of the unlabel rates 80, 60, 40 and 20")
def uci(
    output: Path, runs: int, seed: int, jobs: int | None, datasets: str | None, learners: str | None, rates: str | None
) -> None:
    """The paper's Tables III to VI and Figures 1 to 6, on 12 UCI data sets. Run it again to resume."""
    from webssl.experiments.uci.report import plan, run

    trials = plan(runs, seed, datasets, learners, rates)
    with progress("UCI trials", len(trials)) as advance:
        page = run(output, trials, jobs, advance)
    print(page)


@_report(runs=10)
@_some("--tasks", "of the corpora webkb-course, webkb4, webkb and wcxb")
@_some("--experiments", "of algorithms, curves and asking")
def benchmark(output: Path, runs: int, seed: int, jobs: int | None, tasks: str | None, experiments: str | None) -> None:
    """Every algorithm, and every way of asking for labels, on the labelled web corpora."""
    from webssl.experiments.benchmark.report import run
    from webssl.experiments.benchmark.trials import EXPERIMENTS
    from webssl.experiments.protocol import TASKS
    from webssl.output.document import make_folder

    names, parts = _chosen("task", tasks, TASKS), _chosen("experiment", experiments, EXPERIMENTS)
    make_folder(output)
    with progress("Benchmark splits", len(names) * runs) as advance:
        page = run(output, names, parts, range(seed, seed + runs), jobs, advance)
    print(page)


def _chosen(what: str, text: str | None, choices: tuple[str, ...]) -> list[str]:
    names = [name.strip() for name in text.split(",")] if text else list(choices)
    for name in names:
        require_choice(what, name, choices)
    return list(dict.fromkeys(names))
