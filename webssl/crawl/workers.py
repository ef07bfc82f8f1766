"""One function over many tasks, on several cores, with results in order.

The pool is our own for two reasons. The workers of the standard library's pools share one pipe, so the parent waits
for ever on one that is killed halfway through a result: a SIGTERM to the process group did that one time in ten.
And a forked worker has the model and the libraries already, which a fresh one, such as joblib's, must load again.
"""

import os
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from itertools import chain, islice
from typing import Any, TypeVar

from webssl.crawl.processes import Pipe, can_fork, is_a_worker, started_workers
from webssl.errors import WebsslError

Task = TypeVar("Task")
Result = TypeVar("Result")


PAUSE = object()
TASKS_AHEAD = 3  # for each worker: enough to keep it busy, few enough to keep memory flat
SECONDS_TO_START_AFRESH = 0.5  # less work than this is done before fresh workers would be ready


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_in_order(
    function: Callable[[Task], Result], tasks: Iterable[Task], jobs: int | None
) -> Generator[Result, None, None]:
    """Like `map`, by default on all cores. Closing it stops the workers."""
    if can_fork() and isinstance(tasks, list):  # forked workers have the list already, and need only its places
        yield from map_in_order(partial(_call_at, function, tasks), range(len(tasks)), jobs)
        return
    tasks = iter(tasks)
    first = list(islice(tasks, jobs or all_cores()))
    yield from map_as_they_come(function, chain(first, tasks), len(first) or 1)


def map_as_they_come(
    function: Callable[[Any], Result], tasks: Iterator[Any], jobs: int | None, seconds_alone: float = 0
) -> Generator[Result, None, None]:
    """Like `map_in_order`, for tasks that may be slow to come.

    At a `PAUSE` among them, all results so far are given before the next task is waited for. The workers start
    once this process has worked for `seconds_alone`, which may be before the first task is asked for.
    """
    jobs = jobs or all_cores()
    if jobs == 1 or is_a_worker():
        seconds_alone = float("inf")
    elif not can_fork():
        seconds_alone = max(seconds_alone, SECONDS_TO_START_AFRESH)
    if seconds_alone and not (yield from _work_alone(function, tasks, seconds_alone)):
        return
    with started_workers(function, jobs) as pipes:
        pool = _Pool(pipes)
        for task in tasks:
            yield from pool.finish() if task is PAUSE else pool.give(task)
        yield from pool.finish()


@contextmanager
def meanwhile(function: Callable[[], Result], jobs: int | None) -> Iterator[Callable[[], Result]]:
    """Give a way to the function's result. With a core to spare, a thread works on it from now on.

    That pays for work in NumPy and SciPy, which let other threads run.
    """
    if (jobs or all_cores()) == 1 or is_a_worker():
        yield cache(function)
        return

    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(1) as thread:
        yield thread.submit(function).result


def _call_at(function: Callable[[Task], Result], tasks: list[Task], place: int) -> Result:
    return function(tasks[place])


def _work_alone(
    function: Callable[[Any], Result], tasks: Iterator[Any], seconds: float
) -> Generator[Result, None, bool]:
    """Do tasks until they have taken so long, and say whether any may be left."""
    for task in tasks:
        if task is not PAUSE:
            start = time.perf_counter()
            result = function(task)
            seconds -= time.perf_counter() - start
            yield result
            if seconds <= 0:
                return True
    return False


class _Pool:
    """Gives each idle worker a task, and holds results back until it is their turn."""

    def __init__(self, pipes: list[Pipe]) -> None:
        self._idle, self._most_ahead = pipes, TASKS_AHEAD * len(pipes)
        self._outcomes: deque[list[Any]] = deque()  # one for each task: empty, and later its result and its error
        self._busy: dict[Pipe, list[Any]] = {}

    def give(self, task: Any) -> Iterator[Any]:
        while len(self._outcomes) >= self._most_ahead:
            yield self._next_result()
        self._receive(timeout=0 if self._idle else None)
        pipe = self._idle.pop()
        self._busy[pipe] = []
        self._outcomes.append(self._busy[pipe])
        with _explaining_a_death():
            pipe.send(task)
        while self._outcomes[0]:
            yield self._next_result()

    def finish(self) -> Iterator[Any]:
        while self._outcomes:
            yield self._next_result()

    def _next_result(self) -> Any:
        while not self._outcomes[0]:
            self._receive()
        result, error = self._outcomes.popleft()
        if error is not None:
            raise error
        return result

    def _receive(self, timeout: float | None = None) -> None:
        from multiprocessing.connection import wait

        ready: list[Pipe] = wait(self._busy, timeout)
        for pipe in ready:
            with _explaining_a_death():
                self._busy.pop(pipe).extend(pipe.recv())
            self._idle.append(pipe)


@contextmanager
def _explaining_a_death() -> Iterator[None]:
    try:
        yield
    except (EOFError, OSError) as error:
        raise WebsslError("A worker process died, most likely for lack of memory. Try fewer --jobs.") from error
