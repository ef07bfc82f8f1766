"""The registry: every learner learns, and the manual's recipe for a new algorithm works as it is written."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.test_manual import ROOT, blocks
from webssl import PageClassifier, load_task, split_task
from webssl.experiments.protocol import error_rate
from webssl.learn.algorithms import LEARNERS, fit_algorithm


def test_reading_the_registry_imports_no_estimator():
    code = "import sys, webssl.learn.algorithms; sys.exit('numpy' in sys.modules or 'sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize("algo", ["supervised", "tri", "multiview"])
@pytest.mark.parametrize("learner", LEARNERS)
def test_every_learner_learns_on_full_features(data, algo, learner):
    task = load_task("webkb-course")
    split = split_task(task, 0, labels_a_class=40)  # on fewer, a tree's one test is a matter of luck
    model = PageClassifier(algo, learner=learner, encoder="none", jobs=1).fit(split.pool, split.labels)
    assert error_rate(task, split.test, model.predict(split.test)) < 0.1  # one class for all gives 0.22


def test_the_network_learns_as_many_classes_as_a_model_may_have():
    rng, truth = np.random.default_rng(0), np.arange(1000) % 200
    X = (2 * rng.normal(size=(200, 300))[truth] + rng.normal(size=(1000, 300))) / 13  # as long as six views' topics
    model = fit_algorithm("supervised", "mlp", X[:600], truth[:600], (), binary=False, seed=0)
    assert model.score(X[600:], truth[600:]) > 0.9


def test_the_recipe_for_a_new_algorithm(data, webssl, tmp_path):
    package, manual = Path(shutil.copytree(ROOT / "webssl", tmp_path / "webssl")), ROOT / "docs" / "algorithms.md"
    (package / "learn/papers/threshold.py").write_text(blocks(manual, "python")[-1])
    registry = package / "learn/algorithms.py"
    registry.write_text(registry.read_text().replace("\n}\n", f"\n{blocks(manual, 'text')[-1]}}}\n"))
    env = os.environ | {"PYTHONPATH": str(tmp_path)}

    told = webssl("train", "webkb-course", "--algo", "threshold", "-o", "m.webssl", env=env).stdout
    before, after = re.search(r"(\d\.\d+) before.* (\d\.\d+) after", told).groups()
    assert before != after
    assert len(webssl("predict", "m.webssl", "webkb-course", env=env).stdout.splitlines()) == 1 + 1051
    options = ["--tasks", "webkb-course", "--experiments", "curves", "--runs", 1, "-o", "out"]
    webssl("report", "benchmark", *options, env=env)
    assert "| webkb-course | threshold |" in (tmp_path / "out" / "benchmark.md").read_text("utf-8")
    assert ">threshold<" in (tmp_path / "out" / "learning-curves.svg").read_text("utf-8")
