"""Which pages to label next."""

from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from webssl.crawl.opening import Pages, open_pages
from webssl.errors import LabelsError
from webssl.explore.atlas import Atlas
from webssl.features.topics import unit_rows
from webssl.labels.matching import LabelRow, label_rows, match_labels
from webssl.learn import queries
from webssl.model.examples import encode, gather_examples
from webssl.model.model import predictions
from webssl.model.settings import STRATEGIES, require_choice
from webssl.model.training import train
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

    @property
    def atlas(self) -> Atlas:
        """That of the present `examples`."""
        if self._atlas is None or self._atlas.examples is not self.examples:
            self._atlas = Atlas(self.examples)
        return self._atlas

    def advise(self, labels: Mapping[str, Any], n: int, strategy: str = "auto", skip: Collection[str] = ()) -> Advice:
        """Choose `n` pages that have no label and are not in `skip`."""
        require_choice("strategy", strategy, STRATEGIES)
        labels, unknown = match_labels(label_rows(labels), self._names)
        if unknown:
            raise LabelsError(f"{unknown[0].url}: is not among the pages studied. Pass it to Advisor as `labelled`.")
        classes, y = encode(self.urls, labels)
        is_open = (y < 0) & np.array([url not in skip for url in self.urls], dtype=bool)
        shuffled = np.random.default_rng(self.seed).permutation(len(y))
        rows, known = shuffled[is_open[shuffled]], np.flatnonzero(~is_open)
        if len(classes) < 2:
            ranking = rows if strategy == "random" else queries.by_coverage(self._points, rows, known)
            return Advice(self._batch(strategy, ranking, rows, n), {}, {})
        model = train(self.examples, labels).model
        beliefs = model.answer_read(self.examples.readings).probabilities
        ranking = self._ranking(strategy, y, beliefs, rows, known) if len(rows) else rows
        guesses = {guess.url: guess for guess in predictions(self.urls, beliefs, classes)}
        shares = dict(zip(classes, model.shares.tolist(), strict=True))
        return Advice(self._batch(strategy, ranking, rows, n), guesses, shares)

    def _ranking(
        self, strategy: str, y: np.ndarray, beliefs: np.ndarray, rows: np.ndarray, known: np.ndarray
    ) -> Iterable[int]:
        match strategy:
            case "auto":
                unsure = queries.by_usefulness(self._points, beliefs, rows, known)
                return queries.exploring(unsure, queries.by_coverage(self._points, rows, known))
            case "margin":
                return queries.by_margin(beliefs, rows)
            case "committee":
                return self._by_committee(y, rows)
            case "sslca":
                return self._by_sslca(y, rows)
        return rows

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

    def _batch(self, strategy: str, ranking: Iterable[int], rows: np.ndarray, n: int) -> list[str]:
        # A random sample keeps its near-duplicates, or a test set drawn so would not stand for the crawl.
        chosen = rows[:n] if strategy == "random" else queries.varied_batch(chain(ranking, rows), self._texts, n)
        return [self.urls[row] for row in chosen]

    @cached_property
    def _texts(self) -> Any:
        return self.examples.term_matrix[:, self.examples.space.views()["text"]]

    @cached_property
    def _points(self) -> np.ndarray:
        """Each page as one vector of length 1, of all its views' topics."""
        views = [(view.topics - view.topics.mean(axis=0)) * view.vote**0.5 for view in self.examples.teaching_views]
        return unit_rows(np.hstack([np.zeros((len(self.urls), 1), np.float32), *views]))
