"""The fitted features of all views: from parsed pages to the matrix that a learner sees."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from webssl.features.coo import CooMatrix, side_by_side
from webssl.features.terms.counts import Counts
from webssl.features.terms.full import choose_common_terms
from webssl.features.terms.paper import choose_telling_stems
from webssl.features.terms.views import FULL_VIEWS, LINK_VIEWS, PAPER_VIEWS
from webssl.features.terms.vocabulary import Reading, Vocabulary
from webssl.features.topics import find_topics, unit_rows
from webssl.records import ParsedPage

FEATURE_SETS = {"full": FULL_VIEWS, "paper": PAPER_VIEWS}
LEARNER_TOPICS = 50  # of each view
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

    def with_topics(
        self, terms: Sequence[CooMatrix], seed: int, rows: np.ndarray | slice = slice(None)
    ) -> "FeatureSpace":
        return replace(self, topics=tuple(find_topics(view.tocsr()[rows], LEARNER_TOPICS, seed) for view in terms))


def fit_views(
    counts: Mapping[str, Counts], counted: np.ndarray, y: np.ndarray
) -> tuple[dict[str, Vocabulary], dict[str, Reading]]:
    """Choose each view's terms by the pages that are `counted`, and read all pages. Only the paper's look at labels."""
    vocabularies, readings = {}, {}
    for view, own in counts.items():
        chosen = choose_telling_stems(view, own, y) if view in PAPER_VIEWS else choose_common_terms(view, own, counted)
        vocabularies[view], terms = chosen
        readings[view] = Reading(terms, own.terms_of_page())
    return vocabularies, readings
