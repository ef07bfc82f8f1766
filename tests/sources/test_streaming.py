"""Pipes that stay open, files that change while they are read, and sources read in parts."""

import gzip
import lzma
import os
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.crawls import page_record, read, tarred, urls, write
from tests.sources.test_folders import HTTRACK, WGET
from tests.sources.test_tables import as_csv, as_jsonl, as_parquet
from webssl import Page
from webssl.records import SkipLog
from webssl.sources import parts
from webssl.sources.items import Keep, with_redirects
from webssl.sources.read import read_path

ROW = {"url": "http://a.example/x", "text": "A"}
FIRST = {
    "jsonl": as_jsonl([ROW]),
    "csv": as_csv([ROW]).encode(),
    "warc": page_record("x"),
    "warc.gz": gzip.compress(page_record("x")),
    "jsonl.xz": lzma.compress(as_jsonl([ROW])),
}


@pytest.mark.parametrize("form", FIRST)
def test_a_page_is_handed_over_while_its_pipe_is_still_open(form):
    reading, writing = os.pipe()
    pages = read_path(f"/dev/fd/{reading}", SkipLog(), Keep(redirects="warc" not in form))
    with ThreadPoolExecutor() as thread, open(reading), open(writing, "wb", buffering=0) as pipe:
        pipe.write(FIRST[form])
        assert thread.submit(next, pages).result(timeout=30).url == ROW["url"]


ROWS = [{"url": str(number), "text": os.urandom(500).hex()} for number in range(1000)]
LARGE = {
    "jsonl": as_jsonl(ROWS),
    "warc": b"".join(page_record(row["text"]) for row in ROWS),
    "tar": tarred({f"{row['url']}.html": row["text"].encode() for row in ROWS}),
    "parquet": as_parquet(ROWS, row_group_size=100),
}


@pytest.mark.parametrize("form", LARGE)
def test_a_file_that_shrinks_while_it_is_read_is_reported(tmp_path, form):
    log, path = SkipLog(), write(tmp_path, {"crawl": LARGE[form]}) / "crawl"
    pages = read_path(str(path), log)
    next(pages)
    os.truncate(path, LARGE[form].index(b"\n", 400_000) + 1 if form == "jsonl" else 0)
    assert len(list(pages)) < len(ROWS) - 1
    assert "crawl: it shrank while it was read" in log.damage[-1]


@pytest.mark.parametrize("source", ["folder", "crawl.parquet"])
def test_parts_give_what_the_whole_gives(tmp_path, monkeypatch, source):
    monkeypatch.setattr(parts, "PART_BYTES", 200)
    write(tmp_path / "folder", WGET | HTTRACK)
    write(tmp_path, {"crawl.parquet": as_parquet([*ROWS[:9], {"url": "bad"}], row_group_size=3)})
    log = SkipLog()
    sent = [pickle.loads(pickle.dumps(part)) for part in parts.split(str(tmp_path / source), log)]
    assert len(sent) > 2
    assert (list(with_redirects(item for part in sent for item in part.read(log))), log) == read(tmp_path / source)
    assert all(isinstance(item, Page) for part in sent for item in part.read(log, Keep(redirects=False)))


def test_a_parquet_file_that_shrinks_between_its_parts_is_reported(tmp_path, monkeypatch):
    monkeypatch.setattr(parts, "PART_BYTES", 200)
    log, path = SkipLog(), write(tmp_path, {"crawl": LARGE["parquet"]}) / "crawl"
    *_, last = parts.split(str(path), log)
    os.truncate(path, 1000)
    assert not urls(last.read(log)) and len(log.damage) == 1
