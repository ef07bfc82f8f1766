"""A model's predictions, scored against labels that it has not learnt from."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from webssl.crawl.opening import Pages, open_pages
from webssl.errors import LabelsError
from webssl.evaluation import metrics
from webssl.labels.classes import class_key
from webssl.labels.matching import LabelRow, Labels, describe_unmatched, label_rows, match_labels
from webssl.model.classes import limit_classes
from webssl.model.classifier import PageClassifier
from webssl.model.model import Model, predictions
from webssl.records import ParsedPage
from webssl.urls import page_key

LONGEST_TITLE = 100


class Verdict(NamedTuple):
    """A page's true class beside its prediction."""

    url: str
    title: str
    truth: Any
    label: Any
    confidence: float


class Score(NamedTuple):
    """A value and its 95% interval. The value is NaN where there is no page to measure it on."""

    value: float
    low: float
    high: float

    @classmethod
    def of(cls, hits: int, trials: int) -> "Score":
        return cls(float(hits / trials) if trials else float("nan"), *metrics.wilson_interval(int(hits), int(trials)))


class ClassScores(NamedTuple):
    """How many pages are truly of a class, and how well the model finds them."""

    pages: int
    precision: Score
    recall: Score
    f1: Score


@dataclass(frozen=True, repr=False)
class Evaluation:
    """The result of `evaluate`.

    Attributes
    ----------
    verdicts
        Every page that was scored, in input order.
    classes
        The model's classes, and then those of `unknown_classes`.
    unknown_classes
        Classes that only the labels have. Their pages count as errors.
    left_out
        The URLs of the pages whose labels trained the model.
    unmatched
        The labels whose page is in no source.
    notes
        How many of the scored pages had their confidence lowered, by reason.
    without_encoder
        Whether the model has an encoder that was not asked.
    """

    verdicts: list[Verdict]
    classes: list[Any]
    unknown_classes: list[Any]
    left_out: list[str]
    unmatched: list[LabelRow]
    notes: Mapping[str, int] = field(default_factory=dict)
    without_encoder: bool = False

    @cached_property
    def confusion(self) -> np.ndarray:
        """The pages of each true class (the rows) that were given each class, in the order of `classes`."""
        return metrics.confusion_matrix(*self._labels, self.classes)

    @cached_property
    def correct(self) -> np.ndarray:
        return np.array([verdict.truth == verdict.label for verdict in self.verdicts])

    @cached_property
    def confidence(self) -> np.ndarray:
        return np.array([verdict.confidence for verdict in self.verdicts])

    @property
    def accuracy(self) -> Score:
        return self.accuracy_from(0)[1]

    @property
    def macro_f1(self) -> float:
        return metrics.macro_f1(*self._labels)

    @property
    def calibration_error(self) -> float:
        return metrics.calibration_error(self.correct, self.confidence)

    @property
    def per_class(self) -> dict[Any, ClassScores]:
        counts = zip(self.confusion.diagonal(), self.confusion.sum(axis=1), self.confusion.sum(axis=0), strict=True)
        return {label: _class_scores(*own) for label, own in zip(self.classes, counts, strict=True)}

    @property
    def errors(self) -> list[Verdict]:
        """The pages that were classified wrongly, the most confident first."""
        return sorted((each for each in self.verdicts if each.truth != each.label), key=lambda each: -each.confidence)

    def accuracy_from(self, min_confidence: float) -> tuple[int, Score]:
        """How many pages keep their label under `predict --min-confidence`, and their accuracy."""
        kept = self.correct[self.confidence >= min_confidence]
        return len(kept), Score.of(kept.sum(), len(kept))

    def threshold_for(self, accuracy: float) -> float | None:
        """The lowest `--min-confidence` that keeps pages of this accuracy, or None if too few pages are that good."""
        return metrics.lowest_threshold(self.correct, self.confidence, accuracy)

    def __repr__(self) -> str:
        return f"<Evaluation of {len(self.verdicts):,} pages: accuracy {self.accuracy.value:.3f}>"

    @property
    def _labels(self) -> tuple[list[Any], list[Any]]:
        return [verdict.truth for verdict in self.verdicts], [verdict.label for verdict in self.verdicts]


def evaluate(classifier: PageClassifier, pages: Pages, labels: Labels, *, fast: bool = False) -> Evaluation:
    """Score a classifier on the labelled pages, leaving out those whose labels it learnt from.

    Parameters
    ----------
    classifier
        A fitted or loaded `PageClassifier`.
    pages
        The crawl. Pages without a label only lend their links, to a model that reads those.
    labels
        The true class of pages, by URL.
    fast
        Score the answers that the model gives without its encoder.

    Examples
    --------
    >>> from webssl import PageClassifier, evaluate, load_corpus
    >>> corpus = load_corpus("sample")
    >>> model = PageClassifier().fit(corpus.pages, dict(list(corpus.labels.items())[::10]))
    >>> result = evaluate(model, corpus.pages, corpus.labels)
    >>> len(result.verdicts), len(result.left_out)
    (270, 30)
    """
    model = classifier.model_
    rows = _in_the_models_spelling(label_rows(labels), model.classes)
    with open_pages(pages, classifier.jobs) as crawl:
        truth, unmatched = match_labels(rows, crawl.names())
        if not truth:
            raise LabelsError(describe_unmatched(unmatched))
        left_out = _trained_on(model, crawl, truth)
        for url in left_out:
            del truth[url]
        if not truth:
            raise LabelsError(f"{_origin(rows)}: every labelled page trained this model. Label others to test it on.")
        answered = list(chain.from_iterable(crawl.map(partial(_verdicts, model, fast, truth))))
    verdicts, notes = [verdict for verdict, _ in answered], Counter(note for _, note in answered if note)
    unknown = sorted(set(truth.values()) - set(model.classes), key=str)
    return Evaluation(
        verdicts, [*model.classes, *unknown], unknown, left_out, unmatched, notes, fast and bool(model.encoder)
    )


def _in_the_models_spelling(rows: list[LabelRow], classes: Sequence[Any]) -> list[LabelRow]:
    given = list(dict.fromkeys(row.label for row in rows))
    by_key = {class_key(str(label)): label for label in [*given, *classes]}
    spelling = {label: by_key[class_key(str(label))] for label in given} | {label: label for label in classes}
    _require_fitting_classes({spelling[label] for label in given}, classes, _origin(rows))
    return [row._replace(label=spelling[row.label]) for row in rows]


def _require_fitting_classes(given: set[Any], classes: Sequence[Any], origin: str) -> None:
    if not given:
        raise LabelsError(f"{origin}: no page has a label. Label some pages that did not train the model.")
    if given.isdisjoint(classes):
        known = ", ".join(map(str, classes))
        raise LabelsError(f"{origin}: has none of the model's classes ({known}). Check the model and the labels.")
    limit_classes(given, origin)


def _origin(rows: list[LabelRow]) -> str:
    return rows[0].file if rows and rows[0].line else "labels"


def _trained_on(model: Model, pages: Iterable[ParsedPage], truth: Collection[str]) -> list[str]:
    """A training page may also be here under another name: over HTTPS, with a tracking query, or in another folder."""
    addresses, checksums = set(map(_address, model.labelled_urls)), set(model.labelled_checksums)
    by_path = defaultdict(list)
    for url in model.labelled_urls:
        by_path[_address(url).partition("?")[0]].append(url)

    def is_trained(page: ParsedPage) -> bool:
        address = _address(page.url)
        names = [page.url, *by_path.get(address.partition("?")[0], ())] if page.text else []
        return address in addresses or any(page._replace(url=name).checksum() in checksums for name in names)

    return [page.url for page in pages if page.url in truth and is_trained(page)]


def _address(url: str) -> str:
    return page_key(url).removeprefix("www.")


def _verdicts(model: Model, fast: bool, truth: Mapping[str, Any], pages: list[ParsedPage]) -> list[tuple[Verdict, str]]:
    pages = [page for page in pages if page.url in truth]
    probabilities, notes = model.answer(pages, fast)
    answers = predictions([page.url for page in pages], probabilities, model.classes)
    return [
        (Verdict(url, page.title[:LONGEST_TITLE], truth[url], label, confidence), note)
        for page, (url, label, confidence), note in zip(pages, answers, notes, strict=True)
    ]


def _class_scores(hits: int, true: int, given: int) -> ClassScores:
    # F1 is no proportion, but it rises with one: the hits among the pages that have the class or were given it.
    f1 = Score(*(2 * share / (1 + share) for share in Score.of(hits, true + given - hits)))
    return ClassScores(int(true), Score.of(hits, given), Score.of(hits, true), f1)
