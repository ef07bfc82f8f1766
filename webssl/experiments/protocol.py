"""The paper's protocol for a corpus that has all its labels: a quarter held out, and a few labels kept."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from webssl.crawl.opening import parse_pages
from webssl.datasets.corpora import load_corpus
from webssl.records import ParsedPage

TASKS = ("webkb-course", "webkb4", "webkb", "wcxb")  # on kinds of page
SUBJECT_TASKS = ("odp4", "odp17", "news3", "news20", "agnews", "gnad")  # cannot be downloaded
LABELS_A_CLASS = 5
PAPERS_LABELS = {"course": 3, "non-course": 9}


@dataclass(frozen=True)
class Task:
    """A corpus, parsed. Anchors come from all of it."""

    name: str
    pages: list[ParsedPage]
    labels: dict[str, str]


@dataclass(frozen=True)
class Split:
    """The pages to learn from, the few of their labels that a learner may see, and the pages to test on."""

    pool: list[ParsedPage]
    labels: dict[str, str]
    test: list[ParsedPage]


@cache
def load_task(name: str, jobs: int | None = None) -> Task:
    corpus = load_corpus(name)
    return Task(name, parse_pages(corpus.pages, context=corpus.context, jobs=jobs), corpus.labels)


def split_task(task: Task, seed: int, labels_a_class: int | None = None) -> Split:
    """By default 3 + 9 pages keep their label on webkb-course, and 5 a class elsewhere."""
    shuffled = [task.pages[at] for at in np.random.default_rng(seed).permutation(len(task.pages))]
    n_test = round(len(shuffled) / 4)
    test, pool = shuffled[:n_test], shuffled[n_test:]
    labels = {}
    for name in sorted(set(task.labels.values())):
        wanted = labels_a_class or (PAPERS_LABELS[name] if task.name == "webkb-course" else LABELS_A_CLASS)
        urls = [page.url for page in pool if task.labels[page.url] == name]
        labels.update(dict.fromkeys(urls[:wanted], name))
    return Split(pool, labels, test)


def error_rate(task: Task, pages: list[ParsedPage], predicted: list[str]) -> float:
    """The share of pages that were classified wrongly."""
    return float(np.mean([task.labels[page.url] != label for page, label in zip(pages, predicted, strict=True)]))
