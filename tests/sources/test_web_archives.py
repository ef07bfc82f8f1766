import bz2
import gzip
import lzma
import zipfile
import zlib
from types import SimpleNamespace

import brotlicffi
import pytest
import zstandard
from warcio import ArchiveIterator

from tests.crawls import arc, html, page_record, read, read_bytes, record, response, urls, zipped
from webssl import parse_pages, read_pages
from webssl.sources import limits
from webssl.sources.items import Keep
from webssl.sources.read import read_path

PAGE = html("One", "Many words. " * 50)
URL = "http://a.example/one"
RECORDS = [page_record(name) for name in ("one", "two", "three")]
URLS = [f"http://a.example/{name}" for name in ("one", "two", "three")]


def chunked(body):
    return b"".join(b"%04X;x=y\r\n%s\r\n" % (len(part), part) for part in (body[:20], body[20:])) + b"0\r\n\r\n"


PACKINGS = {
    "plain": b"".join(RECORDS),
    "gzip by record": b"".join(map(gzip.compress, RECORDS)),
    "gzip of the whole": gzip.compress(b"".join(RECORDS)),
    "gzip twice": gzip.compress(b"".join(map(gzip.compress, RECORDS))),
    "gzip and padding": b"".join(map(gzip.compress, RECORDS)) + bytes(512),
    "zstd": b"".join(map(zstandard.compress, RECORDS)),
    "bzip2": bz2.compress(b"".join(RECORDS)),
    "xz": lzma.compress(b"".join(RECORDS)),
    "arc": arc(["one", "two", "three"]),
    "wacz": zipped(
        {"datapackage.json": "{}", "pages/pages.jsonl": '{"url": "x"}', "archive/a.warc": b"".join(RECORDS)}
    ),
    "wacz of wacz": zipped({"datapackage.json": "{}", "a.wacz": zipped({"archive/a.warc": b"".join(RECORDS)})}),
    "gzip of a zip": gzip.compress(zipped({"a.warc": b"".join(RECORDS)})),
}


@pytest.mark.parametrize("packing", PACKINGS)
def test_archives_are_known_by_content(tmp_path, packing):
    pages, log = read_bytes(tmp_path, PACKINGS[packing], "misnamed.txt")
    assert urls(pages) == URLS
    assert pages[1].html == html("two")
    assert not log.losses()


BODIES = {
    "gzip": (gzip.compress(PAGE), "Content-Encoding: gzip"),
    "gzip with bytes after it": (gzip.compress(PAGE) + b"<!-- 0.2 s -->", "Content-Encoding: gzip"),
    "zlib": (zlib.compress(PAGE), "Content-Encoding: deflate"),
    "raw deflate": (zlib.compress(PAGE, wbits=-15), "Content-Encoding: deflate"),
    "brotli": (brotlicffi.compress(PAGE), "content-encoding: BR"),
    "zstd": (zstandard.compress(PAGE), "Content-Encoding: zstd"),
    "two codings": (brotlicffi.compress(gzip.compress(PAGE)), "Content-Encoding: gzip, br"),
    "capital Chunked": (chunked(PAGE), "Transfer-Encoding: Chunked"),
    "chunked gzip": (chunked(gzip.compress(PAGE)), "Transfer-Encoding: chunked\r\nContent-Encoding: gzip"),
    "says chunked": (PAGE, "Transfer-Encoding: chunked"),
    "says gzip": (PAGE, "Content-Encoding: gzip"),
    "says brotli": (PAGE, "Content-Encoding: br"),
    "says deflate, is gzip": (gzip.compress(PAGE), "Content-Encoding: deflate"),
    "says nothing, is gzip": (gzip.compress(PAGE), "Server: x"),
    "says nothing, is chunked": (chunked(PAGE), "Server: x"),
}


@pytest.mark.parametrize("case", BODIES)
def test_bodies_are_decoded_whatever_their_headers_say(tmp_path, case):
    pages, _ = read_bytes(tmp_path, record(URL, response(*BODIES[case])))
    assert [page.html for page in pages] == [PAGE]


def test_a_corrupt_body_is_named_and_the_run_goes_on(tmp_path):
    corrupt = record(URL, response(b"\x1f\x8b\x08" + b"\xff" * 40, "Content-Encoding: gzip"))
    pages, log = read_bytes(tmp_path, corrupt + RECORDS[1])
    assert urls(pages) == [URLS[1]]
    assert URL in log.losses()[0]


def test_what_is_not_a_page_is_counted_by_reason(tmp_path):
    records = [
        record(URL, b"GET /one HTTP/1.1\r\n\r\n", kind="request"),
        record(URL, response(PAGE, status="404 Not Found")),
        record(URL, response(b""), kind="revisit"),
        record(URL, response(PAGE[9:], "Content-Range: bytes 9-99/100", status="206 Partial Content")),
        record(URL, response(b"")),
        record(URL, response(b"\x89PNG", content_type="image/png")),
        record(URL, response(b"%PDF-1.4 served as HTML")),
        record(URL, response(b'{"html": 1}', content_type=None)),
        record("http://a.example/robots.txt", response(PAGE)),
        record(URL, PAGE, kind="from-the-future"),
        RECORDS[0],
        RECORDS[0],
    ]
    pages, log = read_bytes(tmp_path, b"".join(records))
    assert [page.html for page in pages] == [html("one")]
    assert log.counts.pop("not HTML") == 3
    assert list(log.counts.values()) == [1] * 8


def test_redirects_travel_with_the_pages_even_last_or_beside_a_repeat(tmp_path):
    def moved(name, kind="response"):
        return record(f"http://a.example/{name}", response(b"", "Location: /one", status="301 Moved"), kind=kind)

    pages, _ = read_bytes(tmp_path, moved("a") + RECORDS[0] + moved("b", "revisit") + RECORDS[0] + moved("c"))
    assert [page.redirects for page in pages] == [tuple((f"http://a.example/{name}", URL) for name in "abc")]


@pytest.mark.parametrize(
    "content",
    [
        record(f"<{URL}>", response(PAGE)),
        record(f"\r\n\t{URL}", response(PAGE)),
        record("=?utf-8?q?http://a.example/one?=", response(PAGE)),
        record(URL, response(PAGE)).replace(b"WARC-Type", b"warc-type").replace(b"Content-Length", b"CONTENT-LENGTH"),
        record(URL, PAGE, kind="resource", content_type="text/html"),
        record(URL, PAGE),
        record(URL, b"HTTP/1.1 100 Continue\r\n\r\n" + response(PAGE)),
        record(URL, b"HTTP/2 200\ncontent-type: TEXT/HTML\n\n" + PAGE),
        record(URL, response(PAGE, content_type=None)),
        record(URL, response(PAGE).replace(b"HTTP/1.1", b"HTTP")),
        record(URL, response(PAGE)[:99], "WARC-Record-ID: <urn:a>", "WARC-Segment-Number: 1")
        + record(
            URL,
            response(PAGE)[99:],
            "WARC-Segment-Origin-ID: <urn:a>",
            "WARC-Segment-Number: 2",
            f"WARC-Segment-Total-Length: {len(response(PAGE))}",
            kind="continuation",
        ),
    ],
    ids=range(11),
)
def test_forms_that_the_standard_allows(tmp_path, content):
    pages, _ = read_bytes(tmp_path, content)
    assert [(page.url, page.html) for page in pages] == [(URL, PAGE)]


def test_the_charset_is_passed_on_as_given(tmp_path):
    pages, _ = read_bytes(tmp_path, record(URL, response(PAGE, content_type='text/html; Charset="no-such"')))
    assert pages[0].charset == "no-such"


@pytest.mark.parametrize("pack", [bytes, gzip.compress, zstandard.compress])
def test_every_cut_in_a_record_gives_the_pages_before_it_and_says_so(tmp_path, pack):
    before, last = pack(RECORDS[0]) + pack(RECORDS[1]), pack(RECORDS[2])
    for kept in range(1, len(last) - 16, 7):
        pages, log = read_bytes(tmp_path, before + last[:kept], "cut.warc")
        assert urls(pages) == URLS[:2]
        assert "cut.warc: it is cut off" in log.damage[0]


@pytest.mark.parametrize("compression", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_a_cut_off_wacz_gives_the_pages_before_the_cut(tmp_path, compression):
    whole = zipped({"archive/a.warc": RECORDS[0] + RECORDS[1], "archive/b.warc": RECORDS[2]}, compression)
    pages, log = read_bytes(tmp_path, whole[: whole.index(b"archive/b.warc") + 60], "cut.wacz")
    assert urls(pages) == URLS[:2]
    assert "cut.wacz: it is cut off" in log.damage[-1]


@pytest.mark.parametrize("compression", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_so_does_one_that_was_written_to_a_pipe_and_has_no_sizes(tmp_path, compression):
    blocks = []
    pipe = SimpleNamespace(write=lambda block: blocks.append(bytes(block)) or len(block), flush=lambda: None)
    with zipfile.ZipFile(pipe, "w", compression) as archive:
        for number, content in enumerate(RECORDS):
            archive.writestr(f"archive/{number}.warc", content)
    whole = b"".join(blocks)
    pages, log = read_bytes(tmp_path, whole[: whole.index(b"archive/2.warc") + 60], "cut.wacz")
    assert urls(pages) == URLS[:2]
    assert not any("0.warc" in line for line in log.damage)


def test_a_record_that_fails_its_checksum_is_not_a_page(tmp_path):
    altered = gzip.compress(RECORDS[1], compresslevel=0).replace(b"Some", b"Same")
    pages, log = read_bytes(tmp_path, gzip.compress(RECORDS[0]) + altered)
    assert urls(pages) == URLS[:1]
    assert "corrupt" in log.damage[0]


def test_damage_warns_a_python_caller_and_later_sources_are_read(tmp_path):
    (tmp_path / "cut.warc").write_bytes(RECORDS[0][:-30])
    (tmp_path / "sound.warc").write_bytes(RECORDS[1])
    with pytest.warns(UserWarning, match="cut.warc"):
        assert urls(read_pages([tmp_path / "cut.warc", tmp_path / "sound.warc"])) == [URLS[1]]


@pytest.mark.parametrize("coding", ["identity", "gzip", "br", "zstd", "deflate"])
def test_a_page_past_the_limit_is_named_and_the_others_are_read(tmp_path, monkeypatch, coding):
    monkeypatch.setattr(limits, "PAGE_BYTES", 10_000)
    packers = {"gzip": gzip.compress, "br": brotlicffi.compress, "zstd": zstandard.compress, "deflate": zlib.compress}
    body = packers.get(coding, bytes)(html("Big", "a " * 50_000))
    pages, log = read_bytes(tmp_path, record(URL, response(body, f"Content-Encoding: {coding}")) + RECORDS[1])
    assert urls(pages) == [URLS[1]]
    assert log.examples == {limits.TOO_LARGE: [URL]}


def test_real_pages_agree_with_warcio(data):
    path = sorted((data / "wcxb").glob("*.warc.gz"))[0]
    with open(path, "rb") as file:
        expected = [(one.rec_headers["WARC-Target-URI"], one.content_stream().read()) for one in ArchiveIterator(file)]
    assert [(page.url, page.html) for page in read(path)[0]] == expected


def test_a_wet_record_is_a_page_of_plain_text(tmp_path):
    def converted(text, content_type):
        return record(URL + content_type[-1], text, kind="conversion", content_type=content_type)

    text = "if a<b then café"
    records = [converted(text.encode(), "text/plain"), converted(text.encode("latin-1"), "text/plain; charset=latin-1")]
    pages, _ = read_bytes(tmp_path, b"".join([*records, converted(b"\x89PNG", "image/png")]))
    assert [(page.html, page.text) for page in pages] == [("", text)] * 2


@pytest.mark.parametrize("pack", [bytes, zstandard.compress])
def test_zstandard_may_begin_with_its_dictionary(tmp_path, pack):
    dictionary = zstandard.train_dictionary(1000, [page_record(number) for number in range(200)])
    stored, compressor = pack(dictionary.as_bytes()), zstandard.ZstdCompressor(dict_data=dictionary)
    frames = [b"\x5d\x2a\x4d\x18" + len(stored).to_bytes(4, "little") + stored, *map(compressor.compress, RECORDS)]
    frames.insert(2, b"\x50\x2a\x4d\x18\x01\0\0\0x")
    pages, log = read_bytes(tmp_path, b"".join(frames))
    assert urls(pages) == URLS and not log.lines()


@pytest.mark.parametrize(
    "reference", [f"WARC-Refers-To-Target-URI: <{URL}>", "WARC-Refers-To: <urn:a>", "WARC-Payload-Digest: sha1:A"]
)
def test_links_to_a_revisit_reach_its_original(tmp_path, reference):
    records = [
        record(URL, response(PAGE), "WARC-Record-ID: <urn:a>", "WARC-Payload-Digest: sha1:A"),
        record("http://a.example/", response(b'<a href="again">To it</a> <a href="gone">Not to it</a>')),
        record("http://a.example/again", response(b""), reference, kind="revisit"),
        record("http://a.example/gone", response(b"", status="404 Not Found"), reference, kind="revisit"),
    ]
    pages = parse_pages(read_bytes(tmp_path, b"".join(records))[0], jobs=1)
    assert [page.anchors for page in pages] == [("To it",), ()]


def test_a_page_carries_its_record_byte_for_byte_if_asked(tmp_path):
    records = [record(f"<{URL}>", response(*BODIES["chunked gzip"]), "x-Odd:  a\r\n\tb"), RECORDS[1]]
    request = record(URL, b"GET / HTTP/1.1\r\n\r\n", kind="request")
    pages, log = read_bytes(tmp_path, gzip.compress(request.join(records)))
    assert [page.record for page in pages] == [None, None]
    kept = list(read_path(str(tmp_path / "crawl"), log, Keep(records=True)))
    assert [page.record for page in kept] == records and kept[0].html == PAGE
