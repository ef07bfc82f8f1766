"""One run of the paper's section IV: a split of the course pages, under every algorithm and learner."""

from itertools import product
from typing import Any, NamedTuple

import numpy as np

from webssl.experiments.paper import COMPARED, PAPER_LEARNERS
from webssl.experiments.protocol import Split, Task, error_rate, split_task
from webssl.learn.algorithms import DEFAULT_ALGORITHM, fit_algorithm
from webssl.learn.base import RoundsClassifier
from webssl.model.classes import class_codes
from webssl.model.classifier import PageClassifier
from webssl.model.vectorizer import PageVectorizer

SELECTIONS = {"pool": "all labels of the training pool, which leaks", "labelled": "the 12 labels alone"}
HYPOTHESIS = "hypothesis"


class Line(NamedTuple):
    """A line of the table: whose labels chose the features, what learnt from them, and which part of it."""

    selection: str
    algorithm: str
    learner: str
    row: str = HYPOTHESIS


DEFAULT_LINE = Line("none", DEFAULT_ALGORITHM, "linear")
Errors = dict[Line, tuple[float, float]]  # initial and final test error


def run_trial(task: Task, trial: tuple[int, str]) -> Errors:
    """The errors on the split of one seed, with features chosen in one way."""
    seed, selection = trial
    pages = split_task(task, seed)
    if selection == DEFAULT_LINE.selection:
        return {DEFAULT_LINE: _default_errors(task, pages, seed)}
    pool = [page.url for page in pages.pool]
    y, truth = class_codes(pool, pages.labels)[1], class_codes((page.url for page in pages.test), task.labels)[1]
    choosing = class_codes(pool, task.labels)[1] if selection == "pool" else y  # the one deliberate leak
    X, test, views = _features(pages, choosing)
    errors = {}
    for algorithm, learner in product(COMPARED, PAPER_LEARNERS):
        model = fit_algorithm(algorithm, learner, X, y, views, binary=True, seed=seed)
        initial, final = (_errors_of_parts(model, test, truth, round) for round in (0, None))
        for row, before, after in zip(rows_of(algorithm), initial, final, strict=True):
            errors[Line(selection, algorithm, learner, row)] = before, after
    return errors


def rows_of(algorithm: str) -> list[str]:
    components = ["page", "hyperlink"] if algorithm == "co" else ["component1", "component2", "component3"]
    return [*components, HYPOTHESIS]


def _features(pages: Split, y: np.ndarray) -> tuple[np.ndarray, np.ndarray, list[np.ndarray]]:
    """The pool and the test pages as the 66 + 5 stems that ``y`` chooses, and the columns of the two views."""
    vectorizer = PageVectorizer(features="paper")
    pool = vectorizer.fit_transform(pages.pool, y)
    return pool.toarray(), vectorizer.transform(pages.test).toarray(), list(vectorizer.views_.values())


def _errors_of_parts(model: RoundsClassifier, X: np.ndarray, truth: np.ndarray, round: int | None) -> Any:
    predictions = np.vstack([model.predict_components(X, round), model.predict(X, round)])
    return (predictions != truth).mean(axis=1).tolist()


def _default_errors(task: Task, pages: Split, seed: int) -> tuple[float, float]:
    model = PageClassifier(seed=seed, jobs=1).fit(pages.pool, pages.labels)
    initial, final = (error_rate(task, pages.test, each.predict(pages.test)) for each in (model.initial(), model))
    return initial, final
