"""One function over many tasks, on several cores, with results in order."""

import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import Any, TypeVar

from webssl.errors import WebsslError

Task = TypeVar("Task")
Result = TypeVar("Result")

# A forked worker starts at once, and needs no `if __name__ == "__main__"` in the user's script.
CAN_FORK = sys.platform == "linux"
TASKS_AHEAD = 3  # for each worker: enough to keep it busy, few enough to keep memory flat

_function: Callable[[Any], Any]


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_in_order(
    function: Callable[[Task], Result], tasks: Iterable[Task], jobs: int | None
) -> Generator[Result, None, None]:
    """Like `map`. With `jobs=None` it uses all cores where processes can fork, and one elsewhere.

    Closing it waits for the workers to stop.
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


def _call_at(function: Callable[[Task], Result], tasks: list[Task], place: int) -> Result:
    return function(tasks[place])


def _map_in_processes(function: Callable[[Task], Result], tasks: Iterator[Task], jobs: int) -> Iterator[Result]:
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    if multiprocessing.current_process().daemon:  # somebody else's worker, which may not start its own
        yield from map(function, tasks)
        return
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("fork" if CAN_FORK else "spawn"), _start, (function,))
    try:
        running = deque(pool.submit(_run, task) for task in islice(tasks, jobs * TASKS_AHEAD))
        while running:
            result = running.popleft().result()
            running.extend(pool.submit(_run, task) for task in islice(tasks, 1))
            yield result
    except BrokenProcessPool as error:
        raise WebsslError("A worker process died, most likely for lack of memory. Try fewer --jobs.") from error
    finally:
        pool.shutdown(cancel_futures=True)


def _start(function: Callable[[Any], Any]) -> None:
    global _function
    _function = function  # handed over once, since it may hold a whole model
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _run(task: Any) -> Any:
    return _function(task)
