"""A table of the UCI repository to an ARFF file, by its description in corpora.toml."""

import re
from typing import Any

from webssl.datasets.download import DownloadError

NUMERIC, NOMINAL, CLASS = "n", "v", "c"  # any other letter drops the column
MISSING = "?"


def arff_text(name: str, text: str, table: dict[str, Any]) -> str:
    """The class goes last, and a nominal attribute declares the values that occur."""
    kinds = table["columns"]
    lines = (line.strip(" \t\r\x1a") for line in text.split("\n"))
    rows = [_cells(line) for line in lines if line and line[0] not in "%@"]  # OpenML's has ARFF's comments and header
    if len(rows) != table["rows"] or any(len(row) != len(kinds) for row in rows):
        raise DownloadError(f"what came is not a table of {table['rows']:,} rows and {len(kinds)} columns")
    kept = [column for column, kind in enumerate(kinds) if kind in (NUMERIC, NOMINAL)] + [kinds.index(CLASS)]
    attributes = [_attribute(column, kinds[column], {row[column] for row in rows}) for column in kept]
    data = [",".join(row[column] for column in kept) for row in rows]
    return "\n".join([f"@relation {name}", *attributes, "@data", *data, ""])


def _cells(line: str) -> list[str]:
    # The thyroid tables end each row with ".|" and the patient's number.
    return re.split(r"[,\s]+", line.partition(".|")[0].strip())


def _attribute(column: int, kind: str, values: set[str]) -> str:
    name = "class" if kind == CLASS else f"A{column + 1}"
    declared = "numeric" if kind == NUMERIC else "{" + ",".join(sorted(values - {MISSING})) + "}"
    return f"@attribute {name} {declared}"
