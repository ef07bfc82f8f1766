import gzip
from itertools import islice

from warcio.archiveiterator import ArchiveIterator

from webssl import Page, SkipLog, parse_pages, read_pages
from webssl.output.tables import TableWriter
from webssl.sources.items import Keep
from webssl.sources.read import read_path

RECORD = (
    b"WARC/1.1\r\nWARC-Type: response\r\nWARC-Target-URI: http://a.example/\r\nX-Odd:  kept \r\n"
    b"Content-Length: 20\r\n\r\nHTTP/1.1 200 OK\r\n\r\nx\r\n\r\n"
)


def written(path, pages):
    writer = TableWriter(["url"], path)
    writer.write([[writer.encode([page.url], page) for page in pages]])
    with open(path, "rb") as file:
        return [
            (each.rec_type, each.rec_headers["WARC-Target-URI"], each.content_type, each.content_stream().read())
            for each in ArchiveIterator(file, check_digests="raise")
        ]


def test_a_record_keeps_its_bytes(tmp_path):
    records = written(tmp_path / "out.warc.gz", [Page("http://a.example/", "x", record=RECORD)] * 2)
    assert [record[0] for record in records] == ["warcinfo", "response", "response"]
    assert gzip.decompress((tmp_path / "out.warc.gz").read_bytes()).endswith(RECORD * 2)


def test_other_pages_become_records_that_read_back_the_same(tmp_path):
    pages = [
        Page("http://a.example/é", "<meta charset=latin1><title>Café</title>"),
        Page("http://a.example/koi", "<title>Кухня</title>".encode("koi8-r"), charset="koi8-r"),
        Page("my site/a\r\nWARC-Type: b.html", b"<title>Loose</title>"),
        Page("http://a.example/text", text="if a<b then é"),
    ]
    assert written(tmp_path / "out.warc.gz", pages)[1:] == [
        ("resource", pages[0].url, "text/html; charset=utf-8", pages[0].html.encode()),
        ("resource", pages[1].url, "text/html; charset=koi8-r", pages[1].html),
        ("resource", "my%20site/a%0D%0AWARC-Type:%20b.html", "text/html", pages[2].html),
        ("conversion", pages[3].url, "text/plain; charset=utf-8", pages[3].text.encode()),
    ]
    read = list(parse_pages(read_pages(tmp_path / "out.warc.gz")))
    assert [page.title for page in read[:3]] == ["Café", "Кухня", "Loose"] and read[3].text == pages[3].text


def test_a_real_archive_is_copied_record_for_record(tmp_path, data):
    def responses(path):
        with open(path, "rb") as file:
            records = (each for each in ArchiveIterator(file, no_record_parse=True) if each.rec_type != "warcinfo")
            return [(each.rec_headers.headers, each.raw_stream.read()) for each in islice(records, 20)]

    archive = data / "wcxb" / "pages-0.warc.gz"
    written(tmp_path / "out.warc.gz", islice(read_path(str(archive), SkipLog(), Keep(records=True)), 20))
    assert responses(tmp_path / "out.warc.gz") == responses(archive)


def test_no_pages_still_make_an_archive(tmp_path):
    assert [record[0] for record in written(tmp_path / "out.warc.gz", [])] == ["warcinfo"]
