"""explain: exact for a linear model, and true to every other."""

import csv
import json
from itertools import chain, product

import numpy as np
import pytest

from webssl import PageClassifier, ParsedPage, evaluate, explain_classes, explain_pages, load_corpus, parse_pages
from webssl.learn.algorithms import ALGORITHMS, LEARNERS
from webssl.model.familiarity import NO_CONTENT
from webssl.model.settings import FEATURES

TELLING = {"bird": "feather", "fish": "gill", "tree": "bark"}
EVERY_MODEL = [each for each in product(ALGORITHMS, LEARNERS, FEATURES) if each[0] != "em" or each[1] == "nb"]


@pytest.fixture(scope="module")
def planted():
    """Pages of random words, in which one word gives the class away. None has a link to it."""
    draw, noise = np.random.default_rng(0), ["red", "blue", "old", "new", "big", "small", "wet", "dry"]
    labels = {f"page{number}": list(TELLING)[number % 3] for number in range(36)}
    texts = (" ".join([TELLING[label], *draw.choice(noise, 3)]) for label in labels.values())
    return [ParsedPage(url, text=text) for url, text in zip(labels, texts, strict=True)], labels


@pytest.fixture(scope="module")
def sample():
    corpus = load_corpus("sample")
    pages = parse_pages(corpus.pages, jobs=1)
    return PageClassifier("supervised", learner="nb", jobs=1).fit(pages, dict(list(corpus.labels.items())[::10])), pages


@pytest.mark.parametrize("algo, learner, features", EVERY_MODEL)
def test_every_model_is_explained_and_evaluated(tmp_path, planted, algo, learner, features):
    pages, labels = planted
    fitted = PageClassifier(algo, learner=learner, features=features).fit(pages, dict(list(labels.items())[:27]))
    fitted.save(tmp_path / "model")
    classifier = PageClassifier.load(tmp_path / "model")
    explanations = list(explain_pages(classifier, pages))

    assert [why[:3] for why in explanations] == list(classifier.classify(pages))
    for why, row in zip(explanations, classifier.predict_proba(pages), strict=True):
        odds = (row[classifier.classes_.index(why.label)] + 1e-6) / (row[classifier.classes_.index(why.rival)] + 1e-6)
        total = why.baseline + sum(evidence.weight for evidence in why.views)
        assert min(total, 7) == pytest.approx(min(np.log(odds), 7), abs=0.01)
    # A tree needs only two of the three words: the last class is what remains.
    marks = explain_classes(classifier, words=2)
    assert sum(TELLING[label] in dict(chain(*marks[label].values())) for label in TELLING) >= 2
    told = [TELLING[why.label] in dict(why.views[0].words_for) for why in explanations]
    assert np.mean(told) > 0.5
    assert len(evaluate(classifier, pages, labels).verdicts) == 9


def test_a_linear_models_weights_are_given_exactly(sample):
    classifier, pages = sample
    model, some = classifier.model_, pages[:20]
    terms, columns = model.space.terms(some), model.space.views()
    for row, why in enumerate(explain_pages(classifier, some, words=3)):
        contrast = np.eye(len(model.classes))[[model.classes.index(why.label), model.classes.index(why.rival)]].T
        weights = model.classifier.weights @ contrast @ [1, -1]
        by_view = {evidence.view: evidence for evidence in why.views}
        for vocabulary, cells in zip(model.space.vocabularies, terms, strict=True):
            products = cells.tocsr()[row].toarray()[0] * weights[columns[vocabulary.view]]
            evidence = by_view[vocabulary.view]
            assert evidence.weight == pytest.approx(products.sum(), abs=1e-5)
            for listed, sign in ((evidence.words_for, 1), (evidence.words_against, -1)):
                strongest = sorted(products[sign * products > 1e-4], key=abs, reverse=True)[:3]
                assert [weight for _, weight in listed] == pytest.approx(strongest, abs=1e-5)
                assert [products[vocabulary.terms.index(word)] for word, _ in listed] == pytest.approx(
                    strongest, abs=1e-5
                )


def test_a_blank_page_has_only_its_baseline(sample):
    (why,) = explain_pages(sample[0], [ParsedPage("")])
    assert {evidence[1:] == (0, [], []) for evidence in why.views[:-1]} == {True}
    assert (why.views[-1].view, why.note) == ("calibration", NO_CONTENT)


def test_real_course_pages_are_marked_by_course_words(data):
    corpus = load_corpus("webkb-course")
    classifier = PageClassifier(jobs=1).fit(corpus.pages, dict(list(corpus.labels.items())[::20]))
    marks = {word for words in explain_classes(classifier)["course"].values() for word, _ in words}
    assert len(marks & {"course", "instructor", "syllabus", "assignments", "homework", "lecture"}) >= 3


def test_a_model_taught_by_an_encoder_from_names_alone_is_told_truly(tmp_path, webssl, data):
    corpus = load_corpus("agnews")
    pages, test = corpus.pages[::8], parse_pages(corpus.pages[1::24], jobs=1)
    classifier = PageClassifier(classes=sorted(set(corpus.labels.values())), jobs=1).fit(pages)
    full, fast = (list(explain_pages(classifier, test, fast=fast)) for fast in (False, True))
    assert [why[:3] for why in full] == classifier.model_.classify(test) != classifier.model_.classify(test, fast=True)
    assert [why[:3] for why in fast] == classifier.model_.classify(test, fast=True)
    for why, without, row in zip(full, fast, np.sort(classifier.predict_proba(test)), strict=True):
        assert why.baseline + sum(each.weight for each in why.views) == pytest.approx(
            np.log(row[-1] / row[-2]), abs=1e-4
        )
        assert (why.views[-1].view, without.views[-1].view) == ("meaning", "calibration")
        assert why.views[-1].weight > 0 or why.rival != without.label
    assert {"game", "season", "team", "win"} & set(dict(explain_classes(classifier)["Sports"]["prose"]))

    truth = {page.url: corpus.labels[page.url] for page in test}
    for whys, is_fast in ((full, False), (fast, True)):
        verdicts = evaluate(classifier, test, truth, fast=is_fast).verdicts
        assert [(each.label, each.confidence) for each in verdicts] == [why[1:3] for why in whys]
    classifier.save(tmp_path / "model")
    assert "without the model's encoder" in webssl("evaluate", "model", "agnews", "--fast").stdout


def test_the_command_shows_classes_and_pages(tmp_path, webssl, sample):
    classifier, pages = sample
    classifier.save(tmp_path / "model")
    strongest = next(iter(explain_classes(classifier)["course"].values()))
    assert " ".join(word for word, _ in strongest) in webssl("explain", "model").stdout

    webssl("explain", "model", "sample", "-o", "why.csv")
    with open(tmp_path / "why.csv", encoding="utf-8", newline="") as file:
        labels = {row["url"]: row["label"] for row in csv.DictReader(file)}
    assert labels == {url: label for url, label, _ in classifier.classify(pages)}

    shown = webssl("explain", "model", "sample", "--page", pages[7].url.removeprefix("http://")).stdout
    assert shown.startswith(f"{pages[7].url}\n{labels[pages[7].url]} (") and shown.count("rather than") == 1
    assert "in no source" in webssl("explain", "model", "sample", "--page", "gone.example", check=False).stderr
    assert "needs its crawl" in webssl("explain", "model", "--page", "gone.example", check=False).stderr


def test_a_page_cannot_steer_the_terminal(tmp_path, webssl, sample):
    sample[0].save(tmp_path / "model")
    shown = webssl("explain", "model", "-", input=json.dumps({"url": "http://x.example/\x1b[2J", "html": "<p>Hi"}))
    assert shown.stdout.startswith("http://x.example/") and "\x1b" not in shown.stdout
