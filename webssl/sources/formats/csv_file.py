"""CSV and TSV, with a page in each row.

The standard library reads them, and not PyArrow, which waits for a whole block of a pipe and ends at a stray quote.
"""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from webssl.output.tables import unescaped
from webssl.records import Page
from webssl.sources import limits
from webssl.sources.file import File
from webssl.sources.formats.detect import HTML_NAME, ascii_view, looks_like_html
from webssl.sources.rows import Row, is_crawl, layout_of, pages_in
from webssl.sources.streams.byte_streams import CUT_OFF, Damage
from webssl.sources.streams.lines import text_lines

CSV_NAME = re.compile(r"\.[ct]sv(\.(gz|bz2|xz|zst))?$", re.I)
DELIMITERS = ",\t;|"
LINES_ABOVE_HEADER = 10
BAD_ROW = "rows whose cells do not fit the header, or whose quotes do not pair up"


class Header(NamedTuple):
    line: int
    delimiter: str
    columns: list[str]


def is_csv(head: bytes, name: str) -> bool:
    if CSV_NAME.search(name):
        return not looks_like_html(head, name)
    return not HTML_NAME.search(name) and _header(head) is not None


def read_csv(file: File) -> Iterator[Page]:
    header = _header(file.head)
    if is_crawl(file, header.columns if header else []) and header:
        csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_BYTES))
        lines = islice(text_lines(file.head, file.stream, file.name, file.log), header.line, None)
        yield from pages_in(_rows(lines, header), f"{file.name} line", file.log, file.keep)


def _header(head: bytes) -> Header | None:
    """The first line that names the columns of a crawl. A title may stand above it, but no markup."""
    lines = ascii_view(head).partition(b"<")[0].splitlines()[: LINES_ABOVE_HEADER + 1]
    for number, line in enumerate((line.decode(errors="replace") for line in lines), 1):
        for delimiter in filter(line.__contains__, DELIMITERS):
            columns = [name.strip() for name in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]
            layout = layout_of(tuple(columns))
            if layout.url and layout.contents and all(map(_is_name, layout.columns)):
                return Header(number, delimiter, columns)
    return None


def _is_name(cell: str) -> bool:
    """Code and JSON have lines such as `(url, text)` too."""
    return cell[0].isalpha() and cell[-1].isalpha()


def _rows(lines: Iterable[str], header: Header) -> Iterator[tuple[int, Row | str]]:
    width, anchors = len(header.columns), layout_of(tuple(header.columns)).anchors
    for number, cells in _cells(lines, header):
        if not any(cells) or cells == header.columns:  # files that were joined repeat their header
            continue
        if len(cells) < width or any(cells[width:]):
            yield number, BAD_ROW
            continue
        row: Row = {name: unescaped(cell.strip()) for name, cell in zip(header.columns, cells, strict=False)}
        for name in anchors:
            row[name] = row[name].split(" | ") if row[name] else None
        yield number, row


def _cells(lines: Iterable[str], header: Header) -> Iterator[tuple[int, list[str]]]:
    """The cells of each row, with the number of its first line."""
    row_lines: list[str] = []

    def noted() -> Iterator[str]:
        for line in lines:
            row_lines.append(line)
            yield line

    reader = csv.reader(noted(), delimiter=header.delimiter, strict=True, skipinitialspace=True)
    number = header.line + 1
    while True:
        try:
            yield number, next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if header.delimiter != "\t" and "end of data" in str(error):
                raise Damage(f"{CUT_OFF}, or a quote on line {number} is never closed") from error
            # Many writers of TSV quote nothing, so that a text may begin with a quote of its own.
            for offset, line in enumerate(row_lines):
                yield number + offset, line.split("\t") if header.delimiter == "\t" else [line]
        number += len(row_lines)
        row_lines.clear()
