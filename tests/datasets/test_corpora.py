import copy
import csv
import gzip
import hashlib
import json
import runpy
import threading
from collections import Counter
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import permutations

import numpy as np
import pytest
from typer.testing import CliRunner

from tests.crawls import html, read, tarred, write
from webssl import parse_pages
from webssl.cli.corpora import corpora as app
from webssl.datasets import corpora
from webssl.datasets.corpora import corpus_folder, is_on_machine, load_corpus
from webssl.datasets.uci import read_arff
from webssl.errors import SourceError


@pytest.fixture
def upstream(tmp_path, monkeypatch):
    """A catalogue whose every address leads to a server on this machine, which serves tmp_path/upstream."""
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "upstream")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        catalogue = copy.deepcopy(corpora.catalogue())
        for facts in catalogue.values():
            if "url" in facts:
                facts["url"] = f"http://127.0.0.1:{server.server_port}/" + facts["url"].rpartition("/")[2]
        monkeypatch.setattr(corpora, "catalogue", lambda: catalogue)
        monkeypatch.delenv("WEBSSL_DATA", raising=False)
        monkeypatch.setenv("WEBSSL_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield catalogue
        server.shutdown()


def fetch(name):
    return CliRunner().invoke(app, ["fetch", name], catch_exceptions=False).stdout.strip()


COURSE = gzip.compress(
    tarred(
        {
            "course-cotrain-data/fulltext/course/http:^^a.example^cs1^": html("CS 1"),
            "course-cotrain-data/inlinks/course/http:^^a.example^cs1^": b"CS 1 \r \nfirst course\n",
        }
    )
)


def test_fetch_keeps_an_archive_whose_checksum_is_right(tmp_path, upstream):
    write(tmp_path / "upstream", {"course-cotrain-data.tar.gz": COURSE})
    with pytest.raises(SourceError, match="SHA256"):
        fetch("webkb-course")
    assert not is_on_machine("webkb-course")

    upstream["webkb-course"] |= {"sha256": hashlib.sha256(COURSE).hexdigest(), "pages": 1}
    assert fetch("webkb-course") == str(tmp_path / "cache")
    [page] = load_corpus("webkb-course").pages
    assert (page.url, page.anchors) == ("http://a.example/cs1/", ("CS 1", "first course"))


@pytest.mark.parametrize("served", [{}, {"webkb-data.gtar.gz": html("Log in")}, {"webkb-data.gtar.gz": COURSE[:99]}])
def test_a_failed_fetch_leaves_no_corpus(tmp_path, upstream, served):
    write(tmp_path / "upstream", served)
    with pytest.raises(SourceError, match="webkb: cannot be fetched"):
        fetch("webkb")
    assert not is_on_machine("webkb")


def test_a_corpus_with_the_wrong_count_of_pages_is_refused(tmp_path, upstream):
    write(tmp_path / "upstream", {"webkb-data.gtar.gz": COURSE})
    with pytest.raises(SourceError, match="has 1 pages, not 8,275"):
        fetch("webkb4")


def test_wcxb_is_built_from_its_dev_split_alone(tmp_path, upstream):
    listed = {"01": ("dev", "forum"), "02": ("test", "forum"), "03": ("dev", "product")}
    metadata = {"files": {key: {"split": split, "page_type": kind} for key, (split, kind) in listed.items()}}
    write(tmp_path / "upstream", {"metadata.json": json.dumps(metadata).encode()})
    for key in ("01", "03"):
        truth = json.dumps({"url": f"http://a.example/{key}"}).encode()
        write(
            tmp_path / "upstream/dev",
            {f"html/{key}.html.gz": gzip.compress(html(key)), f"ground-truth/{key}.json": truth},
        )
    fetch("wcxb")
    corpus = load_corpus("wcxb")
    assert corpus.labels == {"http://a.example/01": "forum", "http://a.example/03": "product"}
    assert [page.html for page in corpus.pages] == [html("01"), html("03")]


def as_upstream(name, table, columns):
    """The rows of a data set as the UCI repository lays them out, with codes for the nominal values."""
    for values, label in zip(table.X, table.y, strict=True):
        cells = ("?" if np.isnan(value) else str(value) for value in values)
        row = [f"c{label}" if kind == "c" else "00000" if kind == "-" else next(cells) for kind in columns]
        yield (" " if name in ("australian", "colic", "german") else ",").join(row) + (".|7" if name == "sick" else " ")


def test_uci_is_built_from_the_repositorys_layouts(tmp_path, data, upstream):
    originals = {name: read_arff(data / "uci" / f"{name}.arff") for name in upstream["uci"]["tables"]}
    for name, table in upstream["uci"]["tables"].items():
        parts = np.array_split(list(as_upstream(name, originals[name], table["columns"])), len(table["paths"]))
        write(
            tmp_path / "upstream",
            {path: "\n".join(part).encode() for path, part in zip(table["paths"], parts, strict=True)},
        )
    fetch("uci")
    for name, original in originals.items():
        built = read_arff(corpus_folder("uci") / f"{name}.arff")
        numeric = [column for column in range(original.X.shape[1]) if column not in original.value_names]
        assert built.value_names.keys() == original.value_names.keys()
        np.testing.assert_array_equal(built.X[:, numeric], original.X[:, numeric])
        np.testing.assert_array_equal(built.y, original.y)


def test_list_says_what_is_on_the_machine(upstream):
    rows = csv.DictReader(CliRunner().invoke(app, ["list"]).stdout.splitlines())
    folders = {row["name"]: row["folder"] for row in rows}
    assert folders.keys() == upstream.keys()
    assert folders["sample"] == str(corpus_folder("sample"))
    assert (folders["webkb"], folders["gnad"]) == ("not fetched", "absent, and has no download")


def test_a_corpus_without_a_download_names_its_files(upstream):
    with pytest.raises(SourceError, match=r"odp4: is not on .* subjects/odp4-labels.csv and subjects/odp.jsonl.xz"):
        fetch("odp4")


def test_the_order_of_an_archive_changes_nothing(tmp_path, upstream, monkeypatch):
    names = ["student/x/http:^^b^", "faculty/x/http:^^b^", "staff/x/http:^^c^", "course/y/http:^^a^"]
    upstream["webkb"]["pages"] = 3
    for number, order in enumerate(permutations(names)):
        archive = gzip.compress(tarred({f"webkb/{name}": html(name) for name in order}))
        monkeypatch.setenv("WEBSSL_DATA", str(write(tmp_path / str(number), {"webkb-data.gtar.gz": archive})))
        corpus = load_corpus("webkb")
        assert list(corpus.labels.items()) == [
            ("http://a/", "course"),
            ("http://b/", "student"),
            ("http://c/", "staff"),
        ]
        assert [page.html for page in corpus.pages] == [html(names[3]), html(names[0]), html(names[2])]


@pytest.mark.parametrize(
    ("name", "pages", "classes"), [("odp17", 2400, 17), ("news3", 1954, 5), ("agnews", 2400, 4), ("gnad", 1028, 9)]
)
def test_the_subject_tasks_come_in_the_order_of_their_urls(data, name, pages, classes):
    if not is_on_machine(name):
        pytest.skip("needs the subject tasks in WEBSSL_DATA")
    corpus = load_corpus(name)
    assert (len(corpus.pages), len(set(corpus.labels.values()))) == (pages, classes)
    assert [page.url for page in corpus.pages] == list(corpus.labels) == sorted(corpus.labels)


@pytest.mark.parametrize(
    ("name", "pages", "context", "classes"),
    [("webkb-course", 1051, 0, 2), ("webkb4", 4195, 4080, 4), ("webkb", 8275, 0, 7)],
)
def test_real_corpora_have_their_pages_and_no_http_headers(data, name, pages, context, classes):
    corpus = load_corpus(name)
    assert (len(corpus.pages), len(corpus.context), len(set(corpus.labels.values()))) == (pages, context, classes)
    assert not [page.url for page in corpus.pages if page.html.startswith((b"Date:", b"MIME-", b"Server:"))]


def test_webkb_course_has_the_papers_classes(data):
    assert Counter(load_corpus("webkb-course").labels.values()) == {"course": 230, "non-course": 821}


def test_the_sample_is_what_its_script_writes_and_its_pages_are_linked(tmp_path):
    folder = corpus_folder("sample")
    runpy.run_path(folder / "make_sample.py")["write_sample"](tmp_path)
    assert read(tmp_path / "sample.jsonl.gz")[0] == read("sample")[0]
    assert (tmp_path / "sample-labels.csv").read_text() == (folder / "sample-labels.csv").read_text()
    assert sum(bool(page.anchors) for page in parse_pages(read("sample")[0], jobs=1)) > 280


def test_a_path_comes_before_a_corpus_of_its_name(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, {"sample/a.html": html("A")}))
    assert [page.url for page in read("sample")[0]] == ["sample/a.html"]
