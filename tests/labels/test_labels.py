import io

import openpyxl
import pytest

from tests.crawls import html, read, write
from webssl import read_labels
from webssl.errors import LabelsError
from webssl.labels.formats import read_tables
from webssl.labels.matching import LabelRow, describe_unmatched, match_labels
from webssl.labels.read import label_folders, read_label_rows
from webssl.output.tables import TABLE_ENDINGS, write_table

A, B, C = "http://a.example/café", "http://a.example/b?x=1", "http://a.example/c"
LABELS = {A: "course", B: "other", C: "course"}
CLEAN = f"url,label\n{A},course\n{B},other\n{C},course\n"


def workbook(*sheets):
    book, data = openpyxl.Workbook(), io.BytesIO()
    for number, rows in enumerate(sheets):
        sheet = book.create_sheet() if number else book.active
        for row in rows:
            sheet.append(row)
    book.save(data)
    return data.getvalue()


def labels_in(folder, content):
    return read_labels(write(folder, {"labels": content.encode() if isinstance(content, str) else content}) / "labels")


SAVED = {
    "semicolons": CLEAN.replace(",", ";").replace("url;label", "URL;Label").replace("\n", "\r\n").encode("utf-8-sig"),
    "Excel's Unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows-1252": CLEAN.encode("windows-1252"),
    "carriage returns": CLEAN.replace("\n", "\r"),
    "spaces": CLEAN.replace(",", " , "),
    "other columns": f'note,label,url\n"a;\nb",course,{A}\n,other,{B}\n,course,{C}\n,,http://a.example/unlabelled',
    "empty rows": CLEAN.replace("\n", "\n,\n\n"),
    "title": "Labels, by hand; 2024\nsep=,\n\n" + CLEAN,
    "no header": CLEAN.removeprefix("url,label\n"),
    "no header, label first": f"course\t{A}\nother\t{B}\ncourse\t{C}\n",
    "header in German": CLEAN.replace("url,label", "Adresse,Klasse").replace(",", ";"),
    "a title like a header": f"url;label;title\n{A};course;By name, address, category\n{B};other;\n{C};course;\n",
    "other column names": CLEAN.replace("url,label", "Link,My label"),
    "label beside type": f"url,type,label\n{A},html,course\n{B},html,other\n{C},html,course\n",
    "two files joined": CLEAN + "\ufeff" + CLEAN,
    "class spellings": f"url,label\n{A},Course\n{B},other\n{C},course \n",
    "workbook": workbook([["My labels"], [], [None, "Label", "URL"], *([None, LABELS[url], url] for url in LABELS)]),
    "sheets": workbook(
        [["Read me"]], [["url", "label"], [A, "course"]], [["url", "label"], [B, "other"], [C, "course"]]
    ),
}


@pytest.mark.parametrize("form", SAVED)
def test_each_way_of_saving_gives_the_same_labels(tmp_path, form):
    assert labels_in(tmp_path, SAVED[form]) == LABELS


@pytest.mark.filterwarnings("ignore:.*only this page")
@pytest.mark.parametrize("ending", TABLE_ENDINGS)
@pytest.mark.parametrize("columns", ["url,score,title,label", "url,label,guess,score,title"], ids=["find", "audit"])
def test_our_own_tables_read_back_unchanged(tmp_path, ending, columns):
    classes = ["1", "2", "-1", "NA", "007", "1.0", "+ve", "=SUM(A1)", "'quoted", "a,b", "食谱"]
    labels = {f"{A},{number}": label for number, label in enumerate(classes)} | {"-file.html": "1", "'=x": "2"}
    labels[f"{A}/id_x0041_b"] = "1"  # as a workbook escapes the letter A
    others = {"score": 0.5, "title": '=1+1;"\n<meta charset=gbk>', "guess": "guess"}
    records = [{"url": url, "label": label, **others} for url, label in [(B, None), (C, ""), *labels.items()]]
    names = columns.split(",")
    write_table(names, [[record[name] for name in names] for record in records], tmp_path / f"out{ending}")
    assert read_labels(tmp_path / f"out{ending}") == labels


def test_a_url_with_a_control_code_is_found_from_our_own_csv(tmp_path):
    write_table(("url", "label"), [(f"{A}\x1b", "course")], tmp_path / "out.csv")
    assert match_labels(read_label_rows([tmp_path / "out.csv"]), [(f"{A}\x1b", None)]) == ({f"{A}\x1b": "course"}, [])


def test_a_merged_cell_labels_each_of_its_rows(tmp_path):
    book = openpyxl.load_workbook(io.BytesIO(workbook([["Title"], ["url", "label"], [A, "course"], [C], [B, "other"]])))
    book.active.merge_cells("A1:B1")
    book.active.merge_cells("B3:B4")
    book.save(tmp_path / "labels.xlsx")
    assert read_labels(tmp_path / "labels.xlsx") == LABELS


@pytest.mark.parametrize("header", [["url", "label", "note"], ["Title", "Label", "Note"]])
def test_a_cell_that_shows_a_title_means_its_link(tmp_path, header):
    rows = [
        ["Café | Our site", "course", "x"],
        [f'=HYPERLINK("{B}","open")', "other"],
        [C, "course"],
        ["a.example/d…", "x"],
    ]
    book = openpyxl.load_workbook(io.BytesIO(workbook([header, *rows])))
    links = {"A2": A, "A4": "http://a.example/typed-over", "A5": "http://a.example/deep"}
    for place, address in links.items():
        book.active[place].hyperlink = address
    book.active["A5"].hyperlink.location = "/route"
    book.active["B2"].hyperlink = "http://a.example/what-is-a-course"
    book.save(tmp_path / "labels.xlsx")
    assert read_labels(tmp_path / "labels.xlsx") == LABELS | {"http://a.example/deep#/route": "x"}


def test_numbers_in_a_workbook_are_classes_as_shown(tmp_path):
    book = openpyxl.load_workbook(io.BytesIO(workbook([["url", "label"], [A, 1.0], [B, -1], [C, 7]])))
    book.active["B4"].number_format = "000"
    book.save(tmp_path / "labels.xlsx")
    assert read_labels(tmp_path / "labels.xlsx") == {A: "1", B: "-1", C: "007"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + f"\n{A},other\n", "line 2 and .* line 6: .* both 'course' and 'other'"),
        (CLEAN + ",other\n", "line 5: .* no URL"),
        (CLEAN + f"{A},2,other\n", "line 5: has more cells"),
        (CLEAN.replace(",other", ',"other'), "line 3: a quotation mark"),
        (CLEAN.replace(",course", ',"course'), "line 2: a quotation mark"),
        (f"{A},course,Title\n{B},other,Title\n", "cannot tell which columns"),
        (f"{A},type,Title\n{B},other,Title\n", "cannot tell which columns"),
        (f"url\n{A}\n", "cannot tell which columns"),
        (f"url,label,label\n{A},course,other\n", "'label' and 'label' could each hold"),
        (f"url,type,my label\n{A},text/html,course\n", "'type' and 'my label' could each hold"),
        (f'url,label,note\n{A},,"\n{B},other,\n{C},course,"\n', "line 2: a quotation mark"),
        (b"\xd0\xcf\x11\xe0" + bytes(100), "old .xls"),
        (SAVED["workbook"][:500], "Save it as CSV"),
    ],
    ids=range(13),
)
def test_an_ambiguous_file_is_refused_with_its_cause(tmp_path, content, message):
    with pytest.raises(LabelsError, match=message):
        labels_in(tmp_path, content)


def test_a_table_keeps_what_is_needed_to_write_it_again(tmp_path):
    path = write(tmp_path, {"labels": "Title\r\nnote;label;url\r\nx;;a.html\r\n".encode("utf-8-sig")}) / "labels"
    [table] = read_tables(path)
    assert table.rows == [["Title"], ["note", "label", "url"], ["x", "", "a.html"]]
    assert (table.header, table.url_column, table.label_column) == (1, 2, 1)
    assert (table.delimiter, table.encoding, table.newline) == (";", "utf-8-sig", "\r\n")


PAGES = [
    ("https://www.a.example/people/", None),
    ("http://a.example/caf%C3%A9", None),
    ("http://a.example/twin", None),
    ("https://a.example/twin", None),
    ("site/index.html", "site/index.html"),
    ("site/x/index.html", "site/x/index.html"),
    ("site/x/same.html", "site/x/same.html"),
    ("site/y/same.html", "site/y/same.html"),
    ("http://b.example/view?id=1", "site/b.example/view1a2b.html"),
]


@pytest.mark.parametrize(
    ("typed", "page"),
    [
        ("www.a.example/people", 0),
        ("HTTP://WWW.A.EXAMPLE/people/index.html#top", 0),
        ("a.example/people/", 0),
        ("a.example/café", 1),
        ("http://a.example/cafe\u0301", 1),
        ("http://a.example/twin", 2),
        ("https://a.example/twin#top", 3),
        ("index.html", 4),
        ("./site/x/index.html", 5),
        ("y\\same.html", 7),
        ("b.example/view1a2b.html", 8),
    ],
)
def test_a_loosely_typed_url_finds_its_page(typed, page):
    assert match_labels([LabelRow(typed, "course")], iter(PAGES * 2)) == ({PAGES[page][0]: "course"}, [])


@pytest.mark.parametrize("typed", ["a.example/twin", "same.html"])
def test_a_url_that_fits_two_pages_is_refused(typed):
    with pytest.raises(LabelsError, match=r"labels\.csv line 4: .* fits both"):
        match_labels([LabelRow(typed, "course", "labels.csv", 4)], PAGES)


def test_two_spellings_of_a_url_may_not_disagree():
    rows = [LabelRow("a.example/people", "x", "labels.csv", 2), LabelRow(PAGES[0][0], "y", "labels.csv", 9)]
    with pytest.raises(LabelsError, match=r"line 2 and labels\.csv line 9"):
        match_labels(rows, PAGES)


def test_a_url_in_no_source_is_reported_with_its_line():
    labels, unmatched = match_labels([LabelRow("http://a.example/Twin", "x", "labels.csv", 7)], PAGES)
    assert not labels
    assert describe_unmatched(unmatched).startswith("labels.csv line 7 (http://a.example/Twin)")


def test_class_folders_match_their_pages_however_the_source_is_spelt(tmp_path, monkeypatch):
    files = {"Course/a.html": html("A"), "other/deep/a.html": html("B"), "other/b.example/index.html": html("C")}
    write(tmp_path / "crawl" / "sorted", files | {"unsorted.html": html("D"), "other/.DS_Store": b"\0"})
    monkeypatch.chdir(tmp_path)
    for source in ("crawl/sorted", "./crawl", tmp_path):
        pages, _ = read(source)
        labels, unmatched = match_labels(read_label_rows(["crawl/sorted"]), [(page.url, page.path) for page in pages])
        assert {page.html: labels.get(page.url) for page in pages} == {
            html("A"): "Course",
            html("B"): "other",
            html("C"): "other",
            html("D"): None,
        }
        assert not unmatched
        assert label_folders(["crawl/sorted"], [source]) == []
    assert label_folders(["crawl/sorted", "labels.csv"], ["crawl.warc"]) == ["crawl/sorted"]
