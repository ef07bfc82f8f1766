"""The benchmark's experiments on one split of one task."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from webssl.evaluation.metrics import calibration_error, macro_f1
from webssl.experiments.protocol import SUBJECT_TASKS, Task, load_task, split_task
from webssl.explore.advisor import Advisor
from webssl.features.meaning import passage
from webssl.features.terms.vocabulary import TermReader
from webssl.labels.classes import describe_classes
from webssl.learn.algorithms import ALGORITHMS, DEFAULT_ALGORITHM
from webssl.model.model import Model
from webssl.model.settings import STRATEGIES
from webssl.model.training import train, train_beside

EXPERIMENTS = ("default", "algorithms", "curves", "asking")
CURVE_LABELS = (1, 5, 20)
BATCH, BUDGET = 20, 100
TOLD, FROM_NOTHING = "told the shares", "auto, from no labels"


class Measures(NamedTuple):
    """How one model did on one split's test pages."""

    error: float
    macro_f1: float
    calibration_error: float
    kept: float  # the share of the pages with a confidence of 0.9 or more
    kept_right: float  # the share of the pages that have it and are right


class BenchmarkRow(NamedTuple):
    """`labels` is the number a class, or for `asking` the number in all."""

    task: str
    seed: int
    experiment: str
    method: str
    labels: int | None
    measures: Measures


Run = tuple[str, int | None, Measures]  # a row's last three fields


def run_trial(experiments: tuple[str, ...], name_and_seed: tuple[str, int]) -> list[BenchmarkRow]:
    split = StudiedSplit(load_task(name_and_seed[0], jobs=1), name_and_seed[1])
    return [BenchmarkRow(*name_and_seed, name, *run) for name in experiments for run in getattr(split, name)()]


class StudiedSplit:
    """The features of a split need no labels, so all its models share them."""

    def __init__(self, task: Task, seed: int) -> None:
        self.task, self.seed, self.split = task, seed, split_task(task, seed)
        self.advisor = Advisor(self.split.pool, seed=seed, jobs=1)
        self.examples = self.advisor.examples
        self._readings = TermReader(tuple(self.examples.vocabularies.values())).read(self.split.test)

    def default(self) -> Iterator[Run]:
        examples, labels = self.examples, self.split.labels
        model = train(examples, labels).model
        yield "default", None, self.measure(model)
        yield TOLD, None, self.measure(train(examples, labels, class_shares=self._shares_to_five_per_cent()).model)
        if self.task.name in SUBJECT_TASKS:
            yield "--fast", None, self.measure(model, fast=True)
            yield "--encoder none", None, self.measure(train(examples.without_encoder(), labels).model)
            names = describe_classes(set(labels.values()), ())
            yield "names alone", None, self.measure(train(examples, {}, descriptions=names).model)
            yield "names and labels", None, self.measure(train(examples, labels, descriptions=names).model)

    def algorithms(self) -> Iterator[Run]:
        for algo, model in self._each_algorithm(self.split.labels):
            yield algo, None, self.measure(model)

    def curves(self) -> Iterator[Run]:
        for count in CURVE_LABELS:
            for algo, model in self._each_algorithm(split_task(self.task, self.seed, count).labels):
                yield algo, count, self.measure(model)

    def asking(self) -> Iterator[Run]:
        start = split_task(self.task, self.seed, 5).labels
        for strategy in STRATEGIES:
            yield from self._ask(strategy, strategy, start)
        yield from self._ask(FROM_NOTHING, "auto", {})

    def measure(self, model: Model, fast: bool = False) -> Measures:
        pages, encoder = self.split.test, model.encoder

        def meaning_of(rows: np.ndarray) -> np.ndarray | None:
            return encoder.encode_many([passage(pages[row]) for row in rows], threads=1) if encoder else None

        probabilities = model.answer_read(self._readings, None if fast else meaning_of).probabilities
        predicted, confidence = np.array(model.classes)[probabilities.argmax(axis=1)], probabilities.max(axis=1)
        truth = np.array([self.task.labels[page.url] for page in pages])
        right, kept = truth == predicted, confidence >= 0.9
        figures = 1 - right.mean(), macro_f1(truth, predicted), calibration_error(right, confidence)
        return Measures(*map(float, (*figures, kept.mean(), (kept & right).mean())))

    def _each_algorithm(self, labels: Mapping[str, str]) -> Iterator[tuple[str, Model]]:
        default = train(self.examples, labels)
        reference = train(self.examples.without_encoder(), labels) if default.teacher == "meaning" else default
        for algo, algorithm in ALGORITHMS.items():
            is_default, learner = algo == DEFAULT_ALGORITHM, algorithm.learner or "linear"
            yield algo, (default if is_default else train_beside(reference, self.examples, labels, algo, learner)).model

    def _ask(self, method: str, strategy: str, labels: dict[str, str]) -> Iterator[Run]:
        """The truth answers for the pages that are asked about, and for no others."""
        while True:
            if len(set(labels.values())) > 1:
                yield method, len(labels), self.measure(train(self.examples, labels).model)
            if len(labels) >= BUDGET:
                return
            asked = self.advisor.advise(labels, min(BATCH, BUDGET - len(labels)), strategy).urls
            labels = labels | {url: self.task.labels[url] for url in asked}

    def _shares_to_five_per_cent(self) -> dict[str, float]:
        counts = Counter(self.task.labels.values())
        return {name: 5 * round(20 * count / counts.total()) for name, count in counts.items()}
