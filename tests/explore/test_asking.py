import csv
from dataclasses import replace

import numpy as np
import pytest

from webssl import Advisor, Page, PageClassifier, load_corpus, load_task, split_task
from webssl.experiments.protocol import error_rate
from webssl.learn import queries
from webssl.model.settings import STRATEGIES


@pytest.fixture(scope="module")
def advisor(sample):
    return Advisor(sample.pages)


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("n_labels", [0, 1, 30])
def test_a_batch_is_new_pages_and_the_same_each_time(advisor, few_labels, strategy, n_labels):
    labels, skip = dict(list(few_labels.items())[:n_labels]), set(advisor.urls[1::2])
    urls = advisor.advise(labels, 20, strategy, skip).urls
    assert len(set(urls) - set(labels) - skip) == 20
    assert advisor.advise(labels, 20, strategy, skip).urls == urls
    assert sorted(advisor.advise(labels, 1000, strategy).urls) == sorted(set(advisor.urls) - set(labels))


def test_the_guesses_are_those_of_the_trained_model(sample, advisor, few_labels):
    advice, model = advisor.advise(few_labels, 1), PageClassifier().fit(sample.pages, few_labels)
    assert [advice.guesses[page.url].label for page in sample.pages] == model.predict(sample.pages)
    assert advice.shares == model.class_shares_
    assert advisor.advise(sample.labels, 5).urls == []


def test_on_subjects_too_the_guesses_are_the_models_and_a_missing_class_is_found(data):
    corpus = load_corpus("agnews")
    pages = corpus.pages[::8]
    labels = {page.url: corpus.labels[page.url] for page in pages[:80] if corpus.labels[page.url] != "Sports"}
    advice, model = Advisor(pages, jobs=1).advise(labels, 10), PageClassifier(jobs=1).fit(pages, labels)
    assert model.teacher_ == "meaning"
    assert [advice.guesses[page.url].label for page in pages] == model.predict(pages)
    assert "Sports" in {corpus.labels[url] for url in advice.urls}


@pytest.mark.parametrize("n_labels", [0, 30])
def test_blank_pages_and_copies_of_labelled_ones_are_not_asked_about(sample, few_labels, n_labels):
    labels = dict(list(few_labels.items())[:n_labels])
    blanks = [Page(f"http://a.example/idle/{n}", "<div id=root></div>") for n in range(100)]
    copies = [replace(page, url=f"{page.url}?idle") for page in sample.pages if page.url in labels]
    assert not any("idle" in url for url in Advisor(sample.pages + blanks + copies).advise(labels, 100).urls)


def test_a_random_batch_stands_for_the_crawl(sample):
    copies = [Page(f"http://a.example/sign-in?next={n}", "<p>Please sign in") for n in range(len(sample.pages))]
    urls = Advisor(sample.pages + copies).advise({}, 100, "random").urls
    assert 35 <= sum("sign-in" in url for url in urls) <= 65


def test_labels_may_be_spelt_as_fit_takes_them(sample, advisor, few_labels):
    loose = {url.removeprefix("http://"): label for url, label in few_labels.items()}
    assert Advisor(sample.pages, loose).advise(loose, 5) == advisor.advise(few_labels, 5)


@pytest.mark.parametrize("strategy", [name for name in STRATEGIES if name != "random"])
def test_a_batch_holds_no_near_duplicates(sample, few_labels, strategy):
    copies = [
        replace(page, url=f"{page.url}?copy={n}", html=page.html + f"<p>Printed {n}")
        for page in sample.pages[1:60:10]
        for n in range(40)
    ]
    urls = Advisor(sample.pages + copies).advise(few_labels, 60, strategy).urls
    assert len({url.partition("?copy")[0] for url in urls}) == 60


@pytest.mark.parametrize("n_labels", [0, 30])
def test_a_rare_unseen_class_is_found(sample, few_labels, n_labels):
    words, rng = "flour oven butter sugar whisk bake salt yeast dough egg".split(), np.random.default_rng(0)
    recipes = [Page(f"http://food.example/{n}", "<article>" + " ".join(rng.choice(words, 9))) for n in range(8)]
    urls = Advisor(sample.pages + recipes).advise(dict(list(few_labels.items())[:n_labels]), 20).urls
    assert any("food" in url for url in urls)


def test_the_committee_asks_where_the_votes_split_most():
    votes = np.array([[0, 0, 0, 0], [0, 1, 1, 1], [0, 2, 0, 1]])
    probabilities = np.array([[0.4, 0.4, 0.2], [0.9, 0.05, 0.05], [0.7, 0.3, 0], [0.45, 0.55, 0]])
    assert queries.by_disagreement(votes, probabilities, np.arange(4)).tolist() == [1, 3, 2, 0]
    assert queries.by_margin(probabilities, np.arange(4)).tolist() == [0, 3, 2, 1]


def test_a_filled_in_table_is_one_more_labels_file(webssl, sample_files, sample):
    crawl = sample_files / "crawl.jsonl"
    crawl.write_text(crawl.read_text().replace("<title>", "<title>=1+"))
    webssl("suggest", "crawl.jsonl", "--labels", "labels.csv", "-n", 7, "-o", "batch.csv")
    with open(sample_files / "batch.csv", encoding="utf-8-sig") as file:
        header, *rows = csv.reader(file)
    assert header == ["url", "label", "title", "guess"] and len(rows) == 7
    assert all(label == "" and title.startswith("'=") and guess for _, label, title, guess in rows)
    with open(sample_files / "batch.csv", "w", newline="") as file:
        csv.writer(file).writerows([header, *([url, sample.labels[url], *rest] for url, _, *rest in rows[:5])])
    assert "35 labelled" in webssl("train", "crawl.jsonl", "--labels", "labels.csv", "--labels", "batch.csv").stdout


def test_asking_beats_random_on_real_pages(data):
    task, errors = load_task("webkb4"), {"auto": [], "random": []}
    for seed in range(2):
        split = split_task(task, seed)
        advisor = Advisor(split.pool, seed=seed, encoder="none")
        for strategy, own in errors.items():
            labels = dict(split.labels)
            while len(labels) < 100:
                batch = advisor.advise(labels, 80 if strategy == "random" else 20, strategy)
                labels |= {url: task.labels[url] for url in batch.urls}
            model = PageClassifier().fit_examples(advisor.examples, labels)
            own.append(error_rate(task, split.test, model.predict(split.test)))
    assert np.mean(errors["auto"]) < min(0.07, np.mean(errors["random"]))
