"""The two WebKB archives, read without unpacking: their file names are URLs."""

import tarfile
from collections.abc import Iterator
from pathlib import Path

from webssl.records import Page
from webssl.sources.http.responses import saved_head


def read_universities(archive: Path) -> list[tuple[Page, str]]:
    """The pages of `webkb/CLASS/SITE/NAME` with their classes.

    Seven URLs are filed under two classes. Each keeps the copy whose class comes last in the alphabet.
    """
    files = sorted((url, folders[-2], data) for folders, url, data in _files(archive) if len(folders) > 2)
    pages = {url: (_page(url, data), label) for url, label, data in files}
    return list(pages.values())


def read_course(archive: Path) -> list[tuple[Page, str]]:
    """The pages of `fulltext/CLASS/NAME` with their classes. Their anchors are the lines of `inlinks/CLASS/NAME`."""
    files = [(folders[-2], folders[-1], url, data) for folders, url, data in _files(archive) if len(folders) > 1]
    links = {url: _lines(data) for view, _, url, data in files if view == "inlinks"}
    return [(_page(url, data, links.get(url, ())), label) for view, label, url, data in files if view == "fulltext"]


def _files(path: Path) -> Iterator[tuple[list[str], str, bytes]]:
    with tarfile.open(path, "r|gz") as archive:
        for member in archive:
            if member.isfile() and (file := archive.extractfile(member)):
                *folders, name = member.name.split("/")
                yield folders, name.replace("^", "/"), file.read()


def _page(url: str, data: bytes, anchors: tuple[str, ...] | None = None) -> Page:
    head = saved_head(data)
    return Page(url, data[head.size :], anchors, head.charset)


def _lines(data: bytes) -> tuple[str, ...]:
    lines = (" ".join(line.split()) for line in data.decode("latin-1").split("\n"))
    return tuple(filter(None, lines))
