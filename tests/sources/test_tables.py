"""Parquet, CSV and DataFrames, and the shapes of rows that crawlers write."""

import csv
import gzip
import io
import json

import pandas
import pyarrow
import pytest
from hypothesis import given, strategies
from pyarrow import parquet

from tests.crawls import html, read, read_bytes, urls, write, zipped
from webssl import Page
from webssl.errors import SourceError
from webssl.records import SkipLog
from webssl.sources.dataframe import read_dataframe
from webssl.sources.items import Keep
from webssl.sources.read import holds_pages, read_path

URL = "https://a.example/1"
ROWS = [
    {"id": 1, "text": 'if a<b then\n"café", <b>or</b> not', "url": URL, "language": "en"},
    {"id": 2, "text": "two; three " * 20_000 + ".", "url": "https://a.example/2", "language": "de"},
]
PAGES = [Page(row["url"], text=row["text"]) for row in ROWS]


def as_csv(rows, **dialect):
    text = io.StringIO()
    writer = csv.DictWriter(text, rows[0], **dialect)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def as_parquet(rows, **options):
    data = io.BytesIO()
    parquet.write_table(pyarrow.Table.from_pylist(rows), data, **options)
    return data.getvalue()


def as_jsonl(rows):
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


TABLES = {
    "csv": as_csv(ROWS).encode(),
    "csv.gz": gzip.compress(as_csv(ROWS).encode()),
    "tsv": as_csv(ROWS, delimiter="\t").encode(),
    "semicolons from Excel": ("sep=;\r\n" + as_csv(ROWS, delimiter=";")).encode("windows-1252"),
    "byte order mark": as_csv(ROWS, quoting=csv.QUOTE_ALL).encode("utf-8-sig"),
    "UTF-16": as_csv(ROWS, delimiter="\t").encode("utf-16"),
    "title and empty rows": ("My crawl\n\n" + as_csv(ROWS).replace("url", "URL", 1) + ",,,\n").encode(),
    "carriage returns": as_csv(ROWS, lineterminator="\r", quoting=csv.QUOTE_ALL).encode(),
    "two files joined": (as_csv(ROWS[:1]) + as_csv(ROWS[1:])).encode(),
    "parquet": as_parquet(ROWS, row_group_size=1),
    "parquet.gz": gzip.compress(as_parquet(ROWS)),
    "parquet in a zip": zipped({"part-0.parquet": as_parquet(ROWS)}),
    "jsonl": as_jsonl(ROWS),
}


@pytest.mark.parametrize("form", TABLES)
def test_each_kind_of_table_gives_the_same_pages_and_the_cells_asked_for(tmp_path, form):
    pages, log = read_bytes(tmp_path, TABLES[form])
    assert pages == PAGES
    assert not log.counts and not log.damage
    assert bool(log.notes) == (form == "semicolons from Excel")
    kept = read_path(str(tmp_path / "crawl"), log, Keep(columns=("language", "absent")))
    assert [page.columns for page in kept] == [{"language": "en"}, {"language": "de"}]


@given(
    strategies.lists(strategies.text('ab "\t,;\n<é', min_size=1).map(lambda text: f"x{text}x"), min_size=1),
    strategies.sampled_from(",;\t"),
)
def test_any_text_comes_back_from_csv(tmp_path_factory, texts, delimiter):
    rows = [{"url": str(number), "text": text} for number, text in enumerate(texts)]
    pages, _ = read_bytes(tmp_path_factory.getbasetemp(), as_csv(rows, delimiter=delimiter).encode())
    assert [page.text for page in pages] == texts


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1251", "Первый паром отходит от северного причала в шесть утра"),
        ("cp932", "図書館は月曜日に休みです。ソフトの表示"),
    ],
)
def test_csv_in_a_local_code_page_is_read_and_pointed_out(tmp_path, encoding, text):
    pages, log = read_bytes(tmp_path, as_csv([ROWS[1], ROWS[0] | {"text": text}]).encode(encoding))
    assert pages[1].text == text and "not UTF-8" in log.lines()[0]


def test_a_tsv_that_quotes_nothing_keeps_its_quotes(tmp_path):
    texts = ['"Stop," she said', 'a 5" disk', '"unclosed', "plain", '"again']
    content = "url\ttext\n" + "".join(f"{number}\t{text}\n" for number, text in enumerate(texts))
    assert [page.text for page in read_bytes(tmp_path, content.encode())[0]] == texts


def test_bad_rows_and_a_cut_are_named_by_line(tmp_path):
    pages, log = read_bytes(tmp_path, b'url,text\na,"two\nlines"\nb,one, too many\nc,\nd,good\ne,"cut of', "a.csv")
    assert urls(pages) == ["a", "d"]
    assert "line 7" in log.damage[0]
    assert [name[-6:] for names in log.examples.values() for name in names] == ["line 4", "line 5"]


def test_a_missing_cell_in_parquet_is_named_by_row_and_bytes_stay_bytes(tmp_path):
    rows = [{"url": "a", "html": b"<p>\xe9"}, {"url": "b", "html": None}]
    pages, log = read_bytes(tmp_path, as_parquet(rows, row_group_size=1))
    assert pages == [Page("a", b"<p>\xe9")]
    assert "crawl row 2" in log.losses()[0]


def test_a_cut_off_parquet_file_is_damaged(tmp_path):
    assert "cut off" in read_bytes(tmp_path, as_parquet(ROWS)[:-20])[1].damage[0]


@pytest.mark.parametrize("name", ["a.csv", "a.parquet"])
def test_a_named_table_without_pages_says_which_columns_it_lacks(tmp_path, name):
    rows = [{"url": URL, "label": "job"}]
    pages, log = read_bytes(tmp_path, as_csv(rows).encode() if "csv" in name else as_parquet(rows), name)
    assert not pages and '"html" or "text"' in log.losses()[0]


HTML, TEXT = Page(URL, "<p>A"), Page(URL, text="A <b>")
FIRECRAWL = {"markdown": "A", "html": "cleaned", "rawHtml": "<p>A", "metadata": {"url": "final", "sourceURL": URL}}
SHAPES = {
    "Firecrawl's crawl": ({"success": True, "status": "completed", "data": [FIRECRAWL]}, HTML),
    "Firecrawl's scrape": ({"success": True, "data": FIRECRAWL}, HTML),
    "Firecrawl's Python": ({"markdown": "A <b>", "html": None, "metadata": {"source_url": URL}}, TEXT),
    "Crawl4AI, redirected": ({"url": URL, "html": "<p>A", "success": True, "status_code": 301}, HTML),
    "Scrapy's loader": ({"url": [URL], "html": ["<p>A"], "status": [200]}, HTML),
    "pieces of text": ({"url": [URL], "text": ["A", "B"], "title": ["T"]}, Page(URL, text="A\nB", title="T")),
    "a body of HTML": ({"url": URL, "body": "<p>A"}, HTML),
    "a body of text": ({"url": URL, "content": "A <b>"}, TEXT),
    "text that looks like HTML": ({"url": URL, "html": "", "text": "<p>A"}, Page(URL, text="<p>A")),
    "datatrove": ({"text": "A <b>", "id": "7", "metadata": {"url": URL}}, TEXT),
    "a status of another kind": ({"url": URL, "html": "<p>A", "status": "published", "error": "slow"}, HTML),
}


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("shape", SHAPES)
def test_what_crawlers_write(tmp_path, shape, indent):
    record, page = SHAPES[shape]
    pages, log = read_bytes(tmp_path, json.dumps(record, indent=indent).encode())
    assert pages == [page] and not log.lines()


@pytest.mark.parametrize(
    "failure",
    [
        {"status": 404},
        {"status": "503 Service Unavailable"},
        {"statusCode": 302},
        {"success": False, "status_code": None},
        {"success": True, "status_code": 302, "redirected_status_code": 429},
        {"metadata": {"statusCode": 500}},
        {"crawl": {"httpStatusCode": 403}},
        {"html": None, "error": "timeout"},
    ],
    ids=str,
)
def test_a_failed_fetch_gives_way_to_its_retry(tmp_path, failure):
    folder = write(
        tmp_path, {"a.jsonl": as_jsonl([{"url": URL, "html": "No"} | failure, {"url": URL, "html": "<p>A"}])}
    )
    pages, log = read(folder)
    assert pages == [HTML] and log.counts == {"failed fetches": 1}


BESIDE = {
    "labels": {"url": URL, "label": "job"},
    "doccano": {"url": URL, "text": "quoted", "label": "job"},
    "predictions": {"url": URL, "label": "job", "confidence": 0.9},
    "predictions with html": {"url": URL, "label": "job", "confidence": 0.9, "html": "<html><p>quoted"},
    "pages": {"url": URL, "title": "T", "text": "quoted", "anchors": "to it"},
}


@pytest.mark.parametrize("table", BESIDE)
def test_labels_and_results_in_a_crawl_folder_are_not_pages(tmp_path, table):
    rows = [BESIDE[table]]
    files = {"a.csv": as_csv(rows).encode(), "a.jsonl": as_jsonl(rows), "a.parquet": as_parquet(rows)}
    pages, log = read(write(tmp_path, files | {"z.csv": as_csv(ROWS).encode()}))
    assert pages == PAGES
    assert list(log.counts.values()) == [3] and not log.damage
    assert [holds_pages(tmp_path / name) for name in [*files, "z.csv"]] == [False, False, False, True]


def test_a_crawls_first_line_need_not_be_a_page(tmp_path):
    files = {
        "a.jsonl": as_jsonl([{"began": "Monday"}, ROWS[0]]),
        "b.jsonl": as_jsonl([{"url": "x", "label": "job", "error": "timeout"}, ROWS[1]]),
        "package.json": b'{"dependencies": {"markdown": "0.5"}}',
    }
    pages, log = read(write(tmp_path, files))
    assert pages == PAGES and "package.json" not in str(log.lines())


def test_a_sites_own_tables_are_not_pages(tmp_path):
    files = {"a.example/a.csv": TABLES["csv"], "search.json": json.dumps(ROWS).encode(), "a.example/x": html("X")}
    pages, log = read(write(tmp_path, files))
    assert urls(pages) == ["http://a.example/x"] and "name it as a source" in log.lines()[0]


@pytest.mark.parametrize("ending", ["jsonl", "csv", "parquet"])
def test_what_the_pages_command_writes_is_read_back(tmp_path, webssl, ending):
    rows = [
        {"url": URL, "html": "<title>=One</title><p>-1 if a&lt;b", "anchors": ["first", "+ second"]},
        {"url": "https://a.example/2", "text": "<b>two</b>"},
    ]
    write(tmp_path, {"crawl.jsonl": as_jsonl(rows)})
    webssl("pages", "crawl.jsonl", "-o", f"out.{ending}")
    first, second = read(tmp_path / f"out.{ending}")[0]
    assert first == Page(URL, anchors=("first", "+ second"), text="-1 if a<b", title="=One")
    assert second.text == "<b>two</b>" and not second.anchors


@pytest.mark.parametrize(
    "change", [pandas.DataFrame.copy, pandas.DataFrame.convert_dtypes, lambda f: f.set_index("url")]
)
def test_a_dataframe_gives_a_page_for_each_row(change):
    frame = change(pandas.DataFrame([*ROWS, {"url": URL, "html": "<p>A"}]))
    assert list(read_dataframe(frame)) == [*PAGES, HTML]
    kept = read_dataframe(frame, Keep(columns=("language",)))
    assert [page.columns["language"] for page in kept] == ["en", "de", None]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"url": ["a", "b"], "html": ["<p>", float("nan")]}, 'missing value under "html" in row y'),
        ({"url": [pandas.NA, "b"], "text": ["A", "B"]}, 'missing value under "url" in row x'),
        ({"url": ["a", "b"], "text": ["A", 7]}, "Row y"),
        ({"url": ["a", "b"], "words": ["A", "B"]}, "It has: url, words"),
    ],
)
def test_a_dataframe_with_a_gap_is_refused_at_once(columns, message):
    with pytest.raises(SourceError, match=message):
        read_dataframe(pandas.DataFrame(columns, index=["x", "y"]))


def test_one_wall_under_many_urls_is_pointed_out(tmp_path):
    rows = [
        {"url": f"{kind}{n}", "html": f"<p>{kind}"} for kind, times in (("few", 4), ("wall", 7)) for n in range(times)
    ]
    log = SkipLog()
    assert len(list(read_path(str(write(tmp_path, {"a": as_jsonl(rows + rows[:4])}) / "a"), log))) == 15
    [line] = log.lines()
    assert line.startswith("Kept 7: ") and "wall0" in line
