"""The default on classes that are subjects, with the real encoder."""

import json
import os
import shutil
import socket
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from webssl import Page, PageClassifier, PageVectorizer, WebsslError, find_pages, load_corpus, load_task, split_task
from webssl.experiments.protocol import error_rate
from webssl.features.encoder import encoder, files


@pytest.fixture(scope="module")
def news(data):
    return load_task("agnews")


@pytest.fixture(scope="module")
def split(news):
    return split_task(news, 0)


@pytest.fixture(scope="module")
def model(split):
    return PageClassifier().fit(split.pool, split.labels)


@pytest.fixture
def news_files(tmp_path, news, split):
    pages = sorted(split.pool, key=lambda page: page.url not in split.labels)[:500]
    (tmp_path / "crawl.jsonl").write_text("".join(json.dumps({"url": p.url, "text": p.text}) + "\n" for p in pages))
    (tmp_path / "labels.csv").write_text("url,label\n" + "".join(f"{u},{c}\n" for u, c in split.labels.items()))


@pytest.fixture
def no_network(tmp_path):
    """An empty cache, and for a hub, a port of our own that refuses connections."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        hub = {"HF_HOME": str(tmp_path / "hub"), "HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}"}
        yield {name: value for name, value in os.environ.items() if name != "HF_HUB_CACHE"} | hub | {"no_proxy": "*"}


def test_subjects_are_learnt_from_meaning_and_passed_on_to_the_terms(news, split, model):
    assert model.teacher_ == "meaning"
    assert error_rate(news, split.test, model.predict(split.test)) < 0.22
    assert error_rate(news, split.test, model.predict(split.test, fast=True)) < 0.25


@pytest.mark.parametrize("name", ["agnews", "news20", "gnad"])
def test_the_words_alone_beat_tf_idf_on_the_labels(data, name):
    task = load_task(name)
    split = split_task(task, 1)
    model = PageClassifier(encoder="none").fit(split.pool, split.labels)
    labelled = [page for page in split.pool if page.url in split.labels]
    peer = make_pipeline(TfidfVectorizer(sublinear_tf=True), LogisticRegression(C=10))
    peer.fit([page.text for page in labelled], [split.labels[page.url] for page in labelled])
    assert (model.teacher_, model.model_.encoder) == ("words", None)
    ours, theirs = model.predict(split.test), peer.predict([page.text for page in split.test])
    assert error_rate(task, split.test, ours) < error_rate(task, split.test, theirs) - 0.1


def test_a_page_gets_one_answer_in_any_batch(split, model):
    pages = split.test[:60]
    together = model.predict_proba(pages)
    assert (together != model.predict_proba(pages, fast=True)).any(axis=1).sum() > 3  # the encoder was asked
    assert (np.vstack([model.predict_proba([page]) for page in pages]) == together).all()


def test_the_encoder_is_not_run_on_a_crawl_of_kinds(data, monkeypatch):
    task, encoded = load_task("wcxb"), []
    real = encoder.Encoder.encode_many
    monkeypatch.setattr(
        encoder.Encoder, "encode_many", lambda e, texts, *a: encoded.extend(texts) or real(e, texts, *a)
    )
    split = split_task(task, 0)
    model = PageClassifier().fit(split.pool, split.labels)
    assert (model.teacher_, model.model_.encoder) == ("kind", None)
    assert len(encoded) <= len(split.labels)


def test_sites_are_not_taken_for_classes(data):
    task = load_task("news3")
    split = split_task(task, 0)
    model = PageClassifier(encoder="none").fit(split.pool, split.labels)
    assert error_rate(task, split.test, model.predict(split.test)) < 0.35  # learning the sites gives 0.6


def test_sites_that_do_tell_the_class_are_kept(news):
    """Each site has one class, and most of the labelled pages are alone on theirs."""
    hosts = {
        name: [f"s{code}{n}" for n in "abcdef"] for code, name in zip("wxyz", set(news.labels.values()), strict=True)
    }
    moved = {p.url: f"https://{hosts[news.labels[p.url]][n % 6]}.example/{n}" for n, p in enumerate(news.pages)}
    pages = [page._replace(url=moved[page.url]) for page in news.pages]
    task = replace(news, pages=pages, labels={moved[url]: label for url, label in news.labels.items()})
    split = split_task(task, 0)
    model = PageClassifier().fit(split.pool, split.labels)
    assert error_rate(task, split.test, model.predict(split.test)) < 0.22


def test_classes_by_name_need_no_label(news, split):
    described = {"World": "world politics and war", "Sports": "", "Business": "", "Sci/Tech": "science and technology"}
    model = PageClassifier(classes=described).fit(split.pool)
    assert error_rate(news, split.test, model.predict(split.test)) < 0.22


def test_a_named_class_joins_the_labelled_ones(news, split):
    labels = {url: label for url, label in split.labels.items() if label != "Sports"}
    model = PageClassifier(classes=["Sports", "BUSINESS"]).fit(split.pool, labels)
    assert model.classes_ == ["Business", "Sci/Tech", "Sports", "World"]
    sports = [page for page in split.test if news.labels[page.url] == "Sports"]
    assert error_rate(news, sports, model.predict(sports)) < 0.15


def test_a_name_that_no_page_says_needs_the_encoder(split):
    with pytest.raises(WebsslError, match=r"Too few pages say 'Ornithology'.*label a few"):
        PageClassifier(classes=["Ornithology", "football"], encoder="none").fit(split.pool)


def test_train_says_what_it_went_by_and_the_file_names_the_encoder(webssl, news_files, tmp_path):
    done = webssl("train", "crawl.jsonl", "--class", "Sports", "--class", "Money=business and markets")
    assert "Went by the subject: the pages' meaning" in done.stdout
    document = json.loads(zipfile.Path(tmp_path / "model.webssl", "model.json").read_text())
    assert document["model"]["encoder_stage"]["encoder"] == {"type": "Encoder", **vars(encoder.DEFAULT)}
    assert "webssl find" in webssl("train", "crawl.jsonl", "--class", "Sports", check=False).stderr


def test_without_a_network_training_goes_by_the_words(webssl, news_files, no_network):
    start = time.monotonic()
    done = webssl("train", "crawl.jsonl", "--labels", "labels.csv", env=no_network)
    assert time.monotonic() - start < 60  # the hub's own retries take minutes
    assert done.stderr.count("cannot be downloaded") == 1
    assert "Went by the subject: the pages' words" in done.stdout


def test_a_model_without_its_encoder_refuses_and_names_fast(webssl, news_files, no_network, model, tmp_path):
    model.save(tmp_path / "model.webssl")
    done = webssl("predict", "model.webssl", "crawl.jsonl", env=no_network, check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert "--fast" in done.stderr
    fast = ("predict", "model.webssl", "crawl.jsonl", "--fast")
    assert webssl(*fast, env=no_network).stdout == webssl(*fast).stdout


def test_an_encoder_in_a_folder_is_pinned_by_its_checksum(webssl, news_files, tmp_path):
    shutil.copytree(files.locate(encoder.DEFAULT.name, encoder.DEFAULT.revision)[0], tmp_path / "mine")
    webssl("train", "crawl.jsonl", "--labels", "labels.csv", "--encoder", "mine")
    assert webssl("predict", "model.webssl", "crawl.jsonl").stdout.count("\n") == 501
    with open(tmp_path / "mine" / files.ONNX_WEIGHTS[0], "ab") as weights:
        weights.write(b"\0")
    assert "has changed" in webssl("predict", "model.webssl", "crawl.jsonl", check=False).stderr


@pytest.mark.parametrize("name", ["no/such/folder", "."])
def test_a_wrong_encoder_is_refused_whatever_the_classes(name):
    corpus = load_corpus("sample")
    with pytest.raises(WebsslError, match=r"neither a folder|no encoder is there"):
        PageClassifier(encoder=name).fit(corpus.pages, dict(list(corpus.labels.items())[::10]))


def test_the_encoder_knows_meaning_and_takes_any_text():
    stars, astronomy, football, empty, _ = encoder.DEFAULT.encode(
        ["stars", "astronomy", "football", "", "\ud800 " * 999]
    )
    assert stars @ astronomy > stars @ football + 0.1
    assert not empty.any()
    assert (encoder.DEFAULT.encode_many(["stars", "stars"], threads=2) == stars).all()


def test_two_named_classes_on_two_pages():
    pages = [Page("a", text="The telescope saw a comet."), Page("b", text="The striker scored twice.")]
    assert PageClassifier(classes=["astronomy", "football"]).fit(pages).predict(pages) == ["astronomy", "football"]


@pytest.mark.parametrize(
    "texts, labels",
    [(["cats purr"], []), (["cats purr"] * 30, []), (["cats purr", "stocks fell"], ["cats", "music"])],
    ids=["one page", "all copies", "all labelled"],
)
def test_a_named_class_needs_a_page_of_its_own(texts, labels):
    pages = [Page(f"http://a.example/{n}", text=text) for n, text in enumerate(texts)]
    with pytest.raises(WebsslError, match="too few different pages"):
        PageClassifier(classes=["cats", "stocks"]).fit(pages, dict(zip((p.url for p in pages), labels, strict=False)))


def test_names_alone_cannot_choose_the_papers_stems(sample):
    with pytest.raises(WebsslError, match="--features full"):
        PageClassifier(features="paper", classes=["course", "student"]).fit(sample.pages[:20])


def test_threads_share_one_encoder(monkeypatch, split, model):
    opened, open_runtime = [], encoder.open_runtime
    monkeypatch.setattr(encoder, "open_runtime", lambda folder: opened.append(folder) or open_runtime(folder))
    encoder._runtime.cache_clear()
    with ThreadPoolExecutor(4) as threads:
        answers = list(threads.map(model.classify_page, split.test[:8]))
    assert answers == list(model.classify(split.test[:8]))
    assert len(opened) == 1


def test_no_pages_give_a_matrix_without_rows(sample):
    vectorizer = PageVectorizer(encoder="auto").fit(sample.pages[:3])
    assert vectorizer.transform([]).shape == (0, len(vectorizer.get_feature_names_out()))


def test_a_class_named_other_takes_what_is_left(news, split):
    model = PageClassifier(classes=["Sports", "other"]).fit(split.pool)
    truth = ["Sports" if news.labels[page.url] == "Sports" else "other" for page in split.test]
    assert np.mean(np.array(model.predict(split.test)) != truth) < 0.08


@pytest.mark.parametrize("negative", ["other", "andere"])
def test_labels_from_a_search_do_not_make_their_class_the_whole_crawl(data, negative):
    task = load_task("odp17")
    found = [each.url for each in find_pages(task.pages, about="astronomy telescope", n=200, encoder="none")]
    misses = [url for url in found if task.labels[url] != "Astronomy"]
    labels = dict.fromkeys([url for url in found if url not in misses][:15], "Astronomy") | {misses[0]: negative}
    model = PageClassifier(encoder="none").fit(task.pages, labels)
    assert model.class_shares_["Astronomy"] == pytest.approx(0.07, abs=0.05)
