"""A report's experiments on all cores."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import TypeVar

from threadpoolctl import threadpool_limits

from webssl.crawl.workers import all_cores, map_in_order
from webssl.output.progress import Advance, no_progress

Task = TypeVar("Task")
Result = TypeVar("Result")


def run_jobs(
    function: Callable[[Task], Result], tasks: Iterable[Task], jobs: int | None = None, advance: Advance = no_progress
) -> list[Result]:
    """The result of each task, in order, from `jobs` processes (by default one a core).

    `advance(1)` is called for each result. `function` is a module's function, or a `partial` of one.
    """
    results = []
    for result in map_in_order(partial(_on_one_thread, function), tasks, jobs or all_cores()):
        results.append(result)
        advance(1)
    return results


def _on_one_thread(function: Callable[[Task], Result], task: Task) -> Result:
    # The processes already fill the cores, and one thread adds up in one order whatever their number.
    with threadpool_limits(1):
        return function(task)
