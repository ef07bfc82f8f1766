"""Co-training, EM and SSLCA do what their papers describe."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import entropy
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.tree import DecisionTreeClassifier

from webssl import SSLCA, CoTrainingClassifier, EMNaiveBayes


def two_views(n=600, labelled=12, signal=2.5):
    """Forty weights of words. A quarter of the rows are class 0, so twelve labels are 3 + 9."""
    truth = (np.arange(n) % 4 > 0).astype(int)
    X = np.random.default_rng(1).exponential(np.where(np.arange(40) % 2 == truth[:, None], signal, 1.0))
    return X, truth, np.where(np.arange(n) < labelled, truth, -1)


def test_thirty_rounds_each_label_one_and_three_from_each_view():
    X, truth, y = two_views()
    model = CoTrainingClassifier(GaussianNB(), random_state=0).fit(X, y)
    counts = [np.bincount(record.pseudo_labels[0].labels).tolist() for record in model.history_[1:]]
    assert counts == [[2 * k, 6 * k] for k in range(1, 31)]
    assert len(set(model.history_[-1].pseudo_labels[0].rows)) == 240
    assert [each.class_count_.tolist() for each in model.estimators_] == [[63, 189]] * 2
    assert model.score(X, truth) > np.mean(model.predict(X, round=0) == truth) + 0.05


def test_a_view_takes_the_surest_rows_of_a_pool_that_is_refilled():
    pools = []

    class Watched(MultinomialNB):
        def predict_proba(self, X):
            pools.append((X, super().predict_proba(X)))
            return pools[-1][1]

    X, _, y = two_views()
    model = CoTrainingClassifier(Watched(), n_rounds=3, random_state=0).fit(X, y)
    assert [len(rows) for rows, _ in pools] == [75, 71] * 3
    (rows, belief), guessed = pools[0], model.history_[1].pseudo_labels[0]
    assert (X[guessed.rows[guessed.labels == 0][0], :20] == rows[belief[:, 0].argmax()]).all()


def test_the_views_probabilities_are_multiplied():
    X, _, y = two_views(signal=1.5)
    model = CoTrainingClassifier(MultinomialNB(), views=([0, 1, 2], [3, 4]), n_rounds=2, random_state=0).fit(X, y)
    product = model.estimators_[0].predict_proba(X[:, :3]) * model.estimators_[1].predict_proba(X[:, 3:5])
    np.testing.assert_allclose(model.predict_proba(X), product / product.sum(axis=1, keepdims=True))


def test_certain_views_that_contradict_each_other_leave_it_to_the_shares():
    model = CoTrainingClassifier(DecisionTreeClassifier()).fit([[0, 0], [1, 1], [1, 1], [1, 1]], [0, 1, 1, 1])
    np.testing.assert_allclose(model.predict_proba([[0, 1]]), [[0.25, 0.75]])


def test_views_are_slices_masks_numbers_or_names():
    X, _, y = two_views(100)
    frame, first = pd.DataFrame(X).add_prefix("w"), np.arange(40) < 5
    for views in [(slice(5), slice(5, None)), (first, ~first), (range(5), range(5, 40)), np.split(frame.columns, [5])]:
        model = CoTrainingClassifier([GaussianNB(), MultinomialNB()], views=views, n_rounds=1).fit(frame, y)
        assert [view.tolist() for view in model.views_] == [list(range(5)), list(range(5, 40))]
        assert [type(each) for each in model.estimators_] == [GaussianNB, MultinomialNB]


def test_table_1_stops_co_training_once_the_errors_stop_falling():
    X, _, y = two_views(labelled=100, signal=1.5)
    perfect = CoTrainingClassifier(DecisionTreeClassifier(), stop="table1", random_state=0).fit(X, y)
    assert [record.errors for record in perfect.history_] == [(), (0, 0)]
    for taught, teacher, view in zip(perfect.history_[1].pseudo_labels, (1, 0), (X[:, 20:], X[:, :20]), strict=True):
        assert taught.labels.tolist() == perfect.history_[0].classifiers[teacher].predict(view[100:]).tolist()
    noisy = CoTrainingClassifier(GaussianNB(), stop="table1", n_rounds=0, random_state=0).fit(X, y)
    first = noisy.history_[1]
    assert [len(each) for each in first.pseudo_labels] == [np.ceil(0.5 / error - 1) for error in first.errors]


def test_em_is_naive_bayes_on_rows_weighted_by_their_probabilities():
    X, truth, y = two_views(200, signal=1.8)
    labelled, rest = X[:12], X[12:]
    expected = MultinomialNB(alpha=0.1).fit(labelled, y[:12])
    for _ in range(3):
        weights = np.concatenate([np.ones(12), *0.5 * expected.predict_proba(rest).T])
        codes = np.concatenate([y[:12], np.repeat([0, 1], len(rest))])
        expected = MultinomialNB(alpha=0.1).fit(np.vstack([labelled, rest, rest]), codes, weights)
    model = EMNaiveBayes(unlabelled_weight=0.5, max_iter=3, tol=0).fit(X, y)
    np.testing.assert_allclose(model.predict_proba(X), expected.predict_proba(X))
    assert model.score(X, truth) > np.mean(model.predict(X, round=0) == truth)


def test_sslca_labels_only_confident_rows_that_agree_with_their_neighbour():
    X, _, y = two_views(60, signal=1.6)
    model = SSLCA(views=(slice(None), []), threshold=0.95, n_rounds=30).fit(X, y)
    neighbour = np.argsort(cdist(X, X))[:, 1]
    known = y.copy()
    for before, after in pairwise(model.history_):
        belief, guessed = before.classifiers[0].predict_proba(X), after.pseudo_labels[0]
        new = guessed[known[guessed.rows] == -1]
        assert (belief[new.rows, new.labels] >= 0.95).all()
        assert (np.where(known == -1, belief.argmax(axis=1), known)[neighbour[new.rows]] == new.labels).all()
        known[new.rows] = new.labels
    assert 12 < (known != -1).sum() < 60


@pytest.mark.parametrize("confidence", ["nb", "em"])
def test_sslca_asks_by_contribution_degree(confidence):
    X, _, y = two_views(100)
    model = SSLCA(confidence, n_rounds=2).fit(X, y)
    first, second = model.estimators_
    uncertainty = entropy(first.predict_proba(X[:, :20]) + second.predict_proba(X[:, 20:]), base=2, axis=1)
    degree = uncertainty * (1 + abs(uncertainty - uncertainty[np.argsort(cdist(X, X))[:, 1]]))
    assert model.query(5).tolist() == (12 + np.argsort(-degree[12:])[:5]).tolist()
    assert sorted(model.query(1000)) == list(range(12, 100))


def test_sslca_updated_is_sslca_fitted_with_those_labels():
    X, truth, y = two_views(100)
    model = SSLCA().fit(X, y)
    asked = model.query(10)
    model.update(asked, truth[asked])
    assert (y[asked] == -1).all()
    y[asked] = truth[asked]
    np.testing.assert_allclose(model.predict_proba(X), SSLCA().fit(X, y).predict_proba(X))
    assert not set(model.query(100)) & set(asked)
    with pytest.raises(ValueError, match="shorter"):
        model.update([20, 21], [0])
