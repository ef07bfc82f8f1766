"""predict --scheduler, on a real scheduler with two worker processes. The oracle is the run on one machine."""

import gzip
import json
import os
import random
import socket
import subprocess
import sys
import time
from itertools import chain

import pytest

from webssl import PageClassifier, SkipLog, WebsslError
from webssl.crawl import batches, links
from webssl.crawl.cluster import client as cluster_client
from webssl.crawl.cluster import links as cluster_links
from webssl.crawl.cluster import pieces as cluster_pieces
from webssl.crawl.cluster.client import connect
from webssl.crawl.cluster.crawl import ClusterCrawl
from webssl.crawl.cluster.stream import over_cluster
from webssl.crawl.opening import open_sources
from webssl.crawl.parsing import DEFAULT_OPTIONS
from webssl.crawl.stream.rows import OnePass, first_rows

distributed = pytest.importorskip("distributed")
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Dask:
    """A scheduler and its workers, each a process of its own in a folder that holds no source."""

    def __init__(self, folder, workers):
        self.folder, self.workers, file = folder, [], folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", file)
        self.client = distributed.Client(scheduler_file=str(file), set_as_default=False, timeout=120)
        self.address = self.client.scheduler.address
        self.staff(workers)

    def staff(self, count=2):
        options = ["--nthreads", "1", "--no-nanny", "--local-directory", self.folder]
        self.workers += [self._start("worker", self.address, *options) for _ in range(count - len(self.workers))]
        while len(self.client.nthreads()) != count:
            assert all(worker.poll() is None for worker in self.workers)
            time.sleep(0.05)

    def kill_a_worker_with_results(self):
        while not (busy := [worker for worker, keys in self.client.has_what().items() if keys]):
            time.sleep(0.005)
        (pid,) = self.client.run(os.getpid, workers=busy[:1]).values()
        (victim,) = [worker for worker in self.workers if worker.pid == pid]
        victim.kill()
        victim.wait()
        self.workers.remove(victim)

    def stop(self):
        self.client.close()
        for process in [*self.workers, self.scheduler]:
            process.kill()
            process.wait()

    def _start(self, program, *arguments):
        command = [sys.executable, "-m", f"distributed.cli.dask_{program}", *map(str, arguments), *LOOPBACK]
        return subprocess.Popen(command, cwd=self.folder, stderr=subprocess.DEVNULL)


class Inline:
    """A cluster that runs each task at once, so that many crawls and many pieces can be tried quickly."""

    def __init__(self, threads):
        self.threads = lambda: threads

    def submit(self, function, *arguments):
        return function(*arguments)

    def result(self, future):
        return future


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    cluster = Dask(tmp_path_factory.mktemp("dask"), workers=2)
    yield cluster
    cluster.stop()


@pytest.fixture
def dask(running):
    running.staff()
    return running


@pytest.fixture(scope="module")
def models(tmp_path_factory, sample, few_labels):
    """One that classifies in one pass, and one that needs the links joined."""
    paths = {algo: tmp_path_factory.mktemp("model") / "model.webssl" for algo in ("multiview", "em")}
    for algo, path in paths.items():
        PageClassifier(algo, encoder="none", jobs=1).fit(sample.pages, few_labels).save(path)
    return paths


def response(url, head, body=""):
    block = f"HTTP/1.1 {head}\r\nContent-Type: text/html\r\n\r\n{body}".encode()
    header = f"WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: {url}\r\nContent-Length: {len(block)}\r\n\r\n"
    return gzip.compress(header.encode() + block + b"\r\n\r\n")


def tangled_crawl(folder, seed, files=6, pages=8):
    """Files of every kind, with few URLs between them: repeats, spellings of one URL, redirect chains and loops."""
    draw = random.Random(seed)

    def url(among=1.0):
        return f"{draw.choice(['http', 'https'])}://x.example/{draw.randrange(int(among * files * pages * 2))}"

    def html():
        texts = ["course syllabus", "professor", "my home page", "research project", "lecture notes"]
        return "".join(f'<a href="{url()}">{draw.choice(texts)} {draw.random()}</a>' for _ in range(12))

    def warc(n_pages):
        records = [response(url(0.5), "200 OK", html()) for _ in range(n_pages)]
        records += [response(url(), f"301 Moved\r\nLocation: {url()}") for _ in range(2 * pages)]
        return b"".join(draw.sample(records, len(records)))

    def line():
        ready_made = draw.choice([{}, {}, {}, {"anchors": []}, {"anchors": ["my course"]}])
        return json.dumps({"url": url(0.5), "html": html(), **ready_made})

    (folder / "more").mkdir()
    sources = {f"{number}.warc.gz": warc(pages) for number in range(files)}
    sources["pages.jsonl"] = "\n".join([*(line() for _ in range(2 * pages)), "{broken", line()]).encode()
    sources["cut.warc.gz"] = warc(pages)[:-40]
    sources |= {"a.html": b'<a href="more/b.html">to b</a>' + html().encode()}
    inside = {"more/1.warc.gz": warc(pages), "more/2.warc.gz": warc(0), "more/.hidden": b"", "more/notes.txt": b"hi"}
    for name, content in (sources | inside | {"more/b.html": b'<a href="../a.html">to a</a>'}).items():
        (folder / name).write_bytes(content)
    return draw.sample([*sources, "more"], len(sources) + 1)


def on_one_machine(sources):
    with open_sources(sources, log := SkipLog(), jobs=1) as crawl:
        return list(crawl), sorted(log.lines())


def on_cluster(cluster, sources, while_parsing=lambda pages: None, after_the_join=lambda: None):
    crawl = ClusterCrawl(cluster, sources, log := SkipLog(), while_parsing)
    after_the_join()
    return list(chain.from_iterable(crawl.map(list))), sorted(log.lines())


@pytest.mark.parametrize("seed", range(24))
def test_any_partition_gives_the_same_pages_anchors_and_skips(tmp_path, monkeypatch, seed):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(batches, "BATCH_BYTES", 1500)
    monkeypatch.setattr("webssl.sources.parts.PART_BYTES", 1500)
    for module in (links, cluster_links):
        monkeypatch.setattr(module, "MOST_ANCHORS", [2, 5, 5000][seed % 3])
    sources = tangled_crawl(tmp_path, seed, *([6, 8] if seed % 8 else [70, 2]))
    assert on_cluster(Inline(threads=[100, 1, 2, 5][seed % 4]), sources) == on_one_machine(sources)


@pytest.mark.parametrize("seed", range(8))
def test_one_pass_gives_the_pages_of_the_joined_crawl_on_any_partition(tmp_path, monkeypatch, seed):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(batches, "BATCH_BYTES", 1500)
    monkeypatch.setattr(batches, "LARGEST_PART", [10, 10**6][seed % 2])
    sources, one_pass = (
        tangled_crawl(tmp_path, seed),
        OnePass(lambda pages: [page.text for page in pages], DEFAULT_OPTIONS),
    )
    pages, skips = on_one_machine(sources)
    here, there = SkipLog(), SkipLog()
    runs = [
        (one_pass.over_sources(sources, here, 1), here),
        (over_cluster(one_pass, Inline(seed + 1), sources, there), there),
    ]
    for results, log in runs:
        assert list(chain.from_iterable(first_rows(results, log))) == [page.text for page in pages]
        assert sorted(log.lines()) == skips


def test_a_chain_of_redirects_is_followed_across_files_and_a_repeat_lends_no_links(tmp_path, dask):
    site, sources = "http://x.example", []
    records = [response(f"{site}/{hop}", f"302 Found\r\nLocation: {site}/{hop + 1}") for hop in range(4)]
    records += [response(f"{site}/4", "200 OK", '<a href="/0">itself</a>')]
    records += [response(f"{site}/home", "200 OK", f'<a href="/1">{text}</a>') for text in ("first", "repeat")]
    for number, record in enumerate(records):
        sources.append(str(tmp_path / f"{number}.warc.gz"))
        (tmp_path / sources[-1]).write_bytes(record + response(f"{site}/other{number}", "200 OK", "<p>Other"))
    with connect(dask.address) as cluster:
        pages, _ = on_cluster(cluster, sources)
    assert {page.url: page.anchors for page in pages if page.anchors} == {f"{site}/4": ("first",)}


@pytest.mark.parametrize("algo", ["multiview", "em"])
def test_the_command_writes_and_skips_the_same(tmp_path, webssl, dask, models, algo):
    options = ["--min-confidence", "0.7", "--with", "probabilities,html"]
    arguments = ["predict", models[algo], *tangled_crawl(tmp_path, 0), "sample", *options]
    local, remote = webssl(*arguments), webssl(*arguments, "--scheduler", dask.address)
    assert remote.stdout == local.stdout and local.stdout.count("\n") > 340
    assert sorted(remote.stderr.splitlines()) == sorted(local.stderr.splitlines()) != []


def test_the_command_outlives_a_worker(tmp_path, webssl, dask, models):
    arguments = ["predict", str(models["multiview"]), *tangled_crawl(tmp_path, 1, pages=40)]
    command = [sys.executable, "-m", "webssl", *arguments, "--scheduler", dask.address]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as run:
        try:
            dask.kill_a_worker_with_results()
            assert run.poll() is None
            output, messages = run.communicate()
        finally:
            run.kill()
    local = webssl(*arguments)
    assert (output, sorted(messages.splitlines())) == (local.stdout, sorted(local.stderr.splitlines()))


def test_a_join_that_dies_with_its_worker_is_done_again(tmp_path, monkeypatch, dask):
    monkeypatch.chdir(tmp_path)
    sources = tangled_crawl(tmp_path, 2)
    with connect(dask.address) as cluster:
        assert on_cluster(cluster, sources, after_the_join=dask.kill_a_worker_with_results) == on_one_machine(sources)


def test_a_real_corpus_keeps_the_links_of_the_pages_around_it(data):
    assert on_cluster(Inline(threads=1), ["webkb4", "sample"]) == on_one_machine(["webkb4", "sample"])


def test_too_many_pieces_are_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(cluster_pieces, "MOST_PIECES", 3)
    with pytest.raises(WebsslError, match="past the limit of 3"):
        on_cluster(Inline(threads=8), tangled_crawl(tmp_path, 0))


def refusal(webssl, *arguments, **options):
    done = webssl("predict", *arguments, check=False, **options)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1), done.stderr
    return done.stderr


def test_mistakes_are_one_line(webssl, models):
    model = models["multiview"]
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        assert "standard input: workers cannot" in refusal(webssl, model, "-", "--scheduler", address, input="")
        assert "no Dask scheduler answers" in refusal(webssl, model, "sample", "--scheduler", address)
        for wrong in ("", address.replace("tcp", "http")):
            assert "Write it as tcp://" in refusal(webssl, model, "sample", "--scheduler", wrong)
        assert "needs certificates" in refusal(webssl, model, "sample", "--scheduler", address.replace("tcp", "tls"))


def test_a_missing_extra_is_named(monkeypatch, running):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(WebsslError, match=r'install "\.\[dask\]"'), connect(running.address):
        pass


def test_another_version_on_the_cluster_is_refused(monkeypatch, running):
    monkeypatch.setattr(cluster_client, "__version__", "0.0")
    with pytest.raises(WebsslError, match=r"does not have webssl 0\.0"), connect(running.address):
        pass


@pytest.mark.parametrize("change, cause", [(os.unlink, "cannot see"), (lambda path: os.truncate(path, 9), "another")])
def test_a_file_that_workers_do_not_see_is_not_taken_for_a_damaged_one(tmp_path, running, change, cause):
    path = tmp_path / "crawl.warc.gz"
    path.write_bytes(response("http://x.example/", "200 OK", "<p>Hello"))
    with connect(running.address) as cluster:
        cluster.threads = lambda: change(path) or 2  # asked once the client has looked at the files
        with pytest.raises(WebsslError, match=f"crawl.warc.gz: a worker .*{cause}"):
            on_cluster(cluster, [str(path)])


def test_a_cluster_that_falls_apart_ends_the_run(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster_client, "SECONDS_WITHOUT_WORKERS", 0.2)
    monkeypatch.setattr(cluster_client, "SECONDS_TO_CONNECT", 2)
    dask = Dask(tmp_path, workers=0)
    try:
        with pytest.raises(WebsslError, match="has had no worker"), connect(dask.address):
            pass
        dask.staff(1)
        dask.client.close()
        with pytest.raises(WebsslError, match="scheduler has gone"), connect(dask.address) as cluster:
            on_cluster(cluster, ["sample"], while_parsing=lambda pages: dask.scheduler.kill())
    finally:
        dask.stop()
