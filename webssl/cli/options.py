"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Any

import click

from webssl.model.settings import STRATEGIES

PATH = click.Path(path_type=Path, readable=False)  # we check files ourselves, and can say what to do
COUNT = click.IntRange(min=1)
ABOUT_SOURCES = (
    "A SOURCE is an HTML file, a folder, a zip or tar of one, WARC, ARC, WACZ, JSON Lines (- is standard input), "
    "or a named corpus."
)


def one_of(name: str, choices: tuple[str, ...], help: str) -> Any:
    """An option whose default is its first choice."""
    kind = click.Choice(choices, case_sensitive=False)
    return click.option(name, type=kind, default=choices[0], show_default=True, help=help)


def output(help: str, metavar: str = "FILE", **settings: Any) -> Any:
    return click.option("--output", "-o", type=PATH, metavar=metavar, help=help, **settings)


model = click.argument("model", type=PATH)
sources = click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
optional_sources = click.argument("sources", metavar="[SOURCE...]", nargs=-1)
labels = click.option(
    "--labels",
    type=PATH,
    multiple=True,
    metavar="FILE|DIR",
    help="A table with the columns url and label, or a folder with a subfolder of pages a class. May be repeated.",
)
strategy = one_of("--strategy", STRATEGIES, "How the pages to ask about are chosen.")
seed = click.option("--seed", type=click.IntRange(0, 2**31 - 1), default=0, metavar="N", help="One seed, one result.")
jobs = click.option("--jobs", type=COUNT, metavar="N", show_default="all cores", help="Processes to use.")
table = output("A .csv, .jsonl or .parquet file.", show_default="standard output")
