"""The fitted features of all views: from parsed pages to the matrix that a learner sees."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from webssl.features.coo import CooMatrix, side_by_side
from webssl.features.counts import Counts, count_all_terms, stack
from webssl.features.full import choose_common_terms
from webssl.features.paper import choose_telling_stems
from webssl.features.topics import find_topics
from webssl.features.views import FULL_VIEWS, LINK_VIEWS, PAPER_VIEWS
from webssl.features.vocabulary import Vocabulary
from webssl.records import ParsedPage

FEATURE_SETS = {"full": FULL_VIEWS, "paper": PAPER_VIEWS}
TOPICS_A_VIEW = 50
TOPICS_LENGTH = 1.2


@dataclass(frozen=True)
class FeatureSpace:
    """A vocabulary for each view and, for learners that want few dense columns, each view's topics."""

    vocabularies: tuple[Vocabulary, ...]
    topics: tuple[np.ndarray, ...] = ()

    def terms(self, pages: Sequence[ParsedPage]) -> list[CooMatrix]:
        """Each view's weighted terms."""
        return [vocabulary.transform(pages) for vocabulary in self.vocabularies]

    def matrix(self, terms: Sequence[CooMatrix]) -> Any:
        """The views side by side: `CooMatrix` of their terms, or an array of their topics."""
        if not self.topics:
            return side_by_side(terms)
        projected = (view.tocsr() @ topics for view, topics in zip(terms, self.topics, strict=True))
        return np.hstack([TOPICS_LENGTH * unit_rows(view) for view in projected])

    def views(self) -> dict[str, np.ndarray]:
        """The columns that each view has in the matrix."""
        widths = [topics.shape[1] for topics in self.topics] or [len(each.terms) for each in self.vocabularies]
        columns = np.split(np.arange(sum(widths)), np.cumsum(widths)[:-1])
        return {vocabulary.view: own for vocabulary, own in zip(self.vocabularies, columns, strict=True)}

    def page_and_links(self) -> tuple[np.ndarray, np.ndarray]:
        """The columns of co-training's two natural views: the page itself, and the links that lead to it."""
        is_link = np.concatenate([np.full(len(own), view in LINK_VIEWS) for view, own in self.views().items()])
        return np.flatnonzero(~is_link), np.flatnonzero(is_link)

    def with_topics(self, terms: Sequence[CooMatrix], seed: int) -> "FeatureSpace":
        return replace(self, topics=tuple(find_topics(view.tocsr(), TOPICS_A_VIEW, seed) for view in terms))


def count_views(features: str, pages: Sequence[ParsedPage]) -> dict[str, Counts]:
    """The first half of fitting, which each batch of pages can do by itself."""
    return {view: count_all_terms(pages, view) for view in FEATURE_SETS[features]}


def fit_space(
    features: str, batches: Iterable[Mapping[str, Counts]], places: np.ndarray, y: np.ndarray
) -> tuple[FeatureSpace, list[CooMatrix]]:
    """Choose each view's terms, and weigh them for the pages that were counted. Only `paper` looks at labels."""
    batches = list(batches)
    counts = ((view, stack([batch[view] for batch in batches], places)) for view in FEATURE_SETS[features])
    fitted = [choose_telling_stems(*view, y) if features == "paper" else choose_common_terms(*view) for view in counts]
    return FeatureSpace(tuple(vocabulary for vocabulary, _ in fitted)), [terms for _, terms in fitted]


def unit_rows(X: np.ndarray) -> np.ndarray:
    return X / np.maximum(np.linalg.norm(X, axis=1, keepdims=True), 1e-6)
