"""A row of a table to a page, whether the table is JSON Lines, CSV, Parquet or a DataFrame."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

from webssl.records import Page, SkipLog
from webssl.sources import limits
from webssl.sources.file import File
from webssl.sources.http.responses import NOT_HTML, text_without_headers
from webssl.sources.http.sniffing import looks_like_html
from webssl.sources.items import Keep
from webssl.sources.streams.byte_streams import HEAD_BYTES

NO_PAGE = 'rows without text under "url", and under "html" or "text"'
NO_COLUMNS = 'tables without the columns "url", and "html" or "text"'
BAD_ANCHORS = 'rows whose "anchors" is not a list of strings'
FAILED = "failed fetches"
ABOUT_PAGES = "tables that were taken for labels or for webssl's own output; if one is a crawl, name it as a source"

# What crawlers and data sets call each part, best first. Case and all but letters are ignored.
NAMES = {
    "url": ("url", "sourceurl", "pageurl", "uri", "warctargeturi", "link"),
    "html": ("rawhtml", "html", "htmlcontent"),
    "text": ("text", "markdown", "rawcontent", "pagecontent"),
    "content": ("content", "body"),
    "title": ("title",),
    "anchors": ("anchors",),
    "status": ("redirectedstatuscode", "statuscode", "httpstatus", "httpstatuscode", "status"),
    "success": ("success",),
    "error": ("error", "errormessage"),
    "nested": ("metadata", "meta", "crawl"),
    "label": ("label", "labels", "annotations", "annotationid", "viewid"),
    "score": ("confidence", "score"),
}
PAGES_COLUMNS = ("url", "title", "text", "anchors")
NOT_LETTERS = re.compile(r"[\W_]")

Row = dict[str, Any]
Rows = Iterable[tuple[int, Row | str]]  # each row with its number, or the reason why it cannot be read


class Layout(NamedTuple):
    """A table's own names for each part in `NAMES`."""

    url: tuple[str, ...]
    html: tuple[str, ...]
    text: tuple[str, ...]
    content: tuple[str, ...]
    title: tuple[str, ...]
    anchors: tuple[str, ...]
    status: tuple[str, ...]
    success: tuple[str, ...]
    error: tuple[str, ...]
    nested: tuple[str, ...]
    label: tuple[str, ...]
    score: tuple[str, ...]

    @property
    def contents(self) -> tuple[str, ...]:
        return self.html + self.text + self.content

    @property
    def holds_pages(self) -> bool:
        return bool((self.url or self.nested) and self.contents)

    @property
    def tells_of_failure(self) -> bool:
        return bool(self.status or self.success or self.error)

    @property
    def columns(self) -> list[str]:
        return list(chain.from_iterable(self))


@lru_cache(256)
def layout_of(columns: tuple[str, ...]) -> Layout:
    own = {NOT_LETTERS.sub("", column).lower(): column for column in reversed(columns) if isinstance(column, str)}
    return Layout(**{part: tuple(own[name] for name in names if name in own) for part, names in NAMES.items()})


def is_crawl(file: File, columns: Iterable[str]) -> bool:
    """Whether to read a table with these columns. Labels and results lie beside a crawl, and may quote its pages."""
    columns = tuple(columns)
    layout = layout_of(columns)
    if not layout.holds_pages:
        file.log.skip(*((NO_COLUMNS, file.name) if file.is_named else (NOT_HTML,)))
        return False
    if not file.is_named and (columns == PAGES_COLUMNS or (layout.label and (layout.score or not layout.html))):
        file.log.skip(ABOUT_PAGES, file.name)
        return False
    return True


def pages_in(rows: Rows, place: str, log: SkipLog, keep: Keep) -> Iterator[Page]:
    """The pages of these rows. One that is lost is named by `place` and its number."""
    for number, row in rows:
        page = row if isinstance(row, str) else page_of(row, keep)
        if isinstance(page, Page):
            yield page
        else:
            log.skip(page, None if page == FAILED else f"{place} {number}")


def page_of(row: Row, keep: Keep) -> Page | str:
    """A row's page, or the reason why it has none."""
    columns = {name: row[name] for name in keep.columns if name in row} if keep.columns else None
    layout = layout_of(tuple(row))
    if layout.nested:
        row = _with_nested(row, layout)
        layout = layout_of(tuple(row))
    url = _cell(row, layout.url)
    html, text = _content(row, layout)
    if layout.tells_of_failure and _has_failed(row, layout, bool(html or text)):
        return FAILED
    if not (url and isinstance(url, str)) or (html is None and text is None):
        return NO_PAGE
    if len(html or text or "") > limits.PAGE_BYTES:
        return limits.TOO_LARGE
    anchors = row[layout.anchors[0]] if layout.anchors else None
    if anchors is not None:
        anchors = (anchors,) if isinstance(anchors, str) else anchors
        if not _are_strings(anchors):
            return BAD_ANCHORS
        anchors = tuple(anchors)
    if html or text is None:
        html = text_without_headers(html) if isinstance(html, str) and html[:1].isalpha() else html
        return Page(url, html or "", anchors, columns=columns)
    return Page(url, "", anchors, text=text, title=_string(_cell(row, layout.title)) or "", columns=columns)


def _cell(row: Row, names: tuple[str, ...]) -> Any:
    """The first of these cells that is not empty, or else an empty one. Scrapy's loaders put each value in a list."""
    found = None
    for name in names:
        value = row[name]
        if isinstance(value, list):
            value = value[0] if len(value) == 1 else value or None
        if value:
            return value
        found = value if found is None else found
    return found


def _content(row: Row, layout: Layout) -> tuple[str | bytes | None, str | None]:
    """A row's HTML and its plain text. Only a column whose name says neither is judged by what it holds."""
    html = _cell(row, layout.html)
    html = html if isinstance(html, (str, bytes)) else _string(html)
    if html:
        return html, None
    text = _string(_cell(row, layout.text))
    if not text and (content := _string(_cell(row, layout.content))):
        return (content, None) if looks_like_html(content[:HEAD_BYTES].encode()) else (None, content)
    return html, text


def _string(value: Any) -> str | None:
    if isinstance(value, str):
        return value
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return "\n".join(value) if _are_strings(value) else None


def _are_strings(value: Any) -> bool:
    return isinstance(value, (list, tuple)) and all(isinstance(text, str) for text in value)


def _with_nested(row: Row, layout: Layout) -> Row:
    """Firecrawl, Apify and datatrove keep the URL, the status or the title one level down."""
    row = dict(row)
    for inner in (row[name] for name in layout.nested if isinstance(row[name], dict)):
        below = layout_of(tuple(inner))
        if not layout.url:
            row["url"] = inner.get("sourceURL") or _cell(inner, below.url) or row.get("url")
        if not layout.title:
            row["title"] = _cell(inner, below.title) or row.get("title")
        if not layout.status:
            row["status"] = _cell(inner, below.status) or row.get("status")
    return row


def _has_failed(row: Row, layout: Layout, has_content: bool) -> bool:
    success, status = str(_cell(row, layout.success)).lower(), str(_cell(row, layout.status)).lower()
    if success in ("false", "0") or status in ("failed", "error"):
        return True
    if re.match(r"[4-9]\d\d\b", status):
        return True
    if re.match(r"3\d\d\b", status):
        return success not in ("true", "1")  # Crawl4AI gives the first status, with the page that it led to
    return not has_content and bool(_cell(row, layout.error))
