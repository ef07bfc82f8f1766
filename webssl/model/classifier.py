"""The one path from pages and labels to predictions."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from webssl.crawl.opening import Pages, open_pages, rows_for_pages
from webssl.errors import WebsslError
from webssl.learn.algorithms import ALGORITHMS, LEARNERS
from webssl.learn.multiview.known_shares import known_shares
from webssl.model.file import load_model, save_model
from webssl.model.model import Model
from webssl.model.settings import FEATURES, require_choice
from webssl.records import Prediction

if TYPE_CHECKING:
    from webssl.labels.matching import Labels
    from webssl.model.examples import Examples


class PageClassifier:
    """Sorts pages into classes, having learnt from a few labelled pages and many unlabelled ones.

    Parameters
    ----------
    algo : {"multiview", "tri", "co", "self1", "self2", "em", "supervised"}
        How the unlabelled pages are used.
    learner : {"linear", "nb", "tree", "mlp"}
        The kind of classifier. `em` is always naive Bayes.
    features : {"full", "paper"}
        All the views of a page, or the tri-training paper's 66 page stems and 5 anchor stems.
    class_shares : mapping, optional
        Roughly how much of the crawl is of each class, in per cent or as fractions. For `multiview`, which
        estimates those that are not given.
    seed : int
        One seed gives one model.
    jobs : int, optional
        Processes to use. By default all cores on Linux, and one elsewhere. No result depends on it.

    Attributes
    ----------
    classes_ : list
        The classes, in the order of the columns of `predict_proba`.
    class_shares_ : dict
        Each class's share of the training crawl.
    model_ : Model
        All that was learnt, as plain data.

    Examples
    --------
    >>> from webssl import PageClassifier, load_corpus
    >>> corpus = load_corpus("sample")
    >>> labels = dict(list(corpus.labels.items())[::10])
    >>> model = PageClassifier().fit(corpus.pages, labels)
    >>> model.classes_
    ['course', 'faculty', 'project', 'student']
    >>> len(model.predict(corpus.pages))
    300
    """

    def __init__(
        self,
        algo: str = "multiview",
        *,
        learner: str = "linear",
        features: str = "full",
        class_shares: Mapping[Any, float] | None = None,
        seed: int = 0,
        jobs: int | None = None,
    ) -> None:
        require_choice("algo", algo, ALGORITHMS)
        require_choice("learner", learner, LEARNERS)
        require_choice("features", features, FEATURES)
        if class_shares and algo != "multiview":
            raise WebsslError(f"Only multiview takes class shares. Leave them out, or do not choose {algo}.")
        self.algo, self.learner, self.features = algo, ALGORITHMS[algo].learner or learner, features
        self.class_shares, self.seed, self.jobs = class_shares, seed, jobs
        self._model: Model | None = None
        self._initial: Model | None = None

    def fit(self, pages: Pages, labels: "Labels") -> Self:
        """Learn from all the pages. `labels` gives the class of a few of them, by URL."""
        from webssl.labels.matching import label_rows, match_all
        from webssl.model.examples import gather_examples, require_classes

        with open_pages(pages, self.jobs) as crawl:
            by_url = match_all(label_rows(labels), crawl.names())
            require_classes(by_url.values())
            return self.fit_examples(gather_examples(crawl, by_url, self.features, self.seed), by_url)

    def fit_examples(self, examples: "Examples", labels: Mapping[str, Any]) -> Self:
        """The second half of `fit`, for reports that try many labels and algorithms on the same pages."""
        from webssl.model.examples import encode
        from webssl.model.training import train

        classes, y = encode(examples.urls, labels)
        trained = train(examples, y, self.algo, self.learner, known_shares(self.class_shares or {}, classes))
        self._model = Model(
            algo=self.algo,
            learner=self.learner,
            features=examples.features,
            seed=examples.seed,
            classes=classes,
            shares=trained.shares,
            labelled_urls=tuple(sorted(labels)),
            labelled_checksums=tuple(examples.checksums[url] for url in sorted(labels)),
            space=trained.space,
            classifier=trained.final,
            doubt=trained.doubt,
        )
        self._initial = replace(self._model, classifier=trained.initial)
        return self

    def classify(self, pages: Pages) -> Iterator[Prediction]:
        """Stream each page's URL, label and confidence, in input order. A URL that comes again is dropped."""
        with open_pages(pages, self.jobs) as crawl:
            yield from chain.from_iterable(crawl.map(self.model_.classify))

    def predict(self, pages: Pages) -> list[Any]:
        """The label of each page."""
        return [self.model_.classes[code] for code in self.predict_proba(pages).argmax(axis=1)]

    def predict_proba(self, pages: Pages) -> np.ndarray:
        """A row of probabilities for each page, in the order of `classes_`."""
        rows = rows_for_pages(self.model_.predict_proba, pages, self.jobs)
        return np.array(rows).reshape(len(rows), len(self.classes_))

    def initial(self) -> "PageClassifier":
        """This classifier before it learnt from any guessed label. It is not kept in a model file."""
        if self._initial is None:
            raise WebsslError("Only a classifier that has just been fitted has its initial state. Call fit first.")
        return self._of(self._initial, self.jobs)

    def save(self, path: str | os.PathLike[str]) -> None:
        save_model(self.model_, path)

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, jobs: int | None = None) -> Self:
        return cls._of(load_model(path), jobs)

    @property
    def model_(self) -> Model:
        if self._model is None:
            raise WebsslError("This classifier has learnt nothing yet. Call fit, or use PageClassifier.load.")
        return self._model

    @property
    def classes_(self) -> list[Any]:
        return list(self.model_.classes)

    @property
    def class_shares_(self) -> dict[Any, float]:
        return dict(zip(self.classes_, self.model_.shares.tolist(), strict=True))

    def __repr__(self) -> str:
        return f"PageClassifier({self.algo!r}, learner={self.learner!r}, features={self.features!r}, seed={self.seed})"

    @classmethod
    def _of(cls, model: Model, jobs: int | None) -> Self:
        classifier = cls(model.algo, learner=model.learner, features=model.features, seed=model.seed, jobs=jobs)
        classifier._model = model
        return classifier
