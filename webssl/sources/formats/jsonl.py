"""JSON Lines: one `{"url": ..., "html": ..., "anchors": [...]}` a line, or "text" in place of "html"."""

import io
import re
from collections.abc import Iterable, Iterator
from typing import IO, Any

import orjson

from webssl.records import Page, SkipLog
from webssl.sources import limits
from webssl.sources.formats.detect import UTF16_MARKS, is_indented_json
from webssl.sources.formats.responses import text_without_headers
from webssl.sources.streams.byte_streams import BLOCK_BYTES, as_text

NOT_JSON = "lines that are not one whole JSON object"
NO_PAGE = 'lines without text under "url", and under "html" or "text"'
BAD_ANCHORS = 'lines whose "anchors" is not a list of strings'
LAST_COMMA = re.compile(r", *}[], \t]*$")  # left behind when a key is deleted by hand
RECORD_START = re.compile(r"[^][, \t\x1a\ufeff]")


def read_jsonl(head: bytes, stream: IO[bytes], name: str, log: SkipLog) -> Iterator[Page]:
    if head.startswith(UTF16_MARKS):  # what Windows PowerShell makes of redirected output
        text = io.TextIOWrapper(stream, "utf-16", errors="replace")
        lines: Iterator[bytes] = (line.encode() for line in bounded_lines(text, "\n"))
    else:
        lines = bounded_lines(stream, b"\n")
    return read_lines(_one_object_a_line(lines) if is_indented_json(head) else lines, name, 1, log)


def read_lines(lines: Iterable[bytes], name: str, first_line: int, log: SkipLog) -> Iterator[Page]:
    """The pages on some lines of the file `name`, the first of which is its line number `first_line`."""
    for number, line in enumerate(lines, first_line):
        if len(line) > limits.LINE_BYTES:
            log.skip(limits.TOO_LARGE, f"{name} line {number}")
            continue
        for record in _records(line):
            page = _page(record)
            if isinstance(page, Page):
                yield page
            else:
                log.skip(page, f"{name} line {number}")


def bounded_lines(stream: IO[Any], newline: Any) -> Iterator[Any]:
    """The lines, with any past the limit cut just past it."""
    while line := stream.readline(limits.LINE_BYTES + 1):
        rest = line
        while len(line) > limits.LINE_BYTES and rest and not rest.endswith(newline):
            rest = stream.readline(BLOCK_BYTES)
        yield line


def _one_object_a_line(lines: Iterable[bytes]) -> Iterator[bytes]:
    """Indented JSON with each object moved to its last line, which is the brace in line with its first."""
    start = bytearray()
    closing = b""
    for line in lines:
        if not start and line.rstrip().endswith(b"{"):
            closing = line[: len(line) - len(line.lstrip())] + b"}"
        if len(start) <= limits.LINE_BYTES and (start or line.rstrip().endswith(b"{")):
            start += line.strip()
        if start and not line.startswith(closing):
            yield b""
        else:
            yield bytes(start) or line
            start.clear()
    yield bytes(start)


def _records(line: bytes) -> list[Any]:
    try:
        record = orjson.loads(line)
    except orjson.JSONDecodeError:
        return [record for part in line.splitlines() for record in _lenient_records(as_text(part)[0])]
    return record if isinstance(record, list) else [record]


def _lenient_records(line: str) -> Iterator[Any]:
    """What orjson refuses and tools still write: a byte order mark, half an emoji, NaN, a part of a JSON array."""
    import json

    line = LAST_COMMA.sub("}", line)
    decoder, place = json.JSONDecoder(strict=False), 0
    try:
        while start := RECORD_START.search(line, place):
            record, place = decoder.raw_decode(line, start.start())
            yield json.loads(json.dumps(record, ensure_ascii=False).encode(errors="replace"))
            if not isinstance(record, dict):
                return
    except (ValueError, RecursionError):
        yield None


def _page(record: Any) -> Page | str:
    """A record's page, or the reason why it has none."""
    if not isinstance(record, dict):
        return NOT_JSON
    if "url" not in record or not ("html" in record or "text" in record):
        record = {key.strip().lower(): value for key, value in record.items()}
    url, html, anchors = record.get("url"), record.get("html"), record.get("anchors")
    text = record.get("text") if not html and isinstance(record.get("text"), str) else None
    html = html if text is None else ""
    if not (url and isinstance(url, str) and isinstance(html, str)):
        return NO_PAGE
    if len(text or html) > limits.PAGE_BYTES:
        return limits.TOO_LARGE
    if isinstance(anchors, str):
        anchors = [anchors]
    if anchors is not None and not (isinstance(anchors, list) and all(isinstance(text, str) for text in anchors)):
        return BAD_ANCHORS
    if html[:1].isalpha():
        html = text_without_headers(html)
    return Page(url, html, None if anchors is None else tuple(anchors), text=text)
