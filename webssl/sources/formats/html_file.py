"""A file that is one page."""

import html
import re
from collections.abc import Iterator

from webssl.records import Page
from webssl.sources import limits
from webssl.sources.file import File
from webssl.sources.http.responses import saved_head, why_no_page
from webssl.sources.http.sniffing import BINARY, HTML_NAME, ascii_view, looks_like_html
from webssl.sources.streams.byte_streams import read_up_to

SAVED_AS_HTML = re.compile(rb"(HTTP[/ ].*\n)?([\w -]+:.*\n)*?content-type: *text/html", re.I)
SAVED_FROM = re.compile(
    rb"<(?:!--\s*(?:Page saved with SingleFile\s+url: "
    rb"|saved from url=\(\d{4}\)"  # Chrome, Edge and Internet Explorer
    rb"|Saved from (?=\S+ at \S+ using monolith))"
    rb'|meta name="savepage-url" content="'
    rb'|html [^<>]{0,500}data-scrapbook-source=")'
    rb'(https?://[^\s"<>]+?)(?:-->|[\s"])'
)


def is_html(head: bytes, name: str) -> bool:
    if HTML_NAME.search(name):
        return not head.startswith(BINARY)
    return bool(SAVED_AS_HTML.match(head)) or looks_like_html(head, name)


def read_html(file: File) -> Iterator[Page]:
    """The file's page, without any saved HTTP headers."""
    data = read_up_to(file.stream, limits.PAGE_BYTES + 1)
    head = saved_head(data)
    if len(data) > limits.PAGE_BYTES:
        file.log.skip(limits.TOO_LARGE, file.name)
    elif not data:
        file.log.skip("empty files", file.name)
    elif reason := why_no_page(file.name, head, data):
        file.log.skip(reason)
    else:
        url = saved_url(file.head)
        yield Page(url or file.name, data[head.size :], charset=head.charset, path=file.name if url else None)


def saved_url(head: bytes) -> str | None:
    """Where a browser or its extension says that it saved this page from."""
    found = SAVED_FROM.search(ascii_view(head))
    if not found:
        return None
    url = found[1].decode(errors="backslashreplace")
    return url if found[0].startswith(b"<!--") else html.unescape(url)
