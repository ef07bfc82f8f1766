"""Junk never becomes a class, and names that only look like junk stay classes."""

import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.labels.test_labels import labels_in
from webssl import read_labels
from webssl.errors import LabelsError
from webssl.output.tables import write_table

pytestmark = pytest.mark.filterwarnings("error")
KNOWN = ["article", "article", "job", "job"]


def classes(folder, names, encoding="utf-8"):
    rows = "".join(f'http://a.example/{number},"{name}"\r\n' for number, name in enumerate(names))
    return list(labels_in(folder, f"url,label\r\n{rows}".encode(encoding)).values())


@pytest.mark.parametrize("mark", ["#", ", ", ";", " | ", "\n", "/", " + ", " & ", " or ", "、", "#forum#"])
def test_a_cell_with_two_known_classes_is_refused_with_its_line(tmp_path, mark):
    with pytest.raises(LabelsError, match=r"line 6: .* both 'Job' and 'article'"):
        classes(tmp_path, [*KNOWN, f"Job{mark}article"])


def test_a_joined_name_that_is_used_again_is_a_class_and_pointed_out(tmp_path):
    names = [*KNOWN, *KNOWN, "job/article", "job/article"]
    with pytest.warns(UserWarning, match="line 10: 'job/article' joins two classes"):
        assert classes(tmp_path, names) == names


@pytest.mark.parametrize(
    "names",
    [
        ["Sci/Tech", "Arts, crafts", "job advert", "[draft]", "[1]", "{x}", "#1", "#wow!", "N/A"],
        ["job/article", "job/article"],
        ["C", "C#", "C++", "C/C++"],
        ["grade 1", "grade 2", "type a", "type b", "12", "21"],
    ],
)
def test_other_names_are_classes(tmp_path, names):
    assert classes(tmp_path, KNOWN + names) == KNOWN + names


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("artcle", "article"), ("Articles", "article"), ("jbo", "job"), ("job?", "job"), ("job; forum", "job")],
)
def test_a_near_miss_with_one_label_is_pointed_out(tmp_path, typed, meant):
    with pytest.warns(UserWarning, match=f"line 6: only this page .* meant '{meant}'"):
        assert classes(tmp_path, [*KNOWN, typed]) == [*KNOWN, typed]
    assert classes(tmp_path, [*KNOWN, typed, typed]) == [*KNOWN, typed, typed]


def test_a_command_points_out_a_near_miss(webssl, sample_files, sample):
    with open(sample_files / "labels.csv", "a") as file:
        file.write(f"{sample.pages[1].url},facutly\n")
    [line] = [
        line
        for line in webssl("suggest", "crawl.jsonl", "--labels", "labels.csv").stderr.splitlines()
        if "facutly" in line
    ]
    assert "labels.csv line 32" in line and "'faculty'" in line


@pytest.mark.parametrize("error", ["#N/A", "#REF!", "#DIV/0!", "#NAME?", "#NV", "#¡VALOR!", "#Н/Д", "Err:502"])
def test_a_spreadsheets_error_is_counted_and_no_class(tmp_path, error):
    with pytest.warns(UserWarning, match="line 2: .* unlabelled: 2"):
        assert classes(tmp_path, [error, *KNOWN, error]) == KNOWN


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1252", "naïve Vælg"),
        ("cp1252", "Sì no"),
        ("cp1252", "£ ©"),
        ("cp1251", "рецепт вакансия"),
        ("cp1253", "ειδήσεις άλλο"),
        ("cp1255", "חדשות ספורט"),
        ("cp1256", "أخبار رياضة"),
        ("cp874", "ข่าว กีฬา"),
        ("cp932", "レシピ 求人"),
        ("cp949", "요리 채용"),
        ("gbk", "食谱 招聘"),
        ("big5", "新聞 體育"),
    ],
)
def test_a_local_code_page_gives_the_classes_as_typed(tmp_path, encoding, names):
    with pytest.warns(UserWarning, match="is not UTF-8"):
        assert classes(tmp_path, names.split() * 3, encoding) == names.split() * 3


@given(st.text(st.characters(categories=["Lo", "Nd"]), min_size=1, max_size=5).filter(lambda name: name.isidentifier()))
def test_utf_8_is_never_taken_for_a_code_page(tmp_path_factory, name):
    path = tmp_path_factory.mktemp("labels") / "labels.csv"
    write_table(("url", "label"), [("http://a.example/", name)], path)
    assert read_labels(path) == {"http://a.example/": unicodedata.normalize("NFC", name)}
