"""The join that turns a crawl's links into each page's anchors. It runs in SQLite, so memory stays flat."""

import sqlite3
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import orjson

from webssl.parse.html import Links

MOST_ANCHORS = 5000  # a page in a site's menu is linked from every other page, always in the same words

Outgoing = tuple[int, str, str]  # a page's id, its URL, and its packed links

SCHEMA = """
PRAGMA page_size = 16384; -- a row of links should fit in one
CREATE TABLE pages (id INTEGER PRIMARY KEY, url BLOB UNIQUE, path BLOB, key TEXT, wants_anchors INTEGER);
CREATE TABLE links (source INTEGER PRIMARY KEY, texts_by_target TEXT);
CREATE TABLE sources (url BLOB, id INTEGER);
CREATE TABLE ranks (rank INTEGER PRIMARY KEY, source INTEGER);
CREATE TABLE redirects (target TEXT, origin TEXT, PRIMARY KEY (target, origin)) WITHOUT ROWID;
CREATE TABLE names (key TEXT, page INTEGER, PRIMARY KEY (key, page)) WITHOUT ROWID;
CREATE TABLE anchors (page INTEGER, rank INTEGER, key TEXT, texts TEXT, PRIMARY KEY (page, rank, key)) WITHOUT ROWID;
"""

JOIN = """
-- A page answers to its own key, and to every key that redirects to it, in any number of hops.
CREATE INDEX pages_by_key ON pages (key);
INSERT INTO names SELECT key, id FROM pages WHERE wants_anchors ORDER BY key, id;
WITH RECURSIVE known (key, page) AS (
    SELECT key, page FROM names WHERE key IN (SELECT target FROM redirects)
    UNION
    SELECT origin, page FROM known JOIN redirects ON target = known.key
    WHERE NOT EXISTS (SELECT 1 FROM pages WHERE pages.key = origin)
)
INSERT OR IGNORE INTO names SELECT key, page FROM known;

-- Anchors follow the URLs of the pages that hold them, so that a limit keeps the same ones in any order of the crawl.
INSERT INTO ranks (source) SELECT id FROM sources ORDER BY url, id;
INSERT OR IGNORE INTO anchors
SELECT page, rank, link.key, link.value
FROM ranks CROSS JOIN links USING (source) CROSS JOIN json_each(texts_by_target) AS link
    CROSS JOIN names ON names.key = link.key
WHERE page != source
ORDER BY page, rank;
"""


class PageEntry(NamedTuple):
    """What the join needs to know of one page. Ids grow in input order."""

    id: int
    url: str
    path: str | None
    key: str
    wants_anchors: bool


def pack_links(links: Links) -> str:
    """A page's links as one JSON object, which SQLite unpacks far faster than Python could insert rows."""
    return orjson.dumps(links).decode()


def unpack_links(packed: str) -> Links:
    return orjson.loads(packed)


class LinkIndex:
    """Add pages, links and redirects; `join`; then ask for `anchors`."""

    def __init__(self, path: Path) -> None:
        is_new = not path.exists()
        self._database = sqlite3.connect(path)
        self._database.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")  # it can be made again
        if is_new:
            self._database.executescript(SCHEMA)

    def add_pages(self, entries: list[PageEntry]) -> set[int]:
        """Add pages in input order, and give the ids of those whose URL was new."""
        if not entries:
            return set()
        rows = [(id, _bytes(url), path and _bytes(path), key, wants) for id, url, path, key, wants in entries]
        self._database.executemany("INSERT OR IGNORE INTO pages VALUES (?, ?, ?, ?, ?)", rows)
        return set(self._ids(range(entries[0].id, entries[-1].id + 1)))

    def add_links(self, outgoing: list[Outgoing]) -> None:
        self._database.executemany("INSERT INTO links VALUES (?, ?)", [(id, packed) for id, _, packed in outgoing])
        self._database.executemany("INSERT INTO sources VALUES (?, ?)", [(_bytes(url), id) for id, url, _ in outgoing])

    def add_redirects(self, keys: Iterable[tuple[str, str]]) -> None:
        self._database.executemany("INSERT OR IGNORE INTO redirects (origin, target) VALUES (?, ?)", keys)

    def join(self) -> None:
        # Python hears Ctrl-C only while it runs, so SQLite is to call it now and then.
        self._database.set_progress_handler(lambda: None, 5_000_000)
        try:
            self._database.executescript(JOIN)
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_INTERRUPT:
                raise KeyboardInterrupt from None
            raise

    def names(self) -> Iterator[tuple[str, str | None]]:
        """Each page's URL and path, in input order."""
        for url, path in self._database.execute("SELECT url, path FROM pages ORDER BY id"):
            yield url.decode(errors="surrogatepass"), path and path.decode(errors="surrogatepass")

    def anchors(self, ids: range) -> dict[int, tuple[str, ...]]:
        """For each page in a range of ids, the text of each link to it, by the URL of the page that holds it."""
        query = "SELECT id, EXISTS (SELECT 1 FROM anchors WHERE page = id) FROM pages WHERE id >= ? AND id < ?"
        rows = self._database.execute(query, (ids.start, ids.stop))
        return {id: self._anchors(id) if is_linked else () for id, is_linked in rows}

    def close(self) -> None:
        self._database.commit()
        self._database.close()

    def __len__(self) -> int:
        return self._database.execute("SELECT count(*) FROM pages").fetchone()[0]

    def _ids(self, ids: range) -> list[int]:
        rows = self._database.execute("SELECT id FROM pages WHERE id >= ? AND id < ?", (ids.start, ids.stop))
        return [id for (id,) in rows]

    def _anchors(self, page: int) -> tuple[str, ...]:
        query = "SELECT texts FROM anchors WHERE page = ? ORDER BY rank, key LIMIT ?"
        rows = self._database.execute(query, (page, MOST_ANCHORS))
        texts = (" ".join(text.split()) for (packed,) in rows for text in orjson.loads(packed))
        return tuple(islice(texts, MOST_ANCHORS))


def _bytes(name: str) -> bytes:
    # A file's name need not be valid Unicode, and SQLite's text must be.
    return name.encode(errors="surrogatepass")
