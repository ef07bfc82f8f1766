"""One function over many tasks, on several cores, with results in order.

Each worker has a pipe of its own. The standard library's pools share one, and wait for ever on a worker that is
killed halfway through a result.
"""

import os
import signal
import sys
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import chain, islice
from typing import Any, TypeAlias, TypeVar

from webssl.errors import WebsslError

Task = TypeVar("Task")
Result = TypeVar("Result")
Pipe: TypeAlias = Any
Advance = Callable[[int], object]  # moves a progress bar on by so many steps

# A forked worker starts at once, and needs no `if __name__ == "__main__"` in the user's script.
CAN_FORK = sys.platform == "linux"
TASKS_AHEAD = 3  # for each worker: enough to keep it busy, few enough to keep memory flat


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_in_order(
    function: Callable[[Task], Result], tasks: Iterable[Task], jobs: int | None
) -> Generator[Result, None, None]:
    """Like `map`. With `jobs=None` it uses all cores where processes can fork, and one elsewhere.

    Closing it stops the workers.
    """
    if CAN_FORK and isinstance(tasks, list):  # forked workers have the list already, and need only its places
        yield from map_in_order(partial(_call_at, function, tasks), range(len(tasks)), jobs)
        return
    tasks = iter(tasks)
    first = list(islice(tasks, jobs or (all_cores() if CAN_FORK else 1)))
    if len(first) < 2:
        yield from map(function, chain(first, tasks))
    else:
        yield from _map_in_processes(function, chain(first, tasks), len(first))


@contextmanager
def head_start(function: Callable[[], object]) -> Iterator[None]:
    """Run a cached function beside a block. If it fails, the caller's own call will fail again and say why."""

    def attempt() -> None:
        with suppress(Exception):
            function()

    thread = threading.Thread(target=attempt)
    thread.start()
    try:
        yield
    finally:
        thread.join()


def _call_at(function: Callable[[Task], Result], tasks: list[Task], place: int) -> Result:
    return function(tasks[place])


def _map_in_processes(function: Callable[[Task], Result], tasks: Iterator[Task], jobs: int) -> Iterator[Result]:
    from multiprocessing import current_process

    if current_process().daemon:  # somebody else's worker, which may not start its own
        yield from map(function, tasks)
        return
    with _workers(function, jobs) as pipes:
        yield from _share_out(tasks, pipes)


def _share_out(tasks: Iterator[Any], idle: list[Pipe]) -> Iterator[Any]:
    """Give each idle worker a task, and hold results back until it is their turn."""
    from multiprocessing.connection import wait

    numbered, most_ahead, turn = enumerate(tasks), TASKS_AHEAD * len(idle), 0
    busy: dict[Pipe, int] = {}
    finished: dict[int, tuple[Any, Exception | None]] = {}
    while True:
        for number, task in islice(numbered, min(len(idle), most_ahead - len(busy) - len(finished))):
            busy[pipe := idle.pop()] = number
            with _explaining_a_death():
                pipe.send(task)
        if turn in finished:
            result, error = finished.pop(turn)
            if error is not None:
                raise error
            yield result
            turn += 1
        elif busy:
            ready: list[Pipe] = wait(busy)
            for pipe in ready:
                with _explaining_a_death():
                    finished[busy.pop(pipe)] = pipe.recv()
                idle.append(pipe)
        else:
            return


@contextmanager
def _explaining_a_death() -> Iterator[None]:
    try:
        yield
    except (EOFError, OSError) as error:
        raise WebsslError("A worker process died, most likely for lack of memory. Try fewer --jobs.") from error


@contextmanager
def _workers(function: Callable[[Any], Any], jobs: int) -> Iterator[list[Pipe]]:
    """Processes that answer each task sent down their pipe. The function, which may hold a model, is given once."""
    import multiprocessing

    context: Any = multiprocessing.get_context("fork" if CAN_FORK else "spawn")
    pipes = []
    with ExitStack() as afterwards, ExitStack() as at_the_end:
        for _ in range(jobs):
            ours, theirs = context.Pipe()
            pipes.append(afterwards.enter_context(ours))
            process = context.Process(target=_serve, args=(function, theirs), daemon=True)
            with _interrupts_held_back(), theirs:  # then only the worker holds this end, so its death ends our wait
                process.start()
                at_the_end.callback(process.kill)
                afterwards.callback(_reap, process)
        yield pipes


def _reap(process: Any) -> None:
    process.join()
    process.close()  # left to the garbage collector, this would swallow a Ctrl-C that came meanwhile


@contextmanager
def _interrupts_held_back() -> Iterator[None]:
    """A forked worker starts with its parent's handlers, and must not run them."""
    try:
        _mask_interrupts(True)
        yield
    finally:
        _mask_interrupts(False)


def _mask_interrupts(masked: bool) -> None:
    if CAN_FORK:
        signal.pthread_sigmask(signal.SIG_BLOCK if masked else signal.SIG_UNBLOCK, [signal.SIGINT, signal.SIGTERM])


def _serve(function: Callable[[Any], Any], pipe: Pipe) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    _mask_interrupts(False)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    with suppress(EOFError, OSError):  # the parent has gone
        while True:
            pipe.send(_result_or_error(function, pipe.recv()))


def _result_or_error(function: Callable[[Task], Result], task: Task) -> tuple[Result | None, Exception | None]:
    try:
        return function(task), None
    except Exception as error:
        import traceback

        error.add_note(f"In a worker process:\n{traceback.format_exc()}")
        return None, error


def _exit_with_parent() -> None:
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)
