"""Change some rows of a labels file, and leave the rest of it as it is."""

import io
import re
import warnings
import zipfile
from pathlib import Path
from typing import Any, NamedTuple

from webssl.errors import LabelsError
from webssl.labels.table import LabelTable, cell
from webssl.output.tables import escaped

HEADER = ["url", "label"]
BYTE_ORDER_MARK = "\ufeff"
USE_CSV = "Save the labels as CSV, and name that file."


class Edit(NamedTuple):
    """New text for some columns of a row. Rows after the last are new ones; `cells=None` removes a row."""

    table: LabelTable
    row: int
    cells: dict[int, str] | None


def new_file(path: Path) -> bytes:
    """A table with no labels yet, of the kind that the name's ending says."""
    if path.suffix.lower() != ".xlsx":
        return ("\t" if path.suffix.lower() == ".tsv" else ",").join(HEADER).encode() + b"\n"

    import openpyxl

    book = openpyxl.Workbook()
    book.worksheets[0].append(HEADER)
    return _saved(book)


def edited(path: Path, content: bytes, edits: list[Edit]) -> bytes:
    """The content of the file at `path`, with the edits made."""
    try:
        return (_edited_workbook if path.suffix.lower() == ".xlsx" else _edited_text)(path, content, edits)
    except UnicodeEncodeError as error:  # its encoding is a guess, so to convert the file could garble it
        lacking = error.object[error.start : error.end]
        raise LabelsError(f"{path}: its encoding has no {lacking!r}. Save it as CSV UTF-8, and try again.") from error
    except (UnicodeError, zipfile.BadZipFile) as error:
        raise LabelsError(f"{path}: cannot be rewritten without loss ({error}). {USE_CSV}") from error


def is_blank(table: LabelTable) -> bool:
    return not any(cell(row, column) for row in table.rows for column in range(len(row)))


def _edited_text(path: Path, content: bytes, edits: list[Edit]) -> bytes:
    """Only the edited cells are written anew, so the others keep their quoting and spacing."""
    table = edits[0].table
    if table.delimiter is None:
        raise LabelsError(f"{path}: labels cannot be added to this kind of file. {USE_CSV}")
    encoding = table.encoding.removesuffix("-sig")
    text = content.decode(encoding).rstrip("\0\x1a")
    mark = BYTE_ORDER_MARK * text.startswith(BYTE_ORDER_MARK)
    lines = io.StringIO(text.removeprefix(mark), newline="").readlines()
    if lines and not lines[-1].endswith(("\n", "\r")):
        lines[-1] += table.newline
    starts = [line - 1 for line in table.lines] + [len(lines)] * (len(edits) + 1)
    for edit in sorted(edits, key=lambda edit: -edit.row):
        place = slice(starts[edit.row], starts[edit.row + 1])
        old = "".join(lines[place]) or table.delimiter * (table.width - 1)
        lines[place] = [] if edit.cells is None else [_spliced(old, edit.cells, table.delimiter) + table.newline]
    return (mark + "".join(lines)).encode(encoding)


def _spliced(line: str, cells: dict[int, str], delimiter: str) -> str:
    """A row with new text in some cells. The others stay as typed, quotation marks and all."""
    one_cell = f'((?: *"(?:[^"]|"")*+")?[^{delimiter}]*)[{delimiter}]'
    as_typed = re.findall(one_cell, line.rstrip("\r\n") + delimiter)
    as_typed += [""] * (max(cells, default=0) + 1 - len(as_typed))
    for column, text in cells.items():
        as_typed[column] = _quoted(escaped(text), delimiter)
    return delimiter.join(as_typed)


def _quoted(text: str, delimiter: str) -> str:
    return '"{}"'.format(text.replace('"', '""')) if re.search(f'["\r\n{delimiter}]', text) else text


def _edited_workbook(path: Path, content: bytes, edits: list[Edit]) -> bytes:
    from openpyxl.utils.exceptions import IllegalCharacterError

    book = _whole_workbook(path, content)
    for table in {edit.table.name: edit.table for edit in edits}.values():
        _refuse_formulas(_sheet(book, table), table)
    try:
        for table, row, cells in edits:
            # A removed row is only emptied: moving the rows under it would break formulas that refer to them.
            for column, text in ({table.url_column: "", table.label_column: ""} if cells is None else cells).items():
                place = _sheet(book, table).cell(row + 1, column + 1)
                if place.coordinate in place.parent.merged_cells:
                    raise LabelsError(f"{table.name}: the cell {place.coordinate} is merged with others. Unmerge it.")
                place.value, place.data_type = text or None, "s"  # text, even if it starts with "="
    except IllegalCharacterError as error:
        raise LabelsError(f"{path}: a workbook cannot hold the control codes in this URL. {USE_CSV}") from error
    return _saved(book)


def _whole_workbook(path: Path, content: bytes) -> Any:
    """The workbook, provided that openpyxl will write back all that it holds."""
    import openpyxl

    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        drawings = (archive.read(name) for name in archive.namelist() if name.startswith("xl/drawings/drawing"))
        has_drawings = any(b"Anchor" in drawing for drawing in drawings)
    with warnings.catch_warnings(record=True, action="always") as caught:
        book = openpyxl.load_workbook(io.BytesIO(content), rich_text=True)
    if has_drawings or any(re.search("removed|lost", str(warning.message)) for warning in caught or []):
        raise LabelsError(f"{path}: holds charts, pictures or extensions that saving would lose. {USE_CSV}")
    return book


def _sheet(book: Any, table: LabelTable) -> Any:
    visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"] or book.worksheets
    return next((sheet for sheet in visible if table.name.endswith(f" [{sheet.title}]")), visible[0])


def _refuse_formulas(sheet: Any, table: LabelTable) -> None:
    """Saving keeps a formula but not its last result, which is what we read."""
    for column in (table.url_column, table.label_column):
        if any(sheet.cell(line, column + 1).data_type == "f" for line in table.lines):
            raise LabelsError(f"{table.name}: URLs or labels are formulas, whose values saving would lose. {USE_CSV}")


def _saved(book: Any) -> bytes:
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()
