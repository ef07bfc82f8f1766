"""A labels file as its raw cells."""

from collections.abc import Iterator
from dataclasses import dataclass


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


def cell(row: list[str], column: int) -> str:
    return row[column].strip().strip("\ufeff\u200b\x1a").strip() if column < len(row) else ""
