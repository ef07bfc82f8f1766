"""A labels file, known by its content, to its tables."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from webssl.errors import LabelsError
from webssl.labels import exports
from webssl.labels.columns import unambiguous, with_header, without_header
from webssl.labels.delimited import delimited_table
from webssl.labels.table import LabelTable, cell
from webssl.sources import limits
from webssl.sources.streams.byte_streams import Damage, as_damage, read_up_to, unpacked
from webssl.sources.streams.text import decoded

SPELT_OUT = re.compile(r"(?!.*(\.\.\.|…))(.*://.*|\S*[./\\]\S+|.*\.html?)")  # an address, and not a shortened one


def read_tables(path: Path) -> list[LabelTable]:
    """The table in a labels file. A workbook has one for each sheet that names the columns."""
    return [unambiguous(table) for table in _tables(_read_bytes(path), str(path))]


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


def _tables(data: bytes, name: str) -> list[LabelTable]:
    if not data.startswith((b"PK\3\4", b"PAR1", b"\xd0\xcf\x11\xe0")):
        return [_text_table(data, name)]

    from webssl.labels.sheets import read_sheets, zipped_exports

    with _as_unreadable(name):
        members = zipped_exports(data) if data.startswith(b"PK") else {}
        sheets = [] if members else read_sheets(data, name)
    return [_text_table(text, f"{name} [{member}]") for member, text in members.items()] or _sheet_tables(sheets)


def _text_table(data: bytes, name: str) -> LabelTable:
    text, encoding = decoded(data)
    if not exports.is_json(text):
        return replace(delimited_table(text, name), encoding=encoding)
    with _as_unreadable(name):
        sheet = exports.sheet_of_records(name, exports.json_records(text))
    return _sheet_tables([sheet])[0]


@contextmanager
def _as_unreadable(name: str) -> Iterator[None]:
    try:
        with as_damage():
            yield
    except Damage as damage:
        raise LabelsError(f"{name}: cannot be read as a table ({damage}). Save it as CSV or .xlsx.") from damage


def _sheet_tables(sheets: list[exports.Sheet]) -> list[LabelTable]:
    tables = [(LabelTable(sheet.name, sheet.rows, sheet.lines), sheet.links) for sheet in sheets]
    headed = [_linked(found, links) for table, links in tables if (found := with_header(table))]
    return headed or [without_header([_linked(table, links) for table, links in tables])]


def _linked(table: LabelTable, links: dict[tuple[int, int], str]) -> LabelTable:
    """A cell that shows a title means the address that it links to.

    One that shows an address means that, because Excel keeps the old link when a cell is typed over.
    """
    most_linked = Counter(column for _, column in links).most_common(1)
    url_column = most_linked[0][0] if most_linked and table.header is None else table.url_column
    for index, row in enumerate(table.rows):
        address = links.get((index, url_column)) if index != table.header and any(row) else None
        if address and url_column < len(row) and not SPELT_OUT.fullmatch(cell(row, url_column)[:2000]):
            row[url_column] = address
    return table
