"""Sources cut into batches, the unit of work of a worker process. Where it can, a worker reads its batch itself."""

import os
import time
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from typing import Any, NamedTuple

from webssl.crawl.sources import Source, stream_source
from webssl.crawl.workers import PAUSE
from webssl.errors import SourceError
from webssl.records import Page, SkipLog
from webssl.sources.formats.jsonl import read_lines
from webssl.sources.items import USUAL, Item, Keep, Redirect
from webssl.sources.parts import Files, RowGroups, is_plain_jsonl, split
from webssl.sources.streams.lines import bounded_lines

BATCH_BYTES = 2 * 2**20
BATCH_PAGES = 500
LINES_BYTES = range(2**18, 2**22)  # a file is cut into about 32 ranges, within these sizes
LARGEST_PART = 4 * 2**20
LARGEST_WHOLE_FILE = 1500 * 2**20  # the usual WARC has a gigabyte


class Lines(NamedTuple):
    """Whole lines of a JSON Lines file."""

    path: str
    start: int
    size: int
    first_line: int

    def read(self, log: SkipLog, keep: Keep = USUAL) -> Iterator[Page]:
        return read_lines(self._lines(log), self.path, self.first_line, log, keep)

    def _lines(self, log: SkipLog) -> Iterator[bytes]:
        # A line that is in the buffer whole is found twice as fast.
        with open(self.path, "rb", buffering=min(self.size + 1, 2 * LINES_BYTES.stop)) as file:
            place = file.seek(self.start)
            stop = place + self.size
            for line in bounded_lines(file, b"\n"):
                yield line
                place = place + len(line) if line.endswith(b"\n") else file.tell()  # a cut line was longer
                if place >= stop:
                    return
        log.damage.append(f"{self.path}: it shrank while it was read, so pages are missing. Copy it, and run again.")


class Whole(NamedTuple):
    """A source that can be read only from its start. The size is 0 where it is no file."""

    path: str
    size: int

    def read(self, log: SkipLog, keep: Keep = USUAL) -> Iterator[Page]:
        return stream_source(self.path, log, keep)


Part = Lines | Files | RowGroups | Whole
Batch = list[Item] | Part


def source_batches(
    sources: Iterable[Source], log: SkipLog, keep: Keep = USUAL, whole_files: bool = False
) -> Iterator[Batch]:
    """`whole_files` lets workers take large files whole, where the result of one is sure to be small."""
    names = (os.fspath(source) for source in sources)
    parts = (line_ranges(name) if is_plain_jsonl(name) else file_parts(name, log) for name in names)
    return part_batches(chain.from_iterable(parts), log, keep, whole_files)


def file_parts(name: str, log: SkipLog) -> Iterator[Part]:
    return split(name, log) or iter([Whole(name, os.path.getsize(name) if os.path.isfile(name) else 0)])


def part_batches(parts: Iterable[Part], log: SkipLog, keep: Keep, whole_files: bool = False) -> Iterator[Batch]:
    """A part that may hold any number of pages is read here, and cut up."""
    for is_unbounded, run in groupby(parts, _is_unbounded):
        if is_unbounded:
            yield from _cut_up(list(run), log, keep, whole_files)
        else:
            yield from run


def _cut_up(files: list[Part], log: SkipLog, keep: Keep, whole_files: bool) -> Iterable[Batch]:
    if whole_files and _share_out_evenly([file.size for file in files]):
        return files
    return page_batches(chain.from_iterable(file.read(log, keep) for file in files))


def _is_unbounded(part: Part) -> bool:
    return isinstance(part, Whole) or (isinstance(part, Files) and part.size > LARGEST_PART)


def _share_out_evenly(sizes: list[int]) -> bool:
    """One reader keeps about five workers busy, so it takes more files than that to do better."""
    return min(sizes) > 0 and LARGEST_PART < max(sizes) <= min(LARGEST_WHOLE_FILE, sum(sizes) / 6)


def page_batches(items: Iterable[Any], most_pages: int | None = None, seconds: float | None = None) -> Iterator[Any]:
    """Lists of pages and the redirects between them, each gathered within so many seconds. A `PAUSE` is passed on."""
    batch: list[Item] = []
    size, began = 0, time.monotonic()
    for item in items:
        if item is not PAUSE:
            batch.append(item)
            size += _size(item)
        is_late = item is PAUSE or (seconds and time.monotonic() - began > seconds)
        if batch and (is_late or size >= BATCH_BYTES or len(batch) == (most_pages or BATCH_PAGES)):
            yield batch
            batch, size, began = [], 0, time.monotonic()
        if item is PAUSE:
            yield PAUSE
    if batch:
        yield batch


def _size(item: Item) -> int:
    if isinstance(item, Page):
        return len(item.record or item.html or item.text or "")
    if isinstance(item, Redirect):
        return 0
    raise SourceError(f"Expected Page records, not {type(item).__name__}. Read files with read_pages().")


def read_batch(batch: Batch, log: SkipLog, keep: Keep = USUAL) -> Iterable[Item]:
    return batch if isinstance(batch, list) else batch.read(log, keep)


def line_ranges(path: str) -> Iterator[Lines]:
    length = os.path.getsize(path)
    least = min(max(length // 32, LINES_BYTES.start), LINES_BYTES.stop)
    block = bytearray(LINES_BYTES.start)  # small enough to stay in the processor's cache
    start, line = 0, 1
    with open(path, "rb") as file:
        while file.peek(1):
            newlines = 0
            while file.tell() < start + least and (size := file.readinto(block)):
                newlines += _count_newlines(block, size)
            newlines += bool(next(bounded_lines(file, b"\n"), b""))
            yield Lines(path, start, file.tell() - start, line)
            start, line = file.tell(), line + newlines
    if start < length:
        yield Lines(path, start, length - start, line)  # whoever reads this will report that it has gone


def _count_newlines(block: bytearray, size: int) -> int:
    """With lines as long as pages, `find` is six times as fast as `count`."""
    count, place = 0, -1
    while (place := block.find(b"\n", place + 1, size)) >= 0:
        count += 1
    return count
