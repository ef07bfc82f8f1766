"""Sources cut into batches, the unit of work of a worker process."""

import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from webssl.crawl.sources import Source, is_plain_jsonl, stream_source
from webssl.errors import SourceError
from webssl.records import Page, SkipLog
from webssl.sources.formats.jsonl import read_lines
from webssl.sources.streams.lines import bounded_lines

BATCH_BYTES = 2 * 2**20
BATCH_PAGES = 500
LINES_BYTES = range(2**18, 2**22)  # a file is cut into about 32 ranges, within these sizes


class Lines(NamedTuple):
    """Whole lines of a JSON Lines file. The worker reads them itself, which spares sending it the pages."""

    path: str
    start: int
    stop: int
    first_line: int


Batch = list[Page] | Lines


def source_batches(source: Source, log: SkipLog) -> Iterator[Batch]:
    return _line_ranges(os.fspath(source)) if is_plain_jsonl(source) else page_batches(stream_source(source, log))


def page_batches(pages: Iterable[Page]) -> Iterator[list[Page]]:
    batch, size = [], 0
    for page in pages:
        if not isinstance(page, Page):
            raise SourceError(f"Expected Page records, not {type(page).__name__}. Read files with read_pages().")
        batch.append(page)
        size += len(page.html or page.text or "")
        if size >= BATCH_BYTES or len(batch) == BATCH_PAGES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def read_batch(batch: Batch, log: SkipLog) -> Iterator[Page]:
    if isinstance(batch, Lines):
        return read_lines(_lines(batch, log), batch.path, batch.first_line, log)
    return iter(batch)


def _lines(batch: Lines, log: SkipLog) -> Iterator[bytes]:
    with open(batch.path, "rb", buffering=min(batch.stop - batch.start + 1, LINES_BYTES.stop)) as file:
        place = file.seek(batch.start)
        for line in bounded_lines(file, b"\n"):
            yield line
            place = place + len(line) if line.endswith(b"\n") else file.tell()  # a cut line was longer
            if place >= batch.stop:
                return
    log.damage.append(f"{batch.path}: it shrank while it was read, so pages are missing. Run again once it is whole.")


def _line_ranges(path: str) -> Iterator[Lines]:
    length = os.path.getsize(path)
    block = bytearray(min(max(length // 32, LINES_BYTES.start), LINES_BYTES.stop))
    start, line = 0, 1
    with open(path, "rb") as file:
        while size := file.readinto(block):
            rest = next(bounded_lines(file, b"\n"), b"")
            yield Lines(path, start, file.tell(), line)
            start, line = file.tell(), line + _count_newlines(block, size) + bool(rest)
    if start < length:
        yield Lines(path, start, length, line)  # whoever reads this will report that it has gone


def _count_newlines(block: bytearray, size: int) -> int:
    """With lines as long as pages, `find` is six times as fast as `count`."""
    count, place = 0, -1
    while (place := block.find(b"\n", place + 1, size)) >= 0:
        count += 1
    return count
