"""Where in a table the URLs and the labels are."""

import re
from dataclasses import replace

from webssl.errors import LabelsError
from webssl.labels.table import LabelTable, cell

URL_NAMES = ("url", "urls", "pageurl", "uri", "link", "address", "path", "file", "filename", "page")
LABEL_NAMES = ("labels", "class", "category", "type", "tag")
HEADER_WITHIN = 100  # rows
URL_LIKE = re.compile(r"\s*<?(\w+://|[^\s/\\]*\.[a-zA-Z]{2,}\b|[^\s/\\]*[/\\]\S|.*\.html?\s*$)")
WEB_ADDRESS = re.compile(r"\w+://\S+")
ADD_HEADER = "Add a first row that names the columns url and label."

# Label Studio names the labels' column as the project's author named the control, and its templates use these.
STUDIO_CONTROLS = ("choice", "choices", "sentiment", "topic", "taxonomy")
STUDIO_NO_ANSWERS = (
    *("id", "annotator", "annotationid", "createdat", "updatedat", "leadtime", "agreement", "history"),  # its own
    *("html", "text", "title", "anchors", "description", "score", "guess", "confidence", "note"),  # the page's
)


def with_header(table: LabelTable, *, any_url_name: bool = False) -> LabelTable | None:
    for index, row in enumerate(table.rows[:HEADER_WITHIN]):
        names = [re.sub(r"[\W_]+", "", text).lower() for text in row]
        url = next((names.index(name) for name in URL_NAMES if name in names), None)
        is_studio = "annotationid" in names
        if url is None and (is_studio or (any_url_name and _label_columns(names))):
            url = _only_url_column(row, table.rows[index + 1 :])
        if url is None:
            continue
        labels = _studio_label_columns(names, url, table.rows[index + 1 :]) if is_studio else []
        if (labels := labels or _label_columns(names)) and url not in labels:
            return replace(table, header=index, url_column=url, label_column=labels[0], rivals=tuple(labels[1:]))
    return None


def _only_url_column(header: list[str], body: list[list[str]]) -> int | None:
    rows = [row for row in body[:HEADER_WITHIN] if any(row)]
    columns = [at for at in range(len(header)) if all(WEB_ADDRESS.fullmatch(cell(row, at)) for row in rows)]
    return columns[0] if len(columns) == 1 and not is_url(header, columns[0]) else None


def _label_columns(names: list[str]) -> list[int]:
    exact = [column for column, name in enumerate(names) if name == "label"]
    return exact or [column for column, name in enumerate(names) if name in LABEL_NAMES or name.endswith("label")]


def _studio_label_columns(names: list[str], url: int, body: list[list[str]]) -> list[int]:
    """Label Studio puts the answers among the columns that were imported, which may include an older `label`."""
    values = {
        column: filled
        for column, name in enumerate(names)
        if name and column != url and name not in STUDIO_NO_ANSWERS
        if (filled := {cell(row, column) for row in body} - {""})
    }
    if "id" in names and "annotator" in names:  # JSON-MIN has the answers between these two; CSV sorts its columns
        values = {at: values[at] for at in values if names.index("id") < at < names.index("annotator")} or values
    named = _label_columns([name if column in values else "" for column, name in enumerate(names)])
    named += [column for column in values if names[column] in STUDIO_CONTROLS]
    with_same_classes = [column for column in values if named and values[column] & values[named[0]]]
    return list(dict.fromkeys(named + with_same_classes)) or list(values)


def unambiguous(table: LabelTable) -> LabelTable:
    columns = (table.label_column, *table.rivals)
    if table.header is not None and any(len({cell(row, column) for column in columns}) > 1 for _, row in table.body()):
        names = " and ".join(repr(cell(table.rows[table.header], column)) for column in columns)
        place = f"{table.name} line {table.lines[table.header]}"
        raise LabelsError(f"{place}: the columns {names} could each hold the labels. Keep one, and name it label.")
    return table


def without_header(readings: list[LabelTable]) -> LabelTable:
    """The reading, by delimiter or by sheet, in which most rows are a URL and one more cell."""
    table = max(readings, key=lambda reading: sum(map(_is_pair, reading.rows)))
    if not any(cell(row, column) for row in table.rows for column in range(len(row))):
        return table
    pairs = [row for row in table.rows if _is_pair(row)]
    columns = sorted({column for row in pairs for column in range(len(row)) if cell(row, column)})
    if len(columns) != 2:
        if headed := with_header(table, any_url_name=True):
            return headed
        raise LabelsError(f"{table.name}: cannot tell which columns hold the URLs and the labels. {ADD_HEADER}")
    url, label = sorted(columns, key=lambda column: -len({row[column] for row in pairs if is_url(row, column)}))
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
    return len(filled) > 1 and any(is_url(row, column) for column in filled)


def is_url(row: list[str], column: int) -> bool:
    return bool(URL_LIKE.match(cell(row, column)[:2000]))
