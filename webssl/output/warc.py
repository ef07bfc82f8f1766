"""Pages to the records of a .warc.gz file. Each record is a gzip member of its own, as the standard advises."""

import io
import re
import zlib
from typing import Any
from urllib.parse import quote

from webssl import __version__
from webssl.records import Page

GZIP_LEVEL = 4  # on pages, within a tenth of the size at the usual 6, in half of the time
GZIP_FRAMING = 16 + zlib.MAX_WBITS
SOFTWARE = "software: webssl"
NOT_IN_A_HEADER = re.compile(r"[\s\x00-\x1f\x7f]")


def first_record() -> bytes:
    about = f"{SOFTWARE} {__version__}\r\nformat: WARC File Format 1.0\r\n"
    return _gzipped(_new_record("warcinfo", "", "application/warc-fields", about.encode()))


def page_record(page: Page) -> bytes:
    """The record that the page came in, or a new one. That is no `response`, as we never saw its HTTP headers."""
    if page.record:
        return _gzipped(page.record)
    url = NOT_IN_A_HEADER.sub(lambda found: quote(found[0]), page.url)
    content = page.html or page.text or ""
    kind, media_type = ("resource", "text/html") if page.html else ("conversion", "text/plain")
    if isinstance(content, str):
        return _gzipped(_new_record(kind, url, f"{media_type}; charset=utf-8", content.encode(errors="replace")))
    charset = f"; charset={quote(page.charset)}" if page.charset else ""
    return _gzipped(_new_record(kind, url, media_type + charset, content))


def _new_record(kind: str, url: str, content_type: str, content: bytes) -> bytes:
    from warcio.warcwriter import BufferWARCWriter

    writer: Any = BufferWARCWriter(gzip=False)
    record = writer.create_warc_record(url, kind, io.BytesIO(content), len(content), content_type)
    writer.write_record(record)
    return bytes(writer.get_contents())


def _gzipped(record: bytes) -> bytes:
    return zlib.compress(record, GZIP_LEVEL, GZIP_FRAMING)
