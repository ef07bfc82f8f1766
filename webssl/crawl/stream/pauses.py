"""Sources that may keep us waiting. A `PAUSE` among their pages has those before it answered at once."""

import queue
import threading
import time
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from webssl.crawl.workers import PAUSE

SECONDS_OF_A_PAUSE = 0.01
PAGES_AHEAD = 16


def read_in_a_thread(pages: Iterable[Any]) -> Iterator[Any]:
    """For a pipe: a pause is noticed while it lasts, since another thread does the waiting."""
    arrived: queue.Queue[Any] = queue.Queue(PAGES_AHEAD)

    def read() -> None:
        try:
            for page in pages:
                arrived.put(page)
            arrived.put(None)
        except Exception as error:
            arrived.put(error)

    threading.Thread(target=read, daemon=True).start()
    while True:
        try:
            item = arrived.get(timeout=SECONDS_OF_A_PAUSE)
        except queue.Empty:
            yield PAUSE
            item = arrived.get()
        if isinstance(item, Exception):
            raise item
        if item is None:
            return
        yield item


def noting_waits(pages: Iterable[Any]) -> Iterator[Any]:
    """For a caller's own iterator, which may belong to its thread, as a database cursor does.

    A pause is expected after the first page, and after any that was slow to come.
    """
    pages = iter(pages)
    yield from (*islice(pages, 1), PAUSE)
    asked = time.monotonic()
    for page in pages:
        yield from (page, PAUSE) if time.monotonic() - asked > SECONDS_OF_A_PAUSE else (page,)
        asked = time.monotonic()
