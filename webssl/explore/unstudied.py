"""The pages of a large crawl that were not in the studied sample. They are judged by their terms alone."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import TypeVar

import numpy as np
from scipy.sparse.linalg import lsqr

from webssl.crawl.crawl import Crawl
from webssl.explore.atlas import Atlas
from webssl.features.meaning import passage
from webssl.features.space import FeatureSpace
from webssl.records import ParsedPage

PENALTY = 1.0
STEPS = 20

Result = TypeVar("Result")


def judge_unstudied(
    crawl: Crawl, atlas: Atlas, values: np.ndarray, judge: Callable[[ParsedPage, np.ndarray | None], Result]
) -> Iterator[Result]:
    """Call `judge` on each such page and its estimate of `values`, which has a row for each page of the atlas.

    The estimate is by ridge regression. A page without text has None.
    """
    studied = {*atlas.urls, *atlas.copies, *atlas.without_text}
    if len(studied) == len(crawl):
        return iter(())
    means = values.mean(axis=0)
    weights = np.column_stack([lsqr(atlas.terms, own, PENALTY**0.5, iter_lim=STEPS)[0] for own in (values - means).T])
    return chain.from_iterable(crawl.map(partial(_judge, studied, atlas.examples.space, weights, means, judge)))


def _judge(
    studied: set[str],
    space: FeatureSpace,
    weights: np.ndarray,
    means: np.ndarray,
    judge: Callable[[ParsedPage, np.ndarray | None], Result],
    pages: list[ParsedPage],
) -> list[Result]:
    pages = [page for page in pages if page.url not in studied]
    estimates = space.matrix(space.terms(pages)).tocsr() @ weights + means if pages else []
    return [judge(page, own if passage(page) else None) for page, own in zip(pages, estimates, strict=True)]
