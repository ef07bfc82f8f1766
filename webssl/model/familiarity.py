"""How far a page is like those that a model learnt from: whether it says enough, and in terms that the crawl knows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from webssl.features.terms.vocabulary import Reading

NO_CONTENT, UNFAMILIAR = "little or no content", "unlike the training crawl"
NOVELTY_SAMPLE = 2000
TRUST = (1.0, 0.86, 0.8, 0.25)  # at each of a model's novelties; even a foreign page's label is the best guess
FAMILIAR_PAGES = {1: 0.9, 2: 0.97}  # of the crawl's own, by the number of views: words alone tell less sharply
SMALL_STEP, LARGE_STEP = 0.015, 0.06  # the least between those novelties
WORDS, CONTENT = (0, 0.3, 1, 1.15), (0, 0.65, 0.75, 1)  # by a page's words, as a multiple of `few_words`
SHORT_PAGES, SHORT_PAGES_IF_SKEWED = 0.1, 0.25  # where one class is most of the crawl, it wins on no evidence
FEW_WORDS_CAP = 60  # however long the crawl's pages are
NOTED_BELOW = 0.75


@dataclass(frozen=True)
class Familiarity:
    """A page's novelty is the share of its terms that the crawl lacks, as a mean over `views`.

    Attributes
    ----------
    novelties
        Four in rising order. Trust falls a little between the first two, which few of the crawl's own pages pass,
        and a lot between the last two, which few pages of a new site of the same sort pass.
    few_words
        A page with no more different words than this, in the first of the views, says too little to be sure of.
    """

    views: tuple[str, ...]
    novelties: tuple[float, ...]
    few_words: float

    def __post_init__(self) -> None:
        if not (len(self.novelties) == len(TRUST) and (np.diff(self.novelties) > 0).all() and self.few_words > 0):
            raise ValueError("familiarity needs rising novelties")

    def discounted(
        self, probabilities: np.ndarray, readings: Mapping[str, Reading], blank: np.ndarray
    ) -> tuple[np.ndarray, list[str]]:
        """The probabilities, moved towards equal odds and towards those of a `blank` page, and a note on each page."""
        own = [readings[view] for view in self.views]
        novelty = _novelty([each.terms.cells_a_row() for each in own], [each.n_terms for each in own])
        trust, content = (
            np.interp(novelty, self.novelties, TRUST),
            np.interp(own[0].n_terms / self.few_words, WORDS, CONTENT),
        )
        notes = np.where(content < NOTED_BELOW, NO_CONTENT, np.where(trust < NOTED_BELOW, UNFAMILIAR, ""))
        trusted = trust[:, None] * probabilities + (1 - trust[:, None]) / probabilities.shape[1]
        return content[:, None] * trusted + (1 - content[:, None]) * blank, notes.tolist()


def learn_familiarity(
    readings: Mapping[str, Reading], rows: np.ndarray, sites: np.ndarray, is_skewed: bool
) -> Familiarity:
    """Learn from these rows how novel each would be had it been left out, alone or with its whole site."""
    sites, alone = sites[rows], np.arange(len(rows))
    judged = np.random.default_rng(0).permutation(len(rows))[:NOVELTY_SAMPLE]
    # Without a site that is most of the crawl there is nothing left to compare with, so its pages stay alone.
    by_site = np.where(np.bincount(sites)[sites] > 2 / 3 * len(rows), sites.max() + 1 + alone, sites)
    n_terms = [reading.n_terms[rows[judged]] for reading in readings.values()]
    known = zip(*(_known_elsewhere(reading, rows, by_site, judged) for reading in readings.values()), strict=True)
    (usual, own), (_, new_site) = (
        np.quantile(_novelty(each, n_terms), [0.5, FAMILIAR_PAGES[len(readings)]]).tolist() for each in known
    )
    new_site = max(new_site, own + 2 * SMALL_STEP)
    novelties = (own, own + SMALL_STEP, new_site, new_site + max(own - usual, LARGE_STEP))
    short = np.quantile(n_terms[0], SHORT_PAGES_IF_SKEWED if is_skewed else SHORT_PAGES)
    few_words = float(np.clip(short / WORDS[-1], 1 / WORDS[-1], FEW_WORDS_CAP))
    return Familiarity(tuple(readings), novelties, few_words)


def _known_elsewhere(reading: Reading, rows: np.ndarray, sites: np.ndarray, judged: np.ndarray) -> list[np.ndarray]:
    """For each judged page, how many of its terms would be in the vocabulary without it, and without its site."""
    from scipy.sparse import csr_matrix

    presence = reading.terms.tocsr()[rows].sign()
    cells = presence[judged].tocoo()
    if not cells.nnz:
        return [np.zeros(len(judged))] * 2
    pages_with_term = np.bincount(presence.indices)[cells.col]
    by_site = csr_matrix((np.ones(len(rows)), (sites, np.arange(len(rows))))) @ presence
    by_site.sort_indices()
    on_own_site, least = by_site[sites[judged][cells.row], cells.col].A1, pages_with_term.min()
    return [np.bincount(cells.row, pages_with_term - out >= least, len(judged)) for out in (1, on_own_site)]


def _novelty(known: Sequence[np.ndarray], n_terms: Sequence[np.ndarray]) -> np.ndarray:
    return np.mean([(every - some) / np.maximum(every, 1) for some, every in zip(known, n_terms, strict=True)], axis=0)
