"""CSV with any of the usual delimiters, to a table."""

import csv
import io
from collections.abc import Iterable
from dataclasses import replace

from webssl.errors import LabelsError
from webssl.labels.columns import is_url, with_header, without_header
from webssl.labels.table import LabelTable

DELIMITERS = ",;\t|"
END = "\0end"


def delimited_table(text: str, name: str) -> LabelTable:
    if "\0" in text.rstrip("\0"):
        raise LabelsError(f"{name}: is not a table of text. Save the labels as CSV or .xlsx.")
    table = _best_reading(_split(text.rstrip("\0"), name, delimiter) for delimiter in DELIMITERS)
    for line, row in zip(table.lines, table.rows, strict=True):
        if any(_holds_other_rows(text, len(row), table) for text in row if "\n" in text or END in text):
            raise LabelsError(f"{name} line {line}: a quotation mark is not closed on its line. Close it or remove it.")
    return replace(table, newline="\r\n" if "\r\n" in text else "\n")


def _best_reading(by_delimiter: Iterable[LabelTable]) -> LabelTable:
    """The one whose header comes first: further down, a page's title may look like a header."""
    readings = []
    headed: dict[int, LabelTable] = {}  # by the header's line
    for reading in by_delimiter:
        readings.append(reading)
        if (table := with_header(reading)) and table.header is not None:
            headed.setdefault(table.lines[table.header], table)
        if 1 in headed:
            break
    return headed[min(headed)] if headed else without_header(readings)


def _holds_other_rows(text: str, width: int, table: LabelTable) -> bool:
    """Whether a cell of several lines is a stray quotation mark, such as a ditto mark, and the rows that follow it."""
    rows = [line.split(table.delimiter) for line in text.splitlines()[1:]]
    return text.endswith(END) or any(len(row) >= width and is_url(row, table.url_column) for row in rows)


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
