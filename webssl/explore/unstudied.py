"""The pages of a large crawl that were not in the studied sample. They are judged by their terms alone."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from hashlib import blake2b
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from webssl.crawl.crawl import Crawl
from webssl.explore.atlas import TELLING_TITLE, Atlas
from webssl.features.space import FeatureSpace
from webssl.features.terms.views import SUBJECT_VIEW
from webssl.features.terms.words import words
from webssl.learn.multiview.distillation import ridge
from webssl.records import ParsedPage

STUDENT_PENALTY = 0.2
STUDENT_STEPS = 20

Judge = Callable[[np.ndarray], list[Any]]


class Unstudied(NamedTuple):
    """By URL: what was made of each distinct page, each copy's original, and the pages without text."""

    verdicts: dict[str, Any]
    copies: dict[str, str]
    without_text: list[str]


def judge_unstudied(crawl: Crawl, atlas: Atlas, values: np.ndarray, judge: Judge) -> Unstudied:
    """Estimate `values`, which has a row for each page of the atlas, by ridge regression. `judge` is given the rows.

    A copy here has the very words of its original, numbers aside.
    """
    studied, result = {*atlas.urls, *atlas.copies, *atlas.without_text}, Unstudied({}, {}, [])
    if len(studied) == len(crawl):
        return result
    examples = atlas.examples
    space = FeatureSpace((*examples.space.vocabularies, examples.vocabularies[SUBJECT_VIEW]))
    X = examples.matrix(space)[atlas.places]
    weights = ridge(X, values, replace(examples.settings, student_penalty=STUDENT_PENALTY, student_steps=STUDENT_STEPS))
    biases = (values - X @ weights).mean(axis=0)
    pages = chain.from_iterable(crawl.map(partial(_judge, space, weights, biases, judge)))
    originals: dict[bytes, str] = {}
    for url, digest, verdict in sorted(pages, key=lambda page: (page[0] not in studied, len(page[0]), page[0])):
        if url in studied:
            originals.setdefault(digest, atlas.copies.get(url, url))
        elif not digest:
            result.without_text.append(url)
        elif originals.setdefault(digest, url) != url:
            result.copies[url] = originals[digest]
        else:
            result.verdicts[url] = verdict
    return result


def _judge(
    space: FeatureSpace, weights: np.ndarray, biases: np.ndarray, judge: Judge, pages: list[ParsedPage]
) -> list[tuple[str, bytes, Any]]:
    verdicts = judge(space.matrix(space.terms(pages)).tocsr() @ weights + biases) if pages else []
    return [(page.url, _digest(page), verdict) for page, verdict in zip(pages, verdicts, strict=True)]


def _digest(page: ParsedPage) -> bytes:
    said = words(f"{page.title} {page.text}").replace(b"#", b"")
    has_text = words(page.text).strip() or len(set(said.split())) >= TELLING_TITLE
    return blake2b(said, digest_size=8).digest() if has_text else b""
