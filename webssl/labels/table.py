"""A labels file as its raw cells, and where in them the URLs and labels are."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from webssl.errors import LabelsError
from webssl.labels import exports
from webssl.sources import limits
from webssl.sources.streams.byte_streams import Damage, as_damage, read_up_to, unpacked

DELIMITERS = ",;\t|"
URL_NAMES = ("url", "urls", "pageurl", "uri", "link", "address", "path", "file", "filename", "page")
LABEL_NAMES = ("labels", "class", "category", "type", "tag")
HEADER_WITHIN = 100  # rows
URL_LIKE = re.compile(r"\s*<?(\w+://|[^\s/\\]*\.[a-zA-Z]{2,}\b|[^\s/\\]*[/\\]\S|.*\.html?\s*$)")
WEB_ADDRESS = re.compile(r"\w+://\S+")
SPELT_OUT = re.compile(r"(?!.*(\.\.\.|…))(.*://.*|\S*[./\\]\S+|.*\.html?)")  # an address, and not a shortened one
END = "\0end"
ADD_HEADER = "Add a first row that names the columns url and label."

# The code pages in which Windows saves CSV: the web's name for each, and Python's.
CODE_PAGES = {"GBK": "gb18030", "Big5": "cp950", "Shift_JIS": "cp932", "EUC-KR": "cp949", "windows-874": "cp874"}
CODE_PAGES |= {f"windows-{number}": f"windows-{number}" for number in range(1250, 1258)}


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
    return [_unambiguous(table) for table in _tables(_read_bytes(path), str(path))]


def _tables(data: bytes, name: str) -> list[LabelTable]:
    if not data.startswith((b"PK\3\4", b"PAR1", b"\xd0\xcf\x11\xe0")):
        return [_text_table(data, name)]

    from webssl.labels.sheets import read_sheets, zipped_exports

    with _as_unreadable(name):
        members = zipped_exports(data) if data.startswith(b"PK") else {}
        sheets = [] if members else read_sheets(data, name)
    return [_text_table(text, f"{name} [{member}]") for member, text in members.items()] or _sheet_tables(sheets)


@contextmanager
def _as_unreadable(name: str) -> Iterator[None]:
    try:
        with as_damage():
            yield
    except Damage as damage:
        raise LabelsError(f"{name}: cannot be read as a table ({damage}). Save it as CSV or .xlsx.") from damage


def _sheet_tables(sheets: list[exports.Sheet]) -> list[LabelTable]:
    tables = [(LabelTable(sheet.name, sheet.rows, sheet.lines), sheet.links) for sheet in sheets]
    headed = [_linked(found, links) for table, links in tables if (found := _with_header(table))]
    return headed or [_without_header([_linked(table, links) for table, links in tables])]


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


def _decoded(data: bytes) -> tuple[str, str]:
    """The text, and the name of an encoding that writes it back."""
    from turbohtml.detect import Detection, detect

    # The hint makes it Windows-1252 unless the evidence is strong: otherwise one Western file in a hundred is misread.
    options = Detection(allowed=frozenset([*CODE_PAGES, "UTF-8", "UTF-8-SIG", "UTF-16LE", "UTF-16BE"]), tld="fr")
    found = detect(data.replace(b"<", b" "), options).encoding  # a page's <meta> in a cell does not speak for the file
    encoding = CODE_PAGES.get(found, found.lower()) if found and not data.isascii() else "utf-8"
    return data.decode(encoding, "replace").removeprefix("\ufeff"), encoding


def _text_table(data: bytes, name: str) -> LabelTable:
    text, encoding = _decoded(data)
    if exports.is_json(text):
        with _as_unreadable(name):
            sheet = exports.sheet_of_records(name, exports.json_records(text))
        return _sheet_tables([sheet])[0]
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


def _with_header(table: LabelTable, *, any_url_name: bool = False) -> LabelTable | None:
    for index, row in enumerate(table.rows[:HEADER_WITHIN]):
        names = [re.sub(r"[\W_]+", "", text).lower() for text in row]
        url = next((names.index(name) for name in URL_NAMES if name in names), None)
        is_studio = "annotationid" in names
        if url is None and (is_studio or (any_url_name and _label_columns(names))):
            url = _only_url_column(table.rows[index + 1 :], len(names))
        if url is None:
            continue
        labels = _studio_label_columns(names, url, table.rows[index + 1 :]) if is_studio else []
        if (labels := labels or _label_columns(names)) and url not in labels:
            return replace(table, header=index, url_column=url, label_column=labels[0], rivals=tuple(labels[1:]))
    return None


def _only_url_column(body: list[list[str]], width: int) -> int | None:
    rows = [row for row in body[:HEADER_WITHIN] if any(row)]
    columns = [column for column in range(width) if all(WEB_ADDRESS.fullmatch(cell(row, column)) for row in rows)]
    return columns[0] if len(columns) == 1 else None


def _label_columns(names: list[str]) -> list[int]:
    exact = [column for column, name in enumerate(names) if name == "label"]
    return exact or [column for column, name in enumerate(names) if name in LABEL_NAMES or name.endswith("label")]


def _studio_label_columns(names: list[str], url: int, body: list[list[str]]) -> list[int]:
    """Label Studio puts the answers among the columns that were imported, which may include an older `label`."""
    values = {
        column: filled
        for column, name in enumerate(names)
        if name and column != url and name not in exports.STUDIO_NO_ANSWERS
        if (filled := {cell(row, column) for row in body} - {""})
    }
    if "id" in names and "annotator" in names:  # JSON-MIN has the answers between these two; CSV sorts its columns
        values = {at: values[at] for at in values if names.index("id") < at < names.index("annotator")} or values
    named = _label_columns([name if column in values else "" for column, name in enumerate(names)])
    named += [column for column in values if names[column] in exports.STUDIO_CONTROLS]
    with_same_classes = [column for column in values if named and values[column] & values[named[0]]]
    return list(dict.fromkeys(named + with_same_classes)) or list(values)


def _unambiguous(table: LabelTable) -> LabelTable:
    columns = (table.label_column, *table.rivals)
    if table.header is not None and any(len({cell(row, column) for column in columns}) > 1 for _, row in table.body()):
        names = " and ".join(repr(cell(table.rows[table.header], column)) for column in columns)
        place = f"{table.name} line {table.lines[table.header]}"
        raise LabelsError(f"{place}: the columns {names} could each hold the labels. Keep one, and name it label.")
    return table


def _without_header(readings: list[LabelTable]) -> LabelTable:
    """The reading, by delimiter or by sheet, in which most rows are a URL and one more cell."""
    table = max(readings, key=lambda reading: sum(map(_is_pair, reading.rows)))
    if not any(cell(row, column) for row in table.rows for column in range(len(row))):
        return table
    pairs = [row for row in table.rows if _is_pair(row)]
    columns = sorted({column for row in pairs for column in range(len(row)) if cell(row, column)})
    if len(columns) != 2:
        if headed := _with_header(table, any_url_name=True):
            return headed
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
