"""One pass from Python: the same answer however a page comes, as soon as it has come, from any thread."""

import gzip
import json
import random
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pandas as pd
import pytest

from webssl import Page, PageClassifier, SkipLog, WebsslError, read_pages
from webssl.crawl import batches
from webssl.crawl.stream.repeats import SeenUrls, url_digests


@pytest.fixture(scope="module")
def model(sample, few_labels):
    return PageClassifier(encoder="none", jobs=2).fit(sample.pages, few_labels)


@pytest.fixture(scope="module")
def crawl(sample):
    """Enough pages for several batches."""
    return [replace(page, url=f"{page.url}?copy={copy}") for copy in range(4) for page in sample.pages]


@pytest.fixture(scope="module")
def alone(model, crawl):
    return [model.classify_page(page) for page in crawl]


@pytest.mark.parametrize("seed", range(10))
def test_seen_urls_are_a_set(seed):
    draw, seen, oracle = random.Random(seed), SeenUrls(), set()
    for _ in range(60):
        urls = [f"\udc80{draw.randrange(3000)}" for _ in range(draw.choice([0, 1, 5, 200]))]
        new = [place for place, url in enumerate(urls) if url not in oracle and not oracle.add(url)]
        assert seen.add(url_digests(urls)) == new


@pytest.mark.parametrize("form", ["list", "iterator", "DataFrame", "read_pages(DataFrame)", "read_pages(file)"])
def test_a_page_has_one_answer_however_it_comes(tmp_path, monkeypatch, model, crawl, alone, form):
    monkeypatch.setattr("webssl.crawl.stream.rows.SECONDS_ALONE", 1e-9)
    pages = [*crawl, Page(crawl[0].url, crawl[1].html)]
    frame = pd.DataFrame({"url": [page.url for page in pages], "html": [page.html for page in pages]})
    frame.to_json(tmp_path / "crawl.jsonl", orient="records", lines=True)
    given = {
        "list": lambda: pages,
        "iterator": lambda: iter(pages),
        "DataFrame": lambda: frame,
        "read_pages(DataFrame)": lambda: read_pages(frame),
        "read_pages(file)": lambda: read_pages(tmp_path / "crawl.jsonl"),
    }[form]
    assert list(model.classify(given())) == alone
    repeat = [] if form.startswith("read_pages") else [model.classify_page(pages[-1])]  # which drops it itself
    assert model.predict(given()) == [label for _, label, _ in alone + repeat]


def test_what_has_been_taken_from_a_stream_is_not_read_again(sample_files, model, sample):
    with open(sample_files / "crawl.jsonl", "a") as file:
        file.write("{broken\n")
    pages = read_pages(sample_files / "crawl.jsonl", log=(log := SkipLog()))
    next(pages)
    assert [url for url, _, _ in model.classify(pages)] == [page.url for page in sample.pages[1:]]
    assert log.counts.total() == 1
    pages = read_pages(sample_files / "crawl.jsonl")
    with pytest.warns(UserWarning, match="crawl.jsonl line 301"):
        assert len(model.predict(pages)) == 300
    assert list(pages) == model.predict(pages) == []


def test_a_missing_value_in_a_dataframe_is_named(model):
    with pytest.raises(WebsslError, match='missing value under "html" in row 1'):
        model.predict(pd.DataFrame({"url": ["a", "b"], "html": ["<p>A", None]}))


def test_slow_pages_are_answered_before_the_next_is_asked_for(model, crawl, alone):
    answers = []

    def slowly():
        for number, page in enumerate(crawl[:4]):
            assert len(answers) == number
            time.sleep(0.02)
            yield page

    answers.extend(model.classify(slowly()))
    assert answers == alone[:4]


def test_many_threads_get_the_same_answers(model, crawl, alone):
    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(model.classify_page, crawl[:400])) == alone[:400]


def test_threads_of_a_script_without_a_main_guard_can_predict_at_once(tmp_path, sample, few_labels, crawl):
    """With a model that joins links, since SQLite has locks that a fork would copy."""
    fitted = PageClassifier("em", encoder="none", jobs=1).fit(sample.pages, few_labels)
    fitted.save(tmp_path / "model.webssl")
    (tmp_path / "crawl.jsonl").write_text("".join(json.dumps({"url": p.url, "html": p.html}) + "\n" for p in crawl))
    (tmp_path / "script.py").write_text("""
from concurrent.futures import ThreadPoolExecutor
import webssl, webssl.crawl.workers
webssl.crawl.workers.SECONDS_TO_START_AFRESH = 0
model, pages = webssl.PageClassifier.load("model.webssl", jobs=2), list(webssl.read_pages("crawl.jsonl"))
with ThreadPoolExecutor(2) as threads:
    for labels in threads.map(model.predict, [pages, pages]):
        print(*labels)
""")
    done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True, timeout=200)
    assert (done.stdout.splitlines(), done.stderr) == ([" ".join(fitted.predict(crawl))] * 2, "")


@pytest.mark.parametrize("as_folder", [True, False])
def test_workers_take_whole_files_where_there_are_many(tmp_path, monkeypatch, model, crawl, alone, as_folder):
    monkeypatch.setattr(batches, "LARGEST_PART", 1000)
    monkeypatch.setattr("webssl.sources.parts.PART_BYTES", 1000)
    files = [tmp_path / f"{number}.jsonl.gz" for number in range(8)]
    for number, file in enumerate(files):  # each ends with the page that the next begins with
        pages = crawl[150 * number : 150 * number + 151]
        file.write_bytes(gzip.compress("\n".join(json.dumps({"url": p.url, "html": p.html}) for p in pages).encode()))
    sources = [tmp_path] if as_folder else files
    assert [batch.size for batch in batches.source_batches(sources, SkipLog(), whole_files=True)] == [
        file.stat().st_size for file in files
    ]
    assert list(model.classify(read_pages(sources, log=(log := SkipLog())))) == alone
    assert log.counts == {"URL already read": 7}
