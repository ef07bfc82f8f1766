"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer

from webssl.model.settings import STRATEGIES

SOURCES_HELP = "HTML files, folders, zip, tar, WARC, ARC, WACZ, JSON Lines (- is standard input), or a named corpus."
LABELS_HELP = "A table with the columns url and label, or a folder with a subfolder of pages a class. May be repeated."

Sources = Annotated[list[str], typer.Argument(metavar="SOURCE...", help=SOURCES_HELP, show_default=False)]
OptionalSources = Annotated[list[str] | None, typer.Argument(metavar="[SOURCE...]", help=SOURCES_HELP)]
ModelFile = Annotated[Path, typer.Argument(metavar="MODEL", help="A file that `webssl train` wrote.")]
Labels = Annotated[list[Path] | None, typer.Option("--labels", metavar="FILE|DIR", help=LABELS_HELP)]
Seed = Annotated[int, typer.Option(min=0, max=2**31 - 1, metavar="N", help="The same seed gives the same result.")]
Jobs = Annotated[int | None, typer.Option(min=1, metavar="N", help="Processes to use.", show_default="all cores")]
TableFile = Annotated[
    Path | None,
    typer.Option(
        "--output", "-o", metavar="FILE", help="A .csv, .jsonl or .parquet file.", show_default="standard output"
    ),
]


def one_of(choices: tuple[str, ...], help: str) -> Any:
    return typer.Option(metavar="|".join(choices), help=help)


Strategy = Annotated[str, one_of(STRATEGIES, "How the pages to ask about are chosen.")]
