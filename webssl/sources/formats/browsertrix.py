"""What a crawler that drives a browser knows besides the responses: which of them are pages, and what each showed."""

import re
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from typing import IO

from webssl.records import Page
from webssl.sources.file import File
from webssl.sources.formats.jsonl import rows_on
from webssl.sources.formats.warc import is_warc, read_warc, rendered_texts
from webssl.sources.http.responses import ERROR_RESPONSES
from webssl.sources.items import Item, Redirect
from webssl.sources.streams.byte_streams import Damage, as_damage, unpacked
from webssl.sources.streams.folder import Entry, open_bytes
from webssl.sources.streams.lines import byte_lines
from webssl.urls import page_key

FRAMES = "frames, which the archive's list of pages leaves out"
SIGNS = re.compile(rb"software: Browsertrix|URI: <?urn:(text|pageinfo)")
PACKERS = re.compile(rb'"software":\s*"(py-|@harvard-lil/js-)wacz')  # these may list only where the crawl began
TEXTS_IN_MEMORY = 1 << 24


def is_rendered_warc(head: bytes, name: str) -> bool:
    return is_warc(head, name) and bool(SIGNS.search(head))


def read_rendered_warc(file: File) -> Iterator[Item]:
    """A page's text comes any number of records after the page, so the file is read twice."""
    with file.on_disk(may_be_compressed=True) as path:
        rendered = Rendered()
        rendered.learn(Entry("archive/", partial(open_bytes, path)), is_alone=True)
        with open(path, "rb") as again:
            yield from rendered.read(file._replace(stream=unpacked(again)[1]), is_alone=True)


class Rendered:
    """The pages that a collection lists, and their rendered text, which waits on disk once there is much of it."""

    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        from tempfile import SpooledTemporaryFile

        self._texts = SpooledTemporaryFile(TEXTS_IN_MEMORY)  # noqa: SIM115  # it has no name, and goes with this object
        self._places: dict[str, tuple[str, int, int]] = {}
        self._listed: set[str] = set()
        self._lists_all = True
        with suppress(Damage):
            for entry in entries:
                self.learn(entry)

    def __del__(self) -> None:
        self._texts.close()

    def learn(self, entry: Entry, is_alone: bool = False) -> None:
        """Take in one of the collection's files. Damage is reported by the pass that reads the pages."""
        with suppress(Damage):
            with as_damage():
                opened = entry.open()
            with closing(opened):
                head, stream = unpacked(opened)
                if entry.name == "datapackage.json":
                    self._lists_all = not PACKERS.search(stream.read(TEXTS_IN_MEMORY))
                elif b'"json-pages-' in head[:100]:
                    self._learn_list(head, stream)
                elif is_warc(head, "") and (is_alone or "text" in entry.name or b"urn:text" in head):
                    for url, text in rendered_texts(stream):
                        self._add(url, text)

    def read(self, file: File, is_alone: bool = False) -> Iterator[Item]:
        """A WARC file's pages with their text. Errors have text too, so it is a page only in a file without any."""
        errors_before = file.log.counts[ERROR_RESPONSES]
        for item in read_warc(file):
            is_alone = False
            if isinstance(item, Redirect):
                self._follow(item)
                yield item
            elif self._lists_all and self._listed and page_key(item.url) not in self._listed:
                file.log.skip(FRAMES, item.url)
            else:
                place = self._places.get(page_key(item.url))
                yield replace(item, text=self._text(*place[1:])) if place else item
        if is_alone and file.log.counts[ERROR_RESPONSES] == errors_before:
            yield from (Page(url, text=self._text(start, size)) for url, start, size in self._places.values())

    def _learn_list(self, head: bytes, stream: IO[bytes]) -> None:
        for _, row in rows_on(byte_lines(head, stream), 1):
            if isinstance(row, dict) and isinstance(url := row.get("url"), str):
                self._listed.add(page_key(url))
                if isinstance(text := row.get("text"), str):
                    self._add(url, text)

    def _follow(self, redirect: Redirect) -> None:
        """A page is listed under the URL that was asked for."""
        source, target = page_key(redirect.source), page_key(redirect.target)
        if source in self._listed:
            self._listed.add(target)
        if source in self._places:
            self._places.setdefault(target, self._places[source])

    def _add(self, url: str, text: str) -> None:
        if text:
            self._places[page_key(url)] = (url, self._texts.seek(0, 2), self._texts.write(text.encode()))

    def _text(self, start: int, size: int) -> str:
        self._texts.seek(start)
        return self._texts.read(size).decode()
