"""The `webssl` command, and how it ends when something goes wrong: in one line, with no traceback."""

import gc
import os
import signal
import sqlite3
import sys
from typing import NoReturn

import click

from webssl import __version__
from webssl.cli.console import say
from webssl.cli.corpora import corpora
from webssl.cli.evaluate import evaluate
from webssl.cli.explain import explain
from webssl.cli.label import label
from webssl.cli.pages import pages
from webssl.cli.predict import predict
from webssl.cli.report import report
from webssl.cli.suggest import suggest
from webssl.cli.train import train
from webssl.errors import WebsslError


@click.group(
    commands=[train, predict, evaluate, explain, suggest, label, pages, report, corpora],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)
@click.version_option(__version__, message="webssl %(version)s")
def webssl() -> None:
    """Sort a web crawl into your own classes from a handful of labelled pages."""


def main() -> None:
    _tune_process()
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so that temporary files are removed
    try:
        webssl(prog_name="webssl", standalone_mode=False)
    except click.Abort:
        sys.exit(128 + signal.SIGINT)
    except click.exceptions.NoArgsIsHelpError as error:
        print(error.format_message())
    except click.UsageError as error:
        _fail(f"{error.format_message()} See `{error.ctx.command_path if error.ctx else 'webssl'} --help`.", 2)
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
