"""A studied crawl as two clouds of points: one in which pages of a kind lie together, and one for subjects.

No one cloud serves both. An article and a shop's page on tents share their subject, and two shops' pages their kind.
"""

from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import norm

from webssl.crawl.workers import Advance
from webssl.errors import SourceError
from webssl.explore import geometry
from webssl.features.topics import find_topics, unit_rows
from webssl.model.examples import Examples
from webssl.urls import page_key

TOPICS_A_VIEW = 80
KIND_DIRECTIONS = 40
SUBJECT_DIRECTIONS = 100
WORDS_BESIDE_MEANING = 0.55
# A site often has pages of one kind, and its template tells nothing of their subjects. So those lose more of it.
KIND_SHRINKAGE, SUBJECT_SHRINKAGE = 200, 20


class Atlas:
    """The distinct pages of `examples` that have text, a row each. It uses no label.

    Attributes
    ----------
    copies
        The URL of each page that is a copy, and that of its original.
    without_text
        The URLs of the pages that have nothing to go by.
    meaning
        The encoder's vectors, or None where there is no encoder.
    """

    def __init__(self, examples: Examples, advance: Advance = lambda pages: None) -> None:
        originals, urls = examples.originals, examples.urls
        self.without_text = [url for url, passage in zip(urls, examples.passages, strict=True) if not passage]
        self.copies = {urls[row]: urls[other] for row, other in enumerate(originals) if row != other}
        rows = [row for row, url in enumerate(urls) if url not in self.copies and examples.passages[row]]
        if not rows:
            raise SourceError("The pages have no words to go by. `webssl pages` shows what was read.")
        self.examples, self.urls, self.terms = examples, [urls[row] for row in rows], examples.term_matrix[rows]
        self.meaning = examples.meaning(rows, advance)
        self.rows = {url: row for row, url in enumerate(self.urls)}  # a copy has its original's
        self.rows |= {url: self.rows[original] for url, original in self.copies.items() if original in self.rows}

    @cached_property
    def kinds(self) -> np.ndarray:
        """A kind shows in a page's words, markup, address and anchors at once, so it is what the views agree on."""
        topics = (self._topics(self.view(name)[1]) for name in self.examples.space.views())
        views = [geometry.without_sites(each, self._sites, KIND_SHRINKAGE) for each in topics]
        return geometry.agreement(views, KIND_DIRECTIONS)

    @cached_property
    def subjects(self) -> np.ndarray:
        points = self._own(self._topics(self.words))
        if self.meaning is not None:
            points = np.hstack([self._own(self.meaning), WORDS_BESIDE_MEANING * points])
        return geometry.smoothed(geometry.principal_components(geometry.centred(points), SUBJECT_DIRECTIONS)[0])

    @cached_property
    def words(self) -> Any:
        """A row of length 1 for each page. Rare words weigh more than in the views, as they tell the subject."""
        X = sparse.hstack([self.view(name)[1] for name in ("text", "opening", "headings")], format="csr")
        X.data *= np.log((1 + X.shape[0]) / (1 + X.getnnz(axis=0)), dtype=np.float32)[X.indices]
        return sparse.diags(1 / np.maximum(norm(X, axis=1), 1e-6)) @ X

    def view(self, name: str) -> tuple[tuple[str, ...], Any]:
        """A view's terms, and each page's weights of them."""
        vocabulary = next(each for each in self.examples.space.vocabularies if each.view == name)
        return vocabulary.terms, self.terms[:, self.examples.space.views()[name]]

    def likeness_to(self, phrases: list[str]) -> np.ndarray | None:
        """How much nearer each page's meaning is to each phrase's than the average page's. None without an encoder."""
        if self.meaning is None or self.examples.encoder is None:
            return None
        return geometry.centred(self.meaning @ self.examples.encoder.encode_many(phrases, 1).T)

    def _own(self, points: np.ndarray) -> np.ndarray:
        return unit_rows(geometry.without_sites(points, self._sites, SUBJECT_SHRINKAGE))

    @cached_property
    def _sites(self) -> np.ndarray:
        return np.unique([page_key(url).partition("/")[0] for url in self.urls], return_inverse=True)[1]

    def _topics(self, X: Any) -> np.ndarray:
        """With a total variance of 1."""
        topics = X @ find_topics(X, TOPICS_A_VIEW, self.examples.seed)
        return topics / max(topics.var(axis=0).sum() ** 0.5, 1e-3)
