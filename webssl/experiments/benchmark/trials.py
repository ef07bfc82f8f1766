"""The benchmark's experiments on one split of one task."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from webssl.evaluation.metrics import calibration_error, macro_f1
from webssl.experiments.protocol import Task, load_task, split_task
from webssl.explore.advisor import Advisor
from webssl.learn.algorithms import ALGORITHMS
from webssl.model.classifier import PageClassifier
from webssl.model.settings import STRATEGIES
from webssl.records import ParsedPage

EXPERIMENTS = ("algorithms", "curves", "asking")
LABELS_A_CLASS = (1, 5, 20)
BATCH, BUDGET = 20, 100
TOLD, NO_ANCHORS, FROM_NOTHING = "multiview, told the shares", "multiview, test anchors removed", "auto, from no labels"


class Score(NamedTuple):
    """One model on one split's test pages. `labels` is the number a class, or for `asking` the number in all."""

    task: str
    seed: int
    experiment: str
    method: str
    labels: int | None
    error: float
    macro_f1: float
    calibration_error: float
    kept: float  # the share of the pages with a confidence of 0.9 or more
    kept_right: float  # the share of the pages that have it and are right


def run_trial(experiments: tuple[str, ...], name_and_seed: tuple[str, int]) -> list[Score]:
    trial = Trial(load_task(name_and_seed[0], jobs=1), name_and_seed[1])
    return [score for experiment in experiments for score in getattr(trial, experiment)()]


class Trial:
    """The features of a split need no labels, so all its models share them."""

    def __init__(self, task: Task, seed: int) -> None:
        self.task, self.seed, self.split = task, seed, split_task(task, seed)
        self.advisor = Advisor(self.split.pool, seed=seed)

    def algorithms(self) -> Iterator[Score]:
        models = {algo: self._fit(self.split.labels, algo) for algo in ALGORITHMS}
        models[TOLD] = self._fit(self.split.labels, shares=self._shares_to_five_per_cent())
        for method, model in models.items():
            yield self._score("algorithms", method, None, model, self.split.test)
        unlinked = [page._replace(anchors=()) for page in self.split.test]
        yield self._score("algorithms", NO_ANCHORS, None, models["multiview"], unlinked)

    def curves(self) -> Iterator[Score]:
        for count in LABELS_A_CLASS:
            labels = split_task(self.task, self.seed, count).labels
            for algo in ALGORITHMS:
                yield self._score("curves", algo, count, self._fit(labels, algo), self.split.test)

    def asking(self) -> Iterator[Score]:
        start = split_task(self.task, self.seed, 5).labels
        for strategy in STRATEGIES:
            yield from self._ask(strategy, strategy, start)
        yield from self._ask(FROM_NOTHING, "auto", {})

    def _ask(self, method: str, strategy: str, labels: dict[str, str]) -> Iterator[Score]:
        """The truth answers for the pages that are asked about, and for no others."""
        while True:
            if len(set(labels.values())) > 1:
                yield self._score("asking", method, len(labels), self._fit(labels), self.split.test)
            if len(labels) >= BUDGET:
                return
            asked = self.advisor.advise(labels, min(BATCH, BUDGET - len(labels)), strategy).urls
            labels = labels | {url: self.task.labels[url] for url in asked}

    def _fit(
        self, labels: Mapping[str, str], algo: str = "multiview", shares: Mapping[str, float] | None = None
    ) -> PageClassifier:
        return PageClassifier(algo, class_shares=shares).fit_examples(self.advisor.examples, labels)

    def _shares_to_five_per_cent(self) -> dict[str, float]:
        counts = Counter(self.task.labels.values())
        return {name: 5 * round(20 * count / counts.total()) for name, count in counts.items()}

    def _score(
        self, experiment: str, method: str, labels: int | None, model: PageClassifier, pages: list[ParsedPage]
    ) -> Score:
        _, predicted, confidence = map(np.array, zip(*model.classify(pages), strict=True))
        truth = np.array([self.task.labels[page.url] for page in pages])
        right, kept = truth == predicted, confidence >= 0.9
        figures = 1 - right.mean(), macro_f1(truth, predicted), calibration_error(right, confidence)
        shares = kept.mean(), (kept & right).mean()
        return Score(self.task.name, self.seed, experiment, method, labels, *map(float, figures + shares))
