"""The terms that one view keeps, and their weights."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from webssl.features.coo import CooMatrix
from webssl.features.counts import Counts, tally
from webssl.features.tokens import FingerprintIndex, tokenise
from webssl.features.views import SUBJECT_VIEW, VIEWS
from webssl.records import ParsedPage


class Reading(NamedTuple):
    """Some pages' weighted terms, and how many different terms each has, in the vocabulary or not."""

    terms: CooMatrix
    n_terms: np.ndarray


@dataclass(frozen=True)
class Vocabulary:
    """A view's terms. A page has a 1 for each of its terms or, with `idf`, their weights, scaled to length 1."""

    view: str
    terms: tuple[str, ...]
    idf: np.ndarray | None = None

    def __post_init__(self) -> None:
        if self.view not in VIEWS or (self.idf is not None and self.idf.shape != (len(self.terms),)):
            raise ValueError("a vocabulary needs a known view, and one weight a term")
        if len(self._index) != len(self.terms):
            raise ValueError("each term of a vocabulary is one token")

    @classmethod
    def of(cls, view: str, counts: Counts, idf: np.ndarray | None = None) -> "Vocabulary":
        return cls(view, tuple(term.decode() for term in counts.terms), idf)

    def transform(self, pages: Sequence[ParsedPage]) -> CooMatrix:
        return self.read(pages).terms

    def read(self, pages: Sequence[ParsedPage]) -> Reading:
        tokens = tokenise(list(map(VIEWS[self.view], pages)))
        known, columns = self._index.find(tokens.fingerprints)
        counts = tally(tokens.rows.take(known), columns, (len(pages), len(self.terms)))
        rows, fingerprints = np.delete(tokens.rows, known), np.delete(tokens.fingerprints, known)
        unknown = np.sort(rows.astype(np.uint64) << 40 | fingerprints >> 24)
        unknown = np.delete(unknown, np.flatnonzero(unknown[1:] == unknown[:-1])) >> 40  # the row of each, once
        return Reading(self.weigh(counts), counts.cells_a_row() + np.bincount(unknown.view(np.int64), None, len(pages)))

    def weigh(self, counts: CooMatrix) -> CooMatrix:
        """A subject shows in rare words, said often. A kind of page shows in saying "my" or "syllabus" at all."""
        if self.idf is None:
            return replace(counts, values=np.ones_like(counts.values))
        idf = self.idf.take(counts.columns)
        squares = np.square(np.square(idf) * (1 + np.log(counts.values))) if self.view == SUBJECT_VIEW else idf
        return replace(counts, values=np.sqrt(squares / counts.row_sums(squares).take(counts.rows), dtype=np.float32))

    @cached_property
    def _index(self) -> FingerprintIndex:
        return FingerprintIndex(tokenise([" ".join(self.terms).encode()]).fingerprints)
