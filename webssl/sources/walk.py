"""From a file or a folder to its pages: each format goes to its reader, and each archive's files go round again."""

import io
import os
import re
import stat
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import IO

from webssl.records import SkipLog
from webssl.sources import limits
from webssl.sources.file import File
from webssl.sources.formats import jsonl
from webssl.sources.formats.registry import FORMATS, Format, Role, format_of, is_enough
from webssl.sources.formats.warc import is_warc
from webssl.sources.http.responses import NOT_HTML
from webssl.sources.items import USUAL, Item, Keep, without_redirects
from webssl.sources.mirrors import httrack
from webssl.sources.mirrors.tree import Tree
from webssl.sources.streams.byte_streams import Damage, as_damage, unpacked
from webssl.sources.streams.folder import HIDDEN, Entry, folder_entries, is_hidden, shown_name

UNKNOWN_FORMAT = f"files that are not {', '.join(dict.fromkeys(kind.name for kind in FORMATS))}, WACZ, zip or tar"
PASSED_OVER = "archives and tables that were taken for downloads; if one is a crawl, name it as a source"
ARCHIVE_NAME = re.compile(r"\.(zip|wacz|g?tar|tgz|tar\.\w+)$", re.I)
ZIP = (b"PK\x03\x04", b"PK\x05\x06")
WGET_BACKUP = ".orig"


def read_folder(folder: str, log: SkipLog, subfolder: str = "", keep: Keep = USUAL) -> Iterator[Item]:
    """The pages of a folder, or only those of one subfolder, named just as when all of it is read."""
    tree = Tree(folder, partial(folder_entries, folder))
    return read_tree(tree, folder_entries(folder, log, subfolder and f"{subfolder}/"), log, keep)


def read_tree(tree: Tree, entries: Iterator[Entry], log: SkipLog, keep: Keep = USUAL) -> Iterator[Item]:
    for entry in entries:
        if tree.depth and any(map(is_hidden, entry.name.split("/"))):  # a folder's are not listed
            log.skip(HIDDEN)
        elif httrack.OWN_FILES.search(entry.name):
            log.skip("HTTrack's own files")
        elif entry.name.endswith(WGET_BACKUP):
            log.skip("backup copies")
        elif not entry.only_describes:
            yield from read_file(entry, log, keep, tree)


def read_file(entry: Entry, log: SkipLog, keep: Keep, tree: Tree | None = None) -> Iterator[Item]:
    """The pages of a file that the user named, or of one found in `tree`."""
    name = tree.path(entry) if tree else shown_name(entry.name)
    is_pipe = not (tree or entry.on_disk)
    with reporting_damage(name, log):
        with as_damage():
            opened = entry.open()
        with closing(opened):
            size = _size(opened)
            try:
                head, stream = unpacked(opened, is_enough if is_pipe else None)
                yield from _read_content(File(name, head, stream, entry.on_disk, not tree, log, keep), entry, tree)
            except Damage:
                _check_size(opened, size)
                raise
            _check_size(opened, size)


@contextmanager
def reporting_damage(name: str, log: SkipLog) -> Iterator[None]:
    """Damage ends one file, and no other."""
    try:
        yield
    except Damage as damage:
        log.damage.append(f"{name}: {damage}. Only pages before that point were read; copy or crawl it again.")


def _size(opened: IO[bytes]) -> int:
    """That of a file on disk, which standard input may be too. Otherwise 0."""
    if not isinstance(getattr(opened, "raw", None), io.FileIO):
        return 0
    status = os.fstat(opened.fileno())
    return status.st_size if stat.S_ISREG(status.st_mode) else 0


def _check_size(opened: IO[bytes], size: int) -> None:
    if _size(opened) < size:
        raise Damage("it shrank while it was read")


def _read_content(file: File, entry: Entry, tree: Tree | None) -> Iterator[Item]:
    if file.head.startswith(ZIP) or _is_tar(file.head):
        yield from _read_archive(file, entry, tree)
    elif not (kind := format_of(file.head, file.name)):
        if tree:
            file.log.skip(NOT_HTML)
        else:
            file.stream.read(len(file.head) + 1)  # a file damaged within its first bytes is reported as damaged
            file.log.skip(UNKNOWN_FORMAT if file.head else "empty files", file.name)
    elif not tree:
        yield from kind.read(file)
    elif kind.role is Role.PAGE:
        for page in without_redirects(kind.read(file)):
            yield from tree.named(entry, page, file.log)
    elif kind.role is Role.TABLE and (reason := _why_no_crawl(kind, file, is_in_mirror=bool(tree.place(entry)))):
        file.log.skip(reason)
    elif is_warc(file.head, file.name) and (rendered := tree.rendered(entry)):
        yield from rendered.read(file)
    else:
        yield from kind.read(file)


def _why_no_crawl(kind: Format, file: File, is_in_mirror: bool) -> str | None:
    """Why a table met among other files is not read, if it is not. A site's downloads and its search index are not."""
    if kind.read is not jsonl.read_jsonl:
        return (PASSED_OVER if kind.recognises(file.head, "") else NOT_HTML) if is_in_mirror else None
    if jsonl.JSONL_NAME.search(file.name):
        return NOT_HTML if b'"json-pages-' in file.head[:100] else None
    if jsonl.CRAWLERS_KEY.search(file.head):
        return PASSED_OVER if is_in_mirror else None
    return PASSED_OVER if b'"text"' in file.head and b'"url"' in file.head else NOT_HTML


def _is_tar(head: bytes) -> bool:
    return head[257:262] == b"ustar" and b"\0" in head[:257]


def _read_archive(file: File, entry: Entry, tree: Tree | None) -> Iterator[Item]:
    from webssl.sources.streams.tar import tar_entries
    from webssl.sources.streams.zip import zip_entries

    if tree and not entry.name.endswith(".wacz"):
        is_archive = ARCHIVE_NAME.search(entry.name)  # a spreadsheet is a zip too
        if not is_archive or tree.place(entry):
            file.log.skip(PASSED_OVER if is_archive else NOT_HTML)
            return
    depth = tree.depth + 1 if tree else 1
    if depth > limits.NESTING:
        raise Damage(f"it lies inside {limits.NESTING} other archives, which is past the limit")
    is_tar = _is_tar(file.head)
    with file.on_disk(may_be_compressed=is_tar) as path:
        inner = Tree(file.name, partial(tar_entries if is_tar else zip_entries, path), depth)
        yield from read_tree(inner, inner.entries(file.log), file.log, file.keep)
