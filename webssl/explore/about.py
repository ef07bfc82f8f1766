"""How much pages are about some words: by having those very words, and by their meaning."""

import math
from collections import Counter
from collections.abc import Mapping
from functools import partial
from itertools import chain

import numpy as np

from webssl.crawl.crawl import Crawl
from webssl.errors import WebsslError
from webssl.explore.atlas import Atlas
from webssl.features.terms import views
from webssl.features.terms.words import words
from webssl.records import ParsedPage

USUAL_LENGTH = 500  # words
WORDS_BESIDE_MEANING = 0.4


def mentions(crawl: Crawl, about: str) -> dict[str, float]:
    """The BM25 score of each page that has any of the words. No vocabulary is used, so the rarest word is found."""
    found = dict(chain.from_iterable(crawl.map(partial(_saturated_counts, set(words(about).split())))))
    pages_with_word, n_pages = Counter(chain.from_iterable(found.values())), len(crawl)
    idf = {word: math.log(1 + (n_pages - n + 0.5) / (n + 0.5)) for word, n in pages_with_word.items()}
    return {url: sum(idf[word] * count for word, count in counts.items()) for url, counts in found.items()}


def aboutness(atlas: Atlas, about: str, mentioned: Mapping[str, float]) -> np.ndarray:
    """A score for each row, of which the best is 1."""
    scores = _up_to_one(np.array([mentioned.get(url, 0) for url in atlas.urls]))
    by_meaning = atlas.likeness_to([about])
    if by_meaning is None and not scores.any():
        raise WebsslError(f"No page has the words {about!r}, and there is no encoder. Try other words.")
    return scores if by_meaning is None else _up_to_one(_up_to_one(by_meaning[:, 0]) + WORDS_BESIDE_MEANING * scores)


def _saturated_counts(asked: set[bytes], pages: list[ParsedPage]) -> list[tuple[str, dict[bytes, float]]]:
    found = []
    for page in pages:
        own = views.text(page).split() + views.headings(page).split()
        half_way = 1.2 * (0.25 + 0.75 * len(own) / USUAL_LENGTH)
        counts = Counter(word for word in own if word in asked)
        if counts:
            found.append((page.url, {word: count / (count + half_way) for word, count in counts.items()}))
    return found


def _up_to_one(scores: np.ndarray) -> np.ndarray:
    return scores / max(scores.max(), 1e-6)
