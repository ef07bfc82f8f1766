"""Rows to a file in the format of its ending, or to standard output. Text from pages stays text in each."""

import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Any, BinaryIO

from webssl.errors import OutputError
from webssl.output import warc
from webssl.output.cells import Row, as_json, as_text
from webssl.output.files import check_writable, whole_file
from webssl.records import Page

TABLE_ENDINGS = (".csv", ".xlsx", ".jsonl", ".parquet", ".csv.gz", ".jsonl.gz")
WARC_ENDING = ".warc.gz"
CLASS_COLUMNS = ("label", "guess")
ROWS_A_BATCH = 200
CHARACTERS_SHOWN = 200
LEAST_WIDTH = 10
STEADY_WIDTH = 16  # up to which a column on a terminal keeps its width from one batch to the next

UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
CONTROL_CODES = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
# Leading apostrophes count too, so that `unescaped` can tell ours from the text's own.
FORMULA = re.compile(r"'*\s*[=+\-@]")
NUMBER = re.compile(r"[+-]\d+(\.\d+)?")
CALL = re.compile(r"[(|!]")


def write_table(columns: Sequence[str], rows: Iterable[Row], path: Path | None) -> None:
    """Stream rows to `path` in the format of its ending. Without one: a table on a terminal, CSV in a pipe."""
    check_table_path(path)
    writer = TableWriter(columns, path)
    writer.write(_batches(map(writer.encode, rows)))


def check_table_path(path: Path | None, *, pages: bool = False) -> None:
    """Refuse, before any work is done, a path that no table can be written to. `pages` allows a web archive too."""
    if path is None:
        return
    *endings, last = TABLE_ENDINGS + (WARC_ENDING,) * pages
    if ending_of(path) not in (*endings, last):
        raise OutputError(f"{path}: the ending names no format. End it in {', '.join(endings)} or {last}.")
    check_writable(path)


def ending_of(path: Path) -> str:
    return "".join(path.suffixes[-2:] if path.suffix.lower() == ".gz" else [path.suffix]).lower()


@dataclass
class TableWriter:
    """Writes in two steps, so that workers can take the first: `encode` each row, then `write` the batches.

    `types` gives the Arrow types of some columns, for a Parquet file.
    """

    columns: Sequence[str]
    path: Path | None
    types: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.ending = ending_of(self.path) if self.path else None if sys.stdout.isatty() else ".csv"

    @property
    def needs_pages(self) -> bool:
        return self.ending == WARC_ENDING

    def encode(self, row: Row, page: Page | None = None) -> Any:
        """The row's bytes in the file, or the row itself where the format needs many at once."""
        if self.ending in (".csv", ".csv.gz"):
            return _csv_line(self.columns, row)
        if self.ending in (".jsonl", ".jsonl.gz"):
            return as_json(dict(zip(self.columns, row, strict=True))) + b"\n"
        return warc.page_record(page) if page and self.needs_pages else row

    def write(self, batches: Iterable[list[Any]]) -> None:
        """On standard output, each batch appears as soon as it has come."""
        if self.path:
            with whole_file(self.path) as file:
                self._write_file(batches, file)
        elif self.ending:
            _pipe(self._blocks(batches))
        else:
            _show(self.columns, batches)

    def _write_file(self, batches: Iterable[list[Any]], file: BinaryIO) -> None:
        if self.ending == ".parquet":
            from webssl.output.parquet import write_parquet

            write_parquet(self.columns, self.types, batches, file)
        elif self.ending == ".xlsx":
            from webssl.output.xlsx import write_xlsx

            write_xlsx(self.columns, chain.from_iterable(batches), file)
        elif self.ending in (".csv.gz", ".jsonl.gz"):
            from isal.igzip import IGzipFile  # one process packs it all, and zlib would hold the workers up

            with IGzipFile("", "wb", fileobj=file, mtime=0) as packed:  # no name, no time: the same bytes
                packed.writelines(self._blocks(batches))
        else:
            file.writelines(self._blocks(batches))

    def _blocks(self, batches: Iterable[list[bytes]]) -> Iterator[bytes]:
        blocks = map(b"".join, batches)
        first = next(blocks, b"")  # a run that fails at once prints no header
        if self.ending in (".csv", ".csv.gz"):
            yield _csv_line(self.columns, self.columns)
        elif self.needs_pages:
            yield warc.first_record()
        yield first
        yield from blocks


def printable(text: str) -> str:
    """One line that a terminal shows and does not obey."""
    return UNPRINTABLE.sub(lambda found: " " if found[0].isspace() else "\ufffd", text)


def escaped(text: str) -> str:
    """A CSV cell that no spreadsheet takes for a formula."""
    return f"'{text}" if FORMULA.match(text) and not NUMBER.fullmatch(text) else text


def unescaped(cell: str) -> str:
    """The text that `escaped` made this cell from."""
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell


def _csv_line(columns: Sequence[str], row: Row) -> bytes:
    """By hand, as the csv module writes only to files, and takes several times as long over a page's text."""
    return (",".join(map(_csv_cell, columns, row)) + "\n").encode(errors="replace")


def _csv_cell(column: str, cell: Any) -> str:
    if isinstance(cell, str):
        text = cell
    elif isinstance(cell, (float, int)):
        return str(cell)
    else:
        text = as_text(cell)
    if not text.isprintable():
        text = CONTROL_CODES.sub("\ufffd", text)
    # A class such as "+ve" is the user's own word, and stays as typed unless it could call something.
    if not text[:1].isalnum() and (column not in CLASS_COLUMNS or CALL.search(text)):
        text = escaped(text)
    return '"' + text.replace('"', '""') + '"' if "," in text or '"' in text or "\n" in text else text


def _pipe(blocks: Iterable[bytes]) -> None:
    sys.stdout.flush()
    for block in blocks:
        try:
            sys.stdout.buffer.write(block)
            sys.stdout.buffer.flush()
        except BrokenPipeError:
            raise
        except OSError as error:
            raise OutputError(f"The output cannot be written ({error.strerror}). Choose another place.") from error


def _show(columns: Sequence[str], batches: Iterable[list[Row]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    console = Console()
    widths = [max(len(name), LEAST_WIDTH) for name in columns]
    for number, rows in enumerate(chain.from_iterable(map(_batches, batches))):
        shown = [list(map(_shown_cell, columns, row)) for row in rows]
        widths = [max(width, *map(len, cells)) for width, *cells in zip(widths, *shown, strict=True)]
        steady = min(STEADY_WIDTH, console.width // (2 * len(columns)))
        headers = [
            Column(Text(printable(name)), overflow="fold", min_width=min(width, steady))
            for name, width in zip(columns, widths, strict=True)
        ]
        if columns[0] == "url":  # a URL on one line can be copied
            headers[0].width = min(widths[0], console.width // (2 if len(columns) <= 4 else 3))
        table = Table(*headers, box=box.SIMPLE_HEAD, show_edge=False, show_header=number == 0)
        for cells in shown:
            table.add_row(*map(Text, cells))
        console.print(table)


def _shown_cell(column: str, cell: Any) -> str:
    if isinstance(cell, dict):
        text = ", ".join(f"{key} {_shown_cell(column, value)}" for key, value in cell.items())
    else:
        text = f"{cell:.3f}" if isinstance(cell, float) else as_text(cell)
    if column != "url" and len(text) > CHARACTERS_SHOWN:
        text = text[:CHARACTERS_SHOWN] + "..."
    return printable(text)


def _batches(rows: Iterable[Any]) -> Iterator[list[Any]]:
    rest = iter(rows)
    while batch := list(islice(rest, ROWS_A_BATCH)):
        yield batch
