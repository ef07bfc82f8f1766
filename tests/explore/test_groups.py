"""groups, against the true classes of real pages."""

import csv
import json
from collections import Counter

import pytest
from sklearn.metrics.cluster import contingency_matrix

from webssl import Page, ParsedPage, WebsslError, group_pages, load_corpus, load_task
from webssl.model import examples


def error(groupings, labels, column):
    names = groupings.by_page()
    counts = contingency_matrix([labels[url] for url in names], [own[column] for own in names.values()])
    return 1 - counts.max(axis=0).sum() / counts.sum()


def test_kinds_are_found_in_real_pages_in_any_order(data):
    task = load_task("webkb-course")
    groupings = group_pages(task.pages, 6, encoder="none", jobs=1)
    assert error(groupings, task.labels, 0) < 0.06  # one group for all errs 0.22
    courses = max(groupings.kinds, key=lambda group: sum(task.labels[url] == "course" for url in group.urls))
    assert {"course", "instructor", "assignments", "syllabus"} & set(courses.words)
    assert {task.labels[url] for url in courses.urls[:3]} == {"course"}
    assert group_pages(task.pages[::-1], 6, encoder="none", jobs=1).by_page() == groupings.by_page()


def test_subjects_are_found_by_meaning(data):
    corpus = load_corpus("agnews")
    with_meaning, without = (group_pages(corpus.pages[::8], 8, encoder=name, jobs=1) for name in ("auto", "none"))
    assert error(with_meaning, corpus.labels, 1) < 0.3 < error(without, corpus.labels, 1)


def test_pages_beyond_the_studied_sample_get_a_group(data, monkeypatch):
    monkeypatch.setattr(examples, "MOST_UNLABELLED", 400)
    task = load_task("webkb-course")
    first = task.pages[0]
    copies = [first._replace(url=f"{first.url}?visit={n}") for n in range(100)]
    labels = task.labels | {copy.url: task.labels[first.url] for copy in copies}
    groupings = group_pages(task.pages + copies, 6, encoder="none", jobs=1)
    assert groupings.by_page().keys() == labels.keys()
    assert error(groupings, labels, 0) < 0.08
    assert sum(page.url in groupings.copies for page in [first, *copies]) == 100
    assert [len(group.urls) for group in groupings.kinds] == sorted(
        (len(g.urls) for g in groupings.kinds), reverse=True
    )


def test_copies_and_blank_pages_are_set_apart(sample):
    first = sample.pages[0]
    copies = [Page(f"{first.url}?visit={n}", first.html) for n in range(500)]
    groupings = group_pages([*sample.pages, *copies, Page("http://blank/", "<html></html>")], 5, encoder="none", jobs=1)
    assert groupings.without_text == ["http://blank/"]
    assert {groupings.copies[copy.url] for copy in copies} == {first.url}
    assert sum(len(group.urls) for group in groupings.subjects) <= 300
    names = groupings.by_page()
    assert names[copies[0].url] == names[first.url] and names["http://blank/"] == ("no text", "no text")


@pytest.mark.parametrize("texts", [["one page"], ["the same"] * 3, ["tea", "coffee", "12", ""], list("abcdefghijklm")])
def test_a_tiny_crawl_has_groups_too(texts):
    pages = [ParsedPage(f"page{n}.html", text=text) for n, text in enumerate(texts)]
    assert len(group_pages(pages, encoder="none").by_page()) == len(texts)


def test_a_crawl_without_words_is_refused():
    with pytest.raises(WebsslError, match="no words"):
        group_pages([ParsedPage("a"), ParsedPage("b")], encoder="none")


def test_the_table_the_terminal_and_the_page_agree_and_text_stays_text(tmp_path, webssl, sample):
    title = "<title>&lt;script&gt;\x1b[2J $x$ "
    pages = [{"url": page.url, "html": page.html.replace("<title>", title)} for page in sample.pages[::3]]
    (tmp_path / "crawl.jsonl").write_text("\n".join(map(json.dumps, pages)))
    command = "groups", "crawl.jsonl", "-n", 4, "--encoder", "none"
    shown = webssl(*command).stdout
    webssl(*command, "-o", "groups.csv")
    webssl(*command, "-o", "groups.html")
    rows = list(csv.DictReader((tmp_path / "groups.csv").read_text("utf-8-sig").splitlines()))
    assert [row["url"] for row in rows] == [page["url"] for page in pages]
    page = (tmp_path / "groups.html").read_text("utf-8")
    for column in ("kind", "subject"):
        for name, size in Counter(row[column] for row in rows).items():
            number, _, words = name.partition(" ")
            assert f"{number} {size} pages {words}" in " ".join(shown.split()) and words in page
    assert "\x1b" not in shown + page and "<script" not in page and page.count("<figure>") == 2


def test_urls_line_up_after_titles_in_wide_characters(tmp_path, webssl):
    titles = ["Plain", "無題ドキュメント", "長" * 60]
    pages = [
        {"url": f"http://a.example/{at}", "html": f"<title>{each}</title><p>{'abc'[at] * 5} shared words"}
        for at, each in enumerate(titles)
    ]
    (tmp_path / "crawl.jsonl").write_text("\n".join(map(json.dumps, pages)))
    lines = webssl("groups", "crawl.jsonl", "--encoder", "none").stdout.splitlines()
    before_urls = [line.partition("http")[0] for line in lines if line.startswith(8 * " ") and "such as" not in line]
    assert len(before_urls) == 6
    assert {len(text.encode("gbk")) for text in before_urls} == {60}  # GBK takes two bytes for a wide character
