"""Rows to a Parquet file. A column's type is given, or else the narrowest that holds all its values."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from typing import Any, BinaryIO

import pyarrow as arrow
from pyarrow import parquet

from webssl.output.cells import Row, as_text

BYTES_A_GROUP = 16 * 2**20
MISFIT = (arrow.ArrowException, OverflowError, TypeError, ValueError)


def write_parquet(
    columns: Sequence[str], types: Mapping[str, Any], batches: Iterable[list[Row]], file: BinaryIO
) -> None:
    def table(rows: list[Row]) -> Any:
        return arrow.table(
            [_array([row[i] for row in rows], types.get(name)) for i, name in enumerate(columns)], columns
        )

    with closing(_WideningWriter(file, table([]).schema)) as writer:
        for group in _groups(map(table, batches)):
            writer.write(group)


class _WideningWriter:
    """A Parquet file has one schema. When later values need a wider one, the file is written anew."""

    def __init__(self, file: BinaryIO, schema: Any) -> None:
        self._file = file
        self._needed = schema
        self._writer = parquet.ParquetWriter(file, _storable_schema(schema))

    def write(self, group: list[Any]) -> None:
        for table in group:
            self._needed = arrow.schema(
                zip(table.column_names, map(_wider, self._needed.types, table.schema.types), strict=True)
            )
        schema = _storable_schema(self._needed)
        if schema != self._writer.schema:
            self._rewrite(schema)
        self._writer.write_table(arrow.concat_tables(_conformed(table, schema) for table in group))

    def close(self) -> None:
        self._writer.close()

    def _rewrite(self, schema: Any) -> None:
        self._writer.close()
        with tempfile.SpooledTemporaryFile(BYTES_A_GROUP) as copy:
            self._file.seek(0)
            shutil.copyfileobj(self._file, copy)
            self._file.seek(0)
            self._file.truncate()
            self._writer = parquet.ParquetWriter(self._file, schema)
            earlier = parquet.ParquetFile(copy)
            for number in range(earlier.num_row_groups):
                self._writer.write_table(_conformed(earlier.read_row_group(number, use_threads=False), schema))


def _groups(tables: Iterable[Any]) -> Iterator[list[Any]]:
    group, size = [], 0
    for table in filter(len, tables):
        group.append(table)
        size += table.nbytes
        if size > BYTES_A_GROUP:
            yield group
            group, size = [], 0
    if group:
        yield group


def _array(cells: list[Any], kind: Any) -> Any:
    """Values of several kinds, or of none that Parquet has, become text."""
    for attempt in (kind, None):
        try:
            array = arrow.array(cells, attempt)
        except MISFIT:
            continue
        # Parquet cannot store an object without keys.
        if "struct<>" not in str(array.type):
            return array
    return _text_array(cells)


def _text_array(cells: list[Any]) -> Any:
    texts = (None if cell is None else as_text(cell).encode(errors="replace") for cell in cells)
    return arrow.array(texts, arrow.string())


def _wider(one: Any, other: Any) -> Any:
    if one == other:
        return one
    try:
        return arrow.unify_schemas(
            [arrow.schema({"": one}), arrow.schema({"": other})], promote_options="permissive"
        ).types[0]
    except MISFIT:
        return arrow.string()


def _storable_schema(schema: Any) -> Any:
    """A column of empty cells, or of empty lists, is one of text."""
    for_unknown = {arrow.null(): arrow.string(), arrow.list_(arrow.null()): arrow.list_(arrow.string())}
    return arrow.schema((field.name, for_unknown.get(field.type, field.type)) for field in schema)


def _conformed(table: Any, schema: Any) -> Any:
    return arrow.table(list(map(_converted, table.columns, schema.types)), schema=schema)


def _converted(column: Any, kind: Any) -> Any:
    if column.type == kind:
        return column
    if kind == arrow.string():
        return _text_array(column.to_pylist())
    if column.null_count == len(column) or column.type == arrow.list_(arrow.string()):
        return arrow.array(column.to_pylist(), kind)  # it may have been stored as text for want of a type
    return column.cast(kind, safe=False)  # a huge whole number among fractions is rounded
