"""The terms that each view keeps, their weights, and how they are found in new pages."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, filterfalse
from typing import NamedTuple

import numpy as np

from webssl.features.coo import CooMatrix
from webssl.features.terms.counts import Counts, distinct, tally
from webssl.features.terms.tokens import UNKNOWN, FingerprintIndex, tokenise
from webssl.features.terms.views import SUBJECT_VIEW, VIEWS
from webssl.features.terms.words import plain_spelling
from webssl.records import ParsedPage

VIEW_STEP = np.uint64(0xD1B54A32D192ED03)  # added once more for each view, so that no two share a fingerprint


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
        if len(self.fingerprints) != len(self.terms):
            raise ValueError("each term of a vocabulary is one token")

    @classmethod
    def of(cls, view: str, counts: Counts, idf: np.ndarray | None = None) -> "Vocabulary":
        return cls(view, tuple(counts.spelt.decode().split(" ")[:-1]), idf)

    def transform(self, pages: Sequence[ParsedPage]) -> CooMatrix:
        return self._reader.read(pages)[self.view].terms

    def weigh(self, counts: CooMatrix) -> CooMatrix:
        """A subject shows in rare words, said often. A kind of page shows in saying "my" or "syllabus" at all."""
        if self.idf is None:
            return replace(counts, values=np.ones_like(counts.values))
        idf = self.idf.take(counts.columns)
        squares = np.square(np.square(idf) * (1 + np.log(counts.values))) if self.view == SUBJECT_VIEW else idf
        return replace(counts, values=np.sqrt(squares / counts.row_sums(squares).take(counts.rows), dtype=np.float32))

    @cached_property
    def fingerprints(self) -> np.ndarray:
        return tokenise([" ".join(_respelled(self.terms)).encode()]).fingerprints

    @cached_property
    def _reader(self) -> "TermReader":
        return TermReader([self])


def _respelled(terms: Sequence[str]) -> Sequence[str]:
    """A model of format 1 may spell a Turkish or Arabic word as `words` no longer does. It is still that word."""
    outdated = {term: plain for term in filterfalse(str.isascii, terms) if (plain := plain_spelling(term)) != term}
    if not outdated:
        return terms
    taken = {"", *terms}
    return [outdated[term] if outdated.get(term, term) not in taken else term for term in terms]


class TermReader:
    """Reads pages in several views in one go, since on a few pages NumPy's calls cost more than their work."""

    def __init__(self, vocabularies: Sequence[Vocabulary]) -> None:
        self._vocabularies = vocabularies
        self._first_columns = list(accumulate((len(each.terms) for each in vocabularies), initial=0))
        self._offsets = np.arange(len(vocabularies), dtype=np.uint64) * VIEW_STEP
        fingerprints = [each.fingerprints + offset for each, offset in zip(vocabularies, self._offsets, strict=True)]
        self._index = FingerprintIndex(np.concatenate(fingerprints))

    def read(self, pages: Sequence[ParsedPage]) -> dict[str, Reading]:
        counts, n_terms = self._count(pages)
        first_rows = len(pages) * np.arange(len(self._vocabularies) + 1, dtype=np.int32)
        first_cells = counts.rows.searchsorted(first_rows)
        readings = {}
        for at, vocabulary in enumerate(self._vocabularies):
            own = slice(first_cells[at], first_cells[at + 1])
            rows, columns = counts.rows[own] - first_rows[at], counts.columns[own] - self._first_columns[at]
            terms = vocabulary.weigh(CooMatrix(rows, columns, counts.values[own], (len(pages), len(vocabulary.terms))))
            readings[vocabulary.view] = Reading(terms, n_terms[first_rows[at] : first_rows[at + 1]])
        return readings

    def _count(self, pages: Sequence[ParsedPage]) -> tuple[CooMatrix, np.ndarray]:
        """One matrix of counts, where each view has its own rows and columns, and how many terms each row has."""
        texts = [text for each in self._vocabularies for text in map(VIEWS[each.view], pages)]
        tokens = tokenise(texts)
        fingerprints = tokens.fingerprints + self._offsets.repeat(len(pages)).take(tokens.rows)
        columns = self._index.find(fingerprints)
        known, unknown = np.flatnonzero(columns != UNKNOWN), np.flatnonzero(columns == UNKNOWN)
        counts = tally(tokens.rows.take(known), columns.take(known), (len(texts), self._first_columns[-1]))
        row_and_term = tokens.rows.take(unknown).astype(np.uint64) << 40 | fingerprints.take(unknown) >> 24
        n_unknown = np.bincount((distinct(row_and_term) >> 40).view(np.int64), minlength=len(texts))
        return counts, counts.cells_a_row() + n_unknown
