"""The command's arguments and options."""

from pathlib import Path
from typing import Annotated

from typer import Option

from webssl.cli import options


def predict(
    model: options.Model,
    sources: options.Sources,
    only: Annotated[
        tuple[str, ...],
        Option(metavar="CLASS", show_default=False, description="Write only the pages of this class. May be repeated."),
    ] = (),
    more_columns: Annotated[
        tuple[str, ...],
        Option(
            "--with",
            metavar="COLUMN,...",
            show_default=False,
            description="More columns: probabilities, note, title, text, html, or any of a table that is a source.",
        ),
    ] = (),
    min_confidence: Annotated[
        float, Option(ge=0, le=1, metavar="P", description="Leave the label empty where the confidence is below this.")
    ] = 0,
    fast: options.Fast = False,
    jobs: options.Jobs = None,
    scheduler: Annotated[
        str | None,
        Option(metavar="ADDRESS", description="Run on this Dask cluster, whose workers must see the sources."),
    ] = None,
    output: Annotated[
        Path | None,
        options.output(
            "A .csv, .xlsx, .jsonl, .parquet, .csv.gz or .jsonl.gz file, or a .warc.gz of the pages themselves.",
            show_default="standard output",
        ),
    ] = None,
) -> None:
    """Classify pages: each one's URL, label and confidence."""
    from webssl.cli.commands.predict.run import run

    run(model, sources, only, more_columns, min_confidence, fast, jobs, scheduler, output)
