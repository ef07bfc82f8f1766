"""JSON Lines, with a page on each line, and JSON that holds such objects in an array."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

import orjson

from webssl.records import Page, SkipLog
from webssl.sources import limits
from webssl.sources.file import File
from webssl.sources.http.sniffing import ascii_view
from webssl.sources.items import USUAL, Keep
from webssl.sources.rows import Row, is_crawl, layout_of, pages_in
from webssl.sources.streams.byte_streams import UTF16_MARKS
from webssl.sources.streams.lines import byte_lines
from webssl.sources.streams.text import decoded
from webssl.sources.walls import noting_walls

NOT_JSON = "lines that are not one whole JSON object"
JSONL_NAME = re.compile(r"\.(jsonl|ndjson|jl|jsonlines)(\.(gz|bz2|xz|zst))?$", re.I)
JSON_START = re.compile(rb'[\s\[]*\{\s*"')
INDENTED_JSON = re.compile(rb'[\s\[]*\{[ \r]*\n\s*"')
CRAWLERS_KEY = re.compile(rb'"(html|rawHtml|markdown)"\s*:\s*\[?\s*"')
LAST_COMMA = re.compile(r", *}[], \t]*$")  # left behind when a key is deleted by hand
RECORD_START = re.compile(r"[^][, \t\x1a\ufeff]")
WRAPPERS = ("data", "results", "items", "pages")  # under which a service's answer holds its pages


def is_jsonl(head: bytes, name: str) -> bool:
    return bool(JSON_START.match(ascii_view(head)) or JSONL_NAME.search(name))


def has_plain_lines(head: bytes) -> bool:
    """Whether each line can be read without those before it."""
    return not (head.startswith(UTF16_MARKS) or INDENTED_JSON.match(ascii_view(head)))


def read_jsonl(file: File) -> Iterator[Page]:
    lines = byte_lines(file.head, file.stream)
    rows = rows_on(_one_object_a_line(lines) if INDENTED_JSON.match(ascii_view(file.head)) else lines, 1)
    first = list(islice(rows, 1))
    if file.is_named or not first or _may_begin_a_crawl(file, first[0][1]):
        yield from pages_in(chain(first, rows), f"{file.name} line", file.log, file.keep)


def read_lines(lines: Iterable[bytes], name: str, first_line: int, log: SkipLog, keep: Keep = USUAL) -> Iterator[Page]:
    """The pages on some lines of the file `name`, the first of which is its line number `first_line`."""
    return noting_walls(pages_in(rows_on(lines, first_line), f"{name} line", log, keep), log)


def rows_on(lines: Iterable[bytes], first_line: int) -> Iterator[tuple[int, Row | str]]:
    for number, line in enumerate(lines, first_line):
        if len(line) > limits.LINE_BYTES:
            yield number, limits.TOO_LARGE
            continue
        for record in _records(line):
            for row in (record,) if isinstance(record, dict) and "url" in record else _unwrapped(record):
                yield number, row if isinstance(row, dict) else NOT_JSON


def _may_begin_a_crawl(file: File, row: Row | str) -> bool:
    """A crawl's first line may be a bad one or a failed fetch, and then says nothing against the others."""
    if isinstance(row, str):
        return True
    layout = layout_of(tuple(row))
    if not layout.holds_pages and (layout.tells_of_failure or (JSONL_NAME.search(file.name) and not layout.label)):
        return True
    return is_crawl(file, row)


def _unwrapped(record: Any) -> list[Any]:
    if isinstance(record, dict) and not layout_of(tuple(record)).holds_pages:
        if record.get("format") == "json-pages-1.0":  # the first line of Browsertrix's list of pages
            return []
        for inner in map(record.get, WRAPPERS):
            if isinstance(inner, list) or (isinstance(inner, dict) and "success" in record):
                return inner if isinstance(inner, list) else [inner]
    return [record]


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
        return [record for part in line.splitlines() for record in _lenient_records(decoded(part)[0])]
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
