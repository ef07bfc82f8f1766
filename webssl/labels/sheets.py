"""The cells of a labels file that is not delimited text: a workbook, or webssl's own JSON Lines and Parquet."""

import io
import re
import warnings
from collections.abc import Iterator
from itertools import islice
from typing import Any

from webssl.errors import LabelsError
from webssl.sources import limits
from webssl.sources.streams.byte_streams import Damage, as_damage, as_text

Sheet = tuple[str, list[list[str]]]

LEAST_ROW_BYTES = 20  # Parquet stores a repeated value only once
COLUMNS = 256
SHEET_ROWS = 1_048_576  # all that a sheet can hold, whatever row numbers a file claims


def read_sheets(data: bytes, name: str) -> list[Sheet]:
    """The name and the rows of each sheet."""
    try:
        with as_damage():
            if data.startswith(b"PK"):
                return _workbook(data, name)
            if data.startswith(b"PAR1"):
                return [(name, _rows(_parquet_records(data)))]
            if data.lstrip().startswith(b"{"):
                return [(name, _rows(_json_records(data)))]
            raise Damage("it is an old .xls workbook, or has a password")
    except Damage as damage:
        raise LabelsError(f"{name}: cannot be read as a table ({damage}). Save it as CSV or .xlsx.") from damage


def _workbook(data: bytes, name: str) -> list[Sheet]:
    import zipfile

    import openpyxl

    _check_size(sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist()))
    with warnings.catch_warnings(action="ignore"):  # openpyxl warns of styles and drop-down lists that it leaves out
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"] or [book.worksheets[0]]
        return [(f"{name} [{sheet.title}]" if len(sheets) > 1 else name, _sheet_rows(sheet)) for sheet in sheets]


def _check_size(size: int) -> None:
    if size > limits.LABELS_BYTES:
        raise Damage(f"it unpacks to more than {limits.LABELS_BYTES // limits.MEGABYTE} MB")


def _sheet_rows(sheet: Any) -> list[list[str]]:
    sheet.reset_dimensions()  # some programs record a wrong size, which would hide rows
    rows = [[_shown(cell) for cell in row[:COLUMNS]] for row in islice(sheet.iter_rows(), SHEET_ROWS)]
    for column, top, bottom in _merged_downwards(sheet):  # such a cell is shown beside each of its rows
        if top >= len(rows) or column >= len(rows[top]):
            continue
        for row in rows[top + 1 : bottom + 1]:
            row += [""] * (column + 1 - len(row))
            row[column] = rows[top][column]
    return rows


def _merged_downwards(sheet: Any) -> Iterator[tuple[int, int, int]]:
    from openpyxl.utils import range_boundaries

    with sheet._get_source() as xml:  # openpyxl lists merged cells only if it loads every cell, which has no bound
        for merged in re.findall(rb'mergeCell ref="(\w+:\w+)"', xml.read()):
            left, top, _, bottom = range_boundaries(merged.decode())
            if bottom > top:
                yield left - 1, top - 1, bottom - 1


def _shown(cell: Any) -> str:
    """A cell as the spreadsheet shows it: the number 7 in the format 000 is the class 007."""
    text = _text(cell.value)
    return text.zfill(len(cell.number_format)) if text.isdigit() and set(cell.number_format) == {"0"} else text


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)


def _parquet_records(data: bytes) -> list[dict[str, Any]]:
    from pyarrow import parquet

    file = parquet.ParquetFile(io.BytesIO(data))
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    _check_size(sum(max(group.total_byte_size, group.num_rows * LEAST_ROW_BYTES) for group in groups))
    return file.read(use_threads=False).to_pylist()


def _json_records(data: bytes) -> list[dict[str, Any]]:
    import orjson

    return [orjson.loads(line) for line in as_text(data)[0].split("\n") if line.strip()]


def _rows(records: list[dict[str, Any]]) -> list[list[str]]:
    columns = list(dict.fromkeys(key for record in records for key in record))[:COLUMNS]
    return [columns] + [[_text(record.get(column)) for column in columns] for record in records]
