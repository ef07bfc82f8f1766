"""The connection to a Dask cluster, and what can go wrong with it. The only module that knows Dask."""

import logging
import operator
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from importlib.metadata import version
from itertools import islice
from typing import Any, TypeAlias

from webssl import __version__
from webssl.errors import WebsslError

ADDRESS = re.compile(r"((tcp|tls|wss?)://)?(\[[\w:.%]+\]|[\w.-]+):\d{1,5}")
SECONDS_TO_CONNECT = 5
SECONDS_WITHOUT_WORKERS = 30
TASKS_A_THREAD = 2  # for each thread: enough to keep it busy, few enough that results do not pile up

Future: TypeAlias = Any


class Cluster:
    """Runs tasks. Each depends only on its arguments, so Dask can run again those that a dead worker had done."""

    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future:
        """Start a task. A future among the arguments, or in a list there, arrives as its result."""
        with self._explaining_failures():
            return self._client.submit(function, *arguments, pure=False)

    def result(self, future: Future) -> Any:
        with self._explaining_failures():
            while True:
                try:
                    return future.result(timeout=SECONDS_TO_CONNECT)
                except TimeoutError:
                    if future.status == "error":  # the task's own
                        raise
                    self._require_workers()

    def on_every_worker(self, function: Callable[[], None]) -> None:
        with self._explaining_failures():
            self._client.run(function)

    def threads(self) -> int:
        with self._explaining_failures():
            return max(1, sum(self._client.nthreads().values()))

    def check(self) -> None:
        """Refuse a cluster that has no worker, or another webssl. The scheduler needs it to unpack the tasks."""
        with self._explaining_failures():
            self._require_workers()
            versions = self._client.run(version, "webssl", on_error="return")
            try:
                versions[self._address] = self._client.run_on_scheduler(version, "webssl")
            except ImportError as error:
                versions[self._address] = error
        for address, found in versions.items():
            if found != __version__:
                raise WebsslError(f"{address}: does not have webssl {__version__}. Install it on every machine.")

    def _require_workers(self) -> None:
        try:
            self._client.wait_for_workers(1, timeout=SECONDS_WITHOUT_WORKERS)
        except TimeoutError:
            raise WebsslError(
                f"{self._address}: has had no worker for {SECONDS_WITHOUT_WORKERS} s. "
                f"Start one with `dask worker {self._address}`."
            ) from None

    @contextmanager
    def _explaining_failures(self) -> Iterator[None]:
        from distributed import KilledWorker
        from distributed.comm import CommClosedError

        try:
            yield
        except KilledWorker as error:
            cause = "one task keeps killing its worker, most likely for lack of memory"
            raise WebsslError(f"{self._address}: {cause}. Give the workers more, or use smaller files.") from error
        except Exception as error:
            if self._client.status == "running" and not isinstance(error, CancelledError | CommClosedError):
                raise
            raise WebsslError(f"{self._address}: the scheduler has gone. Start it, and run this again.") from error


def map_on_cluster(cluster: Cluster, function: Callable[..., Any], arguments: Iterable[Sequence[Any]]) -> Iterator[Any]:
    """The result of a task for each row of arguments. The function, which may hold a whole model, is sent once."""
    shared = cluster.submit(_keep, function)
    tasks = (cluster.submit(operator.call, shared, *own) for own in arguments)
    running = deque(islice(tasks, TASKS_A_THREAD * cluster.threads()))
    while running:
        yield cluster.result(running.popleft())
        running.extend(islice(tasks, 1))


def _keep(value: Any) -> Any:
    """As a task's result a value outlives its worker, which a scattered one does not."""
    return value


@contextmanager
def connect(address: str) -> Iterator[Cluster]:
    if not ADDRESS.fullmatch(address):  # Dask would guess, or start a cluster of its own
        raise WebsslError(f"--scheduler {address}: is no scheduler's address. Write it as tcp://HOST:8786.")
    with _client(address) as client:
        cluster = Cluster(client, address)
        cluster.check()
        yield cluster


def _client(address: str) -> Any:
    try:
        from distributed import Client, Security
    except ImportError:
        raise WebsslError('--scheduler needs Dask. In your clone of webssl, run: pip install ".[dask]"') from None

    if address.startswith(("tls:", "wss:")) and not Security().get_tls_config_for_role("client")["cert"]:
        raise WebsslError(f"{address}: needs certificates. Name them in Dask's settings, under distributed.comm.tls.")
    for name in ("distributed", "distributed.client"):
        logging.getLogger(name).setLevel(logging.CRITICAL + 1)  # it logs with tracebacks what it also raises
    try:
        return Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
    except OSError as error:
        raise WebsslError(
            f"{address}: no Dask scheduler answers. Check the address, or run `dask scheduler`."
        ) from error
