"""A source cut into parts that workers read for themselves, which spares sending them the pages."""

import os
import time
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from typing import Any, NamedTuple, TypeVar

from webssl.records import SkipLog
from webssl.sources.formats import jsonl, parquet
from webssl.sources.formats.registry import format_of
from webssl.sources.items import USUAL, Item, Keep, without_redirects
from webssl.sources.mirrors.tree import Tree
from webssl.sources.read import STANDARD_INPUT
from webssl.sources.rows import layout_of
from webssl.sources.streams.byte_streams import COMPRESSED, HEAD_BYTES, Damage
from webssl.sources.streams.folder import Entry, folder_entries, shown_name
from webssl.sources.walk import read_tree, reporting_damage
from webssl.sources.walls import noting_walls

PART_BYTES = 2 * 2**20
MOST_FILES = 500
LARGEST_ROW_GROUP = 32 * 2**20

Unit = TypeVar("Unit")


class Files(NamedTuple):
    """Some files of a folder. `began` tells this reading of the folder from a later one."""

    folder: str
    began: int
    entries: list[Entry]
    size: int

    def read(self, log: SkipLog, keep: Keep = USUAL) -> Iterator[Item]:
        items = noting_walls(read_tree(_tree(self.folder, self.began), iter(self.entries), log, keep), log)
        return items if keep.redirects else without_redirects(items)


class RowGroups(NamedTuple):
    """Some row groups of a Parquet file."""

    path: str
    began: int
    groups: list[int]
    size: int

    def read(self, log: SkipLog, keep: Keep = USUAL) -> Iterator[Item]:
        name = shown_name(self.path)
        with reporting_damage(name, log), parquet.opened(self.path, _footer(self.path, self.began)) as table:
            yield from noting_walls(parquet.read_groups(table, self.groups, name, log, keep), log)


def split(name: str, log: SkipLog) -> Iterator[Files | RowGroups] | None:
    """Parts of about `PART_BYTES`, but for a larger file or row group. None for a source that must be read whole."""
    began = time.time_ns()
    if name != STANDARD_INPUT and os.path.isdir(name):
        files = ((entry, _size(entry)) for entry in folder_entries(name, log))
        return (Files(name, began, *run) for run in runs(files, PART_BYTES, MOST_FILES))
    if parquet.is_parquet(_head(name), name):
        try:
            footer = _footer(name, began)
        except Damage:
            return None
        sizes = [footer.row_group(group).total_byte_size for group in range(footer.num_row_groups)]
        holds_pages = layout_of(tuple(footer.schema.to_arrow_schema().names)).holds_pages
        if holds_pages and len(sizes) > 1 and max(sizes) <= LARGEST_ROW_GROUP:
            return (RowGroups(name, began, *run) for run in runs(enumerate(sizes), PART_BYTES, MOST_FILES))
    return None


def is_plain_jsonl(name: str) -> bool:
    """Whether any range of a source's lines can be read without the others."""
    head = _head(name)
    found = format_of(head, name) if head and not head.startswith(COMPRESSED) else None
    return found is not None and found.read is jsonl.read_jsonl and jsonl.has_plain_lines(head)


def _head(name: str) -> bytes:
    if name == STANDARD_INPUT or not os.path.isfile(name):
        return b""
    with open(name, "rb") as file:
        return file.read(HEAD_BYTES)


def _size(entry: Entry) -> int:
    try:
        return os.path.getsize(str(entry.on_disk))
    except OSError:  # its reader will say so
        return 0


def runs(
    units: Iterable[tuple[Unit, int]], most_bytes: int, most_units: int | None = None
) -> Iterator[tuple[list[Unit], int]]:
    """Units that follow each other, with their total size. One that is too large is a run of its own."""
    run: list[Unit] = []
    total = 0
    for unit, size in units:
        if run and (total + size > most_bytes or len(run) == most_units):
            yield run, total
            run, total = [], 0
        run.append(unit)
        total += size
    if run:
        yield run, total


# What all the parts of a source share is found once in each process.


@lru_cache(2)
def _tree(folder: str, began: int) -> Tree:
    return Tree(folder, partial(folder_entries, folder))


@lru_cache(2)
def _footer(path: str, began: int) -> Any:
    with parquet.opened(path) as table:
        return table.metadata
