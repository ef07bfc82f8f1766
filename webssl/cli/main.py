"""The `webssl` command, and how it ends when something goes wrong: in one line, with no traceback."""

import gc
import os
import signal
import sqlite3
import sys
from typing import Annotated, NoReturn

import typer

from webssl import __version__
from webssl.cli.audit import audit
from webssl.cli.console import prepare_console, say
from webssl.cli.corpora import corpora
from webssl.cli.evaluate import evaluate
from webssl.cli.explain import explain
from webssl.cli.find import find
from webssl.cli.groups import groups
from webssl.cli.label import label
from webssl.cli.options import ABOUT_SOURCES, Command
from webssl.cli.pages import pages
from webssl.cli.predict import predict
from webssl.cli.report import report
from webssl.cli.suggest import suggest
from webssl.cli.train import train
from webssl.errors import WebsslError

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


def main() -> None:
    _tune_process()
    prepare_console()
    _exit_on_signals()
    try:
        status = app(prog_name="webssl", standalone_mode=False)
    except typer.Abort:
        sys.exit(128 + signal.SIGINT)
    except typer.TyperException as error:
        _end_with_usage(error)
    except WebsslError as error:
        _fail(str(error))
    except MemoryError:
        _fail("Out of memory. Try fewer --jobs.")
    except sqlite3.Error as error:
        _fail(f"The link index cannot be written ({error}). Free some space, or set TMPDIR and WEBSSL_CACHE.")
    except OSError as error:
        place = error.filename or "A temporary file (see TMPDIR and WEBSSL_CACHE)"
        _fail(f"{place}: {error.strerror or error}. Check the free space and the permissions.")
    gc.freeze()  # spares a last search for garbage
    sys.exit(status)


def _end_with_usage(error: typer.TyperException) -> NoReturn:
    message, context = error.format_message(), getattr(error, "ctx", None)
    if message.startswith("Usage:"):  # no command was named, and this is the help
        print(message)
        sys.exit()
    stop = "" if message.endswith((".", "?", "?)")) else "."
    _fail(f"{message}{stop} See `{context.command_path if context else 'webssl'} --help`.", error.exit_code)


def _exit_on_signals() -> None:
    """An exit removes temporary files, which being killed does not. Under nohup, a hang-up stays ignored."""
    for number in (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda number, _: sys.exit(128 + number))


def _tune_process() -> None:
    # Our matrices are small and our processes many: BLAS threads would only spin, and slow the import of NumPy.
    for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    gc.set_threshold(100_000)  # we make many small objects and few cycles
    # Once it has freed a large block, glibc keeps freed memory for the next batch, and does not ask for it afresh.
    bytes(2**24)


def _fail(message: str, status: int = 1) -> NoReturn:
    say(f"Error: {message}")
    sys.exit(status)
