"""Pages that a browser saved, and pages that a crawler's browser rendered."""

import gzip
import json
import re
from email.message import EmailMessage

import pytest

from tests.crawls import html, page_record, read, read_bytes, record, response, urls, write, zipped
from webssl import parse_pages

URL = "https://a.example/quay?x=1&y=2"
PAGE = "<title>Räucherfisch</title><p>" + "täglich " * 30


def mhtml(encoding="quoted-printable", charset="utf-8", location=URL, is_multipart=True):
    message = EmailMessage()
    message.set_content(PAGE, "html", charset, encoding, headers=[f"Content-Location: {location}"])
    if is_multipart:
        message.add_related("<p>An advertisement", "html", headers=["Content-Location: https://ads.example/"])
        message.add_related(b"\x89PNG" * 99, "image", "png")
    return message.as_bytes()


@pytest.mark.parametrize(
    "content",
    [mhtml(), mhtml("base64", "latin-1"), mhtml("8bit"), mhtml(is_multipart=False), mhtml()[:-99]],
    ids=range(5),
)
def test_mhtml_is_one_page_under_its_own_url(tmp_path, content):
    [page], log = read(write(tmp_path, {"saved.mht": content}))
    assert (page.url, page.html.decode(page.charset).strip()) == (URL, PAGE.strip())
    assert page.path.endswith("saved.mht") and not log.lines()


@pytest.mark.parametrize("line_end", [b"\r\n", b"\r", b" \n"])
def test_mhtml_with_other_line_ends_has_the_same_words(tmp_path, line_end):
    content = re.sub(rb"(?<=.)\n", line_end, mhtml()) if b" " in line_end else mhtml().replace(b"\n", line_end)
    [page], _ = read_bytes(tmp_path, content)
    assert (page.url, page.html.decode().split()) == (URL, PAGE.split())


def test_mhtml_of_a_local_file_keeps_its_path(tmp_path):
    assert urls(read_bytes(tmp_path, mhtml(location="file:///C:/a.html"))[0]) == [str(tmp_path / "crawl")]


def test_mhtml_that_is_cut_off_in_its_page_is_damaged(tmp_path):
    pages, log = read_bytes(tmp_path, mhtml()[:400])
    assert not pages and "cut off" in log.damage[0]


MARKS = {
    "SingleFile": f"<html lang=en><!--\n Page saved with SingleFile \n url: {URL} \n saved date: Mon\n-->",
    "Chrome": f"<!DOCTYPE html>\n<!-- saved from url=(0030){URL} -->\n<html>",
    "monolith": f"<!-- Saved from {URL} at 2026-03-02T10:00:00Z using monolith v2.8.1 -->\n<html>",
    "Save Page WE": f'<html><meta name="savepage-url" content="{URL.replace("&", "&amp;")}">',
    "WebScrapBook": f'<html lang="en" data-scrapbook-source="{URL.replace("&", "&amp;")}">',
}


@pytest.mark.parametrize("tool", MARKS)
def test_a_saved_page_gets_the_url_that_it_records(tmp_path, tool):
    folder = write(tmp_path, {"a.html": MARKS[tool].encode(), "b.html": html("B", '<a href="a.html">to a</a>')})
    assert [(page.url, page.path) for page in read(folder / "a.html")[0]] == [(URL, str(folder / "a.html"))]
    assert parse_pages(read(folder)[0], jobs=1)[0][::5] == (URL, ("to a",))


def test_a_mark_that_a_sites_author_copied_loses_no_page(tmp_path):
    mark = MARKS["Chrome"].encode()
    files = {"a.html": mark, "b.html": mark, "c.html": b"<!-- saved from url=(0014)about:internet --><p>"}
    assert urls(read(write(tmp_path / "plain", files))[0]) == [str(tmp_path / "plain" / name) for name in files]
    assert urls(read(write(tmp_path / "b.example", {"a.html": mark}))[0]) == ["http://b.example/a.html"]


def text_record(name, text, scheme="text"):
    return record(f"urn:{scheme}:http://a.example/{name}", text.encode(), kind="resource", content_type="text/plain")


def page_list(*rows):
    listed = ({"url": f"http://a.example/{name}", "text": text} for name, text in rows)
    return "\n".join(map(json.dumps, [{"format": "json-pages-1.0"}, *listed])).encode()


MOVED = record("http://a.example/old", response(b"", "Location: /two", status="301 Moved"))
GONE = record("http://a.example/gone", response(html("Gone"), status="404 Not Found"))
RESPONSES = page_record("one") + page_record("frame") + MOVED + page_record("two") + GONE
TEXTS = text_record("one", "Early") + text_record("one", "One", "textFinal") + text_record("old", "Two")
COLLECTIONS = {
    "text in the lists": {
        "pages/pages.jsonl": page_list(("one#top", "One")),
        "pages/extraPages.jsonl": page_list(("old", "Two"), ("gone", "Not found")),
    },
    "text in a WARC of its own": {
        "pages/pages.jsonl": page_list(("one", None), ("old", None)),
        "archive/text.warc.gz": gzip.compress(TEXTS + text_record("gone", "Not found")),
    },
}


def texts(pages):
    return [(page.url.rpartition("/")[2], page.text) for page in pages]


@pytest.mark.parametrize("is_packed", [True, False])
@pytest.mark.parametrize("kind", COLLECTIONS)
def test_listed_pages_get_their_rendered_text_and_frames_are_named(tmp_path, kind, is_packed):
    files = {"datapackage.json": b"{}", **COLLECTIONS[kind], "archive/rec.warc": RESPONSES}
    write(tmp_path / "collections" / "c", {"c.wacz": zipped(files)} if is_packed else files)
    pages, log = read(tmp_path)
    assert texts(pages) == [("one", "One"), ("two", "Two")]
    assert pages[0].html == html("one")
    assert list(log.examples.values()) == [["http://a.example/frame"]]


def test_the_archive_folder_alone_still_has_its_texts(tmp_path):
    write(tmp_path, COLLECTIONS["text in a WARC of its own"] | {"archive/rec.warc": RESPONSES})
    assert texts(read(tmp_path / "archive")[0]) == [("one", "One"), ("frame", None), ("two", "Two")]


def test_a_packer_that_lists_only_the_first_page_loses_none(tmp_path):
    files = {"datapackage.json": '{"software": "py-wacz 0.5.0"}', "pages/pages.jsonl": page_list(("one", None))}
    assert len(read_bytes(tmp_path, zipped(files | {"archive/a.warc": RESPONSES}), "a.wacz")[0]) == 3


def test_a_warc_holds_rendered_text_beside_its_pages_or_alone(tmp_path):
    assert texts(read_bytes(tmp_path, RESPONSES + TEXTS)[0]) == [("one", "One"), ("frame", None), ("two", "Two")]
    assert texts(read_bytes(tmp_path, TEXTS)[0]) == [("one", "One"), ("old", "Two")]
