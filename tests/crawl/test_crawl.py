"""A crawl on one machine: its anchors, its temporary files, and files that change under it."""

import json
import os
import random
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

from webssl import Page, PageClassifier, SkipLog, parse_pages
from webssl.crawl import batches, links
from webssl.crawl.opening import open_sources


@pytest.mark.parametrize("seed", range(6))
def test_anchors_follow_the_urls_of_their_pages_in_any_order_of_the_crawl(monkeypatch, seed):
    monkeypatch.setattr(links, "MOST_ANCHORS", 7)
    monkeypatch.setattr(batches, "BATCH_PAGES", 4)
    draw = random.Random(seed)
    linking = [Page(f"http://a.example/{n:02}", f'<a href="/">{99 - n}</a><a href="/">again</a>') for n in range(20)]
    pages = draw.sample([*linking[::2], Page("http://a.example/", "<p>Home")], 11)
    found = {page.url: page.anchors for page in parse_pages(pages, context=draw.sample(linking[1::2], 10), jobs=1)}
    assert found["http://a.example/"] == ("99", "again", "98", "again", "97", "again", "96")


def test_the_same_pages_give_the_same_model_in_any_order(tmp_path, sample, few_labels):
    """The anchors of one page are far more text than a view reads."""
    words = [f"{first}{second}" for first in "abcdefghij" for second in "klmnopqrst"]
    links_to_one = [f'<a href="{sample.pages[0].url}">{f"{word} " * 600}</a>' for word in words]
    pages = [*sample.pages, *(Page(f"http://b.example/{n}", html) for n, html in enumerate(links_to_one))]
    for name, order in {"forwards": pages, "backwards": pages[::-1]}.items():
        PageClassifier("supervised", learner="nb", jobs=1).fit(order, few_labels).save(tmp_path / name)
    assert (tmp_path / "forwards").read_bytes() == (tmp_path / "backwards").read_bytes()


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("lines_left", [0, 150, 390])
def test_json_lines_that_shrink_while_they_are_read_are_reported_once(tmp_path, jobs, lines_left):
    lines = [json.dumps({"url": f"http://a.example/{n:03}", "html": "word " * 2000}) + "\n" for n in range(400)]
    (path := tmp_path / "crawl.jsonl").write_text("".join(lines))
    with open_sources([path], log := SkipLog(), jobs, lambda _: os.truncate(path, lines_left * len(lines[0]))) as crawl:
        assert lines_left <= len(crawl) < 400
    assert [line.partition(", so")[0] for line in log.damage] == [f"{path}: it shrank while it was read"]


@contextmanager
def reading_for_ever(folder, *command):
    """A command that has parsed some pages of a pipe, and waits for more."""
    before = set(folder.rglob("0.pages"))
    places = {"TMPDIR": str(folder / "temporary"), "WEBSSL_CACHE": str(folder / "cache")}
    (folder / "temporary").mkdir(exist_ok=True)
    settings = {"stdin": subprocess.PIPE, "env": os.environ | places, "cwd": folder}
    with subprocess.Popen([sys.executable, "-m", "webssl", *command, "--jobs", "1"], **settings) as process:
        try:
            process.stdin.writelines(b'{"url": "http://a.example/%d", "html": "<p>Hi"}\n' % n for n in range(1200))
            process.stdin.flush()
            while set(folder.rglob("0.pages")) <= before:
                assert process.poll() is None
                time.sleep(0.02)
            yield process
        finally:
            process.kill()


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize(("command", "place"), [("pages", "temporary"), ("suggest", "cache/parsed")])
def test_what_a_killed_run_leaves_goes_on_a_later_run_and_nothing_else_does(tmp_path, command, place):
    (own := tmp_path / place / "webssl-clone").mkdir(parents=True)
    with reading_for_ever(tmp_path, command, "-") as killed:
        (left,) = set(own.parent.iterdir()) - {own}
        with reading_for_ever(tmp_path, command, "-"):
            assert left.exists()  # its process is still alive
            (running,) = set(own.parent.iterdir()) - {own, left}
            killed.send_signal(signal.SIGKILL)
            killed.wait()
            with reading_for_ever(tmp_path, command, "-"):
                assert (left.exists(), running.exists(), own.exists()) == (False, True, True)
