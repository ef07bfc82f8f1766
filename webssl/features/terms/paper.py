"""The `paper` vocabulary of a view: the few stems whose presence tells most about the labels, by chi-square."""

import numpy as np

from webssl.features.coo import CooMatrix
from webssl.features.terms.counts import Counts
from webssl.features.terms.vocabulary import Vocabulary

STEMS_KEPT = {"page_stems": 66, "anchor_stems": 5}


def choose_telling_stems(view: str, counts: Counts, y: np.ndarray) -> tuple[Vocabulary, CooMatrix]:
    """Choose by the rows of `y` that are not -1. Of stems that tie, the commoner in the whole crawl wins."""
    scores, pages_with_term = _chi_square(counts, y), counts.pages_with_term()
    ranked = sorted(range(len(scores)), key=lambda at: (-scores[at], -pages_with_term[at], counts.terms[at]))
    chosen = counts.select(ranked[: STEMS_KEPT[view]])
    vocabulary = Vocabulary.of(view, chosen)
    return vocabulary, vocabulary.weigh(chosen.cells)


def _chi_square(counts: Counts, y: np.ndarray) -> np.ndarray:
    from sklearn.feature_selection import chi2

    if not counts.terms or (y < 0).all():
        return np.zeros(len(counts.terms))
    present = counts.cells.tocsr()[y >= 0] > 0
    return np.nan_to_num(chi2(present.astype(float), y[y >= 0])[0]).round(9)
