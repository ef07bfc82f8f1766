"""What becomes of each page: its row, with the columns asked for, ready to be written."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from webssl.crawl.parsing import Reading
from webssl.crawl.sources import is_corpus, is_pipe, source_files, stream_source
from webssl.errors import WebsslError
from webssl.model.model import Model, predictions
from webssl.output.tables import TableWriter
from webssl.parse.html import decoded_html
from webssl.records import Page, ParsedPage, Prediction, SkipLog
from webssl.sources.items import Keep

OWN_COLUMNS = ("probabilities", "note", "title", "text", "html")
ROWS_SEARCHED = 10_000  # of each source, for a column: in JSON Lines not every row need have it

Answer = tuple[Any, str]  # a page's encoded row, or None if it is not wanted, and its note


@dataclass(frozen=True)
class Predictor:
    """Runs in the workers, on a batch of pages at a time."""

    model: Model
    fast: bool
    min_confidence: float
    only: Collection[str]
    table: TableWriter

    @property
    def reading(self) -> Reading:
        keep = Keep(records=self.table.needs_pages, columns=_of_the_source(self.table.columns))
        if keep.records or "html" in self.table.columns:
            return Reading(keep, _whole, self.model.views)
        return Reading(keep, _without_html if keep.columns or "text" in self.table.columns else None, self.model.views)

    def prepare(self) -> None:
        """Fail before the first page, and not at the first that is hard to classify."""
        if not self.fast:
            self.model.load_encoder()

    def __call__(self, pages: list[ParsedPage]) -> list[Answer]:
        probabilities, notes = self.model.answer(pages, self.fast)
        classes, more = list(map(str, self.model.classes)), self.table.columns[len(Prediction._fields) :]
        answers: list[Answer] = []
        for at, (url, label, confidence) in enumerate(
            predictions([page.url for page in pages], probabilities, classes)
        ):
            row: list[Any] = [url, label if confidence >= self.min_confidence else None, confidence]
            if self.only and row[1] not in self.only:
                answers.append((None, notes[at]))
                continue
            for column in more:
                if column == "probabilities":
                    row.append(dict(zip(classes, probabilities[at].astype(float).round(4).tolist(), strict=True)))
                else:
                    row.append(notes[at] if column == "note" else _cell(column, pages[at]))
            answers.append((self.table.encode(row, pages[at].kept), notes[at]))
        return answers


def _whole(page: Page) -> Page:
    return page


def _without_html(page: Page) -> Page:
    return Page(page.url, text=None if page.html else page.text, columns=page.columns)


def _cell(column: str, page: ParsedPage) -> Any:
    if column == "title":
        return page.title
    if column == "text":  # a page of plain text keeps its lines
        return page.text if page.kept.text is not None and not page.kept.html else " ".join(page.text.split())
    if column == "html":
        return decoded_html(page.kept) or None
    return (page.kept.columns or {}).get(column)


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
    if columns := _of_the_source(table.columns):
        _require_columns(columns, sources)
        table.types = _parquet_types(columns, sources) if table.ending == ".parquet" else {}
    return table


def _of_the_source(columns: Sequence[str]) -> tuple[str, ...]:
    return tuple(name for name in columns if name not in Prediction._fields + OWN_COLUMNS)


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
