"""Rows to an Excel workbook, in which text stays text."""

import datetime
import math
import re
import warnings
from collections.abc import Iterable, Sequence
from typing import Any, BinaryIO

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.rich_text import CellRichText
from openpyxl.utils import get_column_letter

from webssl.output.cells import Row, as_text

# Excel's limits
ROWS_A_SHEET = 1_048_576
CHARACTERS_A_CELL = 32_767  # in UTF-16, where an emoji is two
LARGEST_EXACT_INTEGER = 10**15 - 1
FIRST_YEAR = 1900

NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
INSIDE_ESCAPE = re.compile(r"(?<=_)(?=x[0-9A-Fa-f]{1,4}_)")
WIDTHS = {"url": 60, "title": 50, "text": 80}
USUAL_WIDTH = 16


def write_xlsx(columns: Sequence[str], rows: Iterable[Row], file: BinaryIO) -> None:
    book = Workbook(write_only=True)
    sheet = _new_sheet(book, columns)
    cells_cut = 0
    try:
        for number, row in enumerate(rows):
            if number and number % (ROWS_A_SHEET - 1) == 0:
                sheet = _new_sheet(book, columns)
            values = [cell if _is_native(cell) else as_text(cell) for cell in row]
            fitted = [_cut(value) if isinstance(value, str) else value for value in values]
            cells_cut += sum(short is not whole for short, whole in zip(fitted, values, strict=True))
            sheet.append([_text_cell(sheet, value) if isinstance(value, str) else value for value in fitted])
    finally:
        for each in book.worksheets:
            each.close()
    book.save(file)
    if cells_cut:
        limit = f"Excel's limit of {CHARACTERS_A_CELL:,} characters"
        warnings.warn(f"Cells cut at {limit}: {cells_cut:,}. A .csv or .jsonl file holds them whole.", stacklevel=2)
    if len(book.worksheets) > 1:
        limit = f"Excel's limit is {ROWS_A_SHEET:,} rows a sheet"
        warnings.warn(f"{limit}, so the table runs over {len(book.worksheets)} sheets.", stacklevel=2)


def _new_sheet(book: Workbook, columns: Sequence[str]) -> Any:
    sheet = book.create_sheet(f"Sheet{len(book.worksheets) + 1}")
    sheet.freeze_panes = "A2"
    for number, name in enumerate(columns, 1):
        sheet.column_dimensions[get_column_letter(number)].width = WIDTHS.get(name, USUAL_WIDTH)
    sheet.append([_text_cell(sheet, name) for name in columns])
    return sheet


def _is_native(cell: Any) -> bool:
    """Whether Excel has a type that holds this value exactly."""
    if isinstance(cell, int):
        return abs(cell) <= LARGEST_EXACT_INTEGER
    if isinstance(cell, float):
        return math.isfinite(cell)
    if isinstance(cell, datetime.date):
        return cell.year >= FIRST_YEAR and getattr(cell, "tzinfo", None) is None
    return cell is None


def _cut(text: str) -> str:
    units = text[: CHARACTERS_A_CELL + 1].encode("utf-16-le", "replace")
    return text if len(units) <= 2 * CHARACTERS_A_CELL else units[: 2 * CHARACTERS_A_CELL].decode("utf-16-le", "ignore")


def _text_cell(sheet: Any, text: str) -> Any:
    # Excel reads _x0020_, which SharePoint's URLs hold, as a space, unless it is split over two runs of text.
    runs = INSIDE_ESCAPE.split(NOT_IN_XML.sub("\ufffd", text))
    if len(runs) == 1 and not text.startswith(("=", "+", "-", "@", "#")):
        return runs[0] or None
    cell = WriteOnlyCell(sheet, CellRichText(runs) if len(runs) > 1 else runs[0])
    cell.data_type = "s"  # not a formula, and not an error such as #N/A
    cell.quotePrefix = True  # nor once the cell has been edited
    return cell
