"""Strange pages, rare classes and copies, on real crawls."""

import runpy
from pathlib import Path

import numpy as np
import pytest

from webssl import Page, PageClassifier, load_task, parse_pages, split_task
from webssl.evaluation.metrics import calibration_error
from webssl.learn.calibration import PlattScaling, Tempering, fit_platt_scaling
from webssl.model.familiarity import NO_CONTENT, UNFAMILIAR

JUNK = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "junk.py"))["PAGES"]


@pytest.fixture(scope="module")
def universities(data):
    task = load_task("webkb4")
    return task, split_task(task, 1)


@pytest.mark.parametrize("algo", ["multiview", "tri", "em"])
def test_confidence_is_calibrated_and_falls_on_strange_pages(universities, algo):
    task, split = universities
    model = PageClassifier(algo).fit(split.pool, split.labels)
    _, labels, confidence = zip(*model.classify(split.test), strict=True)
    right = [task.labels[page.url] == label for page, label in zip(split.test, labels, strict=True)]
    assert calibration_error(right, confidence) < 0.12
    unrelated = model.model_.answer(load_task("wcxb").pages[:200])
    assert (unrelated.probabilities.max(axis=1) >= 0.9).mean() < 0.02
    assert unrelated.notes.count(UNFAMILIAR) > 180
    junk = model.model_.answer(parse_pages(JUNK))
    assert junk.probabilities.max() < 0.9
    assert junk.notes[:2] == [NO_CONTENT] * 2


@pytest.mark.parametrize("features", ["full", "paper"])
def test_calibration_leaves_a_papers_labels_as_they_are(universities, features):
    _, split = universities
    model = PageClassifier("tri", features=features).fit(split.pool[:800], split.labels).model_
    pages = split.test + parse_pages(JUNK)
    own = model.proba_of_terms(model.space.terms(pages))
    assert (model.predict_proba(pages).argmax(axis=1) == own.argmax(axis=1)).all()


def test_a_rare_class_stays_rare_and_gets_no_empty_page(data):
    task = load_task("odp17")
    urls = [page.url for page in split_task(task, 0).pool]
    rare, other = ([url for url in urls if (task.labels[url] == "Basketball") == own] for own in (True, False))
    labels = dict.fromkeys(rare[:3], "rare") | dict.fromkeys(other[:20], "other")
    model = PageClassifier(encoder="none").fit(task.pages, labels)
    flagged = {url for url, label, _ in model.classify(task.pages) if label == "rare"}
    truth = {url for url, label in task.labels.items() if label == "Basketball"}
    assert 2 * len(flagged & truth) / (len(flagged) + len(truth)) > 0.7
    assert model.class_shares_["rare"] == pytest.approx(len(truth) / len(task.pages), abs=0.025)
    assert set(model.predict(JUNK)) == {"other"}
    told = PageClassifier(encoder="none", class_shares={"rare": 2}).fit(task.pages, labels)
    assert round(told.class_shares_["rare"], 2) == 0.02


def test_copies_and_empty_pages_change_nothing(universities):
    _, split = universities
    pages = sorted(split.pool, key=lambda page: page.url not in split.labels)[:400]
    copied = max(pages[20:], key=lambda page: len(page.text))
    copies = [copied._replace(url=f"{copied.url}?{n}", text=f"{copied.text} Visitor {n}") for n in range(300)]
    empty = parse_pages(Page(f"http://a.example/{n}", "<title>Loading</title><div id=app></div>") for n in range(50))
    clean, littered = (PageClassifier().fit(crawl, split.labels) for crawl in (pages, pages + copies + empty))
    assert littered.n_copies_ - clean.n_copies_ == 300
    assert littered.n_without_content_ - clean.n_without_content_ == 50
    assert np.mean(np.array(littered.predict(split.test)) == clean.predict(split.test)) > 0.98


def test_platt_scaling_recovers_a_known_law():
    rng = np.random.default_rng(0)
    probabilities = rng.dirichlet([1, 1], 4000)
    labels, lead = probabilities.argmax(axis=1), np.abs(np.log(probabilities[:, 0] / probabilities[:, 1]))
    is_right = rng.random(4000) < 1 / (1 + np.exp(-0.5 * lead - np.array([0.2, 1.0])[labels]))
    scaling = fit_platt_scaling(probabilities, np.eye(2)[np.where(is_right, labels, 1 - labels)])
    assert [scaling.slope, *scaling.intercepts] == pytest.approx([0.5, 0.2, 1.0], abs=0.15)


@pytest.mark.parametrize("seed", range(10))
def test_rescaling_keeps_the_order_of_the_classes(seed):
    rng = np.random.default_rng(seed)
    probabilities = rng.dirichlet(np.ones(4), 200)
    for scaling in (PlattScaling(rng.normal(), rng.normal(size=4)), Tempering(rng.uniform(0.1, 1, 4))):
        rescaled = scaling.rescaled(probabilities)
        assert (np.argsort(rescaled) == np.argsort(probabilities)).all()
        assert rescaled.sum(axis=1) == pytest.approx(1)
