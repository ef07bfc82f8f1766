"""The `webssl` command, and how it ends when something goes wrong: in one line, with no traceback."""

import os
import signal
import sqlite3
import sys
from typing import Annotated, NoReturn

import typer

from webssl import __version__
from webssl.cli import corpora, report
from webssl.cli.console import say
from webssl.cli.evaluate import evaluate
from webssl.cli.explain import explain
from webssl.cli.label import label
from webssl.cli.pages import pages
from webssl.cli.predict import predict
from webssl.cli.suggest import suggest
from webssl.cli.train import train
from webssl.errors import WebsslError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (train, predict, evaluate, explain, suggest, label, pages):
    app.command()(command)
app.add_typer(report.app, name="report")
app.add_typer(corpora.app, name="corpora")


@app.callback(invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
def webssl(version: Annotated[bool, typer.Option("--version", help="Show the version and exit.")] = False) -> None:
    """Sort a web crawl into your own classes from a handful of labelled pages."""
    if version:
        print(f"webssl {__version__}")
        raise typer.Exit


def main() -> None:
    # Our matrices are small and our processes many: BLAS threads would only spin, and slow the import of NumPy.
    for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so that temporary files are removed
    try:
        app(prog_name="webssl")
    except WebsslError as error:
        _fail(str(error))
    except MemoryError:
        _fail("Out of memory. Try fewer --jobs.")
    except sqlite3.Error as error:
        _fail(f"The link index cannot be written ({error}). Free some space, or set TMPDIR and WEBSSL_CACHE.")
    except OSError as error:
        _fail(f"{error.filename or 'A file'}: {error.strerror or error}. Check the free space and the permissions.")


def _fail(message: str) -> NoReturn:
    say(f"Error: {message}")
    sys.exit(1)
