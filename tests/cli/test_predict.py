"""predict: answers as the pages come, and pages out as well as labels. Models with links and without do the same."""

import datetime
import gzip
import json
import os
import subprocess

import pyarrow as arrow
import pytest
from pyarrow import parquet
from warcio import ArchiveIterator

from tests.cli.test_commands import rows, started
from tests.crawls import record, response
from webssl import PageClassifier
from webssl.model.familiarity import NO_CONTENT


@pytest.fixture(scope="module")
def models(tmp_path_factory, sample, few_labels):
    paths = {algo: tmp_path_factory.mktemp("model") / "model.webssl" for algo in ("multiview", "em")}
    for algo, path in paths.items():
        PageClassifier(algo, encoder="none", jobs=1).fit(sample.pages, few_labels).save(path)
    assert [PageClassifier.load(path).model_.needs_links for path in paths.values()] == [False, True]
    return paths


@pytest.fixture(params=["multiview", "em"])
def model(request, models):
    return models[request.param]


def capture(page, charset="utf-8"):
    http = response(page.html.encode(charset), "Server: test", content_type=f"text/html; charset={charset}")
    return record(page.url, http, "WARC-Date: 2020-01-02T03:04:05Z")


@pytest.mark.parametrize("form", ["jsonl", "warc"])
def test_each_page_on_an_open_pipe_is_answered_with_no_temporary_file(tmp_path, models, sample, form):
    settings = {"stdin": subprocess.PIPE, "env": os.environ | {"TMPDIR": str(tmp_path)}}
    with started(tmp_path, "predict", models["multiview"], "-", "--jobs", "2", **settings) as process:
        for number in (0, 1, 0, 2):
            page = sample.pages[number]
            line = json.dumps({"url": page.url, "html": page.html}).encode() + b"\n"
            process.stdin.write(line if form == "jsonl" else capture(page))
            process.stdin.flush()
            if number == 1:
                assert process.stdout.readline() == b"url,label,confidence\n"
                assert process.stdout.readline().startswith(f"{sample.pages[0].url},".encode())
            if number:
                assert process.stdout.readline().startswith(f"{page.url},".encode())
        assert os.listdir(tmp_path) == []
        assert process.communicate() == (b"", b"Skipped 1: URL already read\n")
        assert process.returncode == 0


def test_the_pages_of_a_class_leave_a_web_archive_as_they_came(webssl, tmp_path, model, sample):
    captures = {page.url: capture(page) for page in sample.pages}
    (tmp_path / "crawl.warc.gz").write_bytes(b"".join(map(gzip.compress, captures.values())))
    sure = ["--min-confidence", "0.6"]
    everything = rows(webssl("predict", model, "crawl.warc.gz", *sure).stdout)
    wanted = [row["url"] for row in everything if row["label"] in ("course", "project")]
    assert 50 < len(wanted) < 200
    webssl("predict", model, "crawl.warc.gz", *sure, "--only", "Course", "--only", "project", "-o", "kept.warc.gz")
    assert gzip.decompress((tmp_path / "kept.warc.gz").read_bytes()).endswith(b"".join(map(captures.get, wanted)))
    with open(tmp_path / "kept.warc.gz", "rb") as file:
        assert [each.rec_headers["WARC-Target-URI"] for each in ArchiveIterator(file)] == [None, *wanted]


def test_more_columns(webssl, tmp_path, model):
    html = "<title>Курс</title><nav>Menu</nav><h1>Syllabus</h1><p>Two  exams"
    page = response(html.encode("koi8-r"), content_type="text/html; charset=koi8-r")
    (tmp_path / "crawl.warc").write_bytes(record("http://a.example/1", page))
    plain = {"url": "http://a.example/2", "text": "if a<b then\n\n  stop", "id": 7}
    (tmp_path / "plain.jsonl").write_text(json.dumps(plain))
    columns = ["--with", "id, html,text", "--with", "title,probabilities,note"]
    webssl("predict", model, "crawl.warc", "plain.jsonl", *columns, "-o", "out.jsonl.gz")
    first, second = map(json.loads, gzip.decompress((tmp_path / "out.jsonl.gz").read_bytes()).splitlines())
    assert list(first) == ["url", "label", "confidence", "id", "html", "text", "title", "probabilities", "note"]
    assert [first[name] for name in ("id", "html", "text", "title")] == [None, html, "Syllabus Two exams", "Курс"]
    assert {name: second[name] for name in plain} == plain and second["html"] is None
    assert list(first["probabilities"]) == ["course", "faculty", "project", "student"]
    assert sum(first["probabilities"].values()) == pytest.approx(1, abs=1e-3)
    assert first["probabilities"][first["label"]] == first["confidence"]


def test_the_columns_of_a_parquet_source_keep_their_types(webssl, tmp_path, model, sample):
    own = {
        "score": arrow.array([None] * 299 + [0.5], arrow.float32()),
        "day": arrow.array([datetime.date(2024, 1, 1 + number % 28) for number in range(300)]),
    }
    pages = {"url": [page.url for page in sample.pages], "html": [page.html for page in sample.pages]}
    parquet.write_table(source := arrow.table(pages | own), tmp_path / "dump.parquet", row_group_size=40)
    webssl("predict", model, "dump.parquet", "--with", "html,score,day", "-o", "out.parquet")
    assert parquet.read_table(tmp_path / "out.parquet", columns=source.column_names).equals(source)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("crawl.jsonl --only shop", "--only shop: the model has no such class. Name one of: course, faculty"),
        ("crawl.jsonl --with titel", "--with titel: no source has such a column"),
        ("crawl.jsonl --with label", "--with label: is already a column"),
        ("crawl.jsonl --with note -o out.warc.gz", "a web archive holds pages, and no columns"),
        ("empty -o out.csv", "empty: no HTML page"),
    ],
)
def test_a_mistake_is_one_line_and_writes_nothing(webssl, sample_files, models, arguments, cause):
    (sample_files / "empty").mkdir()
    done = webssl("predict", models["multiview"], *arguments.split(), check=False)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1) and cause in done.stderr
    assert not list(sample_files.glob("out.*"))


def test_pages_shows_what_the_model_reads_and_can_be_read_back(webssl, tmp_path):
    (tmp_path / "a.html").write_text('<title>A</title><nav><a href="b.html">Menu</a></nav><p>if a&lt;b then<p>stop')
    (tmp_path / "b.html").write_text('<meta name="description" content="All about B">')
    webssl("pages", "a.html", "b.html", "-o", "pages.jsonl")
    assert rows(webssl("pages", "pages.jsonl").stdout) == [
        {"url": "a.html", "title": "A", "text": "if a<b then stop", "anchors": ""},
        {"url": "b.html", "title": "", "text": "All about B", "anchors": "Menu"},
    ]


def test_the_run_ends_with_a_line_where_much_is_unfamiliar(webssl, sample_files, models):
    assert webssl("predict", models["multiview"], "crawl.jsonl").stderr == ""
    blank = (json.dumps({"url": f"http://b.example/{number}", "html": "<html></html>"}) for number in range(200))
    (sample_files / "blank.jsonl").write_text("\n".join(blank))
    done = webssl("predict", models["multiview"], "crawl.jsonl", "blank.jsonl", "--with", "note")
    notes = [row["note"] for row in rows(done.stdout) if row["note"]]
    assert notes.count(NO_CONTENT) == 200
    last = done.stderr.splitlines()[-1]
    assert last.startswith(f"{len(notes)} of 500 pages are unfamiliar") and f"{NO_CONTENT}: 200" in last
