"""audit, on labels that were made wrong on purpose."""

import csv

import numpy as np
import pytest

from webssl import ParsedPage, WebsslError, audit_labels, load_corpus, load_task, parse_pages
from webssl.explore import audit


def with_slips(labels, n_labels, n_slips):
    urls, classes = np.random.default_rng(0).permutation(list(labels))[:n_labels].tolist(), sorted(set(labels.values()))
    slips = {url: classes[classes.index(labels[url]) - 1] for url in urls[:n_slips]}
    return {url: labels[url] for url in urls} | slips, set(slips)


@pytest.mark.parametrize("labels_a_panel", [1000, 70])
def test_wrong_kinds_come_first(data, monkeypatch, labels_a_panel):
    monkeypatch.setattr(audit, "LABELS_A_PANEL", labels_a_panel)
    task = load_task("webkb-course")
    labels, slips = with_slips(task.labels, 200, 20)
    suspects = audit_labels(task.pages, labels, None, encoder="none", jobs=1)
    caught = [each for each in suspects[:20] if each.url in slips]
    assert len(caught) >= 16 and all(each.guess == task.labels[each.url] for each in caught)
    assert 14 <= sum(each.score for each in suspects) <= 28 and len(suspects) == 200


def test_wrong_subjects_come_first(data):
    corpus = load_corpus("agnews")
    labels, slips = with_slips({page.url: corpus.labels[page.url] for page in corpus.pages[::8]}, 100, 10)
    assert len(slips & {each.url for each in audit_labels(corpus.pages[::8], labels, 20, jobs=1)}) >= 8


def test_copies_do_not_vouch_for_each_other_and_a_blank_page_is_not_judged(sample, few_labels):
    pages = parse_pages(sample.pages, jobs=1)
    course = next(page for page in pages if sample.labels[page.url] == "course" and page.url not in few_labels)
    copies = [course._replace(url=f"{course.url}?visit={n}") for n in range(10)]
    slips = {copy.url: "student" for copy in copies}
    labels = few_labels | slips | {"blank": "course"}
    suspects = audit_labels([*pages, *copies, ParsedPage("blank")], labels, None, encoder="none")
    assert {each.url for each in suspects[:10]} == slips.keys()
    assert [each.url for each in suspects if each.guess is None] == ["blank"]


def test_one_class_is_refused_and_two_labels_are_not():
    pages = [ParsedPage("a", text="green tea"), ParsedPage("b", text="black coffee")]
    assert len(audit_labels(pages, {"a": "tea", "b": "coffee"}, encoder="none")) == 2
    with pytest.raises(WebsslError, match="one class"):
        audit_labels(pages, {"a": "tea", "b": "tea"}, encoder="none")


def test_the_command_writes_the_suspects(tmp_path, webssl, sample):
    labels, slips = with_slips(sample.labels, 80, 3)
    (tmp_path / "labels.csv").write_text("url,label\n" + "".join(f"{url},{name}\n" for url, name in labels.items()))
    done = webssl("audit", "sample", "--labels", "labels.csv", "-n", 5, "--encoder", "none")
    rows = list(csv.DictReader(done.stdout.splitlines()))
    assert list(rows[0]) == ["url", "label", "guess", "score", "title"] and len(rows) == 5
    assert slips <= {row["url"] for row in rows} and "of 80" in done.stderr
