"""From a crawl and its labels to the examples that a learner is given."""

import hashlib
import heapq
import warnings
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from webssl.crawl.crawl import Crawl
from webssl.crawl.workers import Advance, all_cores
from webssl.errors import LabelsError
from webssl.features.coo import CooMatrix
from webssl.features.counts import Counts
from webssl.features.encoder.encoder import Encoder, find_encoder
from webssl.features.encoder.files import EncoderError
from webssl.features.meaning import passage
from webssl.features.space import FeatureSpace, count_views, fit_space
from webssl.features.views import VIEW_WEIGHTS
from webssl.learn.multiview.fit import View, reduce_views
from webssl.records import ParsedPage

MOST_UNLABELLED = 20_000  # more teach nothing new, and memory stays bounded
MOST_CLASSES = 200


@dataclass(frozen=True)
class Examples:
    """The pages that training uses, with each view's weighted terms, and the matrices made of those on demand."""

    checksums: dict[str, int]  # by URL, in the order of the rows
    features: str
    seed: int
    space: FeatureSpace
    terms: list[CooMatrix]
    passages: list[str]
    encoder_name: str
    jobs: int | None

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

    def meaning(self, rows: Iterable[int] | None = None, advance: Advance = lambda pages: None) -> np.ndarray | None:
        """The encoder's vector of each page, or of these rows. A page without text has zeros."""
        passages = self.passages if rows is None else [self.passages[row] for row in rows]
        return self.encoder.encode_many(passages, self.jobs or all_cores(), advance) if self.encoder else None

    @cached_property
    def urls(self) -> list[str]:
        return list(self.checksums)

    @cached_property
    def term_matrix(self) -> Any:
        return self.space.matrix(self.terms).tocsr()

    @cached_property
    def topic_space(self) -> FeatureSpace:
        return self.space.with_topics(self.terms, self.seed)

    @cached_property
    def teaching_views(self) -> list[View]:
        views = self.space.views()
        votes = [VIEW_WEIGHTS.get(view, 1) for view in views]
        return reduce_views(self.term_matrix, list(views.values()), votes, self.seed)

    def suited_to(self, learner: str) -> tuple[FeatureSpace, Any]:
        """The paper's few stems suit every learner. Otherwise naive Bayes needs terms, and the rest prefer topics."""
        if self.features == "paper":
            return self.space, self.term_matrix.toarray()
        if learner == "nb":
            return self.space, self.term_matrix
        return self.topic_space, self.topic_space.matrix(self.terms)


def gather_examples(
    crawl: Crawl,
    labels: Mapping[str, Any],
    features: str,
    seed: int,
    encoder: str = "auto",
    jobs: int | None = None,
) -> Examples:
    """Every labelled page, and a seeded sample of the others if they are very many, in the order of their URLs."""
    chosen = set(labels).union(_sample((url for url, _ in crawl.names() if url not in labels), seed))
    batches = list(crawl.map(partial(_count_chosen, chosen, features)))
    pages = [page for described, _ in batches for page in described]
    order = sorted(range(len(pages)), key=pages.__getitem__)
    checksums, passages = {pages[at][0]: pages[at][1] for at in order}, [pages[at][2] for at in order]
    places, y = np.argsort(order).astype(np.int32), encode(checksums, labels)[1]
    space, terms = fit_space(features, (counts for _, counts in batches), places, y)
    return Examples(checksums, features, seed, space, terms, passages, encoder, jobs)


def encode(urls: Iterable[str], labels: Mapping[str, Any]) -> tuple[tuple[Any, ...], np.ndarray]:
    """The classes in order, and each page's place among them, or -1 if it has no label."""
    classes = tuple(sorted(set(labels.values()), key=lambda label: (isinstance(label, str), label)))
    codes = {label: code for code, label in enumerate(classes)}
    return classes, np.array([codes[labels[url]] if url in labels else -1 for url in urls], dtype=int)


def require_classes(labels: Collection[Any], origin: str = "labels") -> None:
    classes = set(labels)
    if not classes:
        raise LabelsError(f"{origin}: no page has a label. Label a few pages of each class; `webssl label` helps.")
    if len(classes) == 1:
        raise LabelsError(f"{origin}: there is only one class, {classes.pop()!r}. Label pages of another class too.")
    if len(classes) > MOST_CLASSES:
        raise LabelsError(
            f"{origin}: {len(classes):,} classes, past the limit of {MOST_CLASSES}. Check the label column."
        )


def _sample(urls: Iterable[str], seed: int) -> list[str]:
    """Drawn by hash, so that the order of the crawl does not matter."""
    return heapq.nsmallest(MOST_UNLABELLED, urls, key=lambda url: hashlib.sha256(b"%d %a" % (seed, url)).digest())


def _count_chosen(
    chosen: set[str], features: str, pages: list[ParsedPage]
) -> tuple[list[tuple[str, int, str]], dict[str, Counts]]:
    pages = [page for page in pages if page.url in chosen]
    return [(page.url, page.checksum(), passage(page)) for page in pages], count_views(features, pages)
