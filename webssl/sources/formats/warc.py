"""WARC files (ISO 28500), WET files among them, and the capture that a WARC or an ARC record holds.

Records are framed here and not by warcio, which raises nothing on a cut-off file, refuses a file that was gzipped
whole and reads header lines of any length. It is slower too (benchmarks/readers.py).
"""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import IO, NamedTuple

from webssl.records import Page, SkipLog
from webssl.sources import limits
from webssl.sources.file import File
from webssl.sources.http.responses import (
    HTML_TYPES,
    NOT_HTML,
    Head,
    header_fields,
    http_head,
    page_in,
    redirect_in,
    why_no_page,
)
from webssl.sources.items import Item, Redirect
from webssl.sources.streams.byte_streams import CUT_OFF, Damage, as_damage, discard, read_exactly

# Crawlers file their own logs and screenshots as resources under these schemes.
CRAWLER_SCHEMES = ("metadata:", "urn:", "dns:")
SEGMENTS_BYTES = limits.HEADER_BYTES + limits.PAGE_BYTES
WRONG_LENGTH = "a record is not as long as its header says"
WARC_START = re.compile(rb"\s*WARC/\d")
RENDERED_TEXT = re.compile(r"urn:text(?:Final)?:(.+)")
END_OF_RECORD = b"\r\n\r\n"
DIGESTS_REMEMBERED = 200_000


class Header(NamedTuple):
    """A record's header as it was written, its fields, and the length of the block that follows."""

    raw: bytes
    fields: dict[str, str]
    length: int


def is_warc(head: bytes, name: str) -> bool:
    return bool(WARC_START.match(head))


def read_warc(file: File) -> Iterator[Item]:
    stream, log, segments = file.stream, file.log, _Segments()
    originals: dict[str, str] = {}
    for raw, fields, length in _headers(stream):
        if file.keep.redirects:
            _link_revisit(fields, originals)
        if "warc-segment-number" in fields:
            yield from segments.add(fields, _read_start(stream, length, SEGMENTS_BYTES), log)
        elif file.keep.records and length <= SEGMENTS_BYTES:
            block = read_exactly(stream, length)
            for item in _read_record(io.BytesIO(block), fields, length, log):
                yield replace(item, record=b"".join([raw, block, END_OF_RECORD])) if isinstance(item, Page) else item
        else:
            yield from _read_record(stream, fields, length, log)
    segments.abandon(log)


def rendered_texts(stream: IO[bytes]) -> Iterator[tuple[str, str]]:
    """The URL and the text of each page that Browsertrix rendered."""
    for _, fields, length in _headers(stream):
        found = RENDERED_TEXT.fullmatch(_target(fields))
        block = _read_start(stream, length, limits.PAGE_BYTES if found else 0)
        if found:
            yield found[1], block.decode(errors="replace")


def _headers(stream: IO[bytes]) -> Iterator[Header]:
    """The caller consumes each record's block before it asks for the next header."""
    while line := next_line(stream):
        if not line.startswith(b"WARC/"):
            raise Damage(CUT_OFF if b"WARC/".startswith(line) else WRONG_LENGTH)
        raw = bytearray(line)
        while line not in (b"\r\n", b"\n"):
            raw += (line := stream.readline(limits.HEADER_BYTES))
            if len(raw) >= limits.HEADER_BYTES:
                raise Damage("a record's header does not end")
            if not line:
                raise Damage(CUT_OFF)
        fields = header_fields(bytes(raw))
        yield Header(bytes(raw), fields, record_length(fields.get("content-length", "missing")))


def _link_revisit(fields: dict[str, str], originals: dict[str, str]) -> None:
    """Before WARC 1.1, a revisit names its original only by a digest or a record's id. Give it the URL too."""
    kind = fields.get("warc-type")
    if kind == "revisit":
        known = originals.get(fields.get("warc-refers-to", "")) or originals.get(fields.get("warc-payload-digest", ""))
        fields.setdefault("warc-refers-to-target-uri", known or "")
    elif kind in ("response", "resource") and len(originals) < DIGESTS_REMEMBERED:
        for key in filter(None, (fields.get("warc-record-id"), fields.get("warc-payload-digest"))):
            originals.setdefault(key, fields.get("warc-target-uri", ""))


class _Segments:
    """A record that was written in several, put together again."""

    def __init__(self) -> None:
        self._fields: dict[str, str] = {}
        self._block = bytearray()

    def add(self, fields: dict[str, str], block: bytes, log: SkipLog) -> Iterator[Item]:
        if fields["warc-segment-number"] == "1":
            self.abandon(log)
            self._fields = fields
        elif fields.get("warc-segment-origin-id") != self._fields.get("warc-record-id", ""):
            log.skip("continuation records")
            return
        self._block += block[: SEGMENTS_BYTES - len(self._block)]
        if "warc-segment-total-length" in fields:
            yield from _read_record(io.BytesIO(self._block), self._fields, len(self._block), log)
            self._fields, self._block = {}, bytearray()

    def abandon(self, log: SkipLog) -> None:
        if self._fields:
            log.skip("records that go on in another file", _target(self._fields))
        self._fields, self._block = {}, bytearray()


def next_line(stream: IO[bytes]) -> bytes:
    """The line after the blank ones that part two records, or nothing at the end of the file."""
    for _ in range(limits.HEADER_BYTES):
        line = stream.readline(limits.HEADER_BYTES)
        if not line or line.strip(b"\r\n\0 "):
            return line
    raise Damage("it holds endless blank lines")


def record_length(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 20):
        raise Damage(f"a record's length is {text[:20]!r}, not a count of bytes")
    return int(text)


def read_capture(stream: IO[bytes], url: str, length: int, content_type: str, log: SkipLog) -> Iterator[Item]:
    """Consume a block of `length` bytes: an HTTP response, or else bare content of `content_type`."""
    start = read_exactly(stream, min(length, limits.HEADER_BYTES))
    head = http_head(start) or Head(200, {"content-type": _bare_type(content_type)}, 0)
    reason = why_no_page(url, head, start)
    if reason or length - head.size > limits.PAGE_BYTES:
        discard(stream, length - len(start))
        _count(reason, url, head, log)
        yield from redirect_in(url, head)
    else:
        yield from page_in(url, head, start[head.size :] + read_exactly(stream, length - len(start)), log)


def _bare_type(content_type: str) -> str:
    # An HTTP/0.9 response is all body, and says nothing of its type.
    return "" if content_type.startswith("application/http") else content_type


def _count(reason: str | None, url: str, head: Head, log: SkipLog) -> None:
    if reason is None and head.media_type in HTML_TYPES:
        log.skip(limits.TOO_LARGE, url)
    else:
        log.skip(reason or NOT_HTML)


def _read_record(stream: IO[bytes], fields: dict[str, str], length: int, log: SkipLog) -> Iterator[Item]:
    kind = fields.get("warc-type", "untyped").lower()
    url, content_type = _target(fields), fields.get("content-type", "")
    is_page = url and not url.startswith(CRAWLER_SCHEMES)
    if is_page and kind == "conversion" and content_type.lower().startswith("text/plain"):
        yield from _read_text(stream, url, length, content_type, log)
    elif is_page and kind in ("response", "resource", "conversion"):
        yield from read_capture(stream, url, length, content_type, log)
    else:
        start = _read_start(stream, length, limits.HEADER_BYTES)
        log.skip(f"{kind[:20]} records")
        if kind == "revisit":
            yield from _revisited(url, _target(fields, "warc-refers-to-target-uri"), http_head(start))


def _read_text(stream: IO[bytes], url: str, length: int, content_type: str, log: SkipLog) -> Iterator[Page]:
    block = _read_start(stream, length, limits.PAGE_BYTES)
    if length > limits.PAGE_BYTES:
        log.skip(limits.TOO_LARGE, url)
        return
    try:
        text = block.decode(Head(200, {"content-type": content_type}, 0).charset or "utf-8", "replace")
    except (LookupError, ValueError):  # a charset that does not exist counts as none
        text = block.decode(errors="replace")
    yield Page(url, text=text)


def _revisited(url: str, original: str, head: Head | None) -> Iterator[Redirect]:
    """A revisit is one more way to the page that has its content."""
    if head and head.status != 304 and head.status // 100 != 2:
        # Redirects all have the same empty body, so crawlers that avoid duplicates store most as revisits.
        yield from redirect_in(url, head)
    elif original and original != url:
        yield Redirect(url, original)


def _read_start(stream: IO[bytes], length: int, kept: int) -> bytes:
    """Consume a block, and give its first bytes."""
    start = read_exactly(stream, min(length, kept))
    discard(stream, length - len(start))
    return start


def _target(fields: dict[str, str], name: str = "warc-target-uri") -> str:
    url = fields.get(name, "")
    if url.startswith("=?"):  # the standard allows the encoded words of email
        from email.header import decode_header, make_header

        with as_damage():
            url = str(make_header(decode_header(url))).encode(errors="replace").decode()
    return url[1:-1] if url.startswith("<") and url.endswith(">") else url
