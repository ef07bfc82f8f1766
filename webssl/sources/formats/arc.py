"""ARC files, the Internet Archive's format before WARC, in versions 1 and 2."""

import re
from collections.abc import Iterator

from webssl.sources.file import File
from webssl.sources.formats.warc import WRONG_LENGTH, next_line, read_capture, record_length
from webssl.sources.items import Item
from webssl.sources.streams.byte_streams import CUT_OFF, Damage, discard

# URL, address, date and content type come first and the length last. Old crawlers left spaces in URLs.
RECORD_LINE = re.compile(r"(.+?) \S{1,64} \d{8,20} (\S+) (?:.* )?(\S+)")


def is_arc(head: bytes, name: str) -> bool:
    return head.startswith(b"filedesc://")


def read_arc(file: File) -> Iterator[Item]:
    stream, log = file.stream, file.log
    while line := next_line(stream):
        if not line.endswith(b"\n"):
            raise Damage(CUT_OFF)
        record = RECORD_LINE.fullmatch(line.decode(errors="backslashreplace").strip())
        if not record:
            raise Damage(WRONG_LENGTH)
        url, content_type, length = record[1], record[2], record_length(record[3])
        if url.startswith("filedesc:"):
            discard(stream, length)
        else:
            yield from read_capture(stream, url, length, content_type, log)
