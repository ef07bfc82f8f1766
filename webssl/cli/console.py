"""Messages and progress. Text from pages never reaches a terminal as control codes."""

import io
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from webssl.output.progress import Advance, no_progress
from webssl.output.tables import printable
from webssl.records import SkipLog


def prepare_console() -> None:
    """A warning is one plain line, and a letter that the output's encoding lacks is written as an escape."""
    warnings.showwarning = lambda message, *_: say(str(message))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def say(message: str) -> None:
    print(printable(message), file=sys.stderr)


def fail(message: str, status: int = 1) -> NoReturn:
    say(f"Error: {message}")
    sys.exit(status)


def tell(result: str) -> None:
    """One line of a command's result, on standard output."""
    print(printable(result))


@contextmanager
def reporting_skips() -> Iterator[SkipLog]:
    """A log for a run, shown when the run ends."""
    log = SkipLog()
    try:
        yield log
    finally:
        for line in log.lines():
            say(line)


@contextmanager
def progress(description: str, total: int | None = None) -> Iterator[Advance]:
    """Show a bar on a terminal, and give the function that advances it."""
    if not sys.stderr.isatty():
        yield no_progress
        return

    from rich import progress as bars
    from rich.console import Console

    columns = ("{task.description}", bars.BarColumn(), bars.MofNCompleteColumn(), bars.TimeElapsedColumn())
    with bars.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(description, total=total)
        yield lambda steps: bar.advance(task, steps)
