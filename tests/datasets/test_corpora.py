import copy
import csv
import gzip
import hashlib
import json
import runpy
import threading
import time
from collections import Counter
from email.utils import formatdate
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import permutations
from typing import ClassVar

import numpy as np
import pytest
from typer.testing import CliRunner

from tests.crawls import html, read, tarred, write
from webssl import parse_pages
from webssl.cli.commands.corpora import corpora as app
from webssl.datasets import corpora
from webssl.datasets.corpora import corpus_folder, is_on_machine, load_corpus
from webssl.datasets.download import Downloader
from webssl.datasets.uci import read_arff, read_uci
from webssl.errors import SourceError


class Handler(SimpleHTTPRequestHandler):
    """Serves a folder. A path first gets the (status, headers, body) answers that `scripted` has for it."""

    scripted: ClassVar[dict] = {}
    asked: ClassVar[list] = []

    def do_GET(self):
        self.asked.append(self.path)
        if not self.scripted.get(self.path):
            return super().do_GET()
        status, headers, body = self.scripted[self.path].pop(0)
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        return self.wfile.write(body)

    def log_message(self, *_):
        pass


def get_from_this_machine(downloader, url, get=Downloader.get):
    assert url.startswith("http://127.0.0.1:"), url
    return get(downloader, url)


@pytest.fixture
def pauses(monkeypatch):
    """The seconds that a download would have waited."""
    waited = []
    monkeypatch.setattr(Downloader, "pause", lambda self, seconds, reason: waited.append(seconds) or True)
    return waited


@pytest.fixture
def upstream(tmp_path, monkeypatch, pauses):
    """A catalogue whose every address leads to a server on this machine, which serves tmp_path/upstream."""
    Handler.scripted, Handler.asked = {}, []
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path / "upstream")) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        catalogue = copy.deepcopy(corpora.catalogue())
        for facts in [*catalogue.values(), *catalogue["uci"]["tables"].values()]:
            if "url" in facts:
                facts["url"] = f"http://127.0.0.1:{server.server_port}/" + facts["url"].rpartition("/")[2]
        for name, facts in catalogue.items():
            monkeypatch.setitem(corpora.catalogue(), name, facts)
        monkeypatch.setattr(Downloader, "get", get_from_this_machine)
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


@pytest.mark.parametrize(
    ("coding", "served"), [("x-gzip", COURSE), ("gzip", COURSE), ("gzip", gzip.compress(COURSE))], ids=range(3)
)
def test_an_archive_is_kept_as_it_is_whatever_its_content_encoding(tmp_path, upstream, coding, served):
    upstream["webkb-course"] |= {"sha256": hashlib.sha256(COURSE).hexdigest(), "pages": 1}
    Handler.scripted["/course-cotrain-data.tar.gz"] = [(200, {"Content-Encoding": coding}, served)]
    fetch("webkb-course")
    assert (tmp_path / "cache/course-cotrain-data.tar.gz").read_bytes() == COURSE


@pytest.fixture
def wcxb(tmp_path, upstream):
    listed = {"01": ("dev", "forum"), "02": ("test", "forum"), "03": ("dev", "product")}
    metadata = {"files": {key: {"split": split, "page_type": kind} for key, (split, kind) in listed.items()}}
    write(tmp_path / "upstream", {"metadata.json": json.dumps(metadata).encode()})
    for key in ("01", "03"):
        truth = json.dumps({"url": f"http://a.example/{key}"}).encode()
        write(
            tmp_path / "upstream/dev",
            {f"html/{key}.html.gz": gzip.compress(html(key)), f"ground-truth/{key}.json": truth},
        )


def test_wcxb_is_built_from_its_dev_split_alone(wcxb):
    fetch("wcxb")
    corpus = load_corpus("wcxb")
    assert corpus.labels == {"http://a.example/01": "forum", "http://a.example/03": "product"}
    assert [page.html for page in corpus.pages] == [html("01"), html("03")]


PAGE = "/dev/html/03.html.gz"


def test_a_busy_server_is_asked_again_when_it_says(wcxb, pauses):
    in_a_minute = formatdate(time.time() + 60, usegmt=True)
    Handler.scripted[PAGE] = [
        (200, {"Content-Length": 99}, b"cut off"),
        (503, {}, b""),
        (429, {"Retry-After": "soon"}, b""),
        (429, {"Retry-After": 20}, b""),
        (429, {"Retry-After": in_a_minute}, b""),
    ]
    fetch("wcxb")
    assert pauses == [1, 2, 4, 20, pytest.approx(45, abs=15)]
    assert load_corpus("wcxb").pages[1].html == html("03")


@pytest.mark.parametrize(
    ("answers", "cause"),
    [
        ([(429, {}, b"")] * 8, "429"),
        ([(429, {"Retry-After": 3600}, b"")], "60 minutes"),
        ([(404, {}, b"")], "404"),
        ([(200, {}, html("Log in"))], "not the file"),
    ],
)
def test_a_fetch_that_gave_up_goes_on_where_it_was(wcxb, answers, cause):
    Handler.scripted[PAGE] = list(answers)
    with pytest.raises(SourceError, match=f"wcxb: cannot be fetched .*03.html.gz: .*{cause}"):
        fetch("wcxb")
    assert not is_on_machine("wcxb")
    fetch("wcxb")
    assert (Handler.asked.count("/dev/html/01.html.gz"), Handler.asked.count(PAGE)) == (1, len(answers) + 1)
    assert len(load_corpus("wcxb").pages) == 2


def test_a_stopped_download_does_not_sit_out_its_pause():
    downloader = Downloader()
    downloader.stop()
    assert not downloader.pause(3600, "429")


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
    Handler.scripted["/37/diabetes.arff"] = [(404, {}, b"")]
    with pytest.raises(SourceError, match=r"has 11 of 12 tables, and lacks diabetes\. .*404"):
        fetch("uci")
    write(tmp_path / "upstream", {"37/diabetes.arff": (data / "uci/diabetes.arff").read_bytes()})
    Handler.asked.clear()
    fetch("uci")
    assert Handler.asked == ["/37/diabetes.arff"]
    for name, original in originals.items():
        built = read_arff(corpus_folder("uci") / f"{name}.arff")
        numeric = [column for column in range(original.X.shape[1]) if column not in original.value_names]
        assert built.value_names.keys() == original.value_names.keys()
        np.testing.assert_array_equal(built.X[:, numeric], original.X[:, numeric])
        np.testing.assert_array_equal(built.y, original.y)


def test_a_table_is_fetched_alone_and_once(tmp_path, upstream):
    rows = ["democrat" + ",y" * 16] * 400 + ["republican" + ",n" * 15 + ",?"] * 35
    write(tmp_path / "upstream", {"voting-records/house-votes-84.data": "\n".join(rows).encode()})
    assert np.bincount(read_uci("vote").y).tolist() == [400, 35]
    assert np.isnan(read_uci("vote").X).sum() == 35
    assert Handler.asked == ["/voting-records/house-votes-84.data"]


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
