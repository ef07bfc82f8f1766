"""find, against the true classes of real pages and against a plain cosine."""

import csv

import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import average_precision_score

from webssl import Page, ParsedPage, WebsslError, find_pages, load_corpus, load_task, parse_pages
from webssl.explore import finding
from webssl.model import examples


def urls_of(labels, name):
    return [url for url in labels if labels[url] == name]


def precision(matches, labels, name):
    return average_precision_score([labels[each.url] == name for each in matches], [each.score for each in matches])


@pytest.fixture(scope="module")
def pages(sample):
    return parse_pages(sample.pages, jobs=1)


def test_a_kind_is_found_better_than_by_cosine(data):
    task = load_task("webkb-course")
    like = urls_of(task.labels, "course")[::80]
    matches = find_pages(task.pages, like, n=None, encoder="none", jobs=1)
    assert {each.url for each in matches} == task.labels.keys() - like
    X = TfidfVectorizer(min_df=3, sublinear_tf=True).fit_transform(page.text for page in task.pages).toarray()
    cosines = X @ X[[page.url in like for page in task.pages]].mean(axis=0)
    peer = average_precision_score([task.labels[page.url] == "course" for page in task.pages], cosines)
    assert precision(matches, task.labels, "course") > max(peer, 0.9)


@pytest.mark.parametrize("way", ["like", "about"])
def test_a_subject_is_found_by_meaning(data, way):
    corpus = load_corpus("agnews")
    labels = {page.url: corpus.labels[page.url] for page in corpus.pages[::8]}
    query = {"like": urls_of(labels, "Sports")[:3]} if way == "like" else {"about": "athletic competitions"}
    assert precision(find_pages(corpus.pages[::8], **query, n=None, jobs=1), labels, "Sports") > 0.8  # a quarter are


def test_the_whole_crawl_is_ranked_though_a_sample_is_studied(data, monkeypatch):
    monkeypatch.setattr(examples, "MOST_UNLABELLED", 300)
    monkeypatch.setattr(finding, "SHORTLIST", 100)
    task = load_task("webkb-course")
    needle = ParsedPage("http://far.example/", "Zebrafish", "On the zebrafish")
    like = urls_of(task.labels, "course")[::80]
    matches = find_pages(task.pages, like, n=None, encoder="none", jobs=1)
    assert len(matches) == len(task.pages) - 3 and precision(matches, task.labels, "course") > 0.85
    assert find_pages([*task.pages, needle], about="zebrafish", encoder="none", jobs=1)[0].url == needle.url


def test_copies_come_last_and_pages_from_elsewhere_are_examples(sample):
    first, *others = (page for page in sample.pages if sample.labels[page.url] == "course")
    copies = [Page(f"{first.url}?visit={n}", first.html) for n in range(50)]
    guests = others[:3]  # one alone would not say whether its kind or its subject is meant
    crawl = [page for page in sample.pages if page not in guests] + copies
    urls = [each.url for each in find_pages(crawl, guests, n=None, encoder="none", jobs=1)]
    assert {sample.labels[url] for url in urls[:10]} == {"course"} and len(urls) == len(crawl)
    assert {copy.url for copy in copies} <= set(urls[-55:])


@pytest.mark.parametrize(
    "yes, no, settings",
    [
        ("yes", "no", {}),
        ("course", "Not_course", {}),
        (1, 0, {}),
        ("course", "people", {"wanted": "Course"}),
        ("course", "people", {"about": "course"}),
    ],
)
def test_the_wanted_class_is_told_from_the_others(sample, pages, few_labels, yes, no, settings):
    labels = {url: yes if label == "course" else no for url, label in few_labels.items()}
    matches = find_pages(pages, labels=labels, **settings, n=10, encoder="none")
    assert {sample.labels[each.url] for each in matches} == {"course"}


def test_examples_choose_among_classes_and_say_so(sample, pages, few_labels):
    with pytest.warns(UserWarning, match="'course' fits best"):
        find_pages(pages, urls_of(sample.labels, "course")[-2:], labels=few_labels, encoder="none")


@pytest.mark.parametrize(
    "settings, cause",
    [
        ({}, "nothing to look for"),
        ({"about": "xyzzy"}, "has the words"),
        ({"like": "http://gone.example/"}, "neither a page of the crawl nor a file"),
        ({"about": "course", "wanted": "tea"}, "No page is labelled 'tea'"),
    ],
)
def test_mistakes_are_named(pages, settings, cause):
    with pytest.raises(WebsslError, match=cause):
        find_pages(pages, **settings, encoder="none")


def test_classes_alone_do_not_say_what_is_wanted(pages, few_labels):
    with pytest.raises(WebsslError, match="course, faculty, project, student"):
        find_pages(pages, labels=few_labels, encoder="none")


def test_the_table_comes_back_for_a_better_list_and_for_training(tmp_path, webssl, sample):
    def find(*arguments):
        return list(csv.DictReader(webssl("find", "sample", "--encoder", "none", *arguments).stdout.splitlines()))

    saved = next(page for page in sample.pages if sample.labels[page.url] == "project")
    (tmp_path / "saved.html").write_text(saved.html)
    rows = find("--like", "saved.html", "-n", 60)
    assert list(rows[0]) == ["url", "score", "title", "label"] and {row["label"] for row in rows} == {""}
    rows = [row | {"label": "project" if sample.labels[row["url"]] == "project" else "other"} for row in rows[::4]]
    with open(tmp_path / "found.csv", "w", newline="") as file:
        csv.writer(file).writerows([rows[0].keys(), *(row.values() for row in rows)])
    more = [row["url"] for row in find("--labels", "found.csv", "-n", 10)]
    assert {sample.labels[url] for url in more} == {"project"} and not set(more) & {row["url"] for row in rows}
    webssl("train", "sample", "--labels", "found.csv")
