"""WARC files (ISO 28500), and the capture that a WARC or an ARC record holds."""

import io
from collections.abc import Iterator
from typing import IO

from webssl.records import SkipLog
from webssl.sources import limits
from webssl.sources.formats.responses import (
    HTML_TYPES,
    NOT_HTML,
    Head,
    header_fields,
    http_head,
    page_in,
    redirect_in,
    why_no_page,
)
from webssl.sources.items import Item
from webssl.sources.streams.byte_streams import CUT_OFF, Damage, as_damage, discard, read_exactly

# Crawlers file their own logs and screenshots as resources under these schemes.
CRAWLER_SCHEMES = ("metadata:", "urn:", "dns:")
SEGMENTS_BYTES = limits.HEADER_BYTES + limits.PAGE_BYTES
WRONG_LENGTH = "a record is not as long as its header says"


def read_warc(stream: IO[bytes], log: SkipLog) -> Iterator[Item]:
    segments = _Segments()
    while line := next_line(stream):
        if not line.startswith(b"WARC/"):
            raise Damage(CUT_OFF if b"WARC/".startswith(line) else WRONG_LENGTH)
        fields = _read_header(stream)
        length = record_length(fields.get("content-length", "missing"))
        if "warc-segment-number" in fields:
            yield from segments.add(fields, _read_start(stream, length, SEGMENTS_BYTES), log)
        else:
            yield from _read_record(stream, fields, length, log)
    segments.abandon(log)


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


def _read_header(stream: IO[bytes]) -> dict[str, str]:
    block = bytearray()
    while (line := stream.readline(limits.HEADER_BYTES)) not in (b"\r\n", b"\n"):
        block += line
        if len(block) >= limits.HEADER_BYTES:
            raise Damage("a record's header does not end")
        if not line:
            raise Damage(CUT_OFF)
    return header_fields(bytes(block))


def _read_record(stream: IO[bytes], fields: dict[str, str], length: int, log: SkipLog) -> Iterator[Item]:
    kind = fields.get("warc-type", "untyped").lower()
    url = _target(fields)
    if kind in ("response", "resource") and url and not url.startswith(CRAWLER_SCHEMES):
        yield from read_capture(stream, url, length, fields.get("content-type", ""), log)
        return
    start = _read_start(stream, length, limits.HEADER_BYTES)
    log.skip(f"{kind[:20]} records")
    # Redirects all have the same empty body, so crawlers that avoid duplicates store most as revisits.
    if kind == "revisit" and (head := http_head(start)):
        yield from redirect_in(url, head)


def _read_start(stream: IO[bytes], length: int, kept: int) -> bytes:
    """Consume a block, and give its first bytes."""
    start = read_exactly(stream, min(length, kept))
    discard(stream, length - len(start))
    return start


def _target(fields: dict[str, str]) -> str:
    url = fields.get("warc-target-uri", "")
    if url.startswith("=?"):  # the standard allows the encoded words of email
        from email.header import decode_header, make_header

        with as_damage():
            url = str(make_header(decode_header(url))).encode(errors="replace").decode()
    return url[1:-1] if url.startswith("<") and url.endswith(">") else url
