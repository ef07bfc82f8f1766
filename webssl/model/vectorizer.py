"""Pages to a matrix, for scikit-learn's pipelines and for those who want to look inside."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from webssl.crawl.opening import Pages, rows_for_pages
from webssl.errors import WebsslError
from webssl.features.coo import side_by_side
from webssl.features.encoder.encoder import find_encoder
from webssl.features.meaning import Meaning
from webssl.features.space import FEATURE_SETS, FeatureSpace, fit_views
from webssl.features.terms.counts import count_all_terms
from webssl.features.view import View
from webssl.learn.base import encode_labels
from webssl.model.settings import require_choice


class PageVectorizer(TransformerMixin, BaseEstimator):
    """Turns pages into a sparse matrix with a row for each, whose columns are grouped by view.

    Anchors are found among the pages of one call. To keep those of the whole crawl across a split, pass pages that
    `parse_pages` has parsed together.

    Parameters
    ----------
    features : {"full", "paper"}
        `full` needs no labels. `paper` keeps the 66 page stems and 5 anchor stems that best tell the labels apart.
    columns : {"terms", "topics", "both"}
        What `full` gives for each view: its weighted terms, its 50 LSA topics, or both. Only terms are never negative.
    encoder : str
        "auto", a name on the Hugging Face hub or a folder adds a last view, `meaning`, of that encoder's vectors.
    seed : int
        Seeds the topics.

    Attributes
    ----------
    views_ : dict
        The column numbers of each view, by name.

    Examples
    --------
    >>> from webssl import PageVectorizer, load_corpus
    >>> vectorizer = PageVectorizer().fit(load_corpus("sample").pages)
    >>> list(vectorizer.views_)
    ['text', 'opening', 'headings', 'anchors', 'url', 'markup']
    """

    def __init__(self, features: str = "full", *, columns: str = "terms", encoder: str = "none", seed: int = 0) -> None:
        self.features = features
        self.columns = columns
        self.encoder = encoder
        self.seed = seed

    def fit(self, X: Pages, y: ArrayLike | None = None) -> Self:
        """Choose the columns. In `y`, -1 marks a page that has no label."""
        self.fit_transform(X, y)
        return self

    def fit_transform(self, X: Pages, y: ArrayLike | None = None) -> Any:
        require_choice("features", self.features, FEATURE_SETS)
        require_choice("columns", self.columns, ("terms",) if self.features == "paper" else ("terms", "topics", "both"))
        if self.features == "paper" and y is None:
            raise WebsslError("The paper's features are chosen by labels. Pass y, with -1 for unlabelled pages.")
        codes = encode_labels(np.asarray(y))[1] if self.features == "paper" else np.empty(0)
        pages = rows_for_pages(list, X, None)
        counts = {view: count_all_terms(pages, view) for view in FEATURE_SETS[self.features]}
        vocabularies, readings = fit_views(counts, np.ones(len(pages), dtype=bool), codes)
        space, terms = FeatureSpace(tuple(vocabularies.values())), [reading.terms for reading in readings.values()]
        self._spaces = [] if self.columns == "topics" else [space]
        if self.columns != "terms":
            self._spaces.append(space.with_topics(terms, self.seed))
        self._dense: list[View] = [] if self.encoder == "none" else [Meaning(find_encoder(self.encoder))]
        dense = {view.view: view.transform(pages) for view in self._dense}
        self._dense_names = [f"{view}:{n}" for view, rows in dense.items() for n in range(rows.shape[1])]
        owners = np.array([name.partition(":")[0] for name in self.get_feature_names_out()])
        self.views_ = {view: np.flatnonzero(owners == view) for view in [*space.views(), *dense]}
        return self._matrix(terms, list(dense.values()))

    def transform(self, X: Pages) -> Any:
        check_is_fitted(self)
        pages = rows_for_pages(list, X, None)
        return self._matrix(self._spaces[0].terms(pages), [view.transform(pages) for view in self._dense])

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        """Each column's view and its term or topic, such as ``anchors:course``."""
        names = []
        for space in self._spaces:
            for vocabulary, columns in zip(space.vocabularies, space.views().values(), strict=True):
                own = [f"topic {n}" for n in range(len(columns))] if space.topics else vocabulary.terms
                names += [f"{vocabulary.view}:{name}" for name in own]
        return np.array(names + self._dense_names, dtype=object)

    def _matrix(self, terms: list[Any], dense: list[Any]) -> Any:
        parts = [space.matrix(terms) if space.topics else side_by_side(terms).tocsr() for space in self._spaces]
        return sparse.hstack([sparse.csr_matrix(part) for part in parts + dense], format="csr")
