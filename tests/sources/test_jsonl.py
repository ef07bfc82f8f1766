import gzip
import json

import pytest

from tests.crawls import read_bytes, urls
from webssl import Page
from webssl.sources import limits
from webssl.sources.parts import is_plain_jsonl

RECORDS = [
    {"url": "http://a.example/", "html": "<meta charset=gbk><p>café"},
    {"url": "HTTP://a.example/b#c", "html": "<p>b", "anchors": ["to b"], "status": 200},
    {"url": "c", "html": "<p>c", "anchors": []},
]
PAGES = [Page(one["url"], one["html"], tuple(one["anchors"]) if "anchors" in one else None) for one in RECORDS]
LINES = [json.dumps(one, ensure_ascii=False) for one in RECORDS]
CLEAN = "\n".join(LINES) + "\n"

SAVED = {
    "clean": CLEAN.encode(),
    "gzip": gzip.compress(CLEAN.encode()),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "PowerShell": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "windows-1252": CLEAN.encode("windows-1252"),
    "carriage returns": "\r".join(LINES).encode(),
    "blank lines": ("\n" + "\n \n".join(LINES)).encode(),
    "Scrapy's array": ("[\n" + ",\n".join(LINES) + "\n]").encode(),
    "array on one line": json.dumps(RECORDS).encode(),
    "joined with no newline": "".join(LINES).encode(),
    "indented array": json.dumps([one | {"more": {"a": [{}]}} for one in RECORDS], indent=2).encode("utf-16"),
    "indented objects": "\n".join(json.dumps(one, indent="\t") for one in RECORDS).encode(),
    "capital keys": CLEAN.replace('"url"', '"URL"').encode(),
    "a comma too many": CLEAN.replace("}", ",}").encode(),
    "NaN": CLEAN.replace("200", "NaN").encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_each_way_of_saving_gives_the_same_pages(tmp_path, form):
    pages, log = read_bytes(tmp_path, SAVED[form])
    assert pages == PAGES
    assert not log.lines()
    assert is_plain_jsonl(str(tmp_path / "crawl")) == (form not in ("gzip", "PowerShell") and "indented" not in form)


def test_bad_lines_are_named_and_the_rest_are_read(tmp_path):
    bad = ['{"url": "x", "html": "<p', '{"url": "x", "html": null}', '{"url": "x", "html": "", "anchors": [1]}', "7"]
    pages, log = read_bytes(tmp_path, "\n".join([*bad, *LINES]).encode(), "a.jsonl")
    assert pages == PAGES
    assert sorted(name[-1] for names in log.examples.values() for name in names) == ["1", "2", "3", "4"]


def test_an_array_that_is_cut_off_gives_the_pages_before_the_cut(tmp_path):
    pages, log = read_bytes(tmp_path, json.dumps(RECORDS).encode()[:-9])
    assert pages == PAGES[:2] and len(log.losses()) == 1


def test_half_an_emoji_costs_one_character(tmp_path):
    assert read_bytes(tmp_path, rb'{"url": "x", "html": "a \ud83d b"}')[0] == [Page("x", "a ? b")]


def test_saved_http_headers_are_not_part_of_the_page(tmp_path):
    line = json.dumps({"url": "x", "html": "Server: é\nContent-Type: text/html\n<p>é"})
    assert read_bytes(tmp_path, line.encode())[0] == [Page("x", "<p>é")]


def test_a_line_past_the_limit_is_skipped_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "LINE_BYTES", 1000)
    pages, log = read_bytes(tmp_path, (json.dumps({"url": "big", "html": "a" * 999_999}) + "\n" + CLEAN).encode())
    assert urls(pages) == urls(PAGES)
    assert log.counts == {limits.TOO_LARGE: 1}


def test_text_is_a_page_of_plain_text_unless_there_is_html_too(tmp_path):
    records = [{"url": "a", "text": "if a<b then"}, {"url": "b", "text": "b", "html": "<p>b"}]
    pages, _ = read_bytes(tmp_path, "\n".join(map(json.dumps, records)).encode())
    assert pages == [Page("a", text="if a<b then"), Page("b", "<p>b")]
