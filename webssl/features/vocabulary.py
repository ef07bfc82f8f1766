"""The terms that one view keeps, and their weights."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from webssl.features.coo import CooMatrix
from webssl.features.counts import Counts, presence
from webssl.features.tokens import FingerprintIndex, tokenise
from webssl.features.views import VIEWS
from webssl.records import ParsedPage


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
        tokens = tokenise(list(map(VIEWS[self.view], pages)))
        known, columns = self._index.find(tokens.fingerprints)
        return self.weigh(presence(tokens.rows.take(known), columns, (len(pages), len(self.terms))))

    def weigh(self, counts: CooMatrix) -> CooMatrix:
        if self.idf is None:
            return counts
        # The root of idf, not idf: a kind of page shows in common words such as "my" as much as in rare ones.
        idf = self.idf.take(counts.columns)
        return replace(counts, values=np.sqrt(idf / counts.row_sums(idf).take(counts.rows), dtype=np.float32))

    @cached_property
    def _index(self) -> FingerprintIndex:
        return FingerprintIndex(tokenise([" ".join(self.terms).encode()]).fingerprints)
