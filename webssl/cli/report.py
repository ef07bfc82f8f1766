"""webssl report: repeat an experiment and write it up."""

from pathlib import Path
from typing import Annotated

import typer

from webssl.cli.console import progress
from webssl.cli.options import Jobs, Seed
from webssl.model.settings import require_choice

app = typer.Typer(help="Repeat an experiment, and write it as Markdown, HTML and CSV.", no_args_is_help=True)

Folder = Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to write the report into.")]
Runs = Annotated[int, typer.Option(min=1, help="How many random splits to average.")]


def _some(what: str) -> typer.models.OptionInfo:
    return typer.Option(help=f"Run only these {what}, separated by commas.", show_default="all")


@app.command()
def table7(output: Folder, runs: Runs = 5, seed: Seed = 0, jobs: Jobs = None) -> None:
    """The tri-training paper's Table VII: course pages from 12 labels."""
    from webssl.report.document import make_folder
    from webssl.report.table7 import run

    make_folder(output)
    with progress("Table VII") as advance:
        run(output, runs, seed, jobs, advance)
    print(output / "table7.html")


@app.command()
def uci(
    output: Folder,
    runs: Runs = 3,
    seed: Seed = 0,
    jobs: Jobs = None,
    datasets: Annotated[str | None, _some("data sets, such as vote,wdbc")] = None,
    learners: Annotated[str | None, _some("of tree, mlp and nb")] = None,
    rates: Annotated[str | None, _some("of the unlabel rates 80, 60, 40 and 20")] = None,
) -> None:
    """The paper's Tables III to VI and Figures 1 to 6, on 12 UCI data sets. Run it again to resume."""
    from webssl.report.uci import plan, run

    trials = plan(runs, seed, datasets, learners, rates)
    with progress("UCI trials", len(trials)) as advance:
        page = run(output, trials, jobs, advance)
    print(page)


@app.command()
def benchmark(
    output: Folder,
    runs: Runs = 10,
    seed: Seed = 0,
    jobs: Jobs = None,
    tasks: Annotated[str | None, _some("of the corpora webkb-course, webkb4, webkb and wcxb")] = None,
    experiments: Annotated[str | None, _some("of algorithms, curves and asking")] = None,
) -> None:
    """Every algorithm, and every way of asking for labels, on the labelled web corpora."""
    from webssl.report.benchmark import run
    from webssl.report.benchmark_trials import EXPERIMENTS
    from webssl.report.document import make_folder
    from webssl.report.protocol import TASKS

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
