"""Whatever a reader is fed, the result is pages, labels or one of our own errors."""

import gzip
import json
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given, strategies

from tests.crawls import html, read_bytes, record, response, tarred, zipped
from tests.labels.test_labels import SAVED
from tests.sources.test_folders import HTTRACK, WGET
from tests.sources.test_saved_pages import COLLECTIONS, RESPONSES, TEXTS, mhtml
from tests.sources.test_tables import FIRECRAWL, as_parquet
from tests.sources.test_web_archives import BODIES, PACKINGS
from webssl import read_labels
from webssl.errors import LabelsError
from webssl.labels.matching import match_labels
from webssl.labels.read import read_label_rows

CRAWLS = PACKINGS | {
    "bodies": b"".join(record(f"http://a.example/{n}", response(*body)) for n, body in enumerate(BODIES.values())),
    "tar": tarred(HTTRACK).rstrip(b"\0"),
    "tar.gz": gzip.compress(tarred(WGET), mtime=0),
    "zip": zipped(HTTRACK, zipfile.ZIP_STORED),
    "jsonl": json.dumps({"url": "a", "html": "Server: x\nDate: y\n\n<p>", "anchors": ["b"]}).encode(),
    "html": response(html("A")),
    "csv": b'url,text,anchors\na,"one\ntwo",b | c\nd,three,\n',
    "parquet": as_parquet([{"url": "a", "text": "one", "anchors": ["b"]}]),
    "firecrawl": json.dumps({"data": [FIRECRAWL]}, indent=1).encode(),
    "mhtml": mhtml(),
    "rendered warc": RESPONSES + TEXTS,
    "rendered wacz": zipped(COLLECTIONS["text in the lists"] | {"archive/a": RESPONSES}, zipfile.ZIP_STORED),
    "nothing": b"",
}
EDITS = strategies.lists(
    strategies.tuples(
        strategies.floats(0, 1),
        strategies.sampled_from([0, 1, 4, 50, 10**6]),
        strategies.binary(max_size=8) | strategies.sampled_from([b"\n", b'"', b"-", b"9" * 30, b"\xff" * 4, b"["]),
    ),
    min_size=1,
    max_size=4,
)


def edited(content, edits):
    """Each edit replaces some bytes, or cuts the file off."""
    for place, removed, added in edits:
        start = int(place * len(content))
        content = content[:start] + added + content[start + removed :]
    return content


@pytest.mark.parametrize("kind", CRAWLS)
@given(edits=EDITS)
def test_a_mangled_crawl_gives_pages_and_a_log(tmp_path_factory, kind, edits):
    pages, log = read_bytes(tmp_path_factory.getbasetemp(), edited(CRAWLS[kind], edits))
    assert all(page.url.encode() and isinstance(page.html, str | bytes) for page in pages)
    assert all(isinstance(line, str) for line in log.lines())


@pytest.mark.parametrize("form", ["semicolons", "Excel's Unicode text", "other columns", "no header", "workbook"])
@given(edits=EDITS)
def test_mangled_labels_give_labels_or_our_error(tmp_path_factory, form, edits):
    path = tmp_path_factory.getbasetemp() / "labels"
    path.write_bytes(edited(SAVED[form].encode() if isinstance(SAVED[form], str) else SAVED[form], edits))
    with suppress(LabelsError):
        assert all(url and label for url, label in read_labels(path).items())
        match_labels(read_label_rows([path]), [("http://a.example/c", "c.html")])
