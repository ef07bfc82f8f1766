import csv
import datetime
import shutil
import subprocess

import openpyxl
import pytest

from webssl import read_labels
from webssl.output.tables import write_table

TEXTS = ["=1+1", "+cmd|x", "@A1", "#N/A", "007", "1e5", "Кухня 😀", " a\nb ", "<b>&amp;", "My_x0020_Site_x0041_x0042_"]


def cells(path):
    return [list(sheet.values) for sheet in openpyxl.load_workbook(path)]


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_a_spreadsheet_shows_text_as_it_was(tmp_path):
    write_table(("title", "number"), [(text, 0.5) for text in TEXTS], tmp_path / "out.xlsx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    as_utf8 = "csv:Text - txt - csv (StarCalc):44,34,76"
    subprocess.run(["soffice", profile, "--headless", "--convert-to", as_utf8, "out.xlsx"], cwd=tmp_path, check=True)
    with open(tmp_path / "out.csv", encoding="utf-8", newline="") as file:
        assert [row["title"] for row in csv.DictReader(file)] == TEXTS


def test_values_are_typed_where_excel_holds_them_exactly(tmp_path):
    day, aware = datetime.datetime(2020, 1, 2), datetime.datetime(2020, 1, 2, tzinfo=datetime.UTC)
    row = [0.5, 7, True, None, day, aware, 10**17 + 1, float("nan"), "a\x00\ufffe\ud800", *TEXTS]
    write_table([str(number) for number in range(len(row))], [row], tmp_path / "out.xlsx")
    as_text = [aware.isoformat(), "100000000000000001", "nan", "a\ufffd\ufffd\ufffd"]
    assert list(cells(tmp_path / "out.xlsx")[0][1]) == [*row[:5], *as_text, *TEXTS]


def test_a_long_cell_is_cut_and_told_of(tmp_path):
    with pytest.warns(UserWarning, match="32,767 characters: 2"):
        write_table(["text"], [["a" * 32_767], ["b" * 32_768], ["😀" * 20_000]], tmp_path / "out.xlsx")
    assert [len(row[0]) for row in cells(tmp_path / "out.xlsx")[0][1:]] == [32_767, 32_767, 16_383]


def test_a_long_table_goes_on_in_further_sheets(tmp_path, monkeypatch):
    monkeypatch.setattr("webssl.output.xlsx.ROWS_A_SHEET", 3)
    labels = {f"http://a.example/My_x0020_{number}": "+ve" for number in range(6)}
    with pytest.warns(UserWarning, match="over 3 sheets"):
        write_table(("url", "label"), labels.items(), tmp_path / "out.xlsx")
    assert list(map(len, cells(tmp_path / "out.xlsx"))) == [3, 3, 3]
    assert read_labels(tmp_path / "out.xlsx") == labels
