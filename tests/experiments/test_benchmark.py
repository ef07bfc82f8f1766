import pandas as pd
import pytest

from webssl import PageClassifier, load_task, split_task
from webssl.experiments.protocol import error_rate
from webssl.learn.algorithms import ALGORITHMS
from webssl.model.settings import STRATEGIES


def test_the_report_gives_what_the_public_api_gives(data, webssl, tmp_path):
    webssl("report", "benchmark", "--tasks", "webkb-course", "--runs", 1, "--seed", 3, "-o", "out")
    scores = pd.read_csv(tmp_path / "out" / "benchmark.csv").set_index(["experiment", "method"]).sort_index()
    task = load_task("webkb-course")
    split = split_task(task, 3)
    assert (len(split.test), len(split.pool), sorted(split.labels.values()).count("course")) == (263, 788, 3)
    assert scores.loc["default", "default"].error.item() == scores.loc["algorithms", "multiview"].error.item()
    for algo in ALGORITHMS:
        predicted = PageClassifier(algo, seed=3).fit(split.pool, split.labels).predict(split.test)
        assert scores.loc["algorithms", algo].error.item() == pytest.approx(error_rate(task, split.test, predicted))
        assert scores.loc["curves", algo].labels.tolist() == [1, 5, 20]
    for strategy in STRATEGIES:
        assert scores.loc["asking", strategy].labels.tolist() == [10, 30, 50, 70, 90, 100]
    assert (tmp_path / "out" / "benchmark.html").read_text().count("<img") == 2
