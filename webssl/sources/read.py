"""A file, a folder or standard input to a stream of pages."""

import io
import os
import sys
from collections.abc import Iterator
from functools import partial
from typing import IO

from webssl.records import Page, SkipLog
from webssl.sources.items import USUAL, Item, Keep, with_redirects, without_redirects
from webssl.sources.mirrors.tree import Tree
from webssl.sources.streams.folder import Entry, folder_entries, is_hidden, open_bytes
from webssl.sources.walk import read_file, read_folder, read_tree
from webssl.sources.walls import noting_walls

STANDARD_INPUT = "-"


def read_path(name: str, log: SkipLog, keep: Keep = USUAL) -> Iterator[Page]:
    """The pages at a path, repeats and all."""
    items: Iterator[Item]
    if name == STANDARD_INPUT:
        items = read_file(Entry("standard input", _standard_input), log, keep)
    elif os.path.isdir(name):
        items = read_folder(name, log, keep=keep)
    else:
        items = read_file(Entry(name, partial(open_bytes, name), name if os.path.isfile(name) else None), log, keep)
    return (with_redirects if keep.redirects else without_redirects)(noting_walls(items, log))


def holds_pages(path: str | os.PathLike[str]) -> bool:
    """Whether a file gives any page when the folder that it lies in is a source."""
    folder, name = os.path.split(os.path.abspath(path))
    entry = Entry(name, partial(open_bytes, path), os.fspath(path))
    items = read_tree(Tree(folder, partial(folder_entries, folder)), iter([entry]), SkipLog())
    return os.path.isfile(path) and not is_hidden(name) and any(without_redirects(items))


def _standard_input() -> IO[bytes]:
    """A file of its own: Python aborts at exit if a thread still waits in `sys.stdin.buffer`."""
    try:
        return open(sys.stdin.fileno(), "rb", closefd=False)
    except io.UnsupportedOperation:
        return sys.stdin.buffer
