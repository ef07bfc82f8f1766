"""predict: answers as the pages come, and pages out as well as labels. Models with links and without do the same."""

import datetime
import gzip
import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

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
    assert [row["note"] for row in rows(done.stdout)[300:]] == [NO_CONTENT] * 200
    assert len(notes) < 230  # the crawl's own shortest pages have a note too
    last = done.stderr.splitlines()[-1]
    assert (
        last.startswith(f"{len(notes)} of 500 pages are unfamiliar")
        and f"{NO_CONTENT}: {notes.count(NO_CONTENT)}" in last
    )


@pytest.fixture(scope="module")
def with_encoder(tmp_path_factory, sample):
    """Classes by name, which only the encoder can teach."""
    path = tmp_path_factory.mktemp("model") / "model.webssl"
    PageClassifier(classes=sorted(set(sample.labels.values()))).fit(sample.pages[:120]).save(path)
    return path


def test_the_encoder_gives_the_same_answers_in_threads_in_workers_and_in_the_command(webssl, with_encoder, sample):
    """The workers are forked from a process that has used the encoder already."""
    model, pages = PageClassifier.load(with_encoder, jobs=2), sample.pages[:210]
    with ThreadPoolExecutor(4) as threads:
        alone = list(threads.map(model.classify_page, pages))
    assert list(model.classify(pages)) == alone != list(model.classify(pages, fast=True))
    lines = "".join(json.dumps({"url": page.url, "html": page.html}) + "\n" for page in pages[:60])
    written = rows(webssl("predict", with_encoder, "-", "--jobs", 2, input=lines).stdout)
    assert [(row["url"], row["label"], float(row["confidence"])) for row in written] == alone[:60]


def test_without_its_encoder_a_model_fails_before_any_page_and_fast_still_works(webssl, tmp_path, with_encoder, sample):
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)}
    with started(tmp_path, "predict", with_encoder, "-", stdin=subprocess.PIPE, env=offline) as process:
        assert process.wait(60) == 1  # though its input is still open
        assert process.stdout.read() == b"" and b"With --fast" in process.stderr.read()
    written = rows(webssl("predict", with_encoder, "sample", "--fast", env=offline).stdout)
    assert [row["label"] for row in written] == PageClassifier.load(with_encoder).predict(sample.pages, fast=True)


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("end", ["SIGINT", "SIGHUP", "a closed pipe"])
def test_a_run_that_waits_for_pages_ends_quietly(tmp_path, models, end):
    settings = {"stdin": subprocess.PIPE, "bufsize": 0, "start_new_session": True}
    with started(tmp_path, "predict", models["multiview"], "-", "--jobs", "2", **settings) as process:
        process.stdin.write(b'{"url": "a", "text": "A course"}\n')
        process.stdout.readline()
        if end.startswith("SIG"):
            os.killpg(process.pid, getattr(signal, end))
        else:
            process.stdout.close()
            process.stdin.write(b'{"url": "b", "text": "A course"}\n')
        assert (process.wait(30), process.stderr.read()) == ({"SIGINT": 130, "SIGHUP": 129}.get(end, 1), b"")
