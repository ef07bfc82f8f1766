"""`webssl report table7`, and tri-training's error, on the real course pages."""

import csv
from dataclasses import replace

import numpy as np
import pytest

from webssl import PageClassifier
from webssl.experiments.paper import COMPARED, PAPER_LEARNERS
from webssl.experiments.protocol import error_rate, load_task, split_task
from webssl.experiments.table7 import report as table7
from webssl.experiments.table7 import trials as table7_trials
from webssl.experiments.table7.scores import Summary
from webssl.experiments.table7.trials import DEFAULT_LINE, SELECTIONS, Line, rows_of


def read(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def task(data):
    return load_task("webkb-course")


@pytest.fixture
def published(data):
    path = data.parent / "reference" / "paper-table7.csv"
    if not path.exists():
        pytest.skip("needs a separate transcription of Table VII")
    return read(path)


def test_the_papers_figures_are_held_as_published(published):
    for row in published:
        held = Summary.in_paper(Line("", row["algorithm"], row["learner"], row["row"]))
        assert list(held) == [float(row[name]) for name in Summary._fields]
        assert not row["improv"] or f"{held.improvement:.1f}" == row["improv"]


def test_the_command_writes_every_line_and_learns(webssl, tmp_path, published):
    webssl("report", "table7", "--runs", 1, "-o", "out")
    rows = read(tmp_path / "out" / "table7.csv")
    assert list(rows[0]) == [*published[0], "selection"]
    by_line = {Line(*(row[name] for name in Line._fields)): row for row in rows}
    lines = [Line(each, row["algorithm"], row["learner"], row["row"]) for each in SELECTIONS for row in published]
    assert list(by_line) == [*lines, DEFAULT_LINE]
    for line in lines:
        if line.row.startswith("component"):
            assert by_line[line]["initial"] == by_line[line._replace(algorithm="tri")]["initial"]
    leaky = [float(row["final"]) for row in rows if (row["selection"], row["row"]) == ("pool", "hypothesis")]
    assert np.mean(leaky) < 0.15  # to call no page a course gives 0.22
    assert "nan" not in (tmp_path / "out" / "table7.md").read_text("utf-8")


def test_means_deviations_and_claims_come_from_the_runs(tmp_path, monkeypatch):
    def trial(task, trial):
        seed, selection = trial
        lines = [Line(selection, a, each, row) for a in COMPARED for each in PAPER_LEARNERS for row in rows_of(a)]
        errors = {7: (0.3, 0.1), 8: (0.1, 0.2)}[seed]
        return dict.fromkeys([DEFAULT_LINE] if selection == "none" else lines, errors)

    monkeypatch.setattr(table7, "run_trial", trial)
    monkeypatch.setattr(table7, "load_task", lambda name, jobs: None)
    page = table7.run(tmp_path, runs=2, seed=7, jobs=1)
    assert list(read(tmp_path / "table7.csv")[0].values())[3:8] == ["0.2000", "0.1414", "0.1500", "0.0707", "25.0"]
    text = (tmp_path / "table7.md").read_text("utf-8")
    assert "| J4.8 decision tree: lowers the error | 39.0 | 25.0 | – | too few runs to tell |" in text
    assert "| Naive Bayes: gains less than co-training | -18.8 | 0.0 | – | too few runs to tell |" in text
    assert list(read(tmp_path / "table7-runs.csv")[1].values()) == ["pool", "tri", "tree", "8", "0.1000", "0.2000"]
    assert "| Naive Bayes | co-training | 0.078 ± 0.017 | 0.150 ± 0.071 |" in text
    assert "is +0.030 on average and +0.072 at most" in text
    assert "Seed 7" in page.read_text("utf-8")


def test_hidden_labels_reach_only_the_pool_selection(task, monkeypatch):
    pages = split_task(task, 0)
    monkeypatch.setattr(table7_trials, "split_task", lambda task, seed: pages)
    monkeypatch.setattr(table7_trials, "PAPER_LEARNERS", ["nb"])
    hidden = [page.url for page in pages.pool if page.url not in pages.labels]
    shuffled = np.random.default_rng(0).permutation([task.labels[url] for url in hidden]).tolist()
    changed = replace(task, labels=task.labels | dict(zip(hidden, shuffled, strict=True)))
    for selection, leaks in [("labelled", False), ("pool", True)]:
        assert (
            table7_trials.run_trial(changed, (0, selection)) != table7_trials.run_trial(task, (0, selection))
        ) == leaks


def test_tri_training_gets_98_percent_from_twelve_labels(task):
    errors = []
    for seed in range(10):
        pages = split_task(task, seed)
        model = PageClassifier("tri", seed=seed, jobs=1).fit(pages.pool, pages.labels)
        errors.append(error_rate(task, pages.test, model.predict(pages.test)))
    assert np.mean(errors) <= 0.02
