"""The commands, as Typer knows them."""

import sys
from typing import Annotated, Any, NoReturn

import typer

from webssl import __version__
from webssl.cli.commands.audit import audit
from webssl.cli.commands.corpora import corpora
from webssl.cli.commands.evaluate import evaluate
from webssl.cli.commands.explain import explain
from webssl.cli.commands.find import find
from webssl.cli.commands.groups import groups
from webssl.cli.commands.label import label
from webssl.cli.commands.pages import pages
from webssl.cli.commands.predict.command import predict
from webssl.cli.commands.report import report
from webssl.cli.commands.suggest import suggest
from webssl.cli.commands.train import train
from webssl.cli.console import fail
from webssl.cli.options import ABOUT_SOURCES, Command

app = typer.Typer(
    name="webssl",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,  # plain help needs no import of Rich, and keeps its [brackets]
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)
for command in (groups, find, label, suggest, train, audit, evaluate, explain, predict, pages):
    app.command(cls=Command, epilog=ABOUT_SOURCES)(command)
app.add_typer(report)
app.add_typer(corpora)


def _show_version(is_wanted: bool) -> None:
    if is_wanted:
        print(f"webssl {__version__}")
        raise typer.Exit


@app.callback()
def webssl(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, description="Show the version and exit.")
    ] = False,
) -> None:
    """Sort a web crawl into your own classes from a handful of labelled pages."""


def run_app() -> Any:
    """Run the command that the command line names, and give its exit status."""
    try:
        return app(prog_name="webssl", standalone_mode=False)
    except typer.Abort:
        raise KeyboardInterrupt from None
    except typer.TyperException as error:
        _end_with_usage(error)


def _end_with_usage(error: typer.TyperException) -> NoReturn:
    message, context = error.format_message(), getattr(error, "ctx", None)
    if message.startswith("Usage:"):  # no command was named, and this is the help
        print(message)
        sys.exit()
    stop = "" if message.endswith((".", "?", "?)")) else "."
    fail(f"{message}{stop} See `{context.command_path if context else 'webssl'} --help`.", error.exit_code)
