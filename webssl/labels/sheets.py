"""The cells of a labels file that is not text: a workbook or Parquet."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from itertools import islice
from typing import Any
from xml.etree import ElementTree

from webssl.labels.exports import COLUMNS, Sheet, cell_text, sheet_of_records
from webssl.sources import limits
from webssl.sources.streams.byte_streams import Damage

LEAST_ROW_BYTES = 20  # Parquet stores a repeated value only once
SHEET_ROWS = 1_048_576  # all that a sheet can hold, whatever row numbers a file claims
LINK_FORMULA = re.compile(r'\s*HYPERLINK\(\s*"([^"]+)"\s*[,;)]', re.IGNORECASE)
RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"


def read_sheets(data: bytes, name: str) -> list[Sheet]:
    if data.startswith(b"PK"):
        return _workbook(data, name)
    if data.startswith(b"PAR1"):
        return [sheet_of_records(name, enumerate(_parquet_records(data), 1))]
    raise Damage("it is an old .xls workbook, or has a password")


def zipped_exports(data: bytes) -> dict[str, bytes]:
    """The tables in a zip file that holds nothing else, which is how doccano hands out its exports."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    _check_size(sum(member.file_size for member in archive.infolist()))
    names = sorted(name for name in archive.namelist() if not name.endswith("/") and not name.startswith("__MACOSX/"))
    is_export = all(name.lower().endswith((".csv", ".json", ".jsonl")) for name in names)
    return {name: archive.read(name) for name in names} if is_export else {}


def _workbook(data: bytes, name: str) -> list[Sheet]:
    import openpyxl

    archive = zipfile.ZipFile(io.BytesIO(data))
    _check_size(sum(member.file_size for member in archive.infolist()))
    with warnings.catch_warnings(action="ignore"):  # openpyxl warns of styles and drop-down lists that it leaves out
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"] or [book.worksheets[0]]
        return [_sheet(f"{name} [{sheet.title}]" if len(sheets) > 1 else name, sheet, archive) for sheet in sheets]


def _check_size(size: int) -> None:
    if size > limits.LABELS_BYTES:
        raise Damage(f"it unpacks to more than {limits.LABELS_BYTES // limits.MEGABYTE} MB")


def _sheet(name: str, sheet: Any, archive: zipfile.ZipFile) -> Sheet:
    # openpyxl gives merged cells and links only if it loads every cell, which has no bound. So they come from the XML.
    xml = archive.read(sheet._worksheet_path)
    rows = _sheet_rows(sheet, xml)
    links: dict[tuple[int, int], str] = {}
    if b"hyperlink" in xml.lower():
        for cells, address in _links(xml, _link_targets(sheet, archive)):
            column, top, bottom = _span(cells)
            links |= {(row, column): address for row in range(top, min(bottom + 1, len(rows)))}
    return Sheet(name, rows, list(range(1, len(rows) + 1)), links)


def _sheet_rows(sheet: Any, xml: bytes) -> list[list[str]]:
    sheet.reset_dimensions()  # some programs record a wrong size, which would hide rows
    rows = [[_shown(cell) for cell in row[:COLUMNS]] for row in islice(sheet.iter_rows(), SHEET_ROWS)]
    for merged in re.findall(rb'mergeCell ref="(\w+:\w+)"', xml):  # such a cell is shown beside each of its rows
        column, top, bottom = _span(merged.decode())
        if top >= len(rows) or column >= len(rows[top]):
            continue
        for row in rows[top + 1 : bottom + 1]:
            row += [""] * (column + 1 - len(row))
            row[column] = rows[top][column]
    return rows


def _span(cells: str) -> tuple[int, int, int]:
    """The first column, and the first and last row, of a range such as B3:C4. All count from 0."""
    from openpyxl.utils import range_boundaries

    left, top, _, bottom = range_boundaries(cells)
    return (left or 1) - 1, (top or 1) - 1, (bottom or SHEET_ROWS) - 1


def _links(xml: bytes, targets: dict[str, str]) -> Iterator[tuple[str, str]]:
    """The cells that link out of the workbook, by Insert Link or by a formula, and their addresses."""
    for _, element in ElementTree.iterparse(io.BytesIO(xml)):
        if element.tag.endswith("}hyperlink") and (target := targets.get(element.get(RELATION, ""))):
            fragment = element.get("location")
            yield element.attrib["ref"], f"{target}#{fragment}" if fragment else target
        elif element.tag.endswith("}c"):
            if "r" in element.attrib and (formula := LINK_FORMULA.match(element.findtext("{*}f", ""))):
                yield element.attrib["r"], formula[1]
            element.clear()


def _link_targets(sheet: Any, archive: zipfile.ZipFile) -> dict[str, str]:
    from openpyxl.packaging.relationship import get_dependents, get_rels_path

    path = get_rels_path(sheet._worksheet_path)
    return {link.Id: link.Target for link in get_dependents(archive, path)} if path in archive.namelist() else {}


def _shown(cell: Any) -> str:
    """A cell as the spreadsheet shows it: the number 7 in the format 000 is the class 007."""
    text = cell_text(cell.value)
    return text.zfill(len(cell.number_format)) if text.isdigit() and set(cell.number_format) == {"0"} else text


def _parquet_records(data: bytes) -> list[dict[str, Any]]:
    from pyarrow import parquet

    file = parquet.ParquetFile(io.BytesIO(data))
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    _check_size(sum(max(group.total_byte_size, group.num_rows * LEAST_ROW_BYTES) for group in groups))
    return file.read(use_threads=False).to_pylist()
