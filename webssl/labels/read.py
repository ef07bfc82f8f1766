"""Labels, from tables and from folders with one subfolder of pages a class."""

import os
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from webssl.errors import LabelsError
from webssl.labels.matching import LabelRow, agreed_labels, describe_unmatched, match_labels
from webssl.labels.table import LabelTable, cell, read_tables
from webssl.output.tables import unescaped
from webssl.records import Page, SkipLog
from webssl.sources.mirrors.mirror import host_of
from webssl.sources.streams.folder import is_hidden, shown_name
from webssl.sources.walk import read_folder

__all__ = ["LabelRow", "describe_unmatched", "label_folders", "match_labels", "read_label_rows", "read_labels"]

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
    spellings = _spellings(Counter(row.label for row in rows))
    return [row._replace(label=spellings[row.label]) for row in rows]


def label_folders(paths: Iterable[LabelsPath], sources: Iterable[LabelsPath] = ()) -> list[str]:
    """The labels that are folders, and so sources of pages too, unless one of `sources` holds them already."""
    read = [Path(os.path.abspath(source)) for source in sources if os.path.isdir(source)]
    folders = [os.fspath(path) for path in paths if os.path.isdir(path)]
    return [folder for folder in folders if not any(map(Path(os.path.abspath(folder)).is_relative_to, read))]


def class_key(label: str) -> str:
    """What the spellings of one class have in common."""
    return unicodedata.normalize("NFKC", _tidy(label)).casefold()


def _tidy(label: str) -> str:
    return unicodedata.normalize("NFC", " ".join(label.split()))


def _spellings(counts: Counter[str]) -> dict[str, str]:
    """The commonest spelling of each class, and in a tie the one in lower case, whatever the order of the rows."""
    tidy: Counter[str] = Counter()
    for label, count in counts.items():
        tidy[_tidy(label)] += count
    chosen = {class_key(label): label for label in sorted(tidy, key=lambda label: (tidy[label], label))}
    return {label: chosen[class_key(label)] for label in counts}


def _file_rows(path: str) -> Iterator[LabelRow]:
    for table in read_tables(Path(path)):
        yield from _table_rows(table)


def _table_rows(table: LabelTable) -> Iterator[LabelRow]:
    header = [] if table.header is None else table.rows[table.header]
    names = cell(header, table.url_column).lower(), cell(header, table.label_column).lower()
    for line, cells in table.body():
        url, label = cell(cells, table.url_column), cell(cells, table.label_column)
        if not label or (url.lower(), label.lower()) == names:  # files joined end to end repeat their header
            continue
        if fault := _fault(table, cells, url, label):
            raise LabelsError(f"{table.name} line {line}: {fault}")
        if table.delimiter:
            url, label = unescaped(url), unescaped(label)
        yield LabelRow(url, label, table.name, line)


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
