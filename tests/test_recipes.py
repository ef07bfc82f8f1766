"""The recipes of docs/python.md, run as they are written."""

import json
import os
import shlex
import subprocess
import sys
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pyarrow as arrow
import pytest
from pyarrow import parquet

from tests.test_manual import ROOT, blocks
from webssl import Page, PageClassifier, parse_pages


def recipe(page, language, word):
    (block,) = [block for block in blocks(ROOT / "docs" / page, language) if word in block]
    return block


@pytest.fixture
def site(tmp_path, sample):
    """Some pages of the sample behind one index, served on the loopback interface."""
    (folder := tmp_path / "site").mkdir()
    pages = {f"{number}.html": page.html for number, page in enumerate(sample.pages[:24])}
    pages["index.html"] = "".join(f'<a href="{name}">A page</a>' for name in pages)
    for name, html in pages.items():
        (folder / name).write_text(html)
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        (thread := threading.Thread(target=server.serve_forever)).start()
        address = f"http://127.0.0.1:{server.server_port}/"
        yield address, [Page(address + name.removesuffix("index.html"), html) for name, html in pages.items()]
        server.shutdown()
        thread.join()


def test_the_scrapy_pipeline_keeps_the_pages_of_one_class(tmp_path, site, sample, few_labels):
    address, pages = site
    model = PageClassifier(encoder="none", jobs=1).fit(sample.pages, few_labels)
    model.save(tmp_path / "model.webssl")
    spider = recipe("crawling.md", "python", "scrapy.Spider").replace("https://www.example.edu/", address)
    (tmp_path / "spider.py").write_text(spider)
    (tmp_path / "pipelines.py").write_text(recipe("python.md", "python", "KeepCourses"))
    settings = ['ITEM_PIPELINES={"pipelines.KeepCourses": 300}', "DOWNLOAD_DELAY=0", "TELNETCONSOLE_ENABLED=0"]
    command = [sys.executable, "-m", "scrapy", "runspider", "spider.py", "-O", "courses.jsonl"]
    command += [f"--set={setting}" for setting in settings]
    subprocess.run(command, cwd=tmp_path, env=os.environ | {"no_proxy": "127.0.0.1"}, check=True)
    kept = map(json.loads, (tmp_path / "courses.jsonl").read_text().splitlines())
    expected = [prediction for prediction in model.classify(pages) if prediction.label == "course"]
    assert sorted((item["url"], item["label"], item["confidence"]) for item in kept) == sorted(expected)
    assert 0 < len(expected) < len(pages)


def test_both_ways_to_filter_a_parquet_dump_keep_the_same_rows(tmp_path, webssl, sample, few_labels):
    pages = parse_pages(sample.pages, jobs=1)
    dump = arrow.table({"id": range(300), "url": [page.url for page in pages], "text": [page.text for page in pages]})
    parquet.write_table(dump, tmp_path / "dump.parquet")
    model = PageClassifier(encoder="none", jobs=1).fit(dump.to_pandas(), few_labels)
    model.save(tmp_path / "model.webssl")
    webssl(*shlex.split(recipe("python.md", "sh", "dump.parquet"))[1:])
    exec(recipe("python.md", "python", "filter_dump"), names := {})
    names["filter_dump"](model, tmp_path / "dump.parquet", tmp_path / "kept.parquet", "course")
    kept = parquet.read_table(tmp_path / "kept.parquet")
    assert kept.equals(parquet.read_table(tmp_path / "courses.parquet", columns=dump.column_names))
    right = [sample.labels[url] == "course" for url in kept["url"].to_pylist()]
    assert sum(right) > 0.8 * len(right) > 10
