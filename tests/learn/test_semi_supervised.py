"""What all the semi-supervised estimators promise, through scikit-learn's interface."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.impute import SimpleImputer
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import KFold, cross_val_score
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

from webssl import (
    SSLCA,
    CoTrainingClassifier,
    EMNaiveBayes,
    MultiViewClassifier,
    SelfTraining1Classifier,
    SelfTraining2Classifier,
    TriTrainingClassifier,
)
from webssl.learn.algorithms import fit_algorithm
from webssl.learn.frozen.classifiers import Linear, OnColumns, Product, Vote

WRAPPERS = [TriTrainingClassifier, SelfTraining1Classifier, SelfTraining2Classifier, CoTrainingClassifier, SSLCA]
ON_COUNTS = [*(kind(MultinomialNB(), random_state=0) for kind in WRAPPERS), EMNaiveBayes(), SSLCA("em", n_rounds=2)]
every_estimator = pytest.mark.parametrize("estimator", ON_COUNTS, ids=lambda each: type(each).__name__)
every_wrapper = pytest.mark.parametrize("kind", WRAPPERS)


def documents(n_classes=3, n=150, labelled=15):
    """Word counts in which each class favours its own words; the truth; and the truth mostly hidden."""
    truth = np.arange(n) % n_classes
    rates = np.where(np.arange(24) % n_classes == truth[:, None], 2.0, 0.5)
    return np.random.default_rng(0).poisson(rates).astype(float), truth, np.where(np.arange(n) < labelled, truth, -1)


@parametrize_with_checks(
    [
        TriTrainingClassifier(),
        SelfTraining1Classifier(DecisionTreeClassifier()),
        SelfTraining2Classifier(),
        CoTrainingClassifier(),
        EMNaiveBayes(),
        SSLCA(),
    ],
    expected_failed_checks=lambda _: {
        "check_classifiers_classes": "uses -1 as a class; scikit-learn exempts its own semi-supervised estimators too"
    },
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@every_estimator
@pytest.mark.parametrize("names", [[1, 2], [-5, 0, 7], [1.0, 2.0], ["a", "b"], ["course", "faculty", "student"]])
@pytest.mark.parametrize("container", [list, np.array, lambda y: np.array(y, dtype=object), pd.Series])
def test_any_labels_give_what_codes_give(estimator, names, container):
    X, _, y = documents(len(names), n=40)
    model = clone(estimator).fit(X, container([-1 if code < 0 else names[code] for code in y]))
    assert model.classes_.tolist() == names
    assert model.predict(X).tolist() == [names[code] for code in clone(estimator).fit(X, y).predict(X)]


@every_estimator
def test_dense_sparse_and_frames_agree_and_learn(estimator):
    X, truth, y = documents()
    expected = clone(estimator).fit(X, y)
    assert expected.score(X, truth) > 0.9
    assert len(expected.history_) > 1
    for form in (sparse.csr_matrix(X), sparse.coo_array(X), pd.DataFrame(X).add_prefix("word")):
        np.testing.assert_allclose(clone(estimator).fit(form, y).predict_proba(form), expected.predict_proba(X))


@pytest.mark.parametrize("estimator", [*ON_COUNTS, MultiViewClassifier(random_state=0)], ids=lambda e: type(e).__name__)
@pytest.mark.parametrize("names", [[0, 1, 2, -1], ["a", "b", "c", "-1"], np.array(["a", "b", "c", -1], dtype=object)])
def test_unlabelled_rows_are_not_scored(estimator, names):
    X, truth, _ = documents(n=60)
    y = np.asarray(names)[np.where(np.arange(60) % 4 == 0, truth, -1)]
    model = clone(estimator).fit(X, y)
    assert model.score(X, y) == 1
    assert cross_val_score(estimator, X, y, cv=KFold(2), error_score="raise").min() > 0.7
    y[0] = y[4]
    assert model.score(X, y) == pytest.approx(14 / 15)
    assert model.score(X, y, sample_weight=[14] + [1] * 59) == 0.5
    with pytest.raises(ValueError, match="no label to score"):
        model.score(X[1:4], y[1:4])


@every_estimator
def test_every_round_predicts(estimator):
    X, _, y = documents()
    model = clone(estimator).fit(X, y)
    for number, record in enumerate(model.history_):
        assert (model.predict_proba(X, round=number).argmax(axis=1) == model.predict(X, round=number)).all()
        assert model.predict_components(X, round=number).shape == (len(record.classifiers), len(X))
        assert all((y[guessed.rows] == -1).all() for guessed in record.pseudo_labels)
    assert (model.predict_proba(X, round=999) == model.predict_proba(X)).all()
    labelled_only = clone(estimator).fit(X[y >= 0], y[y >= 0])
    assert len(labelled_only.history_) == 1
    if model.get_params().get("estimator") != "em":  # EM's own rounds use the unlabelled rows from the start
        np.testing.assert_allclose(model.predict_proba(X, round=0), labelled_only.predict_proba(X))


@every_wrapper
def test_one_seed_gives_one_result_with_a_random_learner(kind):
    X, _, y = documents()
    first, again, other = (kind(ExtraTreeClassifier(), random_state=s).fit(X, y).predict_proba(X) for s in (1, 1, 2))
    assert (first == again).all()
    assert (first != other).any()


@every_wrapper
def test_learners_need_no_probabilities(kind):
    X, truth, y = documents(2)
    assert kind(RidgeClassifier(alpha=10), random_state=0).fit(X, y).score(X, truth) > 0.9


@every_wrapper
def test_missing_values_reach_the_learner(kind):
    X, truth, y = documents(2, labelled=30)
    X[::3, ::5] = np.nan
    assert kind(make_pipeline(SimpleImputer(), GaussianNB()), random_state=0).fit(X, y).score(X, truth) > 0.9


@pytest.mark.parametrize(
    ("y", "message"),
    [([-1, -1, -1], "no class"), ([1, -1, 1], "one class.*-1 is not a class"), (["a", None, "b"], "not None")],
)
def test_useless_labels_are_refused(y, message):
    with pytest.raises(ValueError, match=message):
        TriTrainingClassifier().fit([[0], [1], [2]], y)


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (TriTrainingClassifier(n_estimators=2), "n_estimators"),
        (TriTrainingClassifier(incremental=True), "partial_fit"),
        (CoTrainingClassifier(stop="never"), "stop must"),
        (CoTrainingClassifier(views=([0], [99])), "among the 24 columns"),
        (CoTrainingClassifier(views=([0], [1], [2])), "two selections"),
        (CoTrainingClassifier(views=([], [])), "Both views are empty"),
        (EMNaiveBayes(unlabelled_weight=-1), "unlabelled_weight"),
        (SSLCA("svm"), "'nb', 'em' or a classifier"),
        (SSLCA(threshold=90), "probability"),
    ],
)
def test_bad_parameters_are_named(estimator, message):
    X, _, y = documents()
    with pytest.raises(ValueError, match=message):
        estimator.fit(X, y)


@pytest.mark.parametrize("algo", ["tri", "co", "self1", "self2", "em", "supervised"])
@pytest.mark.parametrize("learner", ["linear", "nb", "tree", "mlp"])
@pytest.mark.parametrize(("binary", "n_classes", "n_links"), [(True, 2, 0), (False, 3, 6)])
def test_frozen_models_give_the_same_probabilities(algo, learner, binary, n_classes, n_links):
    X, _, y = documents(n_classes, n=24, labelled=12)
    X = (X > 1).astype(float) if binary else sparse.csr_array(X) if learner == "nb" or algo == "em" else X
    views = np.arange(n_links, 24), np.arange(n_links)
    model = fit_algorithm(algo, learner, X, y, views, binary=binary, seed=0)
    np.testing.assert_allclose(model.freeze().predict_proba(X), model.predict_proba(X), atol=1e-9)
    np.testing.assert_allclose(model.freeze(0).predict_proba(X), model.predict_proba(X, round=0), atol=1e-9)


LINEAR = Linear(np.eye(2), np.zeros(2))


@pytest.mark.parametrize(
    ("kind", "fields"),
    [
        (Linear, (np.eye(2), np.zeros((9, 1, 1)))),
        (Linear, (np.eye(2), np.zeros(3))),
        (Linear, (np.full((2, 2), np.nan), np.zeros(2))),
        (Linear, ("weights", None)),
        (OnColumns, (np.zeros(9, dtype=int), LINEAR)),
        (OnColumns, (np.arange(2), "classifier")),
        (Vote, ((),)),
        (Vote, ((LINEAR, 3),)),
        (Product, ((LINEAR,), np.array([0.0, 1.0]))),
    ],
)
def test_frozen_classifiers_refuse_damaged_fields(kind, fields):
    with pytest.raises(ValueError, match="frozen classifier needs"):
        kind(*fields)
