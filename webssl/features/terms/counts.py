"""Which pages have which terms, and how often."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from webssl.features.coo import CooMatrix, run_starts
from webssl.features.terms.tokens import UNKNOWN, FingerprintIndex, Tokens, tokenise
from webssl.features.terms.views import VIEWS
from webssl.records import ParsedPage


@dataclass(frozen=True)
class Counts:
    """The terms of one view, and how often each page has each.

    `spelt` has a space after each term. One string is far quicker to make, send and merge than a list of them.
    """

    spelt: bytes
    cells: CooMatrix

    @cached_property
    def terms(self) -> list[bytes]:
        return self.spelt.split(b" ")[:-1]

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
        return Counts(b" ".join([*map(self.terms.__getitem__, columns), b""]), cells)


def count_all_terms(pages: Sequence[ParsedPage], view: str) -> Counts:
    tokens = tokenise(list(map(VIEWS[view], pages)))
    spelt, n_terms, columns = _numbered(tokens)
    return Counts(spelt, tally(tokens.rows, columns, (len(pages), n_terms)))


def _numbered(tokens: Tokens) -> tuple[bytes, int, np.ndarray]:
    """The different terms, how many they are, and each token's place among them."""
    fingerprints = distinct(tokens.fingerprints)
    columns = FingerprintIndex(fingerprints).find(tokens.fingerprints)
    examples = np.empty(len(fingerprints), np.intp)
    examples[columns] = np.arange(len(columns))
    return tokens.spelt(examples), len(examples), columns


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
    spelt, n_terms, renumbered = _numbered(tokenise([batch.spelt for batch in batches]))
    rows, columns, height, width = [], [], 0, 0
    for cells in (batch.cells for batch in batches):
        rows.append(places[height:].take(cells.rows))
        columns.append(renumbered[width:].take(cells.columns))
        height, width = height + cells.shape[0], width + cells.shape[1]
    values = np.concatenate([batch.cells.values for batch in batches])
    return Counts(spelt, CooMatrix(np.concatenate(rows), np.concatenate(columns), values, (height, n_terms)))
