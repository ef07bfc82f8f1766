"""A stream's lines, however the file was saved. A line past the limit is cut just past it."""

import io
import re
from collections.abc import Iterator
from typing import IO, Any

from webssl.records import SkipLog
from webssl.sources import limits
from webssl.sources.streams.byte_streams import BLOCK_BYTES, UTF16_MARKS, as_text

NOT_UTF8 = "files that are not UTF-8, read as Windows-1252; if their text is garbled, save them as UTF-8"
OLD_LINE_END = re.compile(r"(?<=\r)(?=[^\r\n])")


def bounded_lines(stream: IO[Any], newline: Any) -> Iterator[Any]:
    while line := stream.readline(limits.LINE_BYTES + 1):
        rest = line
        while len(line) > limits.LINE_BYTES and rest and not rest.endswith(newline):
            rest = stream.readline(BLOCK_BYTES)
        yield line


def byte_lines(head: bytes, stream: IO[bytes]) -> Iterator[bytes]:
    if head.startswith(UTF16_MARKS):  # what Windows PowerShell makes of redirected output
        text = io.TextIOWrapper(stream, "utf-16", errors="replace")
        return (line.encode() for line in bounded_lines(text, "\n"))
    return bounded_lines(stream, b"\n")


def text_lines(head: bytes, stream: IO[bytes], name: str, log: SkipLog) -> Iterator[str]:
    is_noted = False
    for line in byte_lines(head, stream):
        text, encoding = as_text(line)
        if not (is_noted or encoding.startswith("utf")):
            log.note(NOT_UTF8, name)
            is_noted = True
        yield from OLD_LINE_END.split(text) if text.find("\r", 0, -2) >= 0 else [text]
