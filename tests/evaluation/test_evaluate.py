"""evaluate, against scikit-learn's and SciPy's scores of what predict gives."""

import csv
import html

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn import metrics as oracle

from webssl import Page, PageClassifier, evaluate, load_corpus, parse_pages
from webssl.evaluation import metrics, tables
from webssl.evaluation.scoring import Evaluation, Verdict


@pytest.fixture(scope="module")
def model(tmp_path_factory, sample, few_labels):
    path = tmp_path_factory.mktemp("model") / "model.webssl"
    PageClassifier(jobs=1).fit(sample.pages, few_labels).save(path)
    return path


def write_labels(path, rows):
    with open(path, "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("url", "label"), *rows])


@given(st.lists(st.tuples(st.sampled_from("abcd"), st.sampled_from("abce")), min_size=1))
def test_macro_f1_is_scikit_learns(pairs):
    truth, predicted = zip(*pairs, strict=True)
    assert metrics.macro_f1(truth, predicted) == pytest.approx(oracle.f1_score(truth, predicted, average="macro"))


@given(st.integers(0, 200), st.integers(1, 200))
def test_the_interval_is_scipys(hits, misses):
    expected = binomtest(hits, hits + misses).proportion_ci(method="wilson")
    assert metrics.wilson_interval(hits, hits + misses) == pytest.approx(tuple(expected), abs=1e-6)


def test_calibration_error_weighs_each_bin_by_its_pages():
    # The top bin promises 0.95 and keeps 0.5; the other promises 0.55 and keeps 1.
    assert metrics.calibration_error([1, 0, 1], [0.9, 1.0, 0.55]) == pytest.approx((2 * 0.45 + 0.45) / 3)
    assert metrics.calibration_error([True, False], [0.5, 0.5]) == 0


@given(st.lists(st.tuples(st.integers(0, 5).map(bool), st.integers(5, 10)), min_size=1, max_size=60))
def test_the_threshold_is_the_one_that_keeps_most_pages_of_that_accuracy(pages):
    correct, confidence = np.array([right for right, _ in pages]), np.array([tenths / 10 for _, tenths in pages])
    kept = [correct[confidence >= threshold] for threshold in confidence]
    most = max((len(own) for own in kept if len(own) >= 5 and own.mean() >= 0.8), default=None)
    threshold = metrics.lowest_threshold(correct, confidence, 0.8)
    assert (None if threshold is None else (confidence >= threshold).sum()) == most


def test_the_worst_pairs_come_first_and_many_classes_go_by_number():
    classes = [f"a long name {n}" for n in range(20)]
    pairs = [(0, 0)] * 6 + [(0, 1)] * 2 + [(7, 3)] * 6
    verdicts = [Verdict(str(n), "", classes[true], classes[given], 0.9) for n, (true, given) in enumerate(pairs)]
    result = Evaluation(verdicts, classes, [], [], [])
    assert tables.pair_table(result).rows == [
        [classes[7], classes[3], "6", "100%", "75%"],
        [classes[0], classes[1], "2", "25%", "25%"],
    ]
    _, header, rows = tables.confusion_table(result)
    assert (header[4], rows[7][0], rows[7][4]) == ("4", " 8 a long name 7", "6")


def test_scores_on_real_pages_are_scikit_learns(data):
    sample = load_corpus("webkb-course")
    pages, few_labels = parse_pages(sample.pages, jobs=1), dict(list(sample.labels.items())[::60])
    classifier = PageClassifier("supervised", features="paper", jobs=1).fit(pages, few_labels)
    result = evaluate(classifier, pages, sample.labels)

    rows = [row for row in classifier.classify(pages) if row.url not in few_labels]
    truth, predicted = [sample.labels[row.url] for row in rows], [row.label for row in rows]
    assert sorted(result.left_out) == sorted(few_labels)
    assert result.accuracy.value == pytest.approx(oracle.accuracy_score(truth, predicted))
    assert (result.confusion == oracle.confusion_matrix(truth, predicted)).all()
    found = [(own.precision.value, own.recall.value, own.f1.value, own.pages) for own in result.per_class.values()]
    assert np.transpose(found) == pytest.approx(np.array(oracle.precision_recall_fscore_support(truth, predicted)))
    sure = [sample.labels[row.url] == row.label for row in rows if row.confidence >= 0.8]
    kept, accuracy = result.accuracy_from(0.8)
    assert (kept, accuracy.value) == (len(sure), pytest.approx(np.mean(sure)))
    wrong = [row.confidence for row in rows if sample.labels[row.url] != row.label]
    assert [error.confidence for error in result.errors] == sorted(wrong, reverse=True) != []


def test_a_named_corpus_needs_no_labels(webssl, model):
    shown = webssl("evaluate", model, "sample").stdout
    assert "on 270 pages" in shown and "Left out 30 pages whose labels trained the model" in shown


def test_untidy_labels_are_dealt_with_and_stay_text(tmp_path, webssl, model, sample, few_labels):
    held_out = [(url, label) for url, label in sample.labels.items() if url not in few_labels]
    strange = "<script>\x1b[2J$x$"
    rows = [(url, f" {label.upper()}") for url, label in held_out[:40]]
    write_labels(tmp_path / "l.csv", [*rows, (held_out[40][0], strange), ("http://gone.example/", "course")])
    shown = webssl("evaluate", model, "sample", "--labels", "l.csv", "-o", "report.html").stdout

    tidy = evaluate(PageClassifier.load(model, jobs=1), sample.pages, dict(held_out[:40]))
    assert f"Accuracy {tidy.correct.sum() / 41:.3f}" in shown and "on 41 pages" in shown
    assert "1 page of classes that the model does not know" in shown and "\x1b" not in shown
    assert "l.csv line 43 (http://gone.example/)" in shown
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "<script" not in page and html.escape("<script>") in page and page.count("<figure>") == 3


def test_a_training_page_under_another_name_is_left_out(model, sample, few_labels):
    pages = [Page(page.url.replace("http:", "https:"), page.html) for page in sample.pages]
    result = evaluate(PageClassifier.load(model, jobs=1), pages, sample.labels)
    assert sorted(result.left_out) == sorted(url.replace("http:", "https:") for url in few_labels)


@pytest.mark.parametrize(
    "old, new, end, edit",
    [
        ("http:", "https:", "", "<p>Since edited"),
        ("//www.", "//", "", "<p>Since edited"),
        ("", "", "?utm_source=news", ""),
        ("//www.", "//mirror.", "", ""),
    ],
)
def test_the_twin_of_a_training_page_is_left_out_beside_it(model, sample, few_labels, old, new, end, edit):
    first = sample.pages[0]
    twin = Page(first.url.replace(old, new) + end, first.html + edit)
    other = Page(f"{first.url}?page=2", "<p>Another page of the same script")
    truth = sample.labels | {twin.url: "course", other.url: "course"}
    result = evaluate(PageClassifier.load(model, jobs=1), [*sample.pages, twin, other], truth)
    assert sorted(result.left_out) == sorted([*few_labels, twin.url])


@pytest.mark.parametrize("moved", ["http://", "copy.tgz/www."])
def test_a_training_page_that_has_moved_is_left_out_and_its_twin_is_not(model, sample, few_labels, moved):
    pages = [Page(page.url.replace("http://www.", moved), page.html) for page in sample.pages]
    truth = {url.replace("http://www.", moved): label for url, label in sample.labels.items()}
    twin = Page("http://other.example/twin.html", sample.pages[0].html)
    result = evaluate(PageClassifier.load(model, jobs=1), [*pages, twin], pd.Series(truth | {twin.url: "course"}))
    assert sample.pages[0].url in few_labels
    assert sorted(result.left_out) == sorted(url.replace("http://www.", moved) for url in few_labels)


def test_classes_that_are_numbers_match_their_text(sample, few_labels):
    codes = {url: int(label == "course") for url, label in sample.labels.items()}
    classifier = PageClassifier("em", jobs=1).fit(sample.pages, {url: codes[url] for url in few_labels})
    result = evaluate(classifier, sample.pages, {url: str(code) for url, code in codes.items()})
    assert result.classes == [0, 1] and result.verdicts == evaluate(classifier, sample.pages, codes).verdicts


def test_a_folder_of_labels_is_its_own_source(tmp_path, webssl, model):
    for label in ("course", "Student"):
        (tmp_path / "test" / label).mkdir(parents=True)
        (tmp_path / "test" / label / "page.html").write_text("<html><title>Syllabus</title>")
    assert "on 2 pages" in webssl("evaluate", model, "--labels", "test").stdout


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["sample", "--labels", "trained.csv"], "trained.csv: every labelled page trained this model"),
        (["sample", "--labels", "other.csv"], "other.csv: has none of the model's classes"),
        (["sample", "--labels", "gone.csv"], "in no source"),
        (["gone.csv"], "no labels were given"),
        (["--labels", "trained.csv"], "Name the crawl"),
        (["sample", "-o", "report.csv"], "End its name in .html"),
    ],
)
def test_mistakes_are_one_line(tmp_path, webssl, model, few_labels, arguments, cause):
    write_labels(tmp_path / "trained.csv", few_labels.items())
    write_labels(tmp_path / "other.csv", [(url, "spam") for url in few_labels])
    write_labels(tmp_path / "gone.csv", [("http://gone.example/", "course")])
    done = webssl("evaluate", model, *arguments, check=False)
    assert done.returncode == 1 and cause in done.stderr and done.stderr.count("\n") == 1
