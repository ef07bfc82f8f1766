import csv
import datetime
import decimal
import gzip
import io
import json
import pickle
import sys
from pathlib import Path

import pytest
from hypothesis import given, strategies
from pyarrow import parquet

from webssl.errors import OutputError
from webssl.output.tables import TableWriter, escaped, printable, unescaped, write_table

COLUMNS = ("url", "label", "confidence", "anchors")
# The first thousand rows hide the types of two columns.
ROWS = [("http://a.example/é", None, 0.5, ())] * 1500 + [("http://a.example/a,b", "-1", 1.0, ("x", "y"))]
RECORDS = [dict(zip(COLUMNS, (*row[:3], list(row[3])), strict=True)) for row in ROWS]


def test_each_format_reads_back_with_another_reader(tmp_path):
    for name in ("out.CSV", "out.jsonl", "out.parquet"):
        write_table(COLUMNS, iter(ROWS), tmp_path / name)
    assert parquet.read_table(tmp_path / "out.parquet").to_pylist() == RECORDS
    assert list(map(json.loads, (tmp_path / "out.jsonl").read_bytes().splitlines())) == RECORDS
    rows = list(csv.reader((tmp_path / "out.CSV").read_text("utf-8").splitlines()))
    assert rows[:2] == [list(COLUMNS), ["http://a.example/é", "", "0.5", ""]]
    assert rows[-1] == ["http://a.example/a,b", "-1", "1.0", "x | y"]


def test_a_table_of_no_rows_still_has_its_columns(tmp_path):
    write_table(COLUMNS, [], tmp_path / "out.parquet")
    assert parquet.read_table(tmp_path / "out.parquet").column_names == list(COLUMNS)


@pytest.mark.parametrize("text", ["=1+1", "+cmd|x", "-2+3", "@SUM(A1)", "\t=1", " =1"])
def test_text_from_a_page_is_no_formula(capsys, text):
    write_table(("url", "title", "anchors"), [(text, text, (text,))], None)
    assert list(csv.reader(io.StringIO(capsys.readouterr().out)))[1] == [f"'{text}"] * 3


@given(strategies.text("'=-+@ 1.a"))
def test_escaping_can_be_undone(text):
    assert unescaped(escaped(text)) == text


@pytest.mark.parametrize("terminal", [True, False])
def test_text_from_a_page_is_no_terminal_code(capsys, monkeypatch, terminal):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: terminal)
    write_table(("url", "title"), [("a", "\x1b]0;owned\x07\x9b2J[bold]x")], None)
    shown = capsys.readouterr().out
    assert "\ufffd]0;owned\ufffd\ufffd2J[bold]x" in shown
    assert ("url,title" in shown) != terminal


def test_a_message_is_one_line():
    assert printable("a\r\nb\u202ec\udce9") == "a  b\ufffdc\ufffd"


@pytest.mark.parametrize("name", ["out.xls", "out.warc.gz", "out.parquet.gz", "absent/out.csv"])
def test_a_bad_path_is_refused_before_any_row_is_made(tmp_path, name):
    rows = iter(ROWS)
    with pytest.raises(OutputError, match=name):
        write_table(COLUMNS, rows, tmp_path / name)
    assert len(list(rows)) == len(ROWS)


@pytest.mark.parametrize("name", ["out.csv", "out.jsonl.gz", "out.parquet", "out.xlsx"])
def test_an_interrupt_leaves_the_old_file(tmp_path, name):
    def interrupted():
        yield from ROWS
        raise KeyboardInterrupt

    (tmp_path / name).write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_table(COLUMNS, interrupted(), tmp_path / name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("name", ["out.csv", "out.2027.JSONL"])
def test_a_packed_file_holds_the_plain_one_and_no_time(tmp_path, name):
    for ending in ("", ".gz"):
        write_table(COLUMNS, ROWS, tmp_path / (name + ending))
    packed = (tmp_path / f"{name}.gz").read_bytes()
    assert gzip.decompress(packed) == (tmp_path / name).read_bytes() and packed[3:8] == bytes(5)


@given(strategies.lists(strategies.text('a,"\n\t é;').map("x".__add__) | strategies.just(""), min_size=2))
def test_a_line_of_csv_is_what_the_csv_module_writes(cells):
    expected = io.StringIO()
    csv.writer(expected, lineterminator="\n").writerow(cells)
    assert TableWriter(["title"] * len(cells), Path("out.csv")).encode(cells).decode() == expected.getvalue()


@pytest.mark.parametrize(
    ("cell", "in_csv", "in_json"),
    [
        ({"a": 0.25, "б": 0.75}, '{"a":0.25,"б":0.75}', {"a": 0.25, "б": 0.75}),
        ([1, None], "[1,null]", [1, None]),
        (datetime.datetime(2020, 1, 2, 3, 4), "2020-01-02T03:04:00", "2020-01-02T03:04:00"),
        (decimal.Decimal("-1.10"), "-1.10", "-1.10"),
        (b"\xff\x00", "/wA=", "/wA="),
        (2**70, str(2**70), 2**70),
        ("half \ud83d", "half ?", "half ?"),
    ],
)
def test_any_value_can_be_a_cell(tmp_path, cell, in_csv, in_json):
    for name in ("out.csv", "out.jsonl", "out.parquet", "out.xlsx"):
        write_table(("url", "more"), [("a", cell)], tmp_path / name)
    assert list(csv.reader((tmp_path / "out.csv").read_text("utf-8").splitlines()))[1] == ["a", in_csv]
    assert json.loads((tmp_path / "out.jsonl").read_bytes())["more"] == in_json
    assert parquet.read_table(tmp_path / "out.parquet")["more"][0].as_py() in (cell, in_csv)


@pytest.mark.parametrize("terminal", [True, False])
def test_each_batch_is_out_before_the_next_is_asked_for(monkeypatch, terminal):
    received = io.BytesIO()
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BufferedWriter(received), "utf-8"))
    monkeypatch.setattr(sys.stdout, "isatty", lambda: terminal)
    writer = TableWriter(("url", "label"), None)
    in_a_worker = pickle.loads(pickle.dumps(writer.encode))

    def batches():
        for name in ("first", "second"):
            yield []
            yield [in_a_worker((name, "x"))]
            assert name.encode() in received.getvalue()

    writer.write(batches())
    assert received.getvalue().count(b"label") == 1 and b"second" in received.getvalue()
