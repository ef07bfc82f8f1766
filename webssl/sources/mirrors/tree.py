"""A folder, or an archive of one, and the names that its HTML files get as pages."""

import os
import posixpath
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import cached_property
from typing import IO
from urllib.parse import urljoin

from webssl.records import Page, SkipLog
from webssl.sources.items import Item, Redirect
from webssl.sources.mirrors import httrack
from webssl.sources.mirrors.mirror import Place, caret_url, place_of, quoted, with_outside_links
from webssl.sources.streams.byte_streams import Damage, as_damage, unpacked
from webssl.sources.streams.folder import Entry, shown_name


@dataclass
class Tree:
    """Files under one root.

    Attributes
    ----------
    root
        The folder or archive, as the user named it.
    entries
        Lists the files. It may be called again, to look ahead for HTTrack's log.
    depth
        How many archives it lies in, itself included.
    """

    root: str
    entries: Callable[[SkipLog], Iterator[Entry]]
    depth: int = 0

    def path(self, entry: Entry) -> str:
        return shown_name(posixpath.join(self.root, entry.name.removeprefix("./").lstrip("/")))

    def place(self, entry: Entry) -> Place | None:
        return place_of(f"{self._own_name}/{entry.name}")

    def named(self, entry: Entry, html: bytes, charset: str | None, log: SkipLog) -> Iterator[Item]:
        """The page of an HTML file under the URL it was fetched from, where that can be known."""
        path, place = self.path(entry), self.place(entry)
        recorded = (place and self._records.urls.get(place)) or httrack.commented_url(html, place)
        if httrack.OWN_INDEX in html[:20_000] and not recorded:
            log.skip("HTTrack's own files")
        elif place and (target := httrack.moved_to(html)):
            log.skip("redirects")
            yield from _redirect(place.url, target)
        elif place and place.folder in self._records.folders and not recorded:
            log.skip("error responses")
        elif url := recorded or (place and place.url):
            yield Page(url, with_outside_links(html, place) if place else html, charset=charset, path=path)
            yield from _local_name(url, entry)
        else:
            yield Page(caret_url(path) or path, html, charset=charset, path=path)

    @cached_property
    def _own_name(self) -> str:
        """A folder may itself be the one named for the host."""
        return "" if self.depth else os.path.basename(os.path.abspath(self.root))

    @cached_property
    def _records(self) -> httrack.Records:
        return httrack.read_records(self._httrack_logs())

    def _httrack_logs(self) -> Iterator[IO[bytes]]:
        # Damage is reported by the pass that reads the pages.
        with suppress(Damage), as_damage():
            if not self.depth and (beside := httrack.log_beside(self.root)):
                with open(beside, "rb") as file:
                    yield file
            for entry in self.entries(SkipLog()):
                if entry.name.endswith(httrack.LOG):
                    with closing(entry.open()) as member:
                        yield unpacked(member)[1]


def _local_name(url: str, entry: Entry) -> Iterator[Redirect]:
    """Crawlers rewrite links to the names of their files, so a file's name is one more way to its page."""
    file = quoted(entry.name.rpartition("/")[2])
    if file != "index.html" and not url.endswith(f"/{file}"):
        for link in _redirect(url, "./" + file.replace("?", "%3F")):
            yield Redirect(link.target, url)
            if "?" in url and "?" not in file:  # HTTrack keeps the query in its links, after the new name
                yield Redirect(link.target + url[url.index("?") :], url)


def _redirect(source: str, href: str) -> Iterator[Redirect]:
    with suppress(ValueError):
        yield Redirect(source, urljoin(source, href))
