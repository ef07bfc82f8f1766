"""How far a page is like those that a model learnt from: whether it says enough, and in terms that the crawl knows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from webssl.features.vocabulary import Reading

NO_CONTENT, UNFAMILIAR = "no content", "unlike the training crawl"
PAGES_JUDGED = 2000
FAMILIAR_PAGES = 0.95  # of the crawl's own, which lose no confidence for their terms
LEAST_RANGE = 0.08  # of novelty, over which confidence falls
LEAST_TRUST = 0.25  # an unfamiliar page's label is still the best guess
SHORT_PAGES = 0.1  # of the crawl's own, which lose confidence for saying little
ENOUGH_WORDS = 60  # in any crawl
NOTED_BELOW = 0.7


@dataclass(frozen=True)
class Familiarity:
    """A page's novelty is the share of its terms that the crawl lacks, as a mean over `views`.

    Trust in a prediction falls as novelty goes from `familiar` to `foreign`, and as the first of those views has
    fewer than `enough_words` different words.
    """

    views: tuple[str, ...]
    familiar: float
    foreign: float
    enough_words: float

    def __post_init__(self) -> None:
        if not (self.familiar < self.foreign and self.enough_words > 0):
            raise ValueError("familiarity needs a range")

    def discounted(
        self, probabilities: np.ndarray, readings: Mapping[str, Reading], blank: np.ndarray
    ) -> tuple[np.ndarray, list[str]]:
        """The probabilities, moved towards equal odds and towards those of a `blank` page, and a note on each page."""
        own = [readings[view] for view in self.views]
        novelty = _novelty([each.terms.cells_a_row() for each in own], [each.n_terms for each in own])
        trust = np.interp(novelty, [self.familiar, self.foreign], [1, LEAST_TRUST])[:, None]
        content = np.minimum(own[0].n_terms / self.enough_words, 1)[:, None]
        notes = np.select([content[:, 0] < NOTED_BELOW, trust[:, 0] < NOTED_BELOW], [NO_CONTENT, UNFAMILIAR], "")
        trusted = trust * probabilities + (1 - trust) / probabilities.shape[1]
        return content * trusted + (1 - content) * blank, notes.tolist()


def learn_familiarity(readings: Mapping[str, Reading], rows: np.ndarray, sites: np.ndarray) -> Familiarity:
    """Learn from these rows how novel and how short a page of the same sort can be, on a site that is new."""
    sites = sites[rows]
    judged = np.random.default_rng(0).permutation(len(rows))[:PAGES_JUDGED]
    # Without the site that is most of the crawl there is nothing left to compare with, so its pages stand alone.
    groups = np.where(np.bincount(sites)[sites] > 2 / 3 * len(rows), sites.max() + 1 + np.arange(len(rows)), sites)
    known = [_known_elsewhere(reading, rows, groups, judged) for reading in readings.values()]
    n_terms = [reading.n_terms[rows[judged]] for reading in readings.values()]
    usual, familiar = np.quantile(_novelty(known, n_terms), [0.5, FAMILIAR_PAGES]).tolist()
    enough_words = float(np.clip(np.quantile(n_terms[0], SHORT_PAGES), 1, ENOUGH_WORDS))
    return Familiarity(tuple(readings), familiar, familiar + max(familiar - usual, LEAST_RANGE), enough_words)


def _known_elsewhere(reading: Reading, rows: np.ndarray, groups: np.ndarray, judged: np.ndarray) -> np.ndarray:
    """For each judged page, how many of its terms would be in the vocabulary without its group's pages."""
    from scipy.sparse import csr_matrix

    presence = reading.terms.tocsr()[rows].sign()
    cells = presence[judged].tocoo()
    if not cells.nnz:
        return np.zeros(len(judged))
    pages_with_term = np.bincount(presence.indices, minlength=presence.shape[1])
    in_group = csr_matrix((np.ones(len(rows)), (groups, np.arange(len(rows))))) @ presence
    in_group.sort_indices()
    elsewhere = pages_with_term[cells.col] - in_group[groups[judged][cells.row], cells.col].A1
    return np.bincount(cells.row, elsewhere >= pages_with_term[cells.col].min(), len(judged))


def _novelty(known: Sequence[np.ndarray], n_terms: Sequence[np.ndarray]) -> np.ndarray:
    return np.mean([(every - some) / np.maximum(every, 1) for some, every in zip(known, n_terms, strict=True)], axis=0)
