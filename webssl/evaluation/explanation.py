"""What marks each class, and why a page got its label.

A model is never opened up: it is shown pages with words and views put in or left out, and its log-odds are watched.
So one method serves every model, and for one that is linear in its terms it gives the exact weights.
"""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from webssl.crawl.opening import Pages, open_pages
from webssl.evaluation.probes import Prober, commonest_terms, page_with, share_of_pages
from webssl.features.coo import CooMatrix
from webssl.features.terms.vocabulary import Vocabulary
from webssl.model.classifier import PageClassifier
from webssl.model.model import predictions
from webssl.records import ParsedPage

TERMS_PROBED = 3000  # a word rarer than all these marks too few pages to mark a class
LEAST_WEIGHT = 1e-4

Words = list[tuple[str, float]]


class Evidence(NamedTuple):
    """What one view adds to the log-odds of a page's label, and the words that add and that take away most."""

    view: str
    weight: float
    words_for: Words
    words_against: Words


class Explanation(NamedTuple):
    """Why a page got `label` and not `rival`, the next most probable class.

    `baseline` is the classifier's log-odds of the two on a blank page. With the weights of `views` it adds up to their
    log-odds on this page. The views of terms come strongest first. After them, and without words, come `calibration`
    and, where an encoder may be asked, `meaning`: what each changed. `note` says why the confidence was lowered.
    """

    url: str
    label: Any
    confidence: float
    rival: Any
    baseline: float
    views: list[Evidence]
    note: str = ""


def explain_classes(classifier: PageClassifier, words: int = 10) -> dict[Any, dict[str, Words]]:
    """For each class and view, the words that mark it most, each with its strength.

    A word's strength is what it adds to the class's log-odds, times how much it varies between pages.

    Examples
    --------
    >>> from webssl import PageClassifier, explain_classes, load_corpus
    >>> corpus = load_corpus("sample")
    >>> model = PageClassifier().fit(corpus.pages, dict(list(corpus.labels.items())[::10]))
    >>> len(explain_classes(model, words=3)["course"]["text"])
    3
    """
    model, prober = classifier.model_, Prober(classifier.model_)
    marks: dict[Any, dict[str, Words]] = {label: {} for label in model.classes}
    for view, vocabulary in enumerate(model.space.vocabularies):
        columns = commonest_terms(vocabulary, TERMS_PROBED)
        strengths = _against_the_rest(prober.added(view, columns)) * _spread(vocabulary, columns)[:, None]
        for label, own in zip(model.classes, strengths.T, strict=True):
            marks[label][vocabulary.view] = _strongest(vocabulary, columns, own, words)
    return marks


def explain_pages(
    classifier: PageClassifier, pages: Pages, words: int = 5, *, fast: bool = False
) -> Iterator[Explanation]:
    """Stream an `Explanation` of each page's label, in input order. A URL that comes again is dropped.

    With `fast`, it is of the label that the model gives without its encoder.

    Examples
    --------
    >>> from webssl import PageClassifier, explain_pages, load_corpus
    >>> corpus = load_corpus("sample")
    >>> model = PageClassifier().fit(corpus.pages, dict(list(corpus.labels.items())[::10]))
    >>> why = next(explain_pages(model, corpus.pages))
    >>> why.baseline + sum(evidence.weight for evidence in why.views) > 0
    True
    """
    with open_pages(pages, classifier.jobs) as crawl:
        yield from chain.from_iterable(crawl.map(partial(explain_batch, Prober(classifier.model_), words, fast)))


def explain_batch(prober: Prober, words: int, fast: bool, pages: Sequence[ParsedPage]) -> list[Explanation]:
    if not pages:
        return []
    model = prober.model
    terms = model.space.terms(pages)
    probabilities, notes = model.answer(pages, fast)
    pairs = np.argsort(-probabilities, axis=1, kind="stable")[:, :2]  # each page's label and its rival
    baselines, weights = _view_weights(prober, terms, pairs)
    evidence = [_evidence(prober, terms, pairs, view, own, words) for view, own in enumerate(weights)]
    final = by_terms = _log_odds(prober.logarithm(probabilities), pairs)
    if asks_encoder := model.encoder is not None and not fast:
        by_terms = _log_odds(prober.logarithm(model.predict_proba(pages, fast=True)), pairs)
    steps = {"calibration": by_terms - baselines - weights.sum(axis=0)}
    steps |= {"meaning": final - by_terms} if asks_encoder else {}
    explanations = []
    answers = predictions([page.url for page in pages], probabilities, model.classes)
    for row, ((url, label, confidence), *own) in enumerate(zip(answers, *evidence, strict=True)):
        views = sorted(own, key=lambda each: -each.weight)
        views += [Evidence(name, float(changes[row]), [], []) for name, changes in steps.items()]
        rival, baseline = model.classes[pairs[row, 1]], float(baselines[row])
        explanations.append(Explanation(url, label, confidence, rival, baseline, views, notes[row]))
    return explanations


def _view_weights(prober: Prober, terms: list[CooMatrix], pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The log-odds of a blank page, and what each view adds as the page is built up from there.

    That may depend on the views before it, so it is a mean over orders, as a Shapley value is.
    """
    log_odds = cache(lambda views: _log_odds(prober.with_views(terms, views), pairs))
    rotations = [np.roll(np.arange(len(terms)), turn).tolist() for turn in range(len(terms))]
    orders = rotations[:1] if prober.is_linear else rotations + [order[::-1] for order in rotations]
    weights = np.zeros((len(terms), len(pairs)))
    for order in orders:
        for step, view in enumerate(order):
            weights[view] += log_odds(frozenset(order[: step + 1])) - log_odds(frozenset(order[:step]))
    return log_odds(frozenset()), weights / len(orders)


def _evidence(
    prober: Prober, terms: list[CooMatrix], pairs: np.ndarray, view: int, weights: np.ndarray, words: int
) -> Iterator[Evidence]:
    vocabulary, cells = prober.model.space.vocabularies[view], terms[view]
    by_cell = _word_weights(prober, terms, pairs, view, words)
    supporting, opposing = (_strongest_by_page(vocabulary, cells, by_cell, sign, words) for sign in (1, -1))
    return map(partial(Evidence, vocabulary.view), weights.tolist(), supporting, opposing)


def _word_weights(prober: Prober, terms: list[CooMatrix], pairs: np.ndarray, view: int, words: int) -> np.ndarray:
    """For each word of each page, the mean of what it adds to a plain page and what this page loses without it.

    The second is dear, so it is measured only for a shortlist. For a linear model the two are the same.
    """
    cells = terms[view]
    columns, places = np.unique(cells.columns, return_inverse=True)
    effects, (labels, rivals) = prober.added(view, columns), pairs[cells.rows].T
    added = (effects[places, labels] - effects[places, rivals]) * cells.values
    if prober.is_linear:
        return added
    shortlist = _highest_by_page(cells.rows, np.abs(added), max(4 * words, 20))
    lost = _log_odds(prober.lost(terms, view, shortlist), pairs[cells.rows[shortlist]])
    weights = np.zeros(len(added))
    weights[shortlist] = (added[shortlist] + lost) / 2
    return weights


def _log_odds(scores: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    label, rival = np.take_along_axis(scores, pairs, axis=1).T
    return label - rival


def _against_the_rest(scores: np.ndarray) -> np.ndarray:
    """Each class's score less the mean of the others'."""
    n_classes = scores.shape[1]
    return (n_classes * scores - scores.sum(axis=1, keepdims=True)) / (n_classes - 1)


def _spread(vocabulary: Vocabulary, columns: np.ndarray) -> np.ndarray:
    """Roughly the standard deviation of each term's value over the training crawl."""
    if vocabulary.idf is None:
        return np.ones(len(columns))
    shares = share_of_pages(vocabulary.idf[columns])
    values = page_with(vocabulary, columns).values
    return values / values.min(initial=1) * np.sqrt(shares * (1 - shares))


def _strongest(vocabulary: Vocabulary, columns: np.ndarray, weights: np.ndarray, words: int) -> Words:
    best = np.argsort(-weights, kind="stable")[:words]
    return [(vocabulary.terms[columns[at]], float(weights[at])) for at in best if weights[at] > LEAST_WEIGHT]


def _strongest_by_page(
    vocabulary: Vocabulary, cells: CooMatrix, weights: np.ndarray, sign: int, words: int
) -> list[Words]:
    telling = np.flatnonzero(sign * weights > LEAST_WEIGHT)
    best = telling[_highest_by_page(cells.rows[telling], sign * weights[telling], words)]
    by_page: list[Words] = [[] for _ in range(cells.shape[0])]
    for row, column, weight in zip(
        *(each[best].tolist() for each in (cells.rows, cells.columns, weights)), strict=True
    ):
        by_page[row].append((vocabulary.terms[column], weight))
    return by_page


def _highest_by_page(rows: np.ndarray, weights: np.ndarray, most: int) -> np.ndarray:
    """The places of each row's highest weights, row by row and highest first."""
    order = np.lexsort((-weights, rows))
    ranks = np.arange(len(order)) - np.searchsorted(rows[order], rows[order])
    return order[ranks < most]
