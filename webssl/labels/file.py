"""The user's labels file, which other programs may edit, append to or save over at any time."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock

from webssl.errors import LabelsError
from webssl.labels.classes import ERROR_CELL, class_key, is_slip, joined_classes
from webssl.labels.edits import USE_CSV, Edit, edited, is_blank, new_file
from webssl.labels.formats import read_tables
from webssl.labels.matching import Fits, LabelRow, agreed_labels, row_keys
from webssl.labels.read import read_label_rows
from webssl.labels.saving import SharedFile, version_of
from webssl.labels.table import LabelTable, cell
from webssl.output.files import check_writable, whole_file
from webssl.output.tables import unescaped

ENDINGS = (".csv", ".tsv", ".txt", ".xlsx")
UNWRITABLE = re.compile(r"[\0\n\r\ud800-\udfff]")
ATTEMPTS = 20  # to rewrite a file that another program keeps changing
LOCK_TIMEOUT = 5  # seconds


def check_label_file(path: Path) -> None:
    """Refuse, before any work is done, a file that labels cannot be added to without loss."""
    check_writable(path)
    if path.suffix.lower() not in ENDINGS:
        raise LabelsError(f"{path}: labels can be added only to {', '.join(ENDINGS)} files. {USE_CSV}")
    if _has_content(path):
        read_label_rows([path])
        edited(path, path.read_bytes(), [Edit(table, len(table.rows), {}) for table in read_tables(path)])


def check_class_names(counts: Mapping[str, int]) -> None:
    """Refuse a name that would not be read back from a table as one class. `counts` has the labels of each."""
    by_key = {class_key(name): count for name, count in counts.items()}
    for name in counts:
        if ERROR_CELL.fullmatch(name):
            raise LabelsError(f"{name!r} would be read back as a spreadsheet's error. Choose another name.")
        if (parts := joined_classes(name, by_key)) and is_slip(name, by_key):
            raise LabelsError(f"{name!r} would be read back as both {' and '.join(map(repr, parts))}. Rename one.")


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
    ...     file.update({"http://example.edu/cs101": "course"})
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
        self._shared = SharedFile(path)
        self._lock = FileLock(self.beside("lock"), LOCK_TIMEOUT, mode=0o666, poll_interval=0.005)
        self.is_new = not path.exists()
        with self.locked():
            self._create_if_blank()
            self.refresh()

    def __contains__(self, url: str) -> bool:
        """Whether the crawl has this page."""
        return url in self._paths

    def all_labels(self) -> dict[str, str]:
        """With those of the unmatched rows, by the URL as it was typed."""
        return self.labels | {row.url: row.label for row in self.unmatched}

    def beside(self, ending: str) -> Path:
        """A hidden file that belongs to this one."""
        path = self.path.resolve()
        return path.with_name(f".{path.name}.{ending}")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep any other webssl from the file. Editors know nothing of this lock."""
        with ExitStack() as stack:
            try:
                stack.enter_context(self._lock)
            except OSError as error:
                cause = error.strerror or "another webssl label holds it"
                raise LabelsError(f"{self.path}: cannot be locked for saving ({cause}).") from error
            yield

    def is_stale(self) -> bool:
        return version_of(self.path) != self._version or self._shared.has_strays()

    def refresh(self) -> None:
        """Read the file again if it has changed. One that has been deleted has no labels."""
        self._shared.rescue_strays()
        version = version_of(self.path)
        if version == self._version:
            return
        tables, rows = (read_tables(self.path), read_label_rows([self.path])) if _has_content(self.path) else ([], [])
        self._match(rows)
        self._match(self._rows_without_label(tables), required=False)
        found = [(self._page_of(row.url), row) for row in rows]
        self.labels = agreed_labels((url, row) for url, row in found if url is not None)
        self.unmatched = [row for url, row in found if url is None]
        self._tables, self._version = tables, version

    def update(self, labels: Mapping[str, str]) -> None:
        """Put each label in its page's rows, or in a new row. An empty label takes the page's away."""
        with self.locked():
            for _ in range(ATTEMPTS):
                self.refresh()
                if all(map(is_blank, self._tables)):
                    self._create_if_blank()
                    self.refresh()
                if self._try_to_write(labels):
                    return self.refresh()
        raise LabelsError(f"{self.path}: another program keeps changing it. Try again.")

    def _try_to_write(self, labels: Mapping[str, str]) -> bool:
        rows = defaultdict(list)
        for table, row in _rows(self._tables):
            rows[self._page_of(_url(table, row)) or _url(table, row)].append((table, row))
        changes = [self._relabelled(*place, label) for url, label in labels.items() for place in rows.get(url, [])]
        new = {url: label for url, label in labels.items() if label and url not in rows}
        if not changes and not new:
            return True
        self._check_classes(labels)
        before = self._shared.read()
        after = edited(self.path, before, changes + list(self._new_rows(new)))
        self._added.update(new)
        if not changes and after.startswith(before):
            self._shared.append(after[len(before) :])
            return True
        return self._shared.replace(after, self._version)

    def _new_rows(self, labels: dict[str, str]) -> Iterator[Edit]:
        table = self._tables[0]
        for row, (url, label) in enumerate(labels.items(), _end(table)):
            if UNWRITABLE.search(url) or (url != url.strip() and url.strip() in self._paths):
                raise LabelsError(f"{self.path}: a table cannot hold the URL {url!r}. Skip this page.")
            yield Edit(table, row, {table.url_column: url, table.label_column: label})

    def _relabelled(self, table: LabelTable, row: int, label: str) -> Edit:
        """A row that we added goes with its label, unless the user has written more in it."""
        is_ours = _url(table, row) in self._added and sum(map(bool, table.rows[row])) <= 2
        return Edit(table, row, None if is_ours and not label else {table.label_column: label})

    def _check_classes(self, labels: Mapping[str, str]) -> None:
        """Refuse labels with which the file could not be read again."""
        counts = Counter((self.all_labels() | dict(labels)).values())
        del counts[""]
        check_class_names(counts)

    def _create_if_blank(self) -> None:
        if not _has_content(self.path) or (self.path.suffix.lower() != ".xlsx" and is_blank(read_tables(self.path)[0])):
            with whole_file(self.path) as file:
                file.write(new_file(self.path))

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
