import csv
import io
import json
import sys

import pytest
from hypothesis import given, strategies
from pyarrow import parquet

from webssl.errors import OutputError
from webssl.output.tables import escaped, printable, unescaped, write_table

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


@pytest.mark.parametrize("name", ["out.xlsx", "absent/out.csv"])
def test_a_bad_path_is_refused_before_any_row_is_made(tmp_path, name):
    rows = iter(ROWS)
    with pytest.raises(OutputError, match=name):
        write_table(COLUMNS, rows, tmp_path / name)
    assert len(list(rows)) == len(ROWS)


@pytest.mark.parametrize("name", ["out.csv", "out.jsonl", "out.parquet"])
def test_an_interrupt_leaves_the_old_file(tmp_path, name):
    def interrupted():
        yield from ROWS
        raise KeyboardInterrupt

    (tmp_path / name).write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_table(COLUMNS, interrupted(), tmp_path / name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
