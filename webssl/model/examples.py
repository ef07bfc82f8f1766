"""From a crawl and its labels to the examples that a learner is given."""

import hashlib
import heapq
import warnings
from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np
from scipy import sparse

from webssl.crawl.crawl import Crawl
from webssl.crawl.workers import all_cores
from webssl.errors import SourceError
from webssl.features.coo import CooMatrix
from webssl.features.encoder.encoder import Encoder, find_encoder
from webssl.features.encoder.files import EncoderError
from webssl.features.meaning import passage
from webssl.features.space import FEATURE_SETS, FeatureSpace, fit_views
from webssl.features.terms.copies import find_originals
from webssl.features.terms.counts import Counts, count_all_terms, stack
from webssl.features.terms.views import SUBJECT_VIEW
from webssl.features.terms.vocabulary import Reading, Vocabulary
from webssl.learn.multiview.settings import Settings
from webssl.learn.multiview.views import TopicView, topic_views
from webssl.model.classes import class_codes
from webssl.output.progress import Advance, no_progress
from webssl.records import ParsedPage
from webssl.urls import page_key

MOST_UNLABELLED = 20_000  # more teach nothing new, and memory stays bounded


@dataclass(frozen=True)
class Examples:
    """The pages that training uses, in the order of their URLs, and the matrices made of them on demand.

    Attributes
    ----------
    checksums
        By URL, in the order of the rows.
    vocabularies, readings
        By view: those of `features`, and the prose.
    passages
        What the encoder reads of each page.
    originals
        For each page the row that stands for it: its own, or that of the page that it is a copy of.
    has_content
        Whether each page has a word of text.
    """

    checksums: dict[str, int]
    features: str
    seed: int
    vocabularies: dict[str, Vocabulary]
    readings: dict[str, Reading]
    passages: list[str]
    originals: np.ndarray
    has_content: np.ndarray
    encoder_name: str
    jobs: int | None
    settings: Settings = field(default_factory=Settings)

    @cached_property
    def urls(self) -> list[str]:
        return list(self.checksums)

    @cached_property
    def sites(self) -> np.ndarray:
        """A code for each page's host. Loose files are all of one site."""
        hosts = [page_key(url).partition("/")[0].removeprefix("www.") for url in self.urls]
        return np.unique(hosts, return_inverse=True)[1]

    @cached_property
    def counted(self) -> np.ndarray:
        return _counted(self.originals, self.has_content)

    def rows_to_learn_from(self, y: np.ndarray, most_unlabelled: int = MOST_UNLABELLED) -> np.ndarray:
        """The labelled pages, and those that count, or of these a seeded sample that no label changes."""
        drawn = np.random.default_rng(self.seed).permutation(np.flatnonzero(self.counted))[:most_unlabelled]
        return np.union1d(drawn, np.flatnonzero(y >= 0))

    @cached_property
    def space(self) -> FeatureSpace:
        return FeatureSpace(tuple(self.vocabularies[view] for view in FEATURE_SETS[self.features]))

    @cached_property
    def term_matrix(self) -> Any:
        return self.matrix(self.space)

    def terms(self, space: FeatureSpace) -> list[CooMatrix]:
        return [self.readings[vocabulary.view].terms for vocabulary in space.vocabularies]

    def matrix(self, space: FeatureSpace) -> Any:
        """The terms of a space's views, side by side, as a CSR matrix."""
        return sparse.hstack([terms.tocsr() for terms in self.terms(space)], format="csr")

    @cached_property
    def teaching_views(self) -> list[TopicView]:
        parts = [terms.tocsr() for terms in self.terms(self.space)]
        votes = [self.settings.text_vote if view == "text" else 1 for view in self.space.views()]
        return topic_views(parts, votes, self.settings.n_topics, self.seed, np.flatnonzero(self.counted))

    def suited_to(self, learner: str, space: FeatureSpace | None = None) -> tuple[FeatureSpace, Any]:
        """The paper's few stems suit every learner. Otherwise naive Bayes needs terms, and the rest prefer topics."""
        space = space or self.space
        if self.features == "paper":
            return space, self.matrix(space).toarray()
        if learner == "nb":
            return space, self.matrix(space)
        topics = self._topic_space if space is self.space else self._with_topics(space)
        return topics, topics.matrix(self.terms(space))

    @cached_property
    def _topic_space(self) -> FeatureSpace:
        return self._with_topics(self.space)

    def _with_topics(self, space: FeatureSpace) -> FeatureSpace:
        return space.with_topics(self.terms(space), self.seed, np.flatnonzero(self.counted))

    @cached_property
    def encoder(self) -> Encoder | None:
        """None where none is wanted, or where the default one cannot be had."""
        try:
            return None if self.encoder_name == "none" else find_encoder(self.encoder_name)
        except EncoderError as error:
            if self.encoder_name != "auto":
                raise
            warnings.warn(f"{error} Going by the pages' words alone.", stacklevel=2)
            return None

    def meaning(self, rows: Iterable[int] | None = None, advance: Advance = no_progress) -> np.ndarray | None:
        """The encoder's vector of each page, or of these rows. A page without text has zeros."""
        passages = self.passages if rows is None else [self.passages[row] for row in rows]
        return self.encoder.encode_many(passages, self.jobs or all_cores(), advance) if self.encoder else None

    def without_encoder(self) -> "Examples":
        """The same pages, with all that was made of them so far, for work that must not wait for the encoder."""
        twin = copy(self)
        vars(twin).update(encoder_name="none", encoder=None)
        return twin


def gather_examples(
    crawl: Crawl, labels: Mapping[str, Any], features: str, seed: int, encoder: str = "auto", jobs: int | None = None
) -> Examples:
    """Every labelled page, and a seeded sample of the others if they are very many."""
    chosen = set(labels).union(_sample((url for url, _ in crawl.names() if url not in labels), seed))
    views = list(dict.fromkeys([*FEATURE_SETS[features], SUBJECT_VIEW, "text", "headings"]))
    batches = list(crawl.map(partial(_count_chosen, chosen, views)))
    pages = [page for described, _ in batches for page in described]
    if not pages:
        raise SourceError("There is no page to learn from. Give a source that holds pages.")
    order = sorted(range(len(pages)), key=pages.__getitem__)
    checksums, passages = {pages[at][0]: pages[at][1] for at in order}, [pages[at][2] for at in order]
    places = np.argsort(order).astype(np.int32)
    counts = {view: stack([by_view.pop(view) for _, by_view in batches], places) for view in views}
    originals, has_content = find_originals(counts, list(checksums)), counts["text"].terms_of_page() > 0
    vocabularies, readings = fit_views(counts, _counted(originals, has_content), class_codes(checksums, labels)[1])
    return Examples(checksums, features, seed, vocabularies, readings, passages, originals, has_content, encoder, jobs)


def _sample(urls: Iterable[str], seed: int) -> list[str]:
    """Drawn by hash, so that the order of the crawl does not matter."""
    return heapq.nsmallest(MOST_UNLABELLED, urls, key=lambda url: hashlib.sha256(b"%d %a" % (seed, url)).digest())


def _counted(originals: np.ndarray, has_content: np.ndarray) -> np.ndarray:
    """Copies count once, and pages without content not at all, unless no page has any."""
    counted = (originals == np.arange(len(originals))) & has_content
    return counted if counted.any() else ~counted


def _count_chosen(
    chosen: set[str], views: list[str], pages: list[ParsedPage]
) -> tuple[list[tuple[str, int, str]], dict[str, Counts]]:
    pages = [page for page in pages if page.url in chosen]
    described = [(page.url, page.checksum(), passage(page)) for page in pages]
    return described, {view: count_all_terms(pages, view) for view in views}
