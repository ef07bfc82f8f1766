"""webssl report: repeat an experiment and write it up."""

from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Any

from typer import Option, Typer

from webssl.cli import options
from webssl.cli.console import progress
from webssl.model.settings import require_choice

report = Typer(
    name="report", description="Repeat an experiment, and write it as Markdown, HTML and CSV.", no_args_is_help=True
)

Folder = Annotated[Path, options.output("The folder to write the report into.", metavar="DIR")]
Runs = Annotated[int, options.count(description="Splits to average.")]


def _some(what: str) -> Any:
    return Option(metavar="A,B", show_default="all", description=f"Run only these {what}.")


@report.command(cls=options.Command)
def table7(output: Folder, runs: Runs = 5, seed: options.Seed = 0, jobs: options.Jobs = None) -> None:
    """The tri-training paper's Table VII: course pages from 12 labels."""
    from webssl.experiments.table7.report import run
    from webssl.output.document import make_folder

    make_folder(output)
    with progress("Table VII") as advance:
        run(output, runs, seed, jobs, advance)
    print(output / "table7.html")


@report.command(cls=options.Command)
def uci(
    output: Folder,
    runs: Runs = 3,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    datasets: Annotated[str | None, _some("data sets, such as vote,wdbc")] = None,
    learners: Annotated[str | None, _some("of tree, mlp and nb")] = None,
    rates: Annotated[str | None, _some("of the unlabel rates 80, 60, 40 and 20")] = None,
) -> None:
    """The paper's Tables III to VI and Figures 1 to 6, on 12 UCI data sets. Run it again to resume."""
    from webssl.experiments.paper import PAPER_LEARNERS
    from webssl.experiments.uci.report import plan, run
    from webssl.experiments.uci.scores import DATASETS, TABLE_NUMBERS

    names, kinds = _chosen("data set", datasets, DATASETS), _chosen("learner", learners, PAPER_LEARNERS)
    trials = plan(runs, seed, names, kinds, map(int, _chosen("rate", rates, list(map(str, TABLE_NUMBERS)))))
    with progress("UCI trials", len(trials)) as advance:
        page = run(output, trials, jobs, advance)
    print(page)


@report.command(cls=options.Command)
def benchmark(
    output: Folder,
    runs: Runs = 10,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    tasks: Annotated[str | None, _some("of the corpora on kinds, and of those on subjects that are here")] = None,
    experiments: Annotated[str | None, _some("of default, algorithms, curves and asking")] = None,
) -> None:
    """Every algorithm, and every way of asking for labels, on the labelled web corpora."""
    from webssl.datasets.corpora import is_on_machine
    from webssl.experiments.benchmark.report import run
    from webssl.experiments.benchmark.trials import EXPERIMENTS
    from webssl.experiments.protocol import SUBJECT_TASKS, TASKS
    from webssl.output.document import make_folder

    names = _chosen("task", tasks, TASKS + SUBJECT_TASKS) if tasks else [*TASKS, *filter(is_on_machine, SUBJECT_TASKS)]
    parts = _chosen("experiment", experiments, EXPERIMENTS)
    make_folder(output)
    with progress("Benchmark splits", len(names) * runs) as advance:
        page = run(output, names, parts, range(seed, seed + runs), jobs, advance)
    print(page)


def _chosen(what: str, text: str | None, choices: Collection[str]) -> list[str]:
    names = [name.strip() for name in text.split(",")] if text else list(choices)
    for name in names:
        require_choice(what, name, choices)
    return [choice for choice in choices if choice in names]
