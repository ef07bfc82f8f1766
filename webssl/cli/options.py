"""The arguments and options that several commands share. A command names one as the type of its parameter."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Option
from typer.core import TyperArgument, TyperCommand

from webssl.model.settings import STRATEGIES

ABOUT_SOURCES = (
    "A SOURCE is an HTML file, a folder, a zip or tar of one, MHTML, WARC, WET, ARC, WACZ, Parquet, CSV, "
    "JSON Lines (- is standard input), or a named corpus."
)


class Command(TyperCommand):
    """What every command gets: its `output` is kept from destroying anything, and its usage line is plain."""

    def invoke(self, ctx: Any) -> Any:
        from webssl.cli.overwriting import guarding_output

        with guarding_output(str(self.name), ctx.params):
            return super().invoke(ctx)

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        """`MODEL SOURCE...`, where Typer would say `{MODEL} {SOURCE...}...`."""
        arguments = [each for each in self.params if isinstance(each, TyperArgument)]
        return ["[OPTIONS]", *(f"{each.metavar}" if each.required else f"[{each.metavar}]" for each in arguments)]


def one_of(choices: tuple[str, ...], description: str) -> Any:
    """An option that takes one of these words, in any case."""

    def choose(word: str) -> str:
        if word.lower() not in choices:
            raise BadParameter(f"{word!r} is not one of {', '.join(map(repr, choices))}.")
        return word.lower()

    return Option(parser=choose, metavar="|".join(choices), description=description)


def count(*names: str, description: str, **settings: Any) -> Any:
    """An option that takes a whole number from 1 up."""
    return Option(*names, ge=1, metavar="N", description=description, **settings)


def path(*names: str, description: str, metavar: str = "FILE", **settings: Any) -> Any:
    # We check files ourselves, and can say what to do.
    return Option(*names, readable=False, metavar=metavar, description=description, **settings)


def output(description: str, **settings: Any) -> Any:
    return path("--output", "-o", description=description, **settings)


Model = Annotated[Path, Argument(metavar="MODEL", readable=False, hidden=True)]
Sources = Annotated[tuple[str, ...], Argument(metavar="SOURCE...", hidden=True)]
Labels = Annotated[
    tuple[Path, ...],
    path(
        metavar="FILE|DIR",
        show_default=False,
        description="A table with the columns url and label, or a folder with a subfolder of pages a class. "
        "May be repeated.",
    ),
]
Encoder = Annotated[
    str,
    Option(
        metavar="auto|none|NAME|DIR",
        description="The pretrained model that gives a page's meaning: a name on the Hugging Face hub, or a folder.",
    ),
]
Fast = Annotated[
    bool, Option("--fast", description="Never load the encoder: classify with the term weights that it taught.")
]
Strategy = Annotated[str, one_of(STRATEGIES, "How the pages to ask about are chosen.")]
Seed = Annotated[int, Option(ge=0, le=2**31 - 1, metavar="N", description="One seed, one result.")]
Jobs = Annotated[int | None, count(show_default="all cores", description="Processes to use.")]
Table = Annotated[
    Path | None, output("A .csv, .xlsx, .jsonl, .parquet, .csv.gz or .jsonl.gz file.", show_default="standard output")
]
