"""Which pages have which terms, and how often."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np

from webssl.features.coo import CooMatrix, run_starts
from webssl.features.tokens import UNKNOWN, FingerprintIndex, tokenise
from webssl.features.views import VIEWS
from webssl.records import ParsedPage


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
    fingerprints = distinct(tokens.fingerprints)
    columns = FingerprintIndex(fingerprints).find(tokens.fingerprints)
    examples = np.empty(len(fingerprints), np.intp)
    examples[columns] = np.arange(len(columns))
    return Counts(tokens.spellings(examples), tally(tokens.rows, columns, (len(pages), len(fingerprints))))


def distinct(numbers: np.ndarray) -> np.ndarray:
    """As `np.unique`, several times as fast."""
    numbers = np.sort(numbers)
    return numbers.take(run_starts(numbers))


def tally(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> CooMatrix:
    """How often each cell is named."""
    bits = shape[1].bit_length()
    kind: Any = np.int32 if shape[0] << bits < 2**31 else np.int64  # narrow numbers sort twice as fast
    places = rows.astype(kind, copy=False) << bits | columns
    places.sort()
    firsts = run_starts(places)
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
