import csv
import io
import json
import multiprocessing
import os
import random
import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

from tests.crawls import html, write, zipped
from webssl import SkipLog, read_pages
from webssl.crawl.opening import open_sources

TRAIN = ("train", "crawl.jsonl", "--labels", "labels.csv")


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


@contextmanager
def started(folder, *arguments, **settings):
    command = [sys.executable, "-m", "webssl", *arguments]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **settings) as process:
        try:
            yield process
        finally:
            process.kill()  # or a command that hangs would hang the test run too


def enlarge(folder, copies):
    """The crawl on several hosts, so that it fills several batches."""
    text = (folder / "crawl.jsonl").read_text()
    more = "".join(text.replace("larkspur.example", f"site{copy}.example") for copy in range(copies))
    (folder / "crawl.jsonl").write_text(text + more)


def test_the_first_command_needs_nothing(webssl, tmp_path):
    done = webssl("train", "--algo", "tri", env={k: v for k, v in os.environ.items() if k != "WEBSSL_DATA"})
    assert "using sample" in done.stderr and "webssl train webkb-course --algo tri --features paper" in done.stderr
    assert "75 held-out pages" in done.stdout
    assert os.listdir(tmp_path) == ["model.webssl"]


@pytest.mark.parametrize("algo", ["tri", "co", "self1", "self2"])
def test_the_papers_setting_on_real_pages(data, webssl, algo):
    done = webssl("train", "webkb-course", "--algo", algo, "--features", "paper")
    assert "12 labelled pages and 776 unlabelled" in done.stdout and "263 held-out" in done.stdout
    if algo == "co":
        archive = data / "wcxb" / "pages-0.warc.gz"
        predicted = rows(webssl("predict", "model.webssl", archive).stdout)
        assert [row["url"] for row in predicted] == [page.url for page in read_pages(archive)]


def test_train_and_predict(webssl, sample_files, sample):
    assert "Estimated class shares: course" in webssl(*TRAIN).stdout
    predicted = rows(webssl("predict", "model.webssl", "crawl.jsonl").stdout)
    assert [row["url"] for row in predicted] == [page.url for page in sample.pages]
    assert sum(row["label"] == sample.labels[row["url"]] for row in predicted) > 0.8 * len(predicted)
    careful = rows(webssl("predict", "model.webssl", "crawl.jsonl", "--min-confidence", "0.8").stdout)
    assert (
        careful == [row if float(row["confidence"]) >= 0.8 else row | {"label": ""} for row in predicted] != predicted
    )


def test_class_shares_are_taken_as_typed(webssl, sample_files):
    assert "course 7" in webssl(*TRAIN, "--class-shares", "Course = 80%, student=10,faculty=5,project=5").stdout


def test_a_share_under_one_per_cent_is_no_fraction(webssl, sample_files):
    assert float(re.search(r"project ([\d.]+)%", webssl(*TRAIN, "--class-shares", "project=0.5%").stdout)[1]) < 1


def test_suggest_keeps_a_table_that_it_cannot_read(webssl, sample_files):
    text = (sample_files / "labels.csv").read_text() + ",course\n"
    (sample_files / "labels.csv").write_text(text)
    assert "may hold labels" in webssl("suggest", "crawl.jsonl", "-o", "labels.csv", check=False).stderr
    assert (sample_files / "labels.csv").read_text() == text


def test_class_folders(webssl, tmp_path, sample, few_labels):
    for number, page in enumerate(page for page in sample.pages if page.url in few_labels):
        (folder := tmp_path / "classes" / few_labels[page.url]).mkdir(parents=True, exist_ok=True)
        (folder / f"{number}.html").write_text(page.html)
    (tmp_path / "link").symlink_to("classes")
    webssl("train", "link", "--labels", "classes")
    webssl("train", "--labels", "classes")
    command = [sys.executable, "-m", "webssl", "evaluate", "../model.webssl", "--labels", "."]
    from_inside = subprocess.run(command, cwd=tmp_path / "classes", capture_output=True, text=True)
    assert from_inside.returncode == 1 and "every labelled page trained this model" in from_inside.stderr
    (tmp_path / "classes").rename(tmp_path / "www.news.example")
    assert "named like a site" in webssl("train", "--labels", "www.news.example", check=False).stderr


def test_no_result_depends_on_the_jobs_or_the_process(webssl, sample_files):
    enlarge(sample_files, 4)
    results = set()
    for jobs in (1, 3):
        fresh = os.environ | {"WEBSSL_CACHE": str(sample_files / f"cache{jobs}"), "PYTHONHASHSEED": str(jobs)}
        webssl(*TRAIN, "--jobs", jobs, env=fresh)
        output = webssl("predict", "model.webssl", "crawl.jsonl", "--jobs", jobs, env=fresh).stdout
        results.add((output, (sample_files / "model.webssl").read_bytes()))
    assert len(results) == 1 and len(rows(output)) == 1500


def test_bad_lines_are_named_wherever_they_fall(webssl, sample_files):
    enlarge(sample_files, 4)
    lines = (sample_files / "crawl.jsonl").read_text().splitlines()
    lines[1233] = lines[1233][:50]
    (sample_files / "crawl.jsonl").write_text("\n".join([*lines, lines[0]]))
    done = webssl("pages", "crawl.jsonl")
    assert "crawl.jsonl line 1234" in done.stderr and "Skipped 1: URL already read" in done.stderr
    assert len(rows(done.stdout)) == 1499


def test_the_default_model_loads_no_heavy_library(webssl, sample_files):
    def imported(*arguments):
        log = webssl(*arguments, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr
        return {line.rpartition("|")[2].strip() for line in log.splitlines()}

    heavy = {"sklearn", "nltk", "matplotlib", "pyarrow"}
    assert imported(*TRAIN) & {*heavy, "scipy"} == {"scipy"}
    assert imported("predict", "model.webssl", "crawl.jsonl") & {*heavy, "scipy", "numpy"} == {"numpy"}
    assert not imported("--help") & {"numpy", "turbohtml"}


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("train absent.warc --labels labels.csv", "absent.warc: no such file"),
        ("train crawl.jsonl --labels absent.csv", "absent.csv"),
        ("train empty --labels labels.csv", "empty: no HTML page"),
        ("train crawl.jsonl", "no labels were given"),
        ("train --labels labels.csv", "labels need their crawl"),
        ("train crawl.jsonl --labels none.csv", "none.csv: no page has a label"),
        ("train crawl.jsonl --labels one.csv", "one.csv: there is only one class, 'a'"),
        ("train crawl.jsonl --labels labels.csv --labels one.csv", "one.csv line 2"),
        ("train crawl.jsonl --labels labels.csv --class-shares course", "course=20"),
        ("train crawl.jsonl --labels labels.csv --class-shares shop=5", "'shop'"),
        ("train crawl.jsonl --labels labels.csv --class-shares course=5 --algo tri", "Only multiview"),
        ("train crawl.jsonl --labels labels.csv --algo best", "'best' is not one of"),
        ("train crawl.jsonl --labels labels.csv -o labels.csv", "is also an input"),
        ("train crawl.jsonl --labels labels.csv -o absent/model.webssl", "does not exist"),
        ("predict absent.webssl crawl.jsonl", "absent.webssl: no such model"),
        ("predict model.webssl crawl.jsonl -o out.csv", "model.webssl: damaged"),
        ("pages crawl.jsonl -o crawl.jsonl", "is also an input"),
        ("suggest crawl.jsonl -o labels.csv", "holds labels"),
    ],
)
def test_a_mistake_is_one_line_and_harms_no_file(webssl, sample_files, command, cause):
    files = {"model.webssl": "old", "none.csv": "url,label\n", "one.csv": "url,label\nhttp://nowhere.example/,a\n"}
    for name, text in files.items():
        (sample_files / name).write_text(text)
    before = {path: path.read_bytes() for path in sample_files.iterdir()}
    (sample_files / "empty").mkdir()
    done = webssl(*command.split(), check=False)
    assert done.returncode and cause in done.stderr and done.stderr.count("\n") == 1
    assert {path: path.read_bytes() for path in sample_files.iterdir() if path.is_file()} == before


def test_a_crawl_is_parsed_once_and_never_stale(webssl, sample_files):
    crawl, cache = sample_files / "crawl.jsonl", sample_files / "cache"

    def titles():
        done = webssl("suggest", crawl, "-n", 300, env=os.environ | {"WEBSSL_CACHE": str(cache)})
        assert "Skipped 1" in done.stderr
        return "".join(row["title"] for row in rows(done.stdout))

    crawl.write_text(crawl.read_text() + "not a page\n")
    assert "Robotics" in titles()
    parsed = {path: path.stat().st_mtime_ns for path in cache.rglob("*.pages")}
    assert "Robotics" in titles() and {path: path.stat().st_mtime_ns for path in cache.rglob("*.pages")} == parsed
    next(iter(parsed)).write_bytes(b"cut")
    assert "Robotics" in titles()
    status = crawl.stat()
    crawl.write_text(crawl.read_text().replace("Robotics", "Rocketry"))
    os.utime(crawl, ns=(status.st_atime_ns, status.st_mtime_ns))  # the same size and time
    assert "Robotics" not in titles()


def test_no_worker_outlives_the_folder_that_it_reads(sample_files, monkeypatch):
    monkeypatch.setattr("webssl.crawl.workers.SECONDS_TO_START_AFRESH", 0)
    enlarge(sample_files, 8)
    others = set(multiprocessing.active_children())
    with open_sources([sample_files / "crawl.jsonl"], SkipLog(), jobs=2) as crawl:
        unfinished = crawl.map(len)
        next(unfinished)
        assert len(set(multiprocessing.active_children()) - others) == 2
    assert set(multiprocessing.active_children()) <= others and not crawl.folder.exists()


def test_a_closed_pipe_is_quiet(sample_files):
    enlarge(sample_files, 4)
    with started(sample_files, "pages", "crawl.jsonl") as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("interrupt", [signal.SIGINT, signal.SIGTERM, getattr(signal, "SIGHUP", None)])
def test_an_interrupt_leaves_nothing_behind(sample_files, interrupt):
    (temporary := sample_files / "temporary").mkdir()
    settings = {"stdin": subprocess.PIPE, "env": os.environ | {"TMPDIR": str(temporary)}, "start_new_session": True}
    with started(sample_files, "pages", "-", "-o", "out.csv", "--jobs", "2", **settings) as process:
        for number in range(4000):
            process.stdin.write(
                json.dumps({"url": f"http://a.example/{number}", "html": f"{number:500}"}).encode() + b"\n"
            )
        process.stdin.flush()
        while not any(temporary.rglob("*.pages")):
            time.sleep(0.01)
        os.killpg(process.pid, interrupt)
        assert process.wait(30) == 128 + interrupt
        assert process.stderr.read().strip() == b""
    assert not any(temporary.iterdir()) and not (sample_files / "out.csv").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="needs resource limits")
@pytest.mark.parametrize("room", [10_000, 120_000])
def test_a_full_disk_is_one_line_and_keeps_the_old_file(webssl, sample_files, room):
    import resource

    (sample_files / "model.webssl").write_text("old")
    limit = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))  # noqa: E731
    done = webssl("train", "sample", "--algo", "tri", preexec_fn=limit, check=False)
    assert done.returncode == 1 and done.stderr.count("\n") == 1
    assert (sample_files / "model.webssl").read_text() == "old" and len(os.listdir(sample_files)) == 3


@pytest.mark.skipif(sys.platform == "win32", reason="needs resource limits")
def test_a_full_disk_is_not_taken_for_a_damaged_archive(webssl, tmp_path):
    import resource

    inner = zipped({"b.html": html("B"), "film.mp4": random.Random(0).randbytes(10**6)})
    write(tmp_path, {"outer.zip": zipped({"a.html": html("A"), "inner.zip": inner})})
    limit = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000))  # noqa: E731
    done = webssl("suggest", "outer.zip", preexec_fn=limit, check=False)
    assert done.returncode == 1 and "free space" in done.stderr
    assert sorted(row["title"] for row in rows(webssl("suggest", "outer.zip").stdout)) == ["A", "B"]


def test_the_cache_follows_a_crawlers_log_beside_the_folder(webssl, tmp_path):
    write(tmp_path, {"www.a.example/page1a2b.html": html("A")})
    for url in ("http://www.a.example/page?id=1", "http://www.a.example/page?id=22"):
        line = "\t".join(["", "", "", "200", "", "", "", url, "www.a.example/page1a2b.html", ""])
        write(tmp_path, {"hts-cache/new.txt": line.encode()})
        assert [row["url"] for row in rows(webssl("suggest", "www.a.example").stdout)] == [url]


@pytest.mark.parametrize("content", [None, b"PK not a model"])
def test_a_bad_model_is_refused_before_the_crawl_is_read(tmp_path, content):
    write(tmp_path, {"model.webssl": content} if content else {})
    with started(tmp_path, "predict", "model.webssl", "-", stdin=subprocess.PIPE) as process:  # a pipe that never ends
        assert process.wait(60) == 1 and b"model.webssl" in process.stderr.read()
