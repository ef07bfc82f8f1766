"""The formats that hold pages. A new one takes a file in this folder and a line in `FORMATS`."""

from collections.abc import Callable, Iterator
from enum import Enum, auto
from typing import NamedTuple

from webssl.sources.file import File
from webssl.sources.formats import arc, browsertrix, csv_file, html_file, jsonl, mhtml, parquet, warc
from webssl.sources.items import Item


class Role(Enum):
    """What becomes of a file that is met in a folder."""

    CRAWL = auto()  # it is read
    TABLE = auto()  # it is read, unless it may be one of a site's downloads
    PAGE = auto()  # it is one page, which gets its URL from its place in a mirror


class Format(NamedTuple):
    """`recognises` gets a file's first bytes, once decompressed, and its name, for where those cannot decide."""

    name: str
    role: Role
    recognises: Callable[[bytes, str], bool]
    read: Callable[[File], Iterator[Item]]


# The first that recognises a file reads it.
FORMATS = (
    Format("WARC", Role.CRAWL, browsertrix.is_rendered_warc, browsertrix.read_rendered_warc),
    Format("WARC", Role.CRAWL, warc.is_warc, warc.read_warc),
    Format("ARC", Role.CRAWL, arc.is_arc, arc.read_arc),
    Format("Parquet", Role.TABLE, parquet.is_parquet, parquet.read_parquet),
    Format("JSON Lines", Role.TABLE, jsonl.is_jsonl, jsonl.read_jsonl),
    Format("MHTML", Role.PAGE, mhtml.is_mhtml, mhtml.read_mhtml),
    Format("CSV", Role.TABLE, csv_file.is_csv, csv_file.read_csv),
    Format("HTML", Role.PAGE, html_file.is_html, html_file.read_html),
)


def format_of(head: bytes, name: str) -> Format | None:
    for kind in FORMATS:
        if kind.recognises(head, name):
            return kind
    return None


def is_enough(head: bytes) -> bool:
    """Whether the start of a pipe tells its format, so that its first page need not wait for more."""
    kind = format_of(head, "") if b"\n" in head.strip() or head.endswith(b"}\n") else None
    return kind is not None and kind.role is not Role.PAGE
