"""A labels file as its raw cells, and where in them the URLs and labels are."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from webssl.errors import LabelsError
from webssl.sources import limits
from webssl.sources.streams.byte_streams import Damage, as_damage, as_text, read_up_to, unpacked

DELIMITERS = ",;\t|"
URL_NAMES = ("url", "urls", "pageurl", "uri", "link", "address", "path", "file", "filename", "page")
LABEL_NAMES = ("labels", "class", "category", "type", "tag")
HEADER_WITHIN = 100  # rows
URL_LIKE = re.compile(r"\s*<?(\w+://|[^\s/\\]*\.[a-zA-Z]{2,}\b|[^\s/\\]*[/\\]\S|.*\.html?\s*$)")
END = "\0end"
ADD_HEADER = "Add a first row that names the columns url and label."


@dataclass(frozen=True)
class LabelTable:
    """All the cells of a labels file, or of one sheet of it: enough to write it again with nothing lost.

    Attributes
    ----------
    rows, lines
        Each row's cells as typed, and the line of the file that it starts on.
    header
        The index of the row that names the columns, if one does. Rows above it are a title.
    rivals
        Other columns that are named as the labels might be.
    delimiter, encoding, newline
        How a text file was saved. The delimiter is None for any other kind of file.
    """

    name: str
    rows: list[list[str]]
    lines: list[int]
    header: int | None = None
    url_column: int = 0
    label_column: int = 1
    rivals: tuple[int, ...] = ()
    delimiter: str | None = None
    encoding: str = "utf-8"
    newline: str = "\n"

    def body(self) -> Iterator[tuple[int, list[str]]]:
        """The line and the cells of each row under the header."""
        start = 0 if self.header is None else self.header + 1
        return zip(self.lines[start:], self.rows[start:], strict=True)

    @property
    def width(self) -> int:
        """The number of cells in the header, or 0 without one."""
        return 0 if self.header is None else len(self.rows[self.header])

    def overflows(self, row: list[str]) -> bool:
        """Whether a line has more cells than the header, so that there is no telling which is which."""
        return self.delimiter is not None and self.width > 1 and any(text.strip() for text in row[self.width :])


def read_tables(path: Path) -> list[LabelTable]:
    """The table in a labels file. A workbook has one for each sheet that names the columns."""
    data = _read_bytes(path)
    if data.startswith((b"PK", b"PAR1", b"\xd0\xcf\x11\xe0")) or re.match(rb'\s*\{\s*"', data):
        from webssl.labels.sheets import read_sheets

        sheets = read_sheets(data, str(path))
        tables = [LabelTable(name, rows, list(range(1, len(rows) + 1))) for name, rows in sheets]
        return [_unambiguous(table) for table in map(_with_header, tables) if table] or [_without_header(tables)]
    return [_unambiguous(_text_table(data, str(path)))]


def cell(row: list[str], column: int) -> str:
    return row[column].strip().strip("\ufeff\u200b\x1a").strip() if column < len(row) else ""


def _read_bytes(path: Path) -> bytes:
    if not path.exists():
        raise LabelsError(f"{path}: no such file or folder. Check the path of the labels.")
    try:
        with as_damage(), open(path, "rb") as file:
            data = read_up_to(unpacked(file)[1], limits.LABELS_BYTES + 1)
    except Damage as damage:
        raise LabelsError(f"{path}: cannot be read ({damage}). Save the labels again.") from damage
    if len(data) > limits.LABELS_BYTES:
        limit = limits.LABELS_BYTES // limits.MEGABYTE
        raise LabelsError(f"{path}: is larger than the limit of {limit} MB. Keep only the columns url and label.")
    return data


def _text_table(data: bytes, name: str) -> LabelTable:
    text, encoding = as_text(data)
    if "\0" in text.rstrip("\0"):
        raise LabelsError(f"{name}: is not a table of text. Save the labels as CSV or .xlsx.")
    table = _best_reading(_split(text.rstrip("\0"), name, delimiter) for delimiter in DELIMITERS)
    for line, row in zip(table.lines, table.rows, strict=True):
        if any(_holds_other_rows(text, len(row), table) for text in row if "\n" in text or END in text):
            raise LabelsError(f"{name} line {line}: a quotation mark is not closed on its line. Close it or remove it.")
    return replace(table, encoding=encoding, newline="\r\n" if "\r\n" in text else "\n")


def _best_reading(by_delimiter: Iterable[LabelTable]) -> LabelTable:
    """The one whose header comes first: further down, a page's title may look like a header."""
    readings = []
    headed: dict[int, LabelTable] = {}  # by the header's line
    for reading in by_delimiter:
        readings.append(reading)
        if (table := _with_header(reading)) and table.header is not None:
            headed.setdefault(table.lines[table.header], table)
        if 1 in headed:
            break
    return headed[min(headed)] if headed else _without_header(readings)


def _holds_other_rows(text: str, width: int, table: LabelTable) -> bool:
    """Whether a cell of several lines is a stray quotation mark, such as a ditto mark, and the rows that follow it."""
    rows = [line.split(table.delimiter) for line in text.splitlines()[1:]]
    return text.endswith(END) or any(len(row) >= width and _is_url(row, table.url_column) for row in rows)


def _split(text: str, name: str, delimiter: str) -> LabelTable:
    # A last line of our own shows whether a stray quotation mark has swallowed the rows after it.
    text += END if text.endswith(("\n", "\r")) or not text else f"\n{END}"
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    rows, lines = [], [1]
    for row in reader:
        rows.append(row)
        lines.append(reader.line_num + 1)
    kept = len(rows) - (rows[-1] == [END])
    return LabelTable(name, rows[:kept], lines[:kept], delimiter=delimiter)


def _with_header(table: LabelTable) -> LabelTable | None:
    for index, row in enumerate(table.rows[:HEADER_WITHIN]):
        names = [re.sub(r"[\W_]+", "", text).lower() for text in row]
        url = next((names.index(name) for name in URL_NAMES if name in names), None)
        if url is not None and (labels := _label_columns(names)):
            return replace(table, header=index, url_column=url, label_column=labels[0], rivals=tuple(labels[1:]))
    return None


def _label_columns(names: list[str]) -> list[int]:
    exact = [column for column, name in enumerate(names) if name == "label"]
    return exact or [column for column, name in enumerate(names) if name in LABEL_NAMES or name.endswith("label")]


def _unambiguous(table: LabelTable) -> LabelTable:
    columns = (table.label_column, *table.rivals)
    if table.header is not None and any(len({cell(row, column) for column in columns}) > 1 for _, row in table.body()):
        names = " and ".join(repr(cell(table.rows[table.header], column)) for column in columns)
        place = f"{table.name} line {table.lines[table.header]}"
        raise LabelsError(f"{place}: the columns {names} could each hold the labels. Name just one of them label.")
    return table


def _without_header(readings: list[LabelTable]) -> LabelTable:
    """The reading, by delimiter or by sheet, in which most rows are a URL and one more cell."""
    table = max(readings, key=lambda reading: sum(map(_is_pair, reading.rows)))
    if not any(cell(row, column) for row in table.rows for column in range(len(row))):
        return table
    pairs = [row for row in table.rows if _is_pair(row)]
    columns = sorted({column for row in pairs for column in range(len(row)) if cell(row, column)})
    if len(columns) != 2:
        raise LabelsError(f"{table.name}: cannot tell which columns hold the URLs and the labels. {ADD_HEADER}")
    url, label = sorted(columns, key=lambda column: -len({row[column] for row in pairs if _is_url(row, column)}))
    return replace(table, header=_foreign_header(table, url, label), url_column=url, label_column=label)


def _foreign_header(table: LabelTable, url: int, label: int) -> int | None:
    """The last row above the first URL, such as "Adresse;Klasse", unless it names a class that other rows use."""
    first = next(index for index, row in enumerate(table.rows) if _is_pair(row))
    classes = {cell(row, label).casefold() for row in table.rows[first:]} - {""}
    above = table.rows[:first]
    return (
        first - 1
        if above and not any(cell(row, url) and cell(row, label).casefold() in classes for row in above)
        else None
    )


def _is_pair(row: list[str]) -> bool:
    filled = [column for column in range(len(row)) if cell(row, column)]
    return len(filled) > 1 and any(_is_url(row, column) for column in filled)


def _is_url(row: list[str], column: int) -> bool:
    return bool(URL_LIKE.match(cell(row, column)[:2000]))
