"""Which pages have which terms. No loop in Python runs over single words.

A term counts once a page: that a page says "syllabus" tells more of its kind than how often it does.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count

import numpy as np

from webssl.features.cells import Cells
from webssl.features.views import VIEWS
from webssl.records import ParsedPage

UNKNOWN = -1


@dataclass(frozen=True)
class Counts:
    """The terms of one view, and a 1 for each page that has each."""

    terms: list[bytes]
    cells: Cells

    def pages_with_term(self) -> np.ndarray:
        return np.bincount(self.cells.columns, minlength=len(self.terms))

    def select(self, columns: Sequence[int]) -> "Counts":
        """Only these terms, in this order."""
        places = np.full(len(self.terms), UNKNOWN, dtype=np.int32)
        places[columns] = np.arange(len(columns))
        old = self.cells
        new_columns = places[old.columns]
        kept = new_columns != UNKNOWN
        cells = Cells(old.rows[kept], new_columns[kept], old.values[kept], (old.shape[0], len(columns)))
        return Counts([self.terms[column] for column in columns], cells)


def count_terms(
    pages: Sequence[ParsedPage], view: str, columns_of: Callable[[Iterable[bytes]], Iterator[int]]
) -> Cells:
    """Count a view's terms into the columns that `columns_of` gives them. The matrix is as wide as it need be."""
    terms = list(map(dict.fromkeys, map(VIEWS[view], pages)))  # unlike a set, in the same order on every run
    rows = np.repeat(np.arange(len(pages), dtype=np.int32), list(map(len, terms)))
    columns = np.fromiter(columns_of(chain.from_iterable(terms)), np.int32, len(rows))
    known = columns != UNKNOWN
    shape = (len(pages), int(columns.max(initial=UNKNOWN)) + 1)
    return Cells(rows[known], columns[known], np.ones(np.count_nonzero(known), np.float32), shape)


def count_all_terms(pages: Sequence[ParsedPage], view: str) -> Counts:
    numbering = _numbering()
    cells = count_terms(pages, view, lambda terms: map(numbering.__getitem__, terms))
    return Counts(list(numbering), cells)


def stack(batches: Sequence[Counts]) -> Counts:
    """Batches that were counted apart, one below the other."""
    numbering, rows, columns, height = _numbering(), [], [], 0
    for batch in batches:
        renumbered = np.fromiter(map(numbering.__getitem__, batch.terms), np.int32, len(batch.terms))
        rows.append(batch.cells.rows + height)
        columns.append(renumbered[batch.cells.columns])
        height += batch.cells.shape[0]
    values = np.concatenate([batch.cells.values for batch in batches])
    return Counts(
        list(numbering), Cells(np.concatenate(rows), np.concatenate(columns), values, (height, len(numbering)))
    )


def _numbering() -> dict[bytes, int]:
    """A dictionary that gives each new term the next number."""
    return defaultdict(count().__next__)
