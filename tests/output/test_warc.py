import gzip

from warcio.archiveiterator import ArchiveIterator

from webssl import Page, parse_pages, read_pages
from webssl.output.tables import TableWriter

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
    assert [page.title for page in parse_pages(read_pages(tmp_path / "out.warc.gz"))][:3] == ["Café", "Кухня", "Loose"]


def test_no_pages_still_make_an_archive(tmp_path):
    assert [record[0] for record in written(tmp_path / "out.warc.gz", [])] == ["warcinfo"]
