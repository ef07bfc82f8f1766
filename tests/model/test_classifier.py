from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from webssl import (
    Advisor,
    MultiViewClassifier,
    Page,
    PageClassifier,
    PageVectorizer,
    WebsslError,
    load_task,
    parse_pages,
    split_task,
)
from webssl.cli.commands.train import train
from webssl.crawl import parsing as batch
from webssl.experiments import protocol
from webssl.learn.algorithms import ALGORITHMS
from webssl.model import examples


@pytest.fixture(scope="module")
def model(sample, few_labels):
    return PageClassifier().fit(sample.pages, few_labels)


def test_a_prediction_depends_on_the_page_and_its_anchors_alone(sample, model):
    pages = parse_pages(sample.pages)
    together = model.predict_proba(sample.pages)
    assert np.vstack([model.predict_proba([page]) for page in pages[:20]]) == pytest.approx(together[:20])
    with_anchors = replace(sample.pages[7], anchors=pages[7].anchors)
    assert model.predict_proba([with_anchors])[0] == pytest.approx(together[7])


def test_the_three_ways_to_predict_agree(sample, model):
    probabilities = model.predict_proba(iter(sample.pages))
    urls, labels, confidence = zip(*model.classify(sample.pages), strict=True)
    assert list(urls) == [page.url for page in sample.pages]
    assert list(labels) == model.predict(sample.pages) == [model.classes_[at] for at in probabilities.argmax(axis=1)]
    assert confidence == pytest.approx(probabilities.max(axis=1), abs=1e-4)
    assert probabilities.sum(axis=1) == pytest.approx(1)
    assert model.predict([]) == []


@pytest.mark.parametrize("names", [(1, 2, 3, 4), (-1, 0, 1, 2), ("-1", "007", "NA", "nan")])
def test_any_names_are_classes(tmp_path, sample, few_labels, model, names):
    renamed = dict(zip(model.classes_, names, strict=True))
    PageClassifier().fit(sample.pages, pd.Series(few_labels).map(renamed)).save(tmp_path / "model.webssl")
    predicted = PageClassifier.load(tmp_path / "model.webssl").predict(sample.pages)
    assert predicted == [renamed[label] for label in model.predict(sample.pages)]


@pytest.mark.parametrize("features", ["full", "paper"])
@pytest.mark.parametrize("algo", ALGORITHMS)
def test_hidden_labels_change_no_model(monkeypatch, tmp_path, algo, features):
    """Through `webssl train CORPUS`, the one command that has the whole truth in hand."""
    task = load_task("sample")
    split = split_task(task, 0)
    # A page that came after its class's last label, or is held out, can change class without changing the draw.
    last = max(at for at, page in enumerate(split.pool) if page.url in split.labels)
    hidden = {page.url: "course" for page in split.pool[last + 1 :] + split.test}
    assert sum(task.labels[url] != "course" for url in hidden) > 100
    for name, labels in {"true": task.labels, "scrambled": task.labels | hidden}.items():
        monkeypatch.setattr(protocol, "load_task", lambda *_, labels=labels: replace(task, labels=labels))
        train(("sample",), algo=algo, features=features, output=tmp_path / name)
    assert (tmp_path / "true").read_bytes() == (tmp_path / "scrambled").read_bytes()


def test_a_large_crawl_is_sampled_but_keeps_every_label(monkeypatch, sample, few_labels):
    monkeypatch.setattr(examples, "MOST_UNLABELLED", 50)

    def studied(pages, seed):
        return set(Advisor(pages, few_labels, seed).urls)

    chosen = studied(sample.pages, 0)
    assert len(chosen) == 50 + len(few_labels) and chosen > set(few_labels)
    assert chosen == studied(sample.pages[::-1], 0) != studied(sample.pages, 1)


@pytest.mark.parametrize("algo", ALGORITHMS)
@pytest.mark.parametrize("features", ["full", "paper"])
def test_two_pages_are_enough(algo, features):
    pages = [Page("a.html", "<p>exam syllabus"), Page("b.html", "<p>price basket")]
    model = PageClassifier(algo, features=features).fit(pages, {"a.html": "course", "b.html": "shop"})
    assert model.predict(pages) == ["course", "shop"]


def test_a_page_that_cannot_be_parsed_is_named_and_the_rest_go_on(monkeypatch, sample, model):
    def parse(page, views):
        if page is sample.pages[1]:
            raise RecursionError
        return real(page, views)

    real = batch.parse_alone
    monkeypatch.setattr(batch, "parse_alone", parse)
    with pytest.warns(UserWarning, match=f"could not be parsed .{sample.pages[1].url}"):
        assert len(list(model.classify(sample.pages[:3]))) == 2
    with pytest.warns(UserWarning, match="could not be parsed"):
        assert len(model.predict(sample.pages[:3])) == 3


def test_empty_labels_are_no_class(sample, few_labels, model):
    labels = few_labels | {
        page.url: empty for page, empty in zip(sample.pages[1:], ["", None, np.nan, pd.NA], strict=False)
    }
    assert PageClassifier().fit(sample.pages, labels).class_shares_ == model.class_shares_
    assert Advisor(sample.pages).advise(labels, 1).shares == model.class_shares_


def test_mistakes_are_named(sample):
    with pytest.raises(WebsslError, match="no words"):
        PageClassifier("tri", features="paper").fit([Page("a", "<br>"), Page("b", "<hr>")], {"a": 1, "b": 2})
    with pytest.raises(WebsslError, match="Choose one of: multiview"):
        PageClassifier("best")
    with pytest.raises(WebsslError, match="whole number"):
        PageClassifier(seed=None)
    with pytest.raises(WebsslError, match="Call fit"):
        PageClassifier().predict(sample.pages)
    with pytest.raises(WebsslError, match="read_pages"):
        PageClassifier().fit("crawl.warc.gz", {})


def test_minus_one_among_names_is_no_class(sample, few_labels):
    labels = {page.url: few_labels.get(page.url, -1) for page in sample.pages}
    assert PageClassifier().fit(sample.pages, labels).classes_ == sorted(set(few_labels.values()))


@pytest.mark.parametrize("algo", ["multiview", "tri", "co"])
def test_the_order_of_pages_and_labels_changes_no_model(tmp_path, sample, few_labels, algo):
    shuffled = [sample.pages[at] for at in np.random.default_rng(0).permutation(len(sample.pages))]
    PageClassifier(algo).fit(sample.pages, few_labels).save(tmp_path / "a")
    PageClassifier(algo, jobs=1).fit(shuffled, dict(reversed(few_labels.items()))).save(tmp_path / "b")
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_the_estimator_is_the_default_on_kinds(sample, few_labels):
    pages = sorted(parse_pages(sample.pages), key=lambda page: page.url)
    default = PageClassifier(seed=5).fit(pages, few_labels)
    assert (default.teacher_, default.n_copies_) == ("kind", 0)
    vectorizer = PageVectorizer()
    X, views = vectorizer.fit_transform(pages), vectorizer.views_
    estimator = MultiViewClassifier(views=views, view_weights=[2, 1, 1, 1, 1, 1], privileged=views["anchors"])
    estimator.set_params(random_state=5).fit(X, [few_labels.get(page.url, -1) for page in pages])
    without_familiarity = replace(default.model_, familiarity=None)
    assert estimator.predict_proba(X) == pytest.approx(without_familiarity.predict_proba(pages), abs=1e-3)


def test_scikit_learn_clones_it(model, sample):
    twin = clone(PageClassifier("em", seed=3, class_shares=None).set_params(features="paper"))
    assert (twin.algo, twin.learner, twin.features, twin.seed) == ("em", "nb", "paper", 3)
    assert clone(PageClassifier(classes=["a", "b"], class_shares={"a": 20})).classes == ["a", "b"]
    with pytest.raises(WebsslError, match="Call fit"):
        clone(model).predict(sample.pages)


def test_shares_and_classes_may_come_from_pandas_and_numpy(sample, few_labels):
    pages, counts = parse_pages(sample.pages), pd.Series(sample.labels).value_counts()
    plain = PageClassifier(class_shares=counts.to_dict(), classes=list(counts.index), encoder="none")
    other = PageClassifier(class_shares=counts, classes=np.array(list(counts.index)), encoder="none")
    assert (
        other.fit(pages, few_labels).predict_proba(pages) == plain.fit(pages, few_labels).predict_proba(pages)
    ).all()


@pytest.mark.parametrize("encoder", [None, ""])
def test_an_encoder_needs_a_name(encoder):
    with pytest.raises(WebsslError, match="Give auto, none"):
        PageClassifier(encoder=encoder)


def test_a_share_of_nothing_leaves_room_for_the_classes_without_a_share(sample):
    classes, shares = ["course", "faculty", "student"], {"course": 99.5, "faculty": 0}
    model = PageClassifier(classes=classes, class_shares=shares, encoder="none").fit(sample.pages)
    assert model.class_shares_ == pytest.approx({"course": 0.995, "faculty": 0.0025, "student": 0.0025})


def test_no_file_is_written_that_would_not_open(tmp_path, sample, few_labels):
    model = PageClassifier().fit(sample.pages, {url: ("people", label) for url, label in few_labels.items()})
    with pytest.raises(WebsslError, match="strings or numbers"):
        model.save(tmp_path / "model.webssl")
    assert not (tmp_path / "model.webssl").exists()
