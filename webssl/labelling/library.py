"""The pages that can be shown and searched. They are kept on disk, in a file that goes when the process does."""

import marshal
import sqlite3
import threading
import unicodedata
from collections.abc import Iterable, Iterator
from typing import Any

from webssl.records import Page, ParsedPage

TABLES = """
    CREATE TABLE html (url BLOB PRIMARY KEY, page BLOB);
    CREATE TABLE parsed (id INTEGER PRIMARY KEY, page BLOB);
    CREATE TABLE words (id INTEGER PRIMARY KEY, names BLOB, everything BLOB);
"""
MOST_SEARCH_WORDS = 20


class Library:
    """Each page's HTML and parsed text. A page's id is its place in `urls`.

    Examples
    --------
    >>> library = Library()
    >>> library.add_parsed([ParsedPage("a.html", text="Office hours"), ParsedPage("b.html", title="Office")])
    >>> library.search("OFFICE")
    [1, 0]
    """

    def __init__(self) -> None:
        self.urls: list[str] = []
        self.ids: dict[str, int] = {}
        self._lock = threading.Lock()
        self._database = sqlite3.connect("", check_same_thread=False)  # no name: a private, temporary file
        self._database.executescript(TABLES)

    def add_parsed(self, pages: Iterable[ParsedPage]) -> None:
        for id, page in enumerate(pages, len(self.urls)):
            self.urls.append(page.url)
            self.ids[page.url] = id
            names = _folded(" ".join([page.url, page.title, *page.anchors]))
            self._run("INSERT INTO parsed VALUES (?, ?)", id, marshal.dumps(tuple(page._replace(markup=""))))
            self._run("INSERT INTO words VALUES (?, ?, ?)", id, names, names + b" " + _folded(page.text))

    def add_html(self, page: Page) -> Page:
        """Keep a page's HTML, and hand the page on."""
        self._run("INSERT INTO html VALUES (?, ?)", _bytes(page.url), marshal.dumps((page.html, page.charset)))
        return page

    def parsed(self, id: int) -> ParsedPage:
        [(packed,)] = self._run("SELECT page FROM parsed WHERE id = ?", id)
        return ParsedPage._make(marshal.loads(packed))

    def page(self, id: int) -> Page:
        found = self._run("SELECT page FROM html WHERE url = ?", _bytes(self.urls[id]))
        html, charset = marshal.loads(found[0][0]) if found else ("", None)  # a source may change as it is read
        return Page(self.urls[id], html, charset=charset)

    def search(self, query: str) -> list[int]:
        """The pages that hold every word. Those with the words in their URL, title or anchors come first."""
        words = _folded(query).split()[:MOST_SEARCH_WORDS]
        if not words:
            return []
        everywhere = " AND ".join(_tests("everything", len(words)))
        in_names = " + ".join(_tests("names", len(words)))
        return [id for (id,) in self._run(f"SELECT id FROM words WHERE {everywhere} ORDER BY {in_names} DESC", *words)]

    def close(self) -> None:
        with self._lock:
            self._database.close()

    def _run(self, statement: str, *values: Any) -> list[Any]:
        with self._lock:
            return self._database.execute(statement, values).fetchall()


def _tests(column: str, words: int) -> Iterator[str]:
    return (f"(instr({column}, ?{number}) > 0)" for number in range(1, words + 1))


def _folded(text: str) -> bytes:
    # Turkish has an i with a dot and one without, in either case. A soft hyphen is not seen.
    folded = text.casefold().replace("i\u0307", "i").replace("ı", "i").replace("\u00ad", "")
    return _bytes(unicodedata.normalize("NFC", folded))


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogatepass")
