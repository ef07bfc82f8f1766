"""From a file or a folder to its pages: each format goes to its reader, and each archive's files go round again."""

import os
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import IO

from webssl.records import Page, SkipLog
from webssl.sources import limits
from webssl.sources.formats.arc import read_arc
from webssl.sources.formats.detect import JSONL_NAME, Format, format_of
from webssl.sources.formats.html_file import read_html
from webssl.sources.formats.responses import NOT_HTML
from webssl.sources.formats.warc import read_warc
from webssl.sources.items import Item
from webssl.sources.mirrors import httrack
from webssl.sources.mirrors.tree import Tree
from webssl.sources.streams.byte_streams import BLOCK_BYTES, Damage, as_damage, unpacked
from webssl.sources.streams.folder import HIDDEN, Entry, folder_entries, is_hidden, shown_name

UNKNOWN = "files that are not HTML, WARC, ARC, WACZ, JSON Lines, zip or tar"
PASSED_OVER = "archives and JSON files that were taken for downloads; if one is a crawl, name it as a source"
ARCHIVE_NAME = re.compile(r"\.(zip|wacz|g?tar|tgz|tar\.\w+)$", re.I)
WGET_BACKUP = ".orig"


def read_folder(folder: str, log: SkipLog, subfolder: str = "") -> Iterator[Item]:
    """The pages of a folder, or only those of one subfolder, named just as when all of it is read."""
    tree = Tree(folder, partial(folder_entries, folder))
    return read_tree(tree, folder_entries(folder, log, subfolder and f"{subfolder}/"), log)


def read_file(entry: Entry, log: SkipLog, tree: Tree | None = None) -> Iterator[Item]:
    """The pages of a file that the user named, or of one found in `tree`. Damage ends this file, and no other."""
    name = tree.path(entry) if tree else shown_name(entry.name)
    try:
        with as_damage():
            file = entry.open()
        with closing(file):
            yield from _read_content(*unpacked(file), entry, name, tree, log)
    except Damage as damage:
        log.damage.append(f"{name}: {damage}. Only pages before that point were read; copy or crawl it again.")


def _read_content(
    head: bytes, stream: IO[bytes], entry: Entry, name: str, tree: Tree | None, log: SkipLog
) -> Iterator[Item]:
    kind = format_of(head, name)
    if tree and not _is_crawl(kind, head, entry, tree):
        may_be_crawl = ARCHIVE_NAME.search(entry.name) or (kind is Format.JSONL and b'"html"' in head)
        log.skip(PASSED_OVER if may_be_crawl else NOT_HTML)
    elif kind is Format.HTML:
        if found := read_html(stream, name, log):
            yield from tree.named(entry, *found, log) if tree else [Page(name, found[0], charset=found[1])]
    elif kind is Format.WARC:
        yield from read_warc(stream, log)
    elif kind is Format.ARC:
        yield from read_arc(stream, log)
    elif kind is Format.JSONL:
        from webssl.sources.formats.jsonl import read_jsonl

        yield from read_jsonl(head, stream, name, log)
    elif kind is Format.OTHER:
        stream.read(len(head) + 1)  # a file damaged within its first bytes is reported as damaged
        log.skip(UNKNOWN if head else "empty files", name)
    else:
        yield from _read_archive(kind, stream, entry, name, tree.depth + 1 if tree else 1, log)


def _is_crawl(kind: Format, head: bytes, entry: Entry, tree: Tree) -> bool:
    """Whether a file met among others holds pages. A site's downloads, a spreadsheet and a list of URLs do not."""
    if kind in (Format.ZIP, Format.TAR):
        return entry.name.endswith(".wacz") or (bool(ARCHIVE_NAME.search(entry.name)) and not tree.place(entry))
    if kind is Format.JSONL:
        if JSONL_NAME.search(entry.name):
            return b'"json-pages-' not in head[:100]
        return b'"url"' in head and b'"html"' in head and not tree.place(entry)
    return kind is not Format.OTHER


def _read_archive(kind: Format, stream: IO[bytes], entry: Entry, name: str, depth: int, log: SkipLog) -> Iterator[Item]:
    from webssl.sources.streams.tar import tar_entries
    from webssl.sources.streams.zip import zip_entries

    if depth > limits.NESTING:
        raise Damage(f"it lies inside {limits.NESTING} other archives, which is past the limit")
    if kind is Format.ZIP and entry.on_disk and not _begins_as_zip(entry.on_disk):
        entry = entry._replace(on_disk=None)  # it is compressed once more
    with _on_disk(entry, stream) as path:
        tree = Tree(name, partial(zip_entries if kind is Format.ZIP else tar_entries, path), depth)
        yield from read_tree(tree, tree.entries(log), log)


def read_tree(tree: Tree, entries: Iterator[Entry], log: SkipLog) -> Iterator[Item]:
    for entry in entries:
        if any(map(is_hidden, entry.name.split("/"))):
            log.skip(HIDDEN)
        elif httrack.OWN_FILES.search(entry.name):
            log.skip("HTTrack's own files")
        elif entry.name.endswith(WGET_BACKUP):
            log.skip("backup copies")
        else:
            yield from read_file(entry, log, tree)


@contextmanager
def _on_disk(entry: Entry, stream: IO[bytes]) -> Iterator[str]:
    """An archive is not read front to back just once, so one in a pipe or in another archive is copied first."""
    if entry.on_disk:
        yield entry.on_disk
        return

    import tempfile

    with tempfile.TemporaryDirectory(prefix="webssl-") as folder:
        path = os.path.join(folder, "inner.wacz" if entry.name.endswith(".wacz") else "inner")
        _copy(stream, path)
        yield path


def _copy(stream: IO[bytes], path: str) -> None:
    with open(path, "wb") as copy:
        while block := stream.read(BLOCK_BYTES):
            copy.write(block)
            if copy.tell() > limits.INNER_ARCHIVE_BYTES:
                raise Damage("it is too large to be read from a pipe or another archive, unless unpacked first")


def _begins_as_zip(path: str) -> bool:
    with open(path, "rb") as file:
        return file.read(2) == b"PK"
