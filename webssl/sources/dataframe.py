"""A pandas DataFrame as a source. It is known by its methods, so pandas is never imported."""

from collections.abc import Iterator
from typing import Any

from webssl.errors import SourceError
from webssl.records import Page
from webssl.sources.items import USUAL, Keep
from webssl.sources.rows import layout_of, page_of


def is_dataframe(source: object) -> bool:
    return hasattr(source, "columns") and hasattr(source, "itertuples")


def read_dataframe(frame: Any, keep: Keep = USUAL) -> Iterator[Page]:
    """One page for each row, so that results line up with the frame. A row without one is refused before any work."""
    labels = frame.index
    if not layout_of(tuple(frame.columns)).url and layout_of((labels.name,)).url:
        frame = frame.reset_index()
    layout = layout_of(tuple(frame.columns))
    if not (layout.url and layout.contents):
        found = ", ".join(map(str, frame.columns))
        raise SourceError(f'The DataFrame needs the columns "url", and "html" or "text". It has: {found}.')
    frame = frame.loc[:, ~frame.columns.duplicated()]
    for columns in (layout.url, layout.contents):
        if len(missing := labels[frame[list(columns)].isna().all(axis=1).to_numpy()]):
            raise SourceError(
                f'The DataFrame has a missing value under "{columns[0]}" in row {missing[0]} '
                f"({len(missing):,} in all). Leave such rows out with dropna(subset={list(columns)}, how='all')."
            )
    wanted = {*layout.url, *layout.contents, *layout.title, *layout.anchors, *keep.columns}
    cells = {name: _cells(frame[name]) for name in frame.columns if name in wanted}
    pages = []
    for label, row in zip(labels, zip(*cells.values(), strict=True), strict=True):
        page = page_of(dict(zip(cells, row, strict=True)), keep)
        if not isinstance(page, Page):
            raise SourceError(f"Row {label} of the DataFrame is no page ({page}). Mend it or leave it out.")
        pages.append(page)
    return iter(pages)


def _cells(column: Any) -> Iterator[Any]:
    """Python's own values: None for each of pandas' missing ones, and lists where Parquet gave arrays."""
    for value, is_missing in zip(column, column.isna(), strict=True):
        yield None if is_missing else value.tolist() if hasattr(value, "tolist") else value
