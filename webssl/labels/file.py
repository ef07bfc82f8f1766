"""The user's labels file. It is the only record of the labels, and may be edited elsewhere at any time."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from webssl.errors import LabelsError
from webssl.labels.edits import USE_CSV, Edit, edited, is_blank, new_file
from webssl.labels.formats import read_tables
from webssl.labels.matching import Fits, LabelRow, agreed_labels, row_keys
from webssl.labels.read import class_key, read_label_rows
from webssl.labels.table import LabelTable, cell
from webssl.output.files import check_writable, whole_file
from webssl.output.tables import unescaped

ENDINGS = (".csv", ".tsv", ".txt", ".xlsx")
UNWRITABLE = re.compile(r"[\0\n\r\ud800-\udfff]")


def check_label_file(path: Path) -> None:
    """Refuse, before any work is done, a file that labels cannot be added to without loss."""
    check_writable(path)
    if path.suffix.lower() not in ENDINGS:
        raise LabelsError(f"{path}: labels can be added only to {', '.join(ENDINGS)} files. {USE_CSV}")
    if _has_content(path):
        read_label_rows([path])
        edited(path, [Edit(table, len(table.rows), {}) for table in read_tables(path)])


class LabelFile:
    """Reads and changes the labels in a file. Each change is on disk when its method returns.

    Parameters
    ----------
    path
        The file, which is created if it is missing.
    pages
        The URL and the path of each page of the crawl.

    Attributes
    ----------
    labels
        The class of each labelled page, in the order of the file.
    unmatched
        The rows whose page is in no source. They stay in the file.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     file = LabelFile(Path(folder, "labels.csv"), [("http://example.edu/cs101", None)])
    ...     file.set("http://example.edu/cs101", "course")
    ...     file.path.read_text()
    'url,label\\nhttp://example.edu/cs101,course\\n'
    """

    def __init__(self, path: Path, pages: Iterable[tuple[str, str | None]]) -> None:
        self.path = path
        self.labels: dict[str, str] = {}
        self.unmatched: list[LabelRow] = []
        self._paths = dict(pages)
        self._meant: dict[str, str | None] = {}  # a URL as the user typed it, to its page
        self._added: set[str] = set()
        self._tables: list[LabelTable] = []
        self._version: tuple[int, ...] | None = None
        self._create_if_blank()
        self.refresh()

    def refresh(self) -> None:
        """Read the file again if it has changed."""
        version = self._version_on_disk()
        if version == self._version:
            return
        tables, rows = read_tables(self.path), read_label_rows([self.path])
        self._match(rows)
        self._match(self._rows_without_label(tables), required=False)
        found = [(self._page_of(row.url), row) for row in rows]
        self.labels = agreed_labels((url, row) for url, row in found if url is not None)
        self.unmatched = [row for url, row in found if url is None]
        self._tables, self._version = tables, version

    def set(self, url: str, label: str) -> None:
        """Put a label in the page's rows, or in a new row. An empty label takes the page's away."""
        self.refresh()
        rows = [(table, row) for table, row in _rows(self._tables) if self._page_of(_url(table, row)) == url]
        if rows:
            self._write([self._relabelled(table, row, label) for table, row in rows])
        elif label:
            if UNWRITABLE.search(url) or (url != url.strip() and url.strip() in self._paths):
                raise LabelsError(f"{self.path}: a table cannot hold the URL {url!r}. Skip this page.")
            table = self._tables[0]
            self._write([Edit(table, _end(table), {table.url_column: url, table.label_column: label})])
            self._added.add(url)

    def rename(self, old: str, new: str) -> None:
        """Rename a class in all its rows."""
        self.refresh()
        rows = [(table, row) for table, row in _rows(self._tables) if class_key(_label(table, row)) == class_key(old)]
        if rows:
            self._write([Edit(table, row, {table.label_column: new}) for table, row in rows])

    def _relabelled(self, table: LabelTable, row: int, label: str) -> Edit:
        """A row that we added goes with its label, unless the user has written more in it."""
        is_ours = _url(table, row) in self._added and sum(map(bool, table.rows[row])) <= 2
        return Edit(table, row, None if is_ours and not label else {table.label_column: label})

    def _write(self, edits: list[Edit]) -> None:
        with whole_file(self.path) as file:
            file.write(edited(self.path, edits))
            if self._version_on_disk() != self._version:
                raise LabelsError(f"{self.path}: another program saved it just now. Try again.")
        self.refresh()

    def _create_if_blank(self) -> None:
        if not _has_content(self.path) or (self.path.suffix.lower() != ".xlsx" and is_blank(read_tables(self.path)[0])):
            with whole_file(self.path) as file:
                file.write(new_file(self.path))

    def _version_on_disk(self) -> tuple[int, ...]:
        try:
            status = self.path.stat()
        except OSError as error:
            raise LabelsError(f"{self.path}: cannot be opened ({error.strerror}). Put it back.") from error
        return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns

    def _page_of(self, typed: str) -> str | None:
        return typed if typed in self._paths else self._meant.get(typed)

    def _match(self, rows: Iterable[LabelRow], required: bool = True) -> None:
        """Find the pages of URLs that are not spelt as the crawl spells them. It takes a pass over the crawl."""
        new = [(row, list(row_keys(row))) for row in rows if row.url not in self._paths and row.url not in self._meant]
        if not new:
            return
        fits = Fits({key for _, keys in new for key in keys})
        for url, path in self._paths.items():
            fits.offer(url, path)
        for row, keys in new:
            try:
                self._meant[row.url] = fits.page_of(row, keys)
            except LabelsError:
                if required:
                    raise

    def _rows_without_label(self, tables: list[LabelTable]) -> Iterator[LabelRow]:
        for table, row in _rows(tables):
            if _url(table, row) and not _label(table, row):
                yield LabelRow(_url(table, row), "", table.name, table.lines[row])


def _has_content(path: Path) -> bool:
    return path.exists() and path.stat().st_size > 0


def _rows(tables: list[LabelTable]) -> Iterator[tuple[LabelTable, int]]:
    """The rows that can take a label."""
    for table in tables:
        body = range(0 if table.header is None else table.header + 1, len(table.rows))
        yield from ((table, row) for row in body if not table.overflows(table.rows[row]))


def _end(table: LabelTable) -> int:
    """Where a new row goes. A sheet may end in many rows that hold only formatting."""
    if table.delimiter:
        return len(table.rows)
    return max((number for number, row in enumerate(table.rows, 1) if any(row)), default=0)


def _url(table: LabelTable, row: int) -> str:
    return _text(table, row, table.url_column)


def _label(table: LabelTable, row: int) -> str:
    return _text(table, row, table.label_column)


def _text(table: LabelTable, row: int, column: int) -> str:
    text = cell(table.rows[row], column)
    return unescaped(text) if table.delimiter else text
