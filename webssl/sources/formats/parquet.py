"""Parquet, with a page in each row. Only the columns that are needed are read, a batch of rows at a time."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from webssl.records import Page, SkipLog
from webssl.sources.file import File
from webssl.sources.items import Keep
from webssl.sources.rows import Row, is_crawl, layout_of, pages_in
from webssl.sources.streams.byte_streams import CUT_OFF, Damage, as_damage
from webssl.sources.streams.folder import open_bytes

MAGIC = b"PAR1"
ROWS_A_READ = 256
READ_BUFFER_BYTES = 1 << 20  # without one, a whole row group is read at once


def is_parquet(head: bytes, name: str) -> bool:
    return head.startswith(MAGIC) and not head[4:5].isalnum()


def read_parquet(file: File) -> Iterator[Page]:
    with file.on_disk() as path, opened(path) as table:
        if is_crawl(file, table.schema_arrow.names):
            yield from read_groups(table, range(table.num_row_groups), file.name, file.log, file.keep)


@contextmanager
def opened(path: str, footer: Any = None) -> Iterator[Any]:
    from pyarrow import ArrowException, parquet

    with as_damage():
        file = open_bytes(path)  # PyArrow would take some names for URLs, and refuse others
    with file:
        try:
            table = parquet.ParquetFile(file, metadata=footer, buffer_size=READ_BUFFER_BYTES, pre_buffer=False)
        except (ArrowException, OSError, ValueError) as error:
            raise Damage(f"{CUT_OFF}, or its footer is corrupt") from error
        yield table


def read_groups(table: Any, groups: Sequence[int], name: str, log: SkipLog, keep: Keep) -> Iterator[Page]:
    before = sum(table.metadata.row_group(group).num_rows for group in range(min(groups, default=0)))
    return pages_in(enumerate(_rows(table, groups, keep), before + 1), f"{name} row", log, keep)


def _rows(table: Any, groups: Sequence[int], keep: Keep) -> Iterator[Row]:
    with as_damage():
        names = table.schema_arrow.names
        wanted = {*layout_of(tuple(names)).columns, *keep.columns}
        columns = [name for name in names if name in wanted]
        for group in groups:  # one at a time, or PyArrow keeps what it has read
            for batch in table.iter_batches(ROWS_A_READ, [group], columns, use_threads=False):
                for cells in zip(*map(_cells, batch.columns), strict=True):
                    yield dict(zip(columns, cells, strict=True))


def _cells(column: Any) -> list[Any]:
    try:
        return column.to_pylist()
    except UnicodeDecodeError:  # Spark writes any bytes as a string
        cells = column.cast("large_binary").to_pylist()
        return [None if cell is None else cell.decode(errors="replace") for cell in cells]
