"""The `webssl` command, and how it ends when something goes wrong: in one line, with no traceback."""

import gc
import os
import signal
import sqlite3
import sys
from typing import Any

from webssl.cli.console import fail, prepare_console
from webssl.crawl.processes import tune_memory
from webssl.errors import WebsslError


def main() -> None:
    _tune_process()
    prepare_console()
    _exit_on_signals()
    try:
        status = _run()
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    except BrokenPipeError:  # whoever read our output has had enough, and what is left of it goes nowhere
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except WebsslError as error:
        fail(str(error))
    except MemoryError:
        fail("Out of memory. Try fewer --jobs.")
    except sqlite3.Error as error:
        fail(f"The link index cannot be written ({error}). Free some space, or set TMPDIR and WEBSSL_CACHE.")
    except OSError as error:
        place = error.filename or "A temporary file (see TMPDIR and WEBSSL_CACHE)"
        fail(f"{place}: {error.strerror or error}. Check the free space and the permissions.")
    gc.freeze()  # spares a last search for garbage
    sys.exit(status)


def _run() -> Any:
    if sys.argv[1:2] == ["predict"]:
        from webssl.cli.commands.predict.quick_start import run_quickly

        if run_quickly(sys.argv[2:]):
            return 0

    from webssl.cli.app import run_app

    return run_app()


def _exit_on_signals() -> None:
    """An exit removes temporary files, which being killed does not. Under nohup, a hang-up stays ignored."""
    for number in (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda number, _: sys.exit(128 + number))


def _tune_process() -> None:
    # Our matrices are small and our processes many: BLAS threads would only spin, and slow the import of NumPy.
    for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    tune_memory()
