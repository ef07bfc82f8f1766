"""Which pages to label next."""

from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from webssl.crawl.opening import Pages, open_pages
from webssl.errors import LabelsError
from webssl.explore.atlas import Atlas
from webssl.explore.clouds import subject_cloud
from webssl.features.coo import CooMatrix
from webssl.features.terms.vocabulary import Reading
from webssl.features.topics import unit_rows
from webssl.labels.matching import LabelRow, label_rows, match_labels
from webssl.learn import queries
from webssl.model.classes import class_codes
from webssl.model.examples import Examples, gather_examples
from webssl.model.model import Model, predictions
from webssl.model.settings import STRATEGIES, require_choice
from webssl.model.training import train
from webssl.output.progress import Advance, no_progress
from webssl.records import Prediction


class Advice(NamedTuple):
    """The pages to ask about, best first, and what the default model makes of the labels so far.

    `guesses` and `shares` are empty until the labels name two classes.
    """

    urls: list[str]
    guesses: dict[str, Prediction]
    shares: dict[Any, float]


class Advisor:
    """Studies a crawl once, and then says quickly, for any labels, which pages would teach most.

    Parameters
    ----------
    pages
        The crawl. Of a very large one, a seeded sample is studied.
    labelled
        URLs that must be in that sample.
    seed
        One seed gives one advice.
    jobs
        Processes to use. By default all cores.
    encoder
        The pretrained model that gives a page's meaning: "auto", "none", a name on the Hugging Face hub, or a folder.
        As in training, it reads the crawl only where the labels go by meaning.

    Examples
    --------
    >>> from webssl import Advisor, load_corpus
    >>> corpus = load_corpus("sample")
    >>> advisor, labels = Advisor(corpus.pages), {}
    >>> for _ in range(3):
    ...     labels |= {url: corpus.labels[url] for url in advisor.advise(labels, 10).urls}
    >>> len(labels)
    30
    """

    def __init__(
        self,
        pages: Pages,
        labelled: Collection[str] = (),
        seed: int = 0,
        jobs: int | None = None,
        *,
        encoder: str = "auto",
    ) -> None:
        with open_pages(pages, jobs) as crawl:
            known, _ = match_labels((LabelRow(url, "") for url in labelled), crawl.names())
            self.examples = gather_examples(crawl, known, "full", seed, encoder, jobs)
            studied = set(self.examples.urls)
            self._names = [(url, path) for url, path in crawl.names() if url in studied]
        self.urls, self.seed = self.examples.urls, seed
        self._atlas: Atlas | None = None
        self._clouds: dict[str | None, np.ndarray] = {}

    @property
    def atlas(self) -> Atlas:
        """That of the present `examples`."""
        if self._atlas is None or self._atlas.examples is not self.examples:
            self._atlas = Atlas(self.examples)
        return self._atlas

    def advise(
        self,
        labels: Mapping[str, Any],
        n: int,
        strategy: str = "auto",
        skip: Collection[str] = (),
        advance: Advance = no_progress,
    ) -> Advice:
        """Choose `n` pages that have no label and are not in `skip`. `advance` hears of the pages that are encoded."""
        require_choice("strategy", strategy, STRATEGIES)
        labels, unknown = match_labels(label_rows(labels), self._names)
        if unknown:
            raise LabelsError(f"{unknown[0].url}: is not among the pages studied. Pass it to Advisor as `labelled`.")
        examples, (classes, y) = self.examples, class_codes(self.urls, labels)  # another thread may swap the examples
        is_open = (y < 0) & np.array([url not in skip for url in self.urls], dtype=bool)
        shuffled = np.random.default_rng(self.seed).permutation(len(y))
        rows = shuffled[is_open[shuffled]]
        teacher, beliefs, guesses, shares = None, None, {}, {}
        if len(classes) > 1:
            model, _, teacher = train(examples, labels, advance=advance)
            beliefs = self._beliefs(examples, model)
            guesses = {guess.url: guess for guess in predictions(self.urls, beliefs, classes)}
            shares = dict(zip(classes, model.shares.tolist(), strict=True))
        # A random sample keeps its near-duplicates, or a test set drawn so would not stand for the crawl.
        if strategy == "random":
            return Advice([self.urls[row] for row in rows[:n]], guesses, shares)
        points, known = self._cloud(examples, teacher), np.flatnonzero(~is_open)
        ranking = self._ranking(strategy, y, beliefs, points, self._worth_asking(rows, known, teacher), known)
        chosen = queries.varied_batch(chain(ranking, rows[examples.counted[rows]], rows), self._texts, n)
        return Advice([self.urls[row] for row in chosen], guesses, shares)

    def _worth_asking(self, rows: np.ndarray, known: np.ndarray, teacher: str | None) -> np.ndarray:
        """The model is unsure of blank pages too, but their labels teach nothing. Nor does a known page's copy."""
        originals = self.examples.originals
        is_new = self.examples.counted & ~np.isin(originals, originals[known])
        return rows[(is_new if teacher == "kind" else is_new & self._is_sampled)[rows]]

    def _ranking(
        self,
        strategy: str,
        y: np.ndarray,
        beliefs: np.ndarray | None,
        points: np.ndarray,
        rows: np.ndarray,
        known: np.ndarray,
    ) -> Iterable[int]:
        unseen = queries.by_coverage(points, rows, known)
        if beliefs is None or not len(rows):
            return unseen
        match strategy:
            case "margin":
                return queries.by_margin(beliefs, rows)
            case "committee":
                return self._by_committee(y, rows)
            case "sslca":
                return self._by_sslca(y, rows)
        return queries.exploring(queries.by_usefulness(points, beliefs, rows, known), unseen)

    def _beliefs(self, examples: Examples, model: Model) -> np.ndarray:
        """The model's answers. Outside the sample that training has encoded, they are those of `--fast`."""
        beliefs = model.answer_read(examples.readings).probabilities
        if model.encoder:
            sample = np.flatnonzero(self._is_sampled)
            readings = {view: _some(examples.readings[view], sample) for view in model.views}
            beliefs[sample] = model.answer_read(readings, lambda rows: examples.meaning(sample[rows])).probabilities
        return beliefs

    def _cloud(self, examples: Examples, teacher: str | None) -> np.ndarray:
        """Each page as a point, near those that are like it in what the labels go by: with no teacher yet, in both."""
        if teacher not in self._clouds:
            if teacher is None:
                points = np.hstack([self._cloud(examples, "kind"), self._cloud(examples, "words")])
            elif teacher == "kind":
                points = np.hstack(
                    [view.vote**0.5 * (view.topics - view.topics.mean(axis=0)) for view in examples.teaching_views]
                )
            else:
                sample = np.flatnonzero(self._is_sampled)
                own = subject_cloud(examples, sample, examples.meaning(sample) if teacher == "meaning" else None)
                points = np.zeros((len(self.urls), own.shape[1]), np.float32)
                points[sample] = own
            self._clouds[teacher] = unit_rows(points)
        return self._clouds[teacher]

    def _by_committee(self, y: np.ndarray, rows: np.ndarray) -> np.ndarray:
        from webssl.learn.algorithms import fit_algorithm

        _, X = self.examples.suited_to("linear")
        committee = fit_algorithm("tri", "linear", X, y, (), binary=False, seed=self.seed)
        return queries.by_disagreement(committee.predict_components(X), committee.predict_proba(X), rows)

    def _by_sslca(self, y: np.ndarray, rows: np.ndarray) -> np.ndarray:
        from webssl.learn.papers.sslca import SSLCA

        space, X = self.examples.suited_to("nb")
        ranking = SSLCA(views=space.page_and_links(), random_state=self.seed).fit(X, y).query(len(y))
        return ranking[np.isin(ranking, rows)]

    @cached_property
    def _texts(self) -> Any:
        return self.examples.term_matrix[:, self.examples.space.views()["text"]]

    @cached_property
    def _is_sampled(self) -> np.ndarray:
        """The pages from which subjects are learnt."""
        unlabelled = np.full(len(self.urls), -1)
        sample = self.examples.rows_to_learn_from(unlabelled, self.examples.settings.subject_sample)
        return np.isin(np.arange(len(self.urls)), sample)


def _some(reading: Reading, rows: np.ndarray) -> Reading:
    cells = reading.terms.tocsr()[rows].tocoo()
    return Reading(CooMatrix(cells.row, cells.col, cells.data, cells.shape), reading.n_terms[rows])
