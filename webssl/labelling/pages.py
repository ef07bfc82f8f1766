"""The pages that can be shown and searched. They are kept on disk, in a file that goes when the process does."""

import marshal
import re
import sqlite3
import threading
import unicodedata
from collections.abc import Iterable
from typing import Any

from webssl.features.terms.words import UNSPACED
from webssl.records import Page, ParsedPage

TABLES = """
    CREATE TABLE raw (url BLOB PRIMARY KEY, page BLOB);
    CREATE TABLE parsed (id INTEGER PRIMARY KEY, page BLOB);
    CREATE VIRTUAL TABLE words USING fts5(
        title, names, text, content='', tokenize="unicode61 remove_diacritics 2 categories 'L* N* M*'"
    );
"""
SEARCH = "SELECT rowid FROM words WHERE words MATCH ? ORDER BY bm25(words, 20, 5, 1)"
MOST_SEARCH_TERMS = 30
QUOTATION_MARKS = '"“”„«»「」'
TERM = re.compile(f"[{QUOTATION_MARKS}]([^{QUOTATION_MARKS}]*)[{QUOTATION_MARKS}]|([^\\s{QUOTATION_MARKS}]+)")


class PageStore:
    """Each page as it was crawled and as it was parsed, with a full-text index. A page's id is its place in `urls`.

    Examples
    --------
    >>> store = PageStore()
    >>> store.add_parsed([ParsedPage("a.html", text="Office hours"), ParsedPage("b.html", title="Office")])
    >>> store.search("OFFICE")
    ['b.html', 'a.html']
    """

    def __init__(self) -> None:
        self.urls: list[str] = []
        self.ids: dict[str, int] = {}
        self._titles: list[str] = []
        self._lock, self._indexing = threading.Lock(), threading.Lock()
        self._database = sqlite3.connect("", check_same_thread=False)  # no name: a private, temporary file
        self._database.executescript(TABLES)

    def add_parsed(self, pages: Iterable[ParsedPage]) -> None:
        for id, page in enumerate(pages, len(self.urls)):
            self.urls.append(page.url)
            self.ids[page.url] = id
            self._run("INSERT INTO parsed VALUES (?, ?)", id, marshal.dumps(tuple(page._replace(markup=""))))

    def add_raw(self, page: Page) -> Page:
        """Keep a page's HTML, and hand the page on."""
        self._run("INSERT OR IGNORE INTO raw VALUES (?, ?)", _key(page.url), marshal.dumps((page.html, page.charset)))
        return page

    def parsed(self, url: str) -> ParsedPage:
        [(packed,)] = self._run("SELECT page FROM parsed WHERE id = ?", self.ids[url])
        return ParsedPage._make(marshal.loads(packed))

    def raw(self, url: str) -> Page:
        found = self._run("SELECT page FROM raw WHERE url = ?", _key(url))
        html, charset = marshal.loads(found[0][0]) if found else ("", None)  # a source may change as it is read
        return Page(url, html, charset=charset)

    def search(self, query: str) -> list[str]:
        """The pages that hold every word and "quoted phrase", best first: before all, one with that title or URL."""
        self._index()
        terms = " ".join(f'"{_folded(term)}"' for term in search_terms(query))
        if not terms:
            return []
        found = self._run(SEARCH, terms) or self._run(SEARCH, f"{terms}*")  # the last word may be half typed
        typed = query.strip().strip(QUOTATION_MARKS)
        titles = {_folded(typed), _folded(query.strip())}
        found.sort(key=lambda row: self.urls[row[0]] != typed and self._titles[row[0]] not in titles)
        return [self.urls[id] for (id,) in found]

    def close(self) -> None:
        with self._lock:
            self._database.close()

    def _index(self) -> None:
        """At the first search, which the page makes as soon as the search box has the focus."""
        with self._indexing:
            for id, url in enumerate(self.urls[len(self._titles) :], len(self._titles)):
                page = self.parsed(url)
                columns = [page.title, " ".join([url, *page.anchors]), f"{page.description} {page.text}"]
                self._run(
                    "INSERT INTO words (rowid, title, names, text) VALUES (?, ?, ?, ?)", id, *map(_folded, columns)
                )
                self._titles.append(_folded(page.title))

    def _run(self, statement: str, *values: Any) -> list[Any]:
        with self._lock:
            return self._database.execute(statement, values).fetchall()


def search_terms(query: str) -> list[str]:
    terms = (phrase or word for phrase, word in TERM.findall(query))
    return [term for term in terms if re.search(r"[^\W_]", term)][:MOST_SEARCH_TERMS]


def _folded(text: str) -> str:
    if text.isascii():
        return text.lower().replace("\0", " ")
    # Turkish has an i with a dot and one without, in either case. A soft hyphen is not seen.
    text = unicodedata.normalize("NFKC", text).casefold().replace("i\u0307", "i").replace("ı", "i")
    text = UNSPACED.sub(lambda run: f" {' '.join(run[0])} ", text.replace("\u00ad", "").replace("\0", " "))
    return text.encode(errors="replace").decode().replace('"', " ")


def _key(url: str) -> bytes:
    return url.encode(errors="surrogatepass")
