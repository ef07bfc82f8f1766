"""The `full` vocabulary of a view, chosen without labels: every term that a few pages share, weighed by its rarity."""

import numpy as np

from webssl.features.coo import CooMatrix
from webssl.features.terms.counts import Counts
from webssl.features.terms.views import SUBJECT_VIEW
from webssl.features.terms.vocabulary import Vocabulary

MOST_TERMS = 50_000


def choose_common_terms(view: str, counts: Counts, counted: np.ndarray) -> tuple[Vocabulary, CooMatrix]:
    n_pages, pages_with_term = int(counted.sum()), counts.pages_with_term(counted)
    least_pages = min(2 if view == SUBJECT_VIEW else 3, 1 + n_pages // 40)  # a tiny crawl has no word to spare
    if len(pages_with_term) > MOST_TERMS:
        least_pages = max(least_pages, np.sort(pages_with_term)[-MOST_TERMS - 1] + 1)
    columns = sorted(np.flatnonzero(pages_with_term >= least_pages).tolist(), key=counts.terms.__getitem__)
    chosen = counts.select(columns)
    idf = 1 + np.log((1 + n_pages) / (1 + pages_with_term[columns]))
    vocabulary = Vocabulary.of(view, chosen, idf.astype(np.float32))
    return vocabulary, vocabulary.weigh(chosen.cells)
