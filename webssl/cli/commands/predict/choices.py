"""What `--only` and `--with` name, checked against the model and the sources before the first page is classified."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from webssl.cli.commands.predict.rows import OWN_COLUMNS, source_columns
from webssl.crawl.sources import is_corpus, is_pipe, source_files, stream_source
from webssl.errors import WebsslError
from webssl.output.tables import TableWriter
from webssl.records import Prediction, SkipLog
from webssl.sources.items import Keep

ROWS_SEARCHED = 10_000  # of each source, for a column: in JSON Lines not every row need have it


def chosen_classes(names: Sequence[str], classes: Sequence[Any]) -> set[str]:
    """The classes that `--only` names, in any case."""
    known = list(map(str, classes))
    by_name = {name.casefold(): name for name in known} | {name: name for name in known}
    for name in names:
        if name not in by_name and name.casefold() not in by_name:
            raise WebsslError(f"--only {name}: the model has no such class. Name one of: {', '.join(known)}.")
    return {by_name.get(name) or by_name[name.casefold()] for name in names}


def table_for(asked: Sequence[str], sources: Sequence[str], output: Path | None) -> TableWriter:
    """The usual columns, and those that `--with` names."""
    names = [name.strip() for each in asked for name in each.split(",") if name.strip()]
    if taken := [name for name in names if name in Prediction._fields[1:]]:
        raise WebsslError(
            f"--with {taken[0]}: is already a column of the result. Leave it out, or rename the source's."
        )
    table = TableWriter(list(dict.fromkeys([*Prediction._fields, *names])), output)
    if names and table.needs_pages:
        raise WebsslError(f"{output}: a web archive holds pages, and no columns. Leave out --with, or write a table.")
    if columns := source_columns(table.columns):
        _require_columns(columns, sources)
        table.types = _parquet_types(columns, sources) if table.ending == ".parquet" else {}
    return table


def _require_columns(columns: tuple[str, ...], sources: Sequence[str]) -> None:
    """A pipe cannot be read twice, so it is taken to have them."""
    if any(map(is_pipe, sources)):
        return
    missing, keep = list(columns), Keep(redirects=False, columns=columns)
    for source in sources:
        for page in islice(stream_source(source, SkipLog(), keep), ROWS_SEARCHED):
            if not (missing := [name for name in missing if name not in (page.columns or ())]):
                return
    raise WebsslError(
        f"--with {missing[0]}: no source has such a column in its first {ROWS_SEARCHED:,} pages. "
        f"Name one of a table's columns, or one of: {', '.join(OWN_COLUMNS)}."
    )


def _parquet_types(columns: tuple[str, ...], sources: Sequence[str]) -> dict[str, Any]:
    """As the first Parquet file among the sources has them."""
    from webssl.sources.formats import parquet
    from webssl.sources.streams.byte_streams import Damage

    files = (file for source in sources if not is_corpus(source) for file in source_files(source) or ())
    for file in (file for file in files if file.suffix.lower() == ".parquet"):
        with suppress(Damage), parquet.opened(str(file)) as table:
            return {field.name: field.type for field in table.schema_arrow if field.name in columns}
    return {}
