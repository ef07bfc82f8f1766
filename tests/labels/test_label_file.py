"""Labels go into the user's own file, and nothing else in it changes."""

import contextlib
import csv
import gzip
import subprocess
import sys

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.chart import BarChart
from openpyxl.styles import Font

from webssl.errors import LabelsError
from webssl.labels.file import LabelFile, check_label_file
from webssl.labels.read import read_labels

A, B, C = (f"http://example.edu/{name}" for name in "abc")
PAGES = [(A, None), (B, None), (C, None)]


def opened(path, pages=PAGES):
    check_label_file(path)
    return LabelFile(path, pages)


@pytest.mark.parametrize("name", ["new.csv", "new.tsv", "new.xlsx"])
def test_a_missing_file_is_created(tmp_path, name):
    opened(tmp_path / name).update({A: "007"})
    assert read_labels(tmp_path / name) == {A: "007"}


@pytest.mark.parametrize("content", ["", "\n\n", "\ufeff"])
def test_an_empty_file_gets_a_header(tmp_path, content):
    (path := tmp_path / "labels.csv").write_text(content, "utf-8")
    opened(path).update({A: "course"})
    assert path.read_text() == f"url,label\n{A},course\n"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "windows-1252"])
def test_only_the_labelled_rows_change(tmp_path, encoding, delimiter, newline):
    def saved(*rows):
        above = [
            "My labels",
            "",
            "Note|Label|URL",
            f'"two{newline}lines, é"|"Café"|"{A}"',
            "old|x|http://gone.example/",
        ]
        return newline.join([*above, *rows, ""]).replace("|", delimiter).encode(encoding)

    (path := tmp_path / "labels.csv").write_bytes(before := saved("to do||example.edu/b/"))
    file = opened(path)
    assert [row.url for row in file.unmatched] == ["http://gone.example/"]
    file.update({B: "thé"})
    file.update({C: "Café"})
    assert path.read_bytes() == saved("to do|thé|example.edu/b/", f"|Café|{C}")
    assert file.labels == {A: "Café", B: "thé", C: "Café"}
    file.update({C: ""})
    file.update({B: ""})
    assert path.read_bytes() == before


def test_a_file_with_no_header_and_no_last_newline(tmp_path):
    (path := tmp_path / "labels.csv").write_text(f"course;{A}")
    opened(path).update({B: "staff"})
    assert path.read_text() == f"course;{A}\nstaff;{B}\n"


def test_a_file_in_an_unknown_encoding_is_never_converted(tmp_path):
    (path := tmp_path / "labels.csv").write_bytes(before := f"url,label\n{A},новости\n".encode("windows-1251"))
    with pytest.raises(LabelsError, match="Save it as CSV UTF-8"):
        opened(path).update({B: "café"})
    assert path.read_bytes() == before


@pytest.mark.parametrize("delimiter", ",;\t|")
def test_the_other_cells_of_a_row_stay_as_typed(tmp_path, delimiter):
    typed = f'title~url~label~note\n"Hamlet" reviewed~ {A}~LABEL~ "a~""b""\nc"~\n'.replace("~", delimiter)
    (path := tmp_path / "labels.csv").write_text(typed.replace("LABEL", ""))
    opened(path).update({A: "play"})
    assert path.read_text() == typed.replace("LABEL", "play")


def test_a_row_with_too_many_cells_is_left_alone(tmp_path):
    (path := tmp_path / "labels.csv").write_text(before := f"url,label\n{A},,not sure\n")
    opened(path).update({A: "course"})
    assert path.read_text() == f"{before}{A},course\n"


def test_every_row_of_a_page_and_of_a_class_changes(tmp_path):
    (path := tmp_path / "labels.csv").write_text(f"url,label\n{A},x\n{A}#top,X\n{B},X \nhttp://gone.example,x\n")
    file = opened(path)
    file.update({A: "y"})
    file.update({url: "z" for url, name in file.all_labels().items() if name == "x"})
    assert path.read_text() == f"url,label\n{A},y\n{A}#top,y\n{B},z\nhttp://gone.example,z\n"


def test_an_outside_edit_is_kept(tmp_path):
    file = opened(path := tmp_path / "labels.csv")
    file.update({A: "course"})
    path.write_text(f"note;url;label\nsure;{A};course\n;{B};staff\n")
    file.update({C: "course"})
    file.update({A: ""})
    assert path.read_text() == f"note;url;label\nsure;{A};\n;{B};staff\n;{C};course\n"


def test_a_file_broken_outside_is_not_written_over(tmp_path):
    file = opened(path := tmp_path / "labels.csv")
    path.write_text(broken := f"url,label\n{A},course\n{A},staff\n")
    with pytest.raises(LabelsError, match="line 2 and"):
        file.update({B: "course"})
    assert path.read_text() == broken


def test_a_name_is_never_a_formula(tmp_path):
    file = opened(path := tmp_path / "labels.csv", [("=cmd().html", None)])
    file.update({"=cmd().html": "@SUM(1)"})
    assert path.read_text().splitlines()[1] == "'=cmd().html,'@SUM(1)"
    assert file.labels == {"=cmd().html": "@SUM(1)"}


@given(st.lists(st.tuples(st.text(st.sampled_from("a,;\"' é\n\t#"), max_size=3), st.sampled_from(["x", 'y,"z"', "1"]))))
def test_the_file_agrees_with_a_dictionary(tmp_path_factory, moves):
    moves = [(f"http://example.edu/{name}.html", label) for name, label in moves]
    file = opened(path := tmp_path_factory.mktemp("labels") / "labels.csv", [(url, None) for url, _ in moves])
    for url, label in moves:
        if "\n" in url:
            with pytest.raises(LabelsError, match="Skip this page"):
                file.update({url: label})
        else:
            file.update({url: label})
    with open(path, encoding="utf-8", newline="") as saved:
        assert dict(list(csv.reader(saved))[1:]) == file.labels == {u: label for u, label in moves if "\n" not in u}


@pytest.mark.parametrize("name", ["labels.csv", "labels.xlsx"])
def test_many_labels_at_once_keep_their_order(tmp_path, name):
    file = opened(path := tmp_path / name)
    file.update({B: "x"})
    file.update({C: "z", B: "y", A: "x"})
    assert list(read_labels(path).items()) == [(B, "y"), (C, "z"), (A, "x")]


def test_a_name_that_would_not_be_read_back_is_refused(tmp_path):
    file = opened(path := tmp_path / "labels.csv")
    file.update({A: "news", B: "sport"})
    for name in ("#N/A", "news; sport"):
        with pytest.raises(LabelsError, match="would be read back as"):
            file.update({C: name})
    assert read_labels(path) == {A: "news", B: "sport"}


def test_a_script_that_holds_the_file_open_loses_no_row(tmp_path):
    file = opened(path := tmp_path / "labels.csv")
    with open(path, "a", buffering=1) as script:
        file.update({A: "x"})
        script.write(f"{B},y\n")
        file.update({A: "z"})  # which replaces the file
        script.write(f"{C},y\n")
    file.refresh()
    assert read_labels(path) == {A: "z", B: "y", C: "y"}


APPENDER = """
import sys, time
for number in range(200):
    with open(sys.argv[1], "a") as file:
        file.write(f"http://other.example/{number},theirs\\n")
    time.sleep(0.004)
"""


def test_rows_that_are_appended_during_changes_all_stay(tmp_path):
    pages = [f"http://example.edu/{number}" for number in range(1000)]
    file, ours = opened(path := tmp_path / "labels.csv", [(url, None) for url in pages]), {}
    with subprocess.Popen([sys.executable, "-c", APPENDER, path]) as appender:
        for number, url in enumerate(pages):
            change = {url: "x", pages[0]: f"name{number}"} if number % 2 else {url: "x"}
            with contextlib.suppress(LabelsError):  # on a slow machine it may give up, and then it says so
                file.update(change)
                ours |= change
            if appender.poll() is not None:
                break
    file.refresh()
    assert read_labels(path) == ours | {f"http://other.example/{number}": "theirs" for number in range(200)}


def workbook():
    book = openpyxl.Workbook()
    book.active.append(["Notes, and no labels"])
    sheet = book.create_sheet("Pages")
    for row in (["URL", "Label", "Length"], [A, "course", "=LEN(A2)"], [B, None, 12]):
        sheet.append(row)
    sheet["A1"].font = sheet["A50"].font = Font(bold=True)
    return book


def test_a_workbook_keeps_its_sheets_formulas_and_styles(tmp_path):
    workbook().save(path := tmp_path / "labels.xlsx")
    file = opened(path)
    file.update({B: "=1+1"})
    file.update({C: "course"})
    file.update({A: "class", C: "class"})
    book = openpyxl.load_workbook(path)
    assert list(book["Pages"].values)[1:4] == [(A, "class", "=LEN(A2)"), (B, "=1+1", 12), (C, "class", None)]
    assert book["Pages"]["B3"].data_type == "s"
    assert book["Pages"]["A1"].font.bold
    assert list(book.worksheets[0].values) == [("Notes, and no labels",)]
    file.update({C: ""})
    assert read_labels(path) == {A: "class", B: "=1+1"}


def test_a_merged_cell_is_not_changed(tmp_path):
    book = workbook()
    book["Pages"].merge_cells("B2:B3")
    book.save(path := tmp_path / "labels.xlsx")
    for url in (A, B):
        with pytest.raises(LabelsError, match="Unmerge"):
            opened(path).update({url: "staff"})
    assert read_labels(path) == {A: "course", B: "course"}


def test_what_cannot_be_rewritten_whole_is_refused(tmp_path):
    charted, computed = workbook(), workbook()
    charted["Pages"].add_chart(BarChart(), "E1")
    charted.save(tmp_path / "chart.xlsx")
    computed["Pages"]["B3"] = "=B2"
    computed.save(tmp_path / "formula.xlsx")
    (tmp_path / "packed.csv").write_bytes(gzip.compress(f"url,label\n{A},course\n".encode()))
    (tmp_path / "records.txt").write_text(f'{{"url": "{A}", "label": "course"}}\n')
    for name in ("chart.xlsx", "formula.xlsx", "packed.csv", "records.txt", "new.parquet"):
        with pytest.raises(LabelsError, match=rf"{name}.*Save the labels as CSV"):
            check_label_file(tmp_path / name)
