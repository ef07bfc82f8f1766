"""An HTTP response, archived or saved with its headers, to a page or a redirect."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import urljoin

from webssl.records import Page, SkipLog
from webssl.sources import limits
from webssl.sources.http.codings import decoded_body
from webssl.sources.http.sniffing import BINARY, looks_like_html
from webssl.sources.items import Item, Redirect
from webssl.sources.streams.byte_streams import HEAD_BYTES, Damage

NOT_HTML = "not HTML"
ERROR_RESPONSES = "error responses"
HTML_TYPES = ("text/html", "application/xhtml+xml")
UNKNOWN_TYPES = ("", "application/octet-stream", "unknown/unknown", "application/unknown", "*/*", "no-type")

STATUS_LINE = re.compile(rb"\s{0,8}HTTP(?:/[\d.]*)? +(\d{3})\b")
BLANK_LINE = re.compile(rb"\n\r*\n")
FOLD = re.compile(r"\r?\n[ \t]+")
ANY_FIELD = re.compile(r"\n([^:\n]*):(.*)")
NEEDED_FIELD = re.compile(r"\n(content-(?:type|encoding|range)|transfer-encoding|location)[ \t]*:(.*)", re.I)
CHARSET = re.compile(r"charset\s*=\s*[\"']?([^\s;,\"']+)", re.I)
END_OF_TYPE = re.compile(r"[\s;,]")
FIELD_LINES = re.compile(rb"[A-Za-z][\w -]{0,60}:.*\n(?:[^<:\r\n]*:.*\n|[ \t]+[^\s<].*\n){0,200}")
USUAL_FIELDS = {"date", "server", "mime-version", "last-modified", "content-length", "set-cookie", "connection"}


class Head(NamedTuple):
    """A response's status and header fields, and the offset at which its body starts."""

    status: int
    fields: dict[str, str]
    size: int

    @property
    def media_type(self) -> str:
        return END_OF_TYPE.split(self.fields.get("content-type", ""), 1)[0].lower()

    @property
    def charset(self) -> str | None:
        found = CHARSET.search(self.fields.get("content-type", ""))
        return found[1] if found else None


def header_fields(block: bytes, wanted: re.Pattern[str] = ANY_FIELD) -> dict[str, str]:
    """The `Name: value` lines of an HTTP or WARC header, by lower-case name."""
    text = "\n" + block.decode(errors="backslashreplace")
    if "\n " in text or "\n\t" in text:
        text = "\n" + FOLD.sub(" ", text).lstrip()
    return {name.rstrip().lower(): value.strip() for name, value in wanted.findall(text)}


def http_head(data: bytes, start: int = 0) -> Head | None:
    """The head of the response that `data` begins with, if it begins with a status line."""
    head = None
    while (head is None or head.status < 200) and (status := STATUS_LINE.match(data, start)):
        blank = BLANK_LINE.search(data, status.end(), limits.HEADER_BYTES)
        start = blank.end() if blank else min(len(data), limits.HEADER_BYTES)
        head = Head(int(status[1]), header_fields(data[status.end() : start], NEEDED_FIELD), start)
    return head


def saved_head(data: bytes) -> Head:
    """The HTTP headers that a saved page begins with. Most have none, and some lack the status line."""
    head = http_head(data)
    while head and head.status // 100 == 3 and (following := http_head(data, head.size)):
        head = following  # curl -iL saves the head of each redirect too
    if head:
        return head
    if lines := FIELD_LINES.match(data, 0, limits.HEADER_BYTES):
        fields = header_fields(lines[0])
        if "content-type" in fields or len(USUAL_FIELDS & fields.keys()) > 1:
            return Head(200, fields, lines.end())
    return Head(200, {}, 0)


def text_without_headers(html: str) -> str:
    start = html[:HEAD_BYTES].encode()
    return html[len(start[: saved_head(start).size].decode()) :]


def why_no_page(url: str, head: Head, start: bytes) -> str | None:
    """Why a response that begins with `start` is not worth reading, if it is not."""
    if head.status // 100 == 3:
        return "redirects"
    if head.status // 100 != 2:
        return ERROR_RESPONSES
    if head.status == 206 and not head.fields.get("content-range", "").startswith("bytes 0-"):
        return "partial responses"
    if url.endswith("/robots.txt"):
        return "robots.txt"
    if head.media_type not in HTML_TYPES + UNKNOWN_TYPES or start.startswith(BINARY, head.size):
        return NOT_HTML
    return None


def redirect_in(url: str, head: Head) -> Iterator[Redirect]:
    if head.status // 100 == 3 and "location" in head.fields:
        try:
            yield Redirect(url, urljoin(url, head.fields["location"]))
        except ValueError:
            return


def page_in(url: str, head: Head, body: bytes, log: SkipLog) -> Iterator[Item]:
    """The page of a response that `why_no_page` let through, unless its body tells otherwise."""
    codings = f"{head.fields.get('content-encoding', '')} {head.fields.get('transfer-encoding', '')}"
    try:
        html = decoded_body(body, codings)
    except Damage:
        log.skip("a body that cannot be decompressed", url)
        return
    if html.startswith(BINARY) or not (head.media_type in HTML_TYPES or looks_like_html(html[:HEAD_BYTES], url)):
        log.skip(NOT_HTML)
    elif len(html) > limits.PAGE_BYTES:
        log.skip(limits.TOO_LARGE, url)
    elif not html:
        log.skip("empty responses")
    else:
        yield Page(url, html[saved_head(html).size :], charset=head.charset)
