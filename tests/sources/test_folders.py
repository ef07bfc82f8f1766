import gzip
import io
import os
import sys

import pytest

from tests.crawls import html, page_record, read, read_bytes, response, tarred, urls, write, zipped
from webssl import parse_pages, read_pages
from webssl.crawl.sources import source_files
from webssl.errors import SourceError

WGET = {
    "www.a.example/index.html": html(
        "Home", '<a href="list.php%3Fid=7">seven</a><a href="../b.example/x.html">far</a>'
    ),
    "www.a.example/index.html.orig": html("Home"),
    "www.a.example/list.php?id=7": html("Seven"),
    "www.a.example/my notes": b"<h1>Notes</h1>",
    "www.a.example/app.js": b'document.write("<html><body>")',
    "www.a.example/feed": b"<?xml version='1.0'?><rss><title>News</title></rss>",
    "www.a.example/logo": b"\x89PNG<html>",
    "www.a.example/manual.zip": zipped({"manual.html": html("Manual")}),
    "www.a.example/robots.txt": b"User-agent: *",
    "b.example/x.html": html("Far"),
    "localhost+8000/view.php@id=1": html("Saved on Windows"),
}
WGET_ANCHORS = {
    "http://www.a.example/": (),
    "http://www.a.example/list.php?id=7": ("seven",),
    "http://www.a.example/my%20notes": (),
    "http://b.example/x.html": ("far",),
    "http://localhost:8000/view.php?id=1": (),
}


def copied(url, body=""):
    return f"<!-- Mirrored from {url} by HTTrack Website Copier/3.x -->".encode() + html("Copy", body)


def logged(status, url, file):
    return (
        f"10:00:00\t9/9\t---M--\t{status}\tadded\ttext/html\tdate:x\t{url}\t/home/a.example/{file}\t(from )\n".encode()
    )


HTTRACK = {
    "a.example/gone.html": html("404 Not Found"),
    "a.example/index.html": copied("a.example/", '<a href="view1a2b.html?id=7">seven</a> <a href="old.html">moved</a>'),
    "a.example/old.html": b'<HTML><!-- Created by HTTrack --><META HTTP-EQUIV="Refresh" CONTENT="0; URL=new.html">',
    "a.example/new.html": copied("a.example/new"),
    "a.example/view1a2b.html": copied("a.example/view.php?id=7"),
    "index.html": b"<html><!-- Mirror and index made by HTTrack Website Copier/3.x --></html>",
    "hts-cache/new.zip": zipped({"https://a.example/": html("Cached")}),
    "hts-cache/new.txt": logged(200, "https://a.example/", "a.example/index.html")
    + logged(200, "https://a.example/new", "a.example/new.html")
    + logged(200, "https://a.example/view.php?id=7", "a.example/view1a2b.html")
    + logged(404, "https://a.example/gone.html", "a.example/gone.c.delayed"),
}
HTTRACK_ANCHORS = {
    "https://a.example/": (),
    "https://a.example/new": ("moved",),
    "https://a.example/view.php?id=7": ("seven",),
}

CONTAINERS = {
    "folder": lambda folder, files: write(folder / "crawl", files),
    "zip": lambda folder, files: write(folder, {"crawl": zipped(files)}) / "crawl",
    "tar.gz": lambda folder, files: write(folder, {"crawl": gzip.compress(tarred(files))}) / "crawl",
    "tar in a zip": lambda folder, files: write(folder, {"crawl": zipped({"a.tar": tarred(files)})}) / "crawl",
}


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize(
    ("files", "anchors"), [(WGET, WGET_ANCHORS), (HTTRACK, HTTRACK_ANCHORS)], ids=["wget", "httrack"]
)
def test_mirrored_pages_get_their_urls_and_links_back(tmp_path, container, files, anchors):
    pages, log = read(CONTAINERS[container](tmp_path, files))
    assert {page.url: page.anchors for page in parse_pages(pages, jobs=1)} == anchors
    assert not log.losses()
    assert log.counts.total() == len(files) - len(anchors)


def test_the_folder_of_one_host_is_a_mirror_too(tmp_path):
    assert urls(read(write(tmp_path, HTTRACK) / "a.example")[0]) == sorted(HTTRACK_ANCHORS)


def test_links_reach_a_page_whose_name_wget_lengthened(tmp_path):
    links = '<a href="/Node.js">node</a> <a href="/own">own</a>'
    files = {"index.html": html("A", links), "Node.js.html": html("B"), "own": html("C"), "own.html": html("D")}
    pages = parse_pages(read(write(tmp_path / "a.example", files))[0], jobs=1)
    assert {page.title: page.anchors for page in pages} == {"A": (), "B": ("node",), "C": ("own",), "D": ()}


def test_a_crawl_named_for_its_site_is_not_taken_for_the_host(tmp_path):
    folder = write(tmp_path / "a.example", {"www.a.example/x.html": html("X")})
    assert urls(read(folder)[0]) == ["http://www.a.example/x.html"]


def test_a_comment_left_by_the_copy_of_another_site_is_not_the_url(tmp_path):
    assert urls(read(write(tmp_path, {"a.example/x.html": copied("theme.example/demo")}))[0]) == [
        "http://a.example/x.html"
    ]


def test_a_plain_folder_names_pages_by_path_and_reads_the_crawls_in_it(tmp_path, monkeypatch):
    files = {
        "a.html": html("A", '<a href="notes.old/b.html.gz">to b</a>'),
        "crawl.jsonl": b'{"url": "http://a.example/line", "html": "<p>"}',
        "crawl.warc": page_record("record"),
        "labels.xlsx": zipped({"sheet.html": html("Not a page")}),
        "notes.old/b.html.gz": gzip.compress(html("B")),
        "._a.html": b"\0\5\x16\7",
        ".git/c.html": html("C"),
    }
    monkeypatch.chdir(write(tmp_path / "site", files).parent)
    os.symlink(tmp_path / "site", "site/loop")
    os.mkfifo("site/pipe.html")
    pages, _ = read("site/")
    assert urls(pages) == [
        "site/a.html",
        "http://a.example/line",
        "http://a.example/record",
        "site/notes.old/b.html.gz",
    ]
    assert parse_pages(pages, jobs=1)[-1].anchors == ("to b",)
    assert len(source_files("site")) == 5


@pytest.mark.parametrize(
    "headers",
    [response(b"", content_type="text/html; charset=koi8-r"), b"Date: Mon\nContent-type: text/html;charset=koi8-r\n"],
)
def test_saved_http_headers_are_not_part_of_the_page(tmp_path, headers):
    [page], _ = read_bytes(tmp_path, headers + b"<h1>A")
    assert (page.html, page.charset) == (b"<h1>A", "koi8-r")


def test_text_that_only_looks_like_a_header_is_kept(tmp_path):
    text = b"Date: Monday\nPlace: room 4\n\n<p>Seminar"
    assert read_bytes(tmp_path, text, "a.html")[0][0].html == text


def test_no_member_of_an_archive_is_written_anywhere(tmp_path):
    files = {"../escaped.html": html("A"), f"{tmp_path}/absolute.html": html("B")}
    write(tmp_path / "in", {"a.tar": tarred(files), "a.zip": zipped(files)})
    assert len(read(tmp_path / "in")[0]) == 4
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["a.tar", "a.zip", "in"]


@pytest.mark.parametrize("kept", [1024, 1100, 1550])
def test_a_cut_off_tar_gives_the_pages_before_the_cut(tmp_path, kept):
    pages, log = read_bytes(tmp_path, tarred({"a.html": html("A"), "b.html": html("B")})[:kept], "cut.tar")
    assert [page.html for page in pages] == [html("A")]
    assert "cut.tar: it is cut off" in log.damage[-1]


def test_archives_nested_past_the_limit_are_refused(tmp_path):
    content = zipped({"a.html": html("A")})
    for _ in range(3):
        content = zipped({"a.zip": content})
    pages, log = read_bytes(tmp_path, content)
    assert not pages
    assert "limit" in log.damage[0]


@pytest.mark.parametrize("content", [page_record("x"), zipped({"a.example/x": html("X")})], ids=["warc", "zip"])
def test_any_format_can_come_on_standard_input(monkeypatch, content):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(content))))
    assert urls(read("-")[0]) == ["http://a.example/x"]


def test_a_file_name_in_no_encoding_still_gives_a_url_that_can_be_written(tmp_path):
    [page], _ = read(write(tmp_path, {os.fsdecode(b"caf\xe9.html"): html("A")}))
    assert page.url.encode().endswith(b"caf\\xe9.html")


def test_a_file_of_another_kind_is_named(tmp_path):
    pages, log = read_bytes(tmp_path, b"%PDF-1.4", "paper.pdf")
    assert not pages
    assert "paper.pdf" in log.losses()[0]


@pytest.mark.parametrize(("source", "remedy"), [("absent.warc", "Check the path"), ("https://a.example", "wget")])
def test_a_missing_source_is_refused_before_any_is_read(source, remedy):
    with pytest.raises(SourceError, match=remedy):
        read_pages("sample", source)


def test_what_may_be_a_crawl_is_counted_apart_when_it_is_passed_over(tmp_path):
    files = {"site.zip": zipped({"a.html": html("A")}), "crawl.json": b'{"url": "a", "html": ""}', "app.json": b"{}"}
    pages, log = read(write(tmp_path / "www.a.example", files))
    assert not pages and log.lines()[0].startswith("Skipped 2: archives and tables") and log.counts["not HTML"] == 1


def test_scrapys_xml_feed_is_not_one_page(tmp_path):
    feed = b'<?xml version="1.0"?><items><item><url>a</url><html>&lt;p&gt;A</html></item></items>'
    pages, log = read(write(tmp_path, {"feed.xml": feed}) / "feed.xml")
    assert not pages and "feed.xml" in log.losses()[0]
