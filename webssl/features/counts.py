"""Which pages have which terms, and how often."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np

from webssl.features.coo import CooMatrix
from webssl.features.tokens import tokenise
from webssl.features.views import VIEWS
from webssl.records import ParsedPage

UNKNOWN = -1


@dataclass(frozen=True)
class Counts:
    """The terms of one view, and how often each page has each."""

    terms: list[bytes]
    cells: CooMatrix

    def pages_with_term(self, counted: np.ndarray | None = None) -> np.ndarray:
        """Of all pages, or of those that a mask counts."""
        columns = self.cells.columns if counted is None else self.cells.columns.compress(counted.take(self.cells.rows))
        return np.bincount(columns, minlength=len(self.terms))

    def terms_of_page(self) -> np.ndarray:
        return self.cells.cells_a_row()

    def select(self, columns: Sequence[int]) -> "Counts":
        """Only these terms, in this order."""
        places = np.full(len(self.terms), UNKNOWN, dtype=np.int32)
        places[columns] = np.arange(len(columns))
        old = self.cells
        new_columns = places[old.columns]
        kept = new_columns != UNKNOWN
        cells = CooMatrix(old.rows[kept], new_columns[kept], old.values[kept], (old.shape[0], len(columns)))
        return Counts([self.terms[column] for column in columns], cells)


def count_all_terms(pages: Sequence[ParsedPage], view: str) -> Counts:
    tokens = tokenise(list(map(VIEWS[view], pages)))
    _, firsts, columns = np.unique(tokens.fingerprints, return_index=True, return_inverse=True)
    return Counts(tokens.spellings(firsts), tally(tokens.rows, columns, (len(pages), len(firsts))))


def tally(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> CooMatrix:
    """How often each cell is named."""
    bits = shape[1].bit_length()
    kind: Any = np.int32 if shape[0] << bits < 2**31 else np.int64  # narrow numbers sort twice as fast
    places = np.sort(rows.astype(kind) << bits | columns.astype(kind))
    firsts = np.flatnonzero(np.diff(places, prepend=kind(-1)) != 0)
    places, counts = places.take(firsts), np.diff(firsts, append=len(places)).astype(np.float32)
    return CooMatrix(places >> bits, places & (1 << bits) - 1, counts, shape)


def stack(batches: Sequence[Counts], places: np.ndarray) -> Counts:
    """Batches that were counted apart, as one. `places` has the row that each of their pages takes."""
    numbering: dict[bytes, int] = defaultdict(count().__next__)  # gives each new term the next number
    rows, columns, height = [], [], 0
    for batch in batches:
        renumbered = np.fromiter(map(numbering.__getitem__, batch.terms), np.int32, len(batch.terms))
        rows.append(places[batch.cells.rows + height])
        columns.append(renumbered[batch.cells.columns])
        height += batch.cells.shape[0]
    values = np.concatenate([batch.cells.values for batch in batches])
    return Counts(
        list(numbering), CooMatrix(np.concatenate(rows), np.concatenate(columns), values, (height, len(numbering)))
    )
