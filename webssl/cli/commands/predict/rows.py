"""What becomes of each page: its row, with the columns asked for, ready to be written."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from webssl.crawl.parsing import ParseOptions
from webssl.model.model import Model, predictions
from webssl.output.tables import TableWriter
from webssl.parse.html import decoded_html
from webssl.records import Page, ParsedPage, Prediction
from webssl.sources.items import Keep

OWN_COLUMNS = ("probabilities", "note", "title", "text", "html")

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
    def options(self) -> ParseOptions:
        keep = Keep(records=self.table.needs_pages, columns=source_columns(self.table.columns))
        if keep.records or "html" in self.table.columns:
            return ParseOptions(keep, _whole, self.model.views)
        return ParseOptions(
            keep, _without_html if keep.columns or "text" in self.table.columns else None, self.model.views
        )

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


def source_columns(columns: Sequence[str]) -> tuple[str, ...]:
    return tuple(name for name in columns if name not in Prediction._fields + OWN_COLUMNS)
