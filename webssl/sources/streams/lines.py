"""A stream's lines, however the file was saved. A line past the limit is cut just past it."""

import io
from collections.abc import Iterator
from typing import IO, Any

from webssl.sources import limits
from webssl.sources.streams.byte_streams import BLOCK_BYTES, UTF16_MARKS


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
