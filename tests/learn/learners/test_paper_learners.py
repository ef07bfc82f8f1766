"""The paper's three learners, against Weka's output, scikit-learn's checks and cases worked by hand."""

import dataclasses
import json
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats
from sklearn.datasets import load_wine
from sklearn.model_selection import KFold, cross_val_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from webssl import BPNetworkClassifier, C45Classifier, NaiveBayesClassifier, WebsslError
from webssl.datasets.uci import read_arff
from webssl.learn.frozen import learners as frozen_learners
from webssl.learn.learners.c45.printing import tree_text
from webssl.learn.learners.c45.pruning import expected_errors


def quick_network(categorical_features=None):
    return BPNetworkClassifier(categorical_features, epochs=30, random_state=0)


every_learner = pytest.mark.parametrize("make", [C45Classifier, NaiveBayesClassifier, quick_network])


def mixed_table(seed, rows=60):
    """Three classes, two nominal and three numeric columns, many zeros and some missing values."""
    rng = np.random.default_rng(seed)
    y = rng.integers(3, size=rows)
    X = np.column_stack(
        [(y + rng.integers(2, size=rows)) % 4, rng.integers(2, size=rows), rng.normal(y, 1, (3, rows)).T]
    )
    X[rng.random(X.shape) < 0.3] = 0
    X[rng.random(X.shape) < 0.1] = np.nan
    return X, y


@pytest.fixture(scope="module")
def weka(data):
    """For each UCI data set: its name, its rows, which of them Weka was tested on, and Weka's results."""
    reference = data.parent / "reference" / "weka.json"
    if not reference.exists():
        pytest.skip("needs Weka's results")
    results = json.loads(reference.read_text())["datasets"]
    tables = {name: read_arff(data / "uci" / f"{name}.arff") for name in results}
    assert len(tables) == 12
    return [(name, table, np.arange(len(table.y)) % 4 == 3, results[name]) for name, table in tables.items()]


def fitted(make, table, test):
    return make(list(table.value_names)).fit(table.X[~test], table.y[~test])


def named(model, table, test):
    return np.array(table.class_names)[model.predict(table.X[test])]


@parametrize_with_checks([C45Classifier(), NaiveBayesClassifier(), quick_network()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_trees_and_predictions_are_those_of_j48(weka, data):
    for name, table, test, theirs in weka:
        tree = fitted(C45Classifier, table, test)
        text = tree_text(tree.freeze(), table.class_names, table.feature_names, table.value_names)
        assert text == (data.parent / "reference" / "j48" / f"{name}.txt").read_text().strip()
        assert named(tree, table, test).tolist() == theirs["J48"]["predictions"]


def test_naive_bayes_predicts_as_wekas_does(weka):
    for name, table, test, theirs in weka:
        ours = named(fitted(NaiveBayesClassifier, table, test), table, test)
        assert np.mean(ours == theirs["NaiveBayes"]["predictions"]) > 0.99, name


def test_the_network_errs_as_often_as_wekas(weka):
    excess = []
    for _, table, test, theirs in weka:
        network = fitted(lambda nominal: BPNetworkClassifier(nominal, random_state=0), table, test)
        excess.append(1 - network.score(table.X[test], table.y[test]) - theirs["MultilayerPerceptron"]["test_error"])
    assert abs(np.mean(excess)) < 0.02
    assert max(excess) < 0.06


@every_learner
def test_three_classes(make):
    assert cross_val_score(make(), *load_wine(return_X_y=True), cv=KFold(3, shuffle=True, random_state=0)).mean() > 0.85


@every_learner
@given(seed=st.integers(0, 10_000), rows=st.integers(1, 60))
def test_sparse_and_dense_give_the_same_probabilities(make, seed, rows):
    X, y = mixed_table(seed, rows)
    new, _ = mixed_table(seed + 1)
    proba = make([0, 1]).fit(X, y).predict_proba(new)
    assert np.allclose(proba.sum(axis=1), 1)
    assert np.allclose(make([0, 1]).fit(sparse.csr_array(X), y).freeze().predict_proba(sparse.csr_matrix(new)), proba)


@every_learner
def test_the_size_of_blocks_changes_nothing(make, monkeypatch):
    X, y = mixed_table(0)
    whole = make([0, 1]).fit(X, y).predict_proba(X)
    monkeypatch.setattr(frozen_learners, "BLOCK_CELLS", 20)
    assert np.allclose(make([0, 1]).fit(X, y).predict_proba(X), whole)


@every_learner
@pytest.mark.filterwarnings("error")
def test_unseen_codes_empty_columns_and_outliers(make):
    X, y = mixed_table(0)
    X[:, [1, 2]], X[:, 3] = np.nan, 7
    model = make([0, 1]).fit(X, y)
    proba = model.predict_proba([[99, 5, 1, 8, 1e12], [np.nan] * 5, [-1, 0, 0, 0, -1e12]])
    assert np.allclose(proba.sum(axis=1), 1)


@every_learner
@pytest.mark.parametrize("columns", [[5], [-1], [True, False], ["sky"], [0.5]])
def test_wrong_nominal_columns_are_refused(make, columns):
    with pytest.raises(ValueError, match="column numbers from 0 to 4"):
        make(columns).fit(*mixed_table(0))


def test_frozen_learners_need_only_numpy():
    code = "import sys, webssl.learn.frozen.learners; print(sorted({'sklearn', 'scipy'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_a_missing_value_takes_every_branch_and_an_unseen_code_none():
    tree = C45Classifier([0]).fit([[0]] * 6 + [[1]] * 2, ["a"] * 6 + ["b"] * 2)
    assert str(tree) == "x0 = 0: a (6.0)\nx0 = 1: b (2.0)"
    assert tree.predict_proba([[1], [np.nan], [7]]).tolist() == [[0, 1], [0.75, 0.25], [0.75, 0.25]]


@pytest.mark.parametrize(("right", "wrong"), [(6, 0), (1, 0), (15, 1), (80, 20)])
def test_pruning_expects_the_binomial_upper_limit(right, wrong):
    exact = (right + wrong) * stats.beta.ppf(0.75, wrong + 1, right)
    assert expected_errors(np.array([right, wrong]), 0.25) == pytest.approx(exact, rel=0.05 if wrong else 1e-9)


def test_a_tree_deeper_than_the_recursion_limit():
    code = """
import pickle, sys, numpy as np
from webssl import C45Classifier
X, y = np.arange(6000)[:, None], np.arange(6000) // 40 % 2
tree = C45Classifier().fit(X[:80], y[:80])
sys.setrecursionlimit(100)
tree = pickle.loads(pickle.dumps(tree.fit(X, y)))
print(max(line.count("|") for line in str(tree).splitlines()), (tree.predict(X) == y).all())
"""
    depth, right = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert int(depth) > 100
    assert right == "True"


@pytest.mark.parametrize("n_children", [[2, 2, 0], [3, -1, 0], [2**62, 0, 0], [2, 0]])
def test_arrays_that_are_no_tree_are_refused(n_children):
    tree = C45Classifier().fit([[0], [0], [1], [1]], [0, 0, 1, 1]).freeze()
    with pytest.raises(ValueError, match="do not describe a tree"):
        dataclasses.replace(tree, n_children=np.array(n_children))


def test_naive_bayes_by_hand():
    bayes = NaiveBayesClassifier([0]).fit([[0, 1], [0, 3], [1, 2], [np.nan, 4], [1, np.nan]], [0, 0, 1, 1, 1])
    in_bin = stats.norm.cdf(1.5, [2, 3], 1) - stats.norm.cdf(0.5, [2, 3], 1)
    joint = np.array([3, 4]) / 7 * np.array([3, 1]) / 4 * in_bin
    assert bayes.predict_proba([[0, 1.2], [np.nan, np.nan]]) == pytest.approx(
        np.array([joint / joint.sum(), [3 / 7, 4 / 7]])
    )


def test_the_network_has_wekas_layers():
    network = quick_network([0, 1]).fit(*mixed_table(0)).freeze()
    inputs = 4 + 1 + 3  # four codes, two codes, three numbers
    assert network.hidden.shape == (inputs + 1, (inputs + 3) // 2)
    assert network.output.shape == ((inputs + 3) // 2 + 1, 3)


def test_too_wide_a_network_is_refused():
    with pytest.raises(WebsslError, match="50,000 inputs"):
        BPNetworkClassifier().fit(sparse.eye_array(4, 50_000), [0, 1, 0, 1])
