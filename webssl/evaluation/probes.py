"""Made-up pages, to see how a model's scores answer to one word or one view. A score is a log-probability."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

import numpy as np

from webssl.features.coo import CooMatrix
from webssl.features.terms.vocabulary import Vocabulary
from webssl.learn.frozen.classifiers import Linear
from webssl.learn.frozen.learners import blocks
from webssl.model.model import Model

PLAIN_WORDS = 20
DOSES = (1, 4)
LEAST_PROBABILITY = 1e-6  # a tree's leaf may rule a class out, and 0 has no logarithm


class Prober:
    """Asks one model. Each answer has a row for each question and a column for each class."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.is_linear = isinstance(model.classifier, Linear) and not model.space.topics
        # Topics are scaled to one length, so on a blank page the rarest word would count for as much as any.
        n_words = PLAIN_WORDS if model.space.topics else 0
        self._plain = [_plain_view(vocabulary, n_words) for vocabulary in model.space.vocabularies]

    def scores(self, terms: Sequence[CooMatrix]) -> np.ndarray:
        return self.logarithm(self.model.proba_of_terms(terms))

    def logarithm(self, probabilities: np.ndarray) -> np.ndarray:
        return np.log(probabilities.astype(float) + (np.finfo(float).tiny if self.is_linear else LEAST_PROBABILITY))

    def with_views(self, terms: Sequence[CooMatrix], views: Collection[int]) -> np.ndarray:
        """The pages' scores with all but these views left empty."""
        return self.scores([cells if view in views else _only(cells, slice(0)) for view, cells in enumerate(terms)])

    def added(self, view: int, columns: np.ndarray) -> np.ndarray:
        """What each of these terms adds to a plain page, for each unit of its value."""
        # A tree on topics answers only past a threshold, which one word may not reach at its usual strength.
        doses = DOSES if self.model.space.topics else DOSES[:1]
        return np.mean([self._added(view, columns, dose) / dose for dose in doses], axis=0)

    def lost(self, terms: Sequence[CooMatrix], view: int, places: np.ndarray) -> np.ndarray:
        """What its page loses without each of these cells of a view."""
        own = terms[view]

        def page_without(some: np.ndarray) -> list[CooMatrix]:
            pages = [_pages(cells, own.rows[some]) for cells in terms]
            pages[view] = _only(pages[view], pages[view].columns != own.columns[some][pages[view].rows])
            return pages

        return self.scores(terms)[own.rows[places]] - self._ask(page_without, places, terms)

    def _added(self, view: int, columns: np.ndarray, dose: float) -> np.ndarray:
        def plain_page_with(some: np.ndarray) -> list[CooMatrix]:
            pages = [_pages(cells, np.zeros(len(some), dtype=int)) for cells in self._plain]
            pages[view] = _with_cells(pages[view], some, np.full(len(some), dose, dtype=np.float32))
            return pages

        return self._ask(plain_page_with, columns, self._plain) - self.scores(self._plain)

    def _ask(
        self, make_pages: Callable[[np.ndarray], list[CooMatrix]], questions: np.ndarray, like: Sequence[CooMatrix]
    ) -> np.ndarray:
        """A block at a time, so that memory stays bounded."""
        if not len(questions):
            return np.empty((0, len(self.model.classes)))
        cells_a_page = sum(int(np.bincount(cells.rows, minlength=1).max()) for cells in like)
        return np.vstack([self.scores(make_pages(questions[some])) for some in blocks(len(questions), cells_a_page)])


def commonest_terms(vocabulary: Vocabulary, most: int) -> np.ndarray:
    """The columns of the terms that most pages have. The paper's few stems have no counts, and are all given."""
    if vocabulary.idf is None:
        return np.arange(len(vocabulary.terms))
    return np.argsort(vocabulary.idf, kind="stable")[:most]


def share_of_pages(idf: np.ndarray) -> np.ndarray:
    """The share of the training pages that have a term, which its idf records."""
    return np.minimum(np.exp(1 - idf), 1)


def _plain_view(vocabulary: Vocabulary, n_words: int) -> CooMatrix:
    """One page with only the commonest words, which say little. In a tiny vocabulary few words are that."""
    n_words = min(n_words, len(vocabulary.terms) // 20)
    return page_with(vocabulary, commonest_terms(vocabulary, n_words)[:n_words])


def page_with(vocabulary: Vocabulary, columns: np.ndarray) -> CooMatrix:
    """One page that has each of these terms once."""
    ones = np.ones(len(columns), dtype=np.float32)
    return vocabulary.weigh(CooMatrix(np.zeros_like(columns), columns, ones, (1, len(vocabulary.terms))))


def _pages(cells: CooMatrix, rows: np.ndarray) -> CooMatrix:
    """These rows, which may repeat, of cells that are in the order of their rows."""
    starts, stops = np.searchsorted(cells.rows, rows), np.searchsorted(cells.rows, rows, side="right")
    lengths = stops - starts
    places = np.arange(lengths.sum()) + np.repeat(stops - lengths.cumsum(), lengths)
    new_rows = np.repeat(np.arange(len(rows), dtype=np.int32), lengths)
    return CooMatrix(new_rows, cells.columns[places], cells.values[places], (len(rows), cells.shape[1]))


def _only(cells: CooMatrix, kept: np.ndarray | slice) -> CooMatrix:
    return replace(cells, rows=cells.rows[kept], columns=cells.columns[kept], values=cells.values[kept])


def _with_cells(cells: CooMatrix, columns: np.ndarray, values: np.ndarray) -> CooMatrix:
    """One more cell in each row. Where a row has that column already, the two add up."""
    rows = np.append(cells.rows, np.arange(len(columns)))
    return CooMatrix(rows, np.append(cells.columns, columns), np.append(cells.values, values), cells.shape)
