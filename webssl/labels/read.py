"""Labels, from tables and from folders with one subfolder of pages a class."""

import os
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from webssl.errors import LabelsError
from webssl.labels.classes import ERROR_CELL, class_key, classes_in, is_slip, joined_classes, near_misses, spellings
from webssl.labels.formats import read_tables
from webssl.labels.matching import LabelRow, agreed_labels
from webssl.labels.table import LabelTable, cell
from webssl.output.tables import unescaped
from webssl.records import Page, SkipLog
from webssl.sources.mirrors.mirror import host_of
from webssl.sources.streams.folder import is_hidden, shown_name
from webssl.sources.walk import read_folder

LabelsPath = str | os.PathLike[str]


def read_labels(*paths: LabelsPath) -> dict[str, str]:
    """Read the class of each labelled URL.

    Parameters
    ----------
    *paths
        Tables with the columns `url` and `label`, or folders with one subfolder of pages a class.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     table = pathlib.Path(folder, "labels.csv")
    ...     _ = table.write_text("URL;Label\\nhttp://example.edu/cs101;course\\n")
    ...     read_labels(table)
    {'http://example.edu/cs101': 'course'}
    """
    return agreed_labels((row.url, row) for row in read_label_rows(paths))


def read_label_rows(paths: Iterable[LabelsPath]) -> list[LabelRow]:
    """Every row that has a label, with each class spelt one way."""
    rows = [row for path in paths for row in (_folder_rows if os.path.isdir(path) else _file_rows)(os.fspath(path))]
    _refuse_joined_classes(rows)
    spelt = spellings(Counter(row.label for row in rows))
    rows = [row if row.label == spelt[row.label] else row._replace(label=spelt[row.label]) for row in rows]
    _warn_of_near_misses(rows)
    return rows


def label_folders(paths: Iterable[LabelsPath], sources: Iterable[LabelsPath] = ()) -> list[str]:
    """The labels that are folders, and so sources of pages too, unless one of `sources` holds them already."""
    read = [Path(os.path.abspath(source)) for source in sources if os.path.isdir(source)]
    folders = [os.fspath(path) for path in paths if os.path.isdir(path)]
    return [folder for folder in folders if not any(map(Path(os.path.abspath(folder)).is_relative_to, read))]


def _refuse_joined_classes(rows: list[LabelRow]) -> None:
    counts: Counter[str] = Counter()
    for label, count in Counter(row.label for row in rows).items():
        counts[class_key(label)] += count
    typed = {row.label: row for row in reversed(rows) if row.line}  # a folder's name is no slip of the hand
    for row in sorted(typed.values(), key=lambda row: (row.file, row.line)):
        if classes := joined_classes(row.label, counts):
            if is_slip(row.label, counts):
                raise _several_classes(row, classes)
            warnings.warn(f"{row.place}: {row.label!r} joins two classes, and is taken for a third.", stacklevel=4)


def _several_classes(row: LabelRow, classes: list[str]) -> LabelsError:
    named = " and ".join(map(repr, classes))
    return LabelsError(
        f"{row.place}: {row.url} is labelled both {named}. Keep one, or give the pair a name of its own."
    )


def _warn_of_near_misses(rows: list[LabelRow]) -> None:
    last = {row.label: row for row in rows}
    for name, other in near_misses(Counter(row.label for row in rows)):
        message = f"{last[name].place}: only this page is labelled {name!r}. If you meant {other!r}, correct it."
        warnings.warn(message, stacklevel=4)


def _file_rows(path: str) -> Iterator[LabelRow]:
    for table in read_tables(Path(path)):
        rows = list(_table_rows(table))
        errors = [row for row in rows if ERROR_CELL.fullmatch(row.label)]
        if errors:
            count = f"{errors[0].label} is a spreadsheet's error, not a class. Rows left unlabelled: {len(errors):,}."
            warnings.warn(f"{errors[0].place}: {count}", stacklevel=5)
        _warn_of_guessed_encoding(table, rows)
        yield from (row for row in rows if not ERROR_CELL.fullmatch(row.label))


def _warn_of_guessed_encoding(table: LabelTable, rows: list[LabelRow]) -> None:
    """A few short names are too little to tell every code page from the others."""
    guessed = [] if table.encoding.startswith("utf") else sorted({row.label for row in rows if not row.label.isascii()})
    if guessed:
        reading = f"is not UTF-8, and in {table.encoding} its classes include {', '.join(map(repr, guessed[:3]))}"
        warnings.warn(f"{table.name}: {reading}. If that is garbled, save it as CSV UTF-8.", stacklevel=6)


def _table_rows(table: LabelTable) -> Iterator[LabelRow]:
    header = [] if table.header is None else table.rows[table.header]
    names = cell(header, table.url_column).lower(), cell(header, table.label_column).lower()
    for line, cells in table.body():
        url, label = cell(cells, table.url_column), cell(cells, table.label_column)
        if not label or (url.lower(), label.lower()) == names:  # files joined end to end repeat their header
            continue
        if not ERROR_CELL.fullmatch(label) and (fault := _fault(table, cells, url, label)):
            raise LabelsError(f"{table.name} line {line}: {fault}")
        if table.delimiter:
            url, label = unescaped(url), unescaped(label)
        yield from _with_its_class(LabelRow(url, label, table.name, line))


def _with_its_class(row: LabelRow) -> list[LabelRow]:
    """A list of one class is that class, and an empty list leaves the page unlabelled."""
    try:
        classes = classes_in(row.label)
    except ValueError:
        raise LabelsError(f"{row.place}: {row.label[:60]} is no class of a whole page. Export those alone.") from None
    if len(classes) > 1:
        raise _several_classes(row, classes)
    return [row if name == row.label else row._replace(label=name) for name in classes]


def _fault(table: LabelTable, cells: list[str], url: str, label: str) -> str | None:
    """What is wrong with a labelled row, and the remedy."""
    if not url:
        return f"the label {label!r} has no URL. Add it, or remove the row."
    if table.delimiter is None:
        return None
    if "\n" in url or ("\n" in label and table.delimiter in label):
        return "a quotation mark is not closed on its line. Close it or remove it."
    if table.overflows(cells):
        return f"has more cells than the header. Name every column, and quote a cell that holds {table.delimiter!r}."
    return None


def _folder_rows(folder: str) -> Iterator[LabelRow]:
    try:
        classes = sorted(path.name for path in Path(folder).iterdir() if path.is_dir() and not is_hidden(path.name))
    except OSError as error:
        raise LabelsError(f"{folder}: cannot be opened ({error.strerror}). Check its permissions.") from error
    if not classes:
        raise LabelsError(f"{folder}: has no subfolders. Put the pages of each class in a subfolder named for it.")
    if host_of(Path(os.path.abspath(folder)).name):  # read as a mirror, its pages would have their class in their URL
        raise LabelsError(f"{folder}: is named like a site's mirror. Copy its class folders into one named otherwise.")
    for name in classes:
        # What is skipped here is reported when the folder is read as a source.
        pages = (item for item in read_folder(folder, SkipLog(), name) if isinstance(item, Page))
        yield from (LabelRow(page.url, shown_name(name), page.path or shown_name(folder), 0) for page in pages)
