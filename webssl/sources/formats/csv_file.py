"""CSV and TSV, with a page in each row.

The standard library reads them, as it goes line by line: a pipe need not wait, and a bad row is named by its line.
"""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice, tee
from typing import NamedTuple

from webssl.output.cells import LIST_SEPARATOR
from webssl.output.tables import unescaped
from webssl.records import Page
from webssl.sources import limits
from webssl.sources.file import File
from webssl.sources.http.sniffing import HTML_NAME, ascii_view, looks_like_html
from webssl.sources.rows import PAGES_COLUMNS, Row, is_crawl, layout_of, pages_in
from webssl.sources.streams.byte_streams import CUT_OFF, UTF16_MARKS, Damage
from webssl.sources.streams.text import decoded

CSV_NAME = re.compile(r"\.[ct]sv(\.(gz|bz2|xz|zst))?$", re.I)
DELIMITERS = ",\t;|"
LINES_ABOVE_HEADER = 10
URL_COLUMN = re.compile(rb"ur[il]|link", re.I)
NOT_UTF8 = "tables that are not UTF-8, read as {}; if their text is garbled, save them as UTF-8"
BAD_ROW = "rows whose cells do not fit the header, or whose quotes do not pair up"

Cells = Iterator[tuple[int, list[str]]]  # those of each row, with the number of its first line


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
        if file.head.startswith(UTF16_MARKS):
            text = io.TextIOWrapper(file.stream, "utf-16", "replace", newline="")
        else:
            text = io.TextIOWrapper(file.stream, "utf-8", "surrogateescape", newline="")
        lines = islice(iter(partial(text.readline, limits.LINE_BYTES), ""), header.line, None)
        rows = _rows(_in_code_page(_cells(lines, header), file), header)
        yield from pages_in(rows, f"{file.name} line", file.log, file.keep)


def _header(head: bytes) -> Header | None:
    """The first line that names the columns of a crawl. A title may stand above it, but no markup."""
    start = ascii_view(head).partition(b"<")[0]
    lines = start.splitlines()[: LINES_ABOVE_HEADER + 1] if URL_COLUMN.search(start) else []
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


def _rows(rows: Cells, header: Header) -> Iterator[tuple[int, Row | str]]:
    width, layout = len(header.columns), layout_of(tuple(header.columns))
    # CSV has no word for a missing value. Only in webssl's own table is an empty cell known to be an empty page.
    optional = () if tuple(header.columns) == PAGES_COLUMNS else layout.contents
    for number, cells in rows:
        if not any(cells) or cells[1:] == header.columns[1:]:  # files that were joined repeat their header
            continue
        if len(cells) < width or any(cells[width:]):
            yield number, BAD_ROW
            continue
        row: Row = {name: unescaped(cell.strip()) for name, cell in zip(header.columns, cells, strict=False)}
        for name in optional:
            row[name] = row[name] or None
        for name in layout.anchors:
            row[name] = row[name].split(LIST_SEPARATOR) if row[name] else None
        yield number, row


def _cells(lines: Iterable[str], header: Header) -> Cells:
    lines, lines_again = tee(lines)
    reader = csv.reader(lines, delimiter=header.delimiter, strict=True, skipinitialspace=True)
    while True:
        before = reader.line_num
        number = header.line + before + 1
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if header.delimiter != "\t" and "end of data" in str(error):
                raise Damage(f"{CUT_OFF}, or a quote on line {number} is never closed") from error
            cells = None
        row_lines = list(islice(lines_again, reader.line_num - before))
        if cells is not None:
            yield number, cells
        elif header.delimiter == "\t":  # many writers of TSV quote nothing, so a text may begin with its own quote
            yield from enumerate((line.split("\t") for line in row_lines), number)
        else:
            yield from enumerate(([line] for line in row_lines), number)


def _in_code_page(rows: Cells, file: File) -> Cells:
    """Excel saves CSV in the local code page, which shows at the first row that is not UTF-8."""
    encoding = None
    for number, cells in rows:
        try:
            if not all(map(str.isascii, cells)):
                "".join(cells).encode()
        except UnicodeEncodeError:
            raw = [cell.encode(errors="surrogateescape") for cell in cells]
            if not encoding:
                encoding = decoded(b" ".join([file.head.rpartition(b" ")[0], *raw]))[1]
                file.log.note(NOT_UTF8.format(encoding), file.name)
            cells = [cell.decode(encoding, "replace") for cell in raw]
        yield number, cells
