"""The one path from pages and labels to predictions."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from numbers import Integral
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from webssl.crawl.opening import Pages, joined_rows, open_pages, rows_for_pages
from webssl.crawl.stream.pages import parse_one, stream_rows
from webssl.errors import WebsslError
from webssl.learn.algorithms import ALGORITHMS, DEFAULT_ALGORITHM, LEARNERS
from webssl.model.file import load_model, save_model
from webssl.model.model import Model
from webssl.model.settings import FEATURES, require_choice
from webssl.output.progress import Advance, no_progress
from webssl.records import Page, ParsedPage, Prediction

if TYPE_CHECKING:
    from webssl.labels.matching import Labels
    from webssl.model.examples import Examples

SETTINGS = ("algo", "learner", "features", "classes", "encoder", "class_shares", "seed", "jobs")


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
    classes : list or mapping, optional
        Classes by name, or from each name to words that describe it. They teach with labels or without.
    encoder : str or path
        The pretrained model that gives a page's meaning: "auto", which is used only where it helps, "none", a name
        on the Hugging Face hub, or a folder.
    class_shares : mapping, optional
        Roughly how much of the crawl is of each class, in per cent or as fractions. For `multiview`, which
        estimates those that are not given.
    seed : int
        One seed gives one model.
    jobs : int, optional
        Processes to use. By default all cores. No result depends on it.

    Attributes
    ----------
    classes_ : list
        The classes, in the order of the columns of `predict_proba`.
    class_shares_ : dict
        Each class's share of the training crawl.
    teacher_ : {"kind", "words", "meaning"} or None
        What `multiview` went by. This and the next two are not kept in a model file.
    n_copies_, n_without_content_ : int
        The pages that training did not count.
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
        classes: Mapping[str, str] | Sequence[str] | None = None,
        encoder: str | os.PathLike[str] = "auto",
        class_shares: Mapping[Any, float] | None = None,
        seed: int = 0,
        jobs: int | None = None,
    ) -> None:
        self.algo, self.learner, self.features, self.classes, self.encoder = algo, learner, features, classes, encoder
        self.class_shares, self.seed, self.jobs = class_shares, seed, jobs
        self._check_settings()
        self._model: Model | None = None
        self._initial: Model | None = None

    def fit(self, pages: Pages, labels: "Labels | None" = None, *, advance: Advance = no_progress) -> Self:
        """Learn from all the pages. `labels` gives the class of a few of them, by URL.

        `advance` is called with the number of pages that each step has encoded, to show progress.
        """
        from webssl.labels.classes import describe_classes
        from webssl.labels.matching import label_rows, match_all
        from webssl.model.classes import require_classes
        from webssl.model.examples import gather_examples

        with open_pages(pages, self.jobs) as crawl:
            by_url = match_all(label_rows({} if labels is None else labels), crawl.names())
            require_classes([*by_url.values(), *describe_classes(self.classes, by_url.values())])
            examples = gather_examples(crawl, by_url, self.features, self.seed, os.fspath(self.encoder), self.jobs)
        return self.fit_examples(examples, by_url, advance)

    def fit_examples(self, examples: "Examples", labels: Mapping[str, Any], advance: Advance = no_progress) -> Self:
        """The second half of `fit`, for reports that try many labels and algorithms on the same pages."""
        from webssl.labels.classes import describe_classes
        from webssl.model.training import train

        descriptions = describe_classes(self.classes, labels.values())
        trained = train(examples, labels, self.algo, self.learner, self._given_shares, descriptions, advance)
        self._model, self._initial, self.teacher_ = trained
        self.n_without_content_ = int((~examples.counted & ~examples.has_content).sum())
        self.n_copies_ = int((~examples.counted & examples.has_content).sum())
        return self

    def classify(self, pages: Pages, *, fast: bool = False) -> Iterator[Prediction]:
        """Stream each page's URL, label and confidence, in input order. A URL that comes again is dropped.

        With `fast`, here and below, the encoder is never loaded: the term weights that it taught answer alone.
        """
        model = self._ready(fast)
        if model.needs_links:
            return joined_rows(partial(model.classify, fast=fast), pages, self.jobs)
        return stream_rows(partial(model.classify, fast=fast), pages, model.views, self.jobs)

    def classify_page(self, page: Page | ParsedPage, *, fast: bool = False) -> Prediction:
        """One page's URL, label and confidence, at once and in this thread. Many threads may call it together."""
        model = self._ready(fast)
        return model.classify([parse_one(page, model.views)], fast=fast)[0]

    def predict(self, pages: Pages, *, fast: bool = False) -> list[Any]:
        """The label of each page."""
        return [self.model_.classes[code] for code in self.predict_proba(pages, fast=fast).argmax(axis=1).tolist()]

    def predict_proba(self, pages: Pages, *, fast: bool = False) -> np.ndarray:
        """A row of probabilities for each page, in the order of `classes_`."""
        model = self._ready(fast)
        function = partial(_probabilities, model, fast)
        if model.needs_links:
            rows: Iterable[Any] = rows_for_pages(function, pages, self.jobs)
        else:
            rows = stream_rows(function, pages, model.views, self.jobs, lined_up=True)
        return np.fromiter(rows, (float, len(model.classes)))

    def initial(self) -> "PageClassifier":
        """This classifier before it learnt from any guessed label. It is not kept in a model file."""
        if self._initial is None:
            raise WebsslError(
                "Only a classifier that has just been fitted to labels has its initial state. Call fit first."
            )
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

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The settings by name, for scikit-learn's `clone`."""
        return {name: getattr(self, name) for name in SETTINGS}

    def set_params(self, **settings: Any) -> Self:
        for name, value in settings.items():
            require_choice("setting", name, SETTINGS)
            setattr(self, name, value)
        self._check_settings()
        return self

    def __repr__(self) -> str:
        return f"PageClassifier({self.algo!r}, learner={self.learner!r}, features={self.features!r}, seed={self.seed})"

    @property
    def _given_shares(self) -> dict[Any, float]:
        """They may be a Series, as `value_counts` gives."""
        return {} if self.class_shares is None else dict(self.class_shares)

    def _check_settings(self) -> None:
        require_choice("algo", self.algo, ALGORITHMS)
        require_choice("learner", self.learner, LEARNERS)
        require_choice("features", self.features, FEATURES)
        if not isinstance(self.seed, Integral) or self.seed < 0:
            raise WebsslError(f"The seed is {self.seed!r}. Give a whole number that is not negative.")
        self.learner = ALGORITHMS[self.algo].learner or self.learner
        if not isinstance(self.encoder, str | os.PathLike) or not self.encoder:
            raise WebsslError(f"There is no encoder {self.encoder!r}. Give auto, none, a model's name or a folder.")
        is_named = self.encoder not in ("auto", "none")
        for what, is_given in {
            "class shares": self._given_shares,
            "classes by name": self.classes is not None and len(self.classes),
            "an encoder": is_named,
        }.items():
            if is_given and self.algo != DEFAULT_ALGORITHM:
                raise WebsslError(f"Only multiview takes {what}. Leave that out, or do not choose {self.algo}.")

    def _ready(self, fast: bool) -> Model:
        """An encoder that cannot be had fails now, and not at the first page that is hard to classify."""
        if not fast:
            self.model_.load_encoder()
        return self.model_

    @classmethod
    def _of(cls, model: Model, jobs: int | None) -> Self:
        classifier = cls(model.algo, learner=model.learner, features=model.features, seed=model.seed, jobs=jobs)
        classifier._model = model
        return classifier


def _probabilities(model: Model, fast: bool, pages: list[ParsedPage]) -> list[list[float]]:
    """As lists, which leave a worker far faster than one array a row would."""
    return model.predict_proba(pages, fast).tolist()
