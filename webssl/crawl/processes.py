"""The life of worker processes: forked where that is safe, fresh elsewhere, and never outliving their parent."""

import gc
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, TypeAlias

Pipe: TypeAlias = Any

PROGRESS_BARS = ("rich.", "tqdm.")  # their threads take no lock that a worker needs
ENDING_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


def can_fork() -> bool:
    """A lock that another thread holds, in SQLite or in any other library, would stay locked in the copy."""
    ours = threading.current_thread()
    others = (thread for thread in threading.enumerate() if thread is not ours)
    return sys.platform == "linux" and all(type(thread).__module__.startswith(PROGRESS_BARS) for thread in others)


def tune_memory() -> None:
    """For processes that are ours alone."""
    gc.set_threshold(100_000)  # we make many small objects and few cycles
    # Once it has freed a large block, glibc keeps freed memory for the next batch, and does not ask for it afresh.
    bytes(2**24)


def is_a_worker() -> bool:
    """Ours or somebody else's, which may not start workers of its own."""
    from multiprocessing import current_process

    return current_process().daemon


@contextmanager
def started_workers(function: Callable[[Any], Any], jobs: int) -> Iterator[list[Pipe]]:
    """Processes that answer each task sent down their pipe. The function, which may hold a model, is given once."""
    context, pipes = _context(), []
    with ExitStack() as afterwards, ExitStack() as at_the_end:
        for _ in range(jobs):
            ours, theirs = context.Pipe()
            pipes.append(afterwards.enter_context(ours))
            process = context.Process(target=_serve, args=(function, theirs, os.getpid()), daemon=True)
            with _signals_held_back(), theirs:  # then only the worker holds this end, so its death ends our wait
                process.start()
                at_the_end.callback(process.terminate)
                afterwards.callback(_reap, process)
        yield pipes


def _context() -> Any:
    """Neither kind of worker runs the user's script again, so that needs no `if __name__ == "__main__"`."""
    if can_fork():
        from multiprocessing import get_context

        return get_context("fork")

    from joblib.externals.loky import backend

    return backend.get_context("loky")


def _reap(process: Any) -> None:
    process.join()
    with suppress(AttributeError, ValueError):  # loky's have nothing to close
        process.close()  # left to the garbage collector, this would swallow a Ctrl-C that came meanwhile


@contextmanager
def _signals_held_back() -> Iterator[None]:
    """A worker starts with handlers that are not its own, and must not run them."""
    try:
        _mask_signals(True)
        yield
    finally:
        _mask_signals(False)


def _mask_signals(masked: bool) -> None:
    if os.name == "posix":
        signal.pthread_sigmask(signal.SIG_BLOCK if masked else signal.SIG_UNBLOCK, [signal.SIGINT, *ENDING_SIGNALS])


def _serve(function: Callable[[Any], Any], pipe: Pipe, parent: int) -> None:
    for number in (signal.SIGINT, *ENDING_SIGNALS):  # Ctrl-C and a hang-up are the parent's to handle
        signal.signal(number, signal.SIG_DFL if number == signal.SIGTERM else signal.SIG_IGN)
    _mask_signals(False)
    gc.freeze()  # or a search for garbage would copy all that a forked worker shares with its parent
    tune_memory()
    if os.name == "posix":
        threading.Thread(target=_exit_with, args=[parent], daemon=True).start()
    with suppress(EOFError, OSError):  # the parent has gone
        while True:
            pipe.send(_result_or_error(function, pipe.recv()))


def _result_or_error(function: Callable[[Any], Any], task: Any) -> tuple[Any, Exception | None]:
    try:
        return function(task), None
    except Exception as error:
        import traceback

        error.add_note(f"In a worker process:\n{traceback.format_exc()}")
        return None, error


def _exit_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.1)
    os._exit(1)
