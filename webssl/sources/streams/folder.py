"""The files of a folder. Archives of a folder give the same kind of entry."""

import os
import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from webssl.output.files import DRAFT_PREFIX
from webssl.output.receipts import RECEIPT_ENDING, is_own_output
from webssl.records import SkipLog

HIDDEN = "hidden files and folders"
OWN_RESULTS = "results that webssl made from this folder"
NOT_A_FILE = "broken links and special files"
PAGE_LISTS = re.compile(r"datapackage\.json|pages/[^/]+\.jsonl")  # what describes the WARC files of a WACZ


class Entry(NamedTuple):
    """A file in a folder or an archive: its path from the top with `/` between parts, and a way to read it.

    One that `only_describes` others, as the list of pages in a WACZ does, is no source of pages itself.
    """

    name: str
    open: Callable[[], IO[bytes]]
    on_disk: str | None = None
    only_describes: bool = False


def folder_entries(folder: str, log: SkipLog, prefix: str = "") -> Iterator[Entry]:
    """Every file under `folder/prefix`, in the order of their names. Links are followed, but not in a circle."""
    start = os.path.join(folder, prefix)
    waiting = [(start, prefix, frozenset([os.path.realpath(start)]))]
    while waiting:
        path, prefix, above = waiting.pop()
        subfolders = []
        children = _children(path, log)
        receipts = {child.name for child in children if child.name.endswith(RECEIPT_ENDING)}
        for child in children:
            if child.name in receipts or child.name.startswith(DRAFT_PREFIX):
                continue
            if is_hidden(child.name):
                log.skip(HIDDEN)
            elif f".{child.name}{RECEIPT_ENDING}" in receipts and is_own_output(child.path, prefix.count("/")):
                log.skip(OWN_RESULTS)
            elif _is_file(child):
                yield Entry(prefix + child.name, partial(open_bytes, child.path), child.path)
            elif os.path.isdir(child) and (real := os.path.realpath(child)) not in above:
                subfolders.append((child.path, f"{prefix}{child.name}/", above | {real}))
            else:
                log.skip(NOT_A_FILE, shown_name(child.path))
        waiting += reversed(subfolders)


def is_hidden(name: str) -> bool:
    return (name.startswith(".") and name not in (".", "..")) or name == "__MACOSX"


def shown_name(name: str) -> str:
    """A file's name as text that can be written anywhere, though its bytes may be in no encoding."""
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def folder_files(folder: str) -> list[Path]:
    return [Path(folder, entry.name) for entry in folder_entries(folder, SkipLog())]


def open_bytes(path: str | os.PathLike[str]) -> IO[bytes]:
    return open(path, "rb")


def _is_file(child: os.DirEntry[str]) -> bool:
    """The listing knows, so that only a link costs a call to the system."""
    return child.is_file(follow_symlinks=False) or os.path.isfile(child)


def _children(path: str, log: SkipLog) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(path) as children:
            return sorted(children, key=lambda child: child.name)
    except OSError as error:
        log.damage.append(f"{shown_name(path)}: cannot be opened ({error.strerror}). Its pages are left out.")
        return []
