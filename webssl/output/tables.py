"""Rows to a CSV, JSON Lines or Parquet file, or to standard output. Text from pages stays text in each."""

import codecs
import csv
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, BinaryIO

from webssl.errors import OutputError
from webssl.output.files import check_writable, whole_file

Row = Sequence[Any]

CLASS_COLUMNS = ("label", "guess")
ROWS_A_SCREEN = 200
CHARACTERS_A_CELL = 200
ROWS_A_GROUP = 1000

UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
CONTROL_CODES = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
# Leading apostrophes count too, so that `unescaped` can tell ours from the text's own.
FORMULA = re.compile(r"'*\s*[=+\-@]")
NUMBER = re.compile(r"[+-]\d+(\.\d+)?")
CALL = re.compile(r"[(|!]")


def write_table(columns: Sequence[str], rows: Iterable[Row], path: Path | None) -> None:
    """Stream rows to `path` in the format of its ending. Without one: a table on a terminal, CSV in a pipe."""
    check_table_path(path)
    if path is not None:
        with whole_file(path) as file:
            WRITERS[path.suffix.lower()](columns, rows, file)
    elif sys.stdout.isatty():
        _show(columns, rows)
    else:
        _pipe(columns, rows)


def check_table_path(path: Path | None) -> None:
    """Refuse, before any work is done, a path that no table can be written to."""
    if path is None:
        return
    if path.suffix.lower() not in WRITERS:
        raise OutputError(f"{path}: the ending names no format. End it in .csv, .jsonl or .parquet.")
    check_writable(path)


def printable(text: str) -> str:
    """One line that a terminal shows and does not obey."""
    return UNPRINTABLE.sub(lambda found: " " if found[0].isspace() else "\ufffd", text)


def escaped(text: str) -> str:
    """A CSV cell that no spreadsheet takes for a formula."""
    return f"'{text}" if FORMULA.match(text) and not NUMBER.fullmatch(text) else text


def unescaped(cell: str) -> str:
    """The text that `escaped` made this cell from."""
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell


def _as_text(cell: Any) -> str:
    if isinstance(cell, tuple | list):
        return " | ".join(cell)
    return "" if cell is None else str(cell)


def _csv_cell(column: str, cell: Any) -> Any:
    if isinstance(cell, (int, float)):
        return cell
    text = cell if isinstance(cell, str) else _as_text(cell)
    if not text.isprintable():
        text = CONTROL_CODES.sub("\ufffd", text)
    # A class such as "+ve" is the user's own word, and stays as typed unless it could call something.
    return text if column in CLASS_COLUMNS and not CALL.search(text) else escaped(text)


def _write_csv(columns: Sequence[str], rows: Iterable[Row], file: BinaryIO) -> None:
    writer = csv.writer(codecs.getwriter("utf-8")(file, "replace"), lineterminator="\n")
    writer.writerows(map(_csv_cell, columns, row) for row in chain([columns], _started(rows)))


def _write_jsonl(columns: Sequence[str], rows: Iterable[Row], file: BinaryIO) -> None:
    import orjson

    options = orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY
    for row in rows:
        file.write(orjson.dumps(dict(zip(columns, row, strict=True)), option=options))


def _write_parquet(columns: Sequence[str], rows: Iterable[Row], file: BinaryIO) -> None:
    import pyarrow as arrow
    from pyarrow import parquet

    groups = _groups(rows, ROWS_A_GROUP)
    first = next(groups, [])
    schema = arrow.schema([(name, _arrow_type([row[i] for row in first])) for i, name in enumerate(columns)])
    with parquet.ParquetWriter(file, schema) as writer:
        for group in chain([first], groups):
            writer.write_table(arrow.table([[row[i] for row in group] for i in range(len(columns))], schema=schema))


def _arrow_type(cells: list[Any]) -> Any:
    """A column's type. Empty cells and empty lists say nothing, and later ones will hold text."""
    import pyarrow as arrow

    found = arrow.array(cells).type
    if arrow.types.is_list(found):
        return arrow.list_(arrow.string())
    return arrow.string() if arrow.types.is_null(found) else found


def _pipe(columns: Sequence[str], rows: Iterable[Row]) -> None:
    sys.stdout.flush()
    try:
        _write_csv(columns, rows, sys.stdout.buffer)
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        raise OutputError(f"The output cannot be written ({error.strerror}). Choose another place.") from error


def _show(columns: Sequence[str], rows: Iterable[Row]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    console = Console()
    for group in _groups(rows, ROWS_A_SCREEN):
        table = Table(*(Column(name, overflow="fold") for name in columns), box=box.SIMPLE_HEAD, show_edge=False)
        if columns[0] == "url":  # a URL on one line can be copied
            table.columns[0].width = min(max(len(row[0]) for row in group), console.width // 2)
        for row in group:
            table.add_row(*(Text(_shown_cell(column, cell)) for column, cell in zip(columns, row, strict=True)))
        console.print(table)


def _shown_cell(column: str, cell: Any) -> str:
    text = f"{cell:.3f}" if isinstance(cell, float) else _as_text(cell)
    if column != "url" and len(text) > CHARACTERS_A_CELL:
        text = text[:CHARACTERS_A_CELL] + "..."
    return printable(text)


def _started(rows: Iterable[Row]) -> Iterator[Row]:
    """The rows with the first already made, so that a run that fails at once prints no header."""
    rest = iter(rows)
    return chain(list(islice(rest, 1)), rest)


def _groups(rows: Iterable[Row], size: int) -> Iterator[list[Row]]:
    rest = iter(rows)
    while group := list(islice(rest, size)):
        yield group


WRITERS = {".csv": _write_csv, ".jsonl": _write_jsonl, ".parquet": _write_parquet}
