"""A folder, or an archive of one, and the names that its HTML files get as pages."""

import os
import posixpath
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import IO
from urllib.parse import urljoin

from webssl.records import Page, SkipLog
from webssl.sources.formats.browsertrix import Rendered
from webssl.sources.formats.html_file import saved_url
from webssl.sources.http.responses import ERROR_RESPONSES
from webssl.sources.items import Item, Redirect
from webssl.sources.mirrors import httrack
from webssl.sources.mirrors.mirror import Place, caret_url, place_of, quoted, with_outside_links
from webssl.sources.streams.byte_streams import HEAD_BYTES, Damage, as_damage, unpacked
from webssl.sources.streams.folder import PAGE_LISTS, Entry, shown_name

ADDED_ENDINGS = (".html", ".1")  # by wget's --adjust-extension and by Wget2, while the links stay as they were


@dataclass
class Tree:
    """Files under one root.

    Attributes
    ----------
    root
        The folder or archive, as the user named it.
    entries
        Lists the files. It may be called again, to look ahead for what a crawler recorded.
    depth
        How many archives it lies in, itself included.
    """

    root: str
    entries: Callable[[SkipLog], Iterator[Entry]]
    depth: int = 0
    _collections: dict[str, Rendered] = field(default_factory=dict, init=False)

    def path(self, entry: Entry) -> str:
        return shown_name(posixpath.join(self.root, entry.name.removeprefix("./").lstrip("/")))

    def place(self, entry: Entry) -> Place | None:
        return place_of(f"{self._own_name}/{entry.name}")

    def named(self, entry: Entry, page: Page, log: SkipLog) -> Iterator[Item]:
        """The page of an HTML file under the URL it was fetched from, where that can be known."""
        path, place, html, charset = page.path or page.url, self.place(entry), page.html, page.charset
        assert isinstance(html, bytes)
        recorded = (place and self._records.urls.get(place)) or httrack.commented_url(html, place)
        if httrack.OWN_INDEX in html[:20_000] and not recorded:
            log.skip("HTTrack's own files")
        elif place and (target := httrack.moved_to(html)):
            log.skip("redirects")
            yield from _redirect(place.url, target)
        elif place and place.folder in self._records.folders and not recorded:
            log.skip(ERROR_RESPONSES)
        elif page.url != path and self._is_saved_once(page.url, html, place):
            yield page
            yield Redirect(path, page.url)  # for the links of other files
        elif url := recorded or (place and place.url):
            yield Page(url, with_outside_links(html, place) if place else html, charset=charset, path=path)
            yield from _local_name(url, entry)
            if not recorded and url.endswith(ADDED_ENDINGS):
                yield Redirect(url.rpartition(".")[0], url)
        else:
            yield Page(caret_url(path) or path, html, charset=charset, path=path)

    def rendered(self, entry: Entry) -> Rendered | None:
        """What the collection says of a WARC file in its `archive` folder, whether it is packed as a WACZ or not."""
        collection, found, _ = f"/{self._own_name}/{entry.name}".rpartition("/archive/")
        if found and collection not in self._collections:
            self._collections = {collection: Rendered(self._collection_files(f"{collection}/"))}
        return self._collections[collection] if found else None

    def _collection_files(self, prefix: str) -> Iterator[Entry]:
        for entry in self.entries(SkipLog()):
            name = f"/{self._own_name}/{entry.name}".removeprefix(prefix)
            if name.startswith("archive/") or PAGE_LISTS.fullmatch(name):
                yield entry._replace(name=name)

    def _is_saved_once(self, url: str, html: bytes, place: Place | None) -> bool:
        """Authors build a site from a page that they saved, and all its pages then claim that page's URL."""
        return not saved_url(html[:HEAD_BYTES]) or (not place and self._saved_urls[url] == 1)

    @cached_property
    def _saved_urls(self) -> Counter[str | None]:
        urls: Counter[str | None] = Counter()
        with suppress(Damage):
            for entry in self.entries(SkipLog()):
                with suppress(Damage), as_damage(), closing(entry.open()) as file:
                    urls[saved_url(unpacked(file)[0])] += 1
        return urls

    @cached_property
    def _own_name(self) -> str:
        """A folder may itself be the one named for the host, or the `archive` of a collection."""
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
