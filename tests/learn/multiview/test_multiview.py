import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import approx_fprime
from sklearn.linear_model import Ridge
from sklearn.utils.estimator_checks import parametrize_with_checks

from webssl import MultiViewClassifier, PageClassifier, WebsslError, load_task, split_task
from webssl.evaluation.metrics import calibration_error
from webssl.experiments.protocol import error_rate
from webssl.learn.multiview import distillation, shares, teaching
from webssl.learn.multiview.settings import Settings

VIEWS = [slice(0, 40), slice(40, 80), slice(80, 120)]


def documents(class_shares, n=900, seed=0, strength=0.2):
    """Three independent views of words, the truth, and five labels a class."""
    rng = np.random.default_rng(seed)
    truth = rng.choice(len(class_shares), n, p=class_shares)
    X = rng.random((n, 120)) < 0.1 + strength * (np.arange(120) % len(class_shares) == truth[:, None])
    y = np.full(n, -1)
    for code in range(len(class_shares)):
        y[np.flatnonzero(truth == code)[:5]] = code
    return X.astype(float), truth, y


def fitted(X, y, **settings):
    return MultiViewClassifier(**{"views": VIEWS, "random_state": 0} | settings).fit(X, y)


@parametrize_with_checks(
    [MultiViewClassifier(n_rounds=1)],
    expected_failed_checks=lambda _: {"check_classifiers_classes": "uses -1 as a class, which here means unlabelled"},
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize("class_shares", [(0.5, 0.5), (0.85, 0.15), (0.6, 0.25, 0.1, 0.05)])
def test_skewed_shares_are_found_from_equal_labels(class_shares):
    X, truth, y = documents(class_shares)
    model = fitted(X, y)
    assert model.class_shares_ == pytest.approx(class_shares, abs=0.07)
    first_round = (model.history_[0].predict_proba(X).argmax(axis=1) == truth).mean()
    assert model.score(X, truth) > max(0.93, first_round)


def test_given_shares_are_followed_where_the_pages_do_not_tell():
    X, _, y = documents((0.4, 0.3, 0.3), strength=0.02)
    assert fitted(X, y, class_shares={0: 10, 1: 20, 2: 70}).class_shares_ == pytest.approx([0.1, 0.2, 0.7], abs=0.04)
    assert fitted(X, y, class_shares={1: 0.8}).class_shares_[1] == pytest.approx(0.8, abs=0.04)


@pytest.mark.parametrize("given", [{5: 10}, {0: -1}, {0: float("nan")}, {0: 0, 1: 0}, {0: 100}])
def test_impossible_shares_are_refused(given):
    X, _, y = documents((0.5, 0.5), n=60)
    with pytest.raises(WebsslError, match="share"):
        fitted(X, y, class_shares=given)


def test_views_may_be_empty_for_some_rows_or_for_all():
    X, truth, y = documents((0.7, 0.3), strength=0.3)
    X[:, VIEWS[2]] = X[::2, VIEWS[1]] = 0
    assert fitted(sparse.csr_matrix(X), y, views=[*VIEWS, []]).score(X, truth) > 0.92
    assert fitted(X * 0, y).predict_proba(X).max() < 0.6


def test_it_falls_back_when_the_views_agree_on_something_else():
    X, _, _ = documents((0.5, 0.5), strength=0.5)
    truth = np.random.default_rng(1).integers(2, size=len(X))
    X[:, :4] = 1.5 * (np.arange(4) % 2 == truth[:, None])  # only the first view knows the class
    model = fitted(X, np.where(np.arange(len(X)) < 60, truth, -1), n_topics=1)
    assert model.fallback_ > 0.5
    assert model.score(X, truth) > 0.95


def test_it_is_unsure_of_classes_that_cannot_be_learnt():
    X, _, _ = documents((0.5, 0.5), strength=0.5)
    y = np.where(np.arange(len(X)) < 30, np.random.default_rng(1).integers(3, size=len(X)), -1)
    assert fitted(X, y).predict_proba(X).max(axis=1).mean() < 0.6


def test_ridge_and_its_left_out_scores_match_scikit_learn():
    view, targets = np.random.default_rng(0).random((8, 3), dtype=np.float32), np.eye(2, dtype=np.float32)[[0, 1] * 4]
    opinion = teaching._ridge(view, slice(None), targets, np.ones(8, np.float32), 0.1, slice(None))
    oracle = Ridge(alpha=0.8, fit_intercept=False)
    assert opinion.scores == pytest.approx(oracle.fit(view, targets - 0.5).predict(view), abs=1e-5)
    assert opinion.left_out[0] == pytest.approx(oracle.fit(view[1:], targets[1:] - 0.5).predict(view)[0], abs=1e-5)


def test_the_student_solves_a_ridge_regression():
    X, truth, _ = documents((0.5, 0.3, 0.2), n=60)
    settings, targets = Settings(student_steps=200), np.eye(3, dtype=np.float32)[truth]
    found = distillation.ridge(sparse.csr_matrix(X, dtype=np.float32), targets, settings)
    oracle = Ridge(alpha=settings.student_penalty * X.sum(axis=1).mean()).fit(X, targets).coef_.T
    assert found == pytest.approx(oracle, abs=1e-4)


def test_the_gradient_of_the_share_estimate_is_right():
    rng = np.random.default_rng(0)
    evidence = shares.ShareEvidence(rng.normal(size=(50, 3)), rng.normal(size=(6, 3)), np.eye(3)[[0, 1, 2, 2, 2, 2]])
    given = (evidence, shares.Prior(np.array([0.2, np.nan, np.nan]), 3.0), Settings(), True)
    point = rng.normal(size=4) / 2
    numeric = approx_fprime(point, lambda at: shares.loss_and_gradient(at, *given)[0])
    assert shares.loss_and_gradient(point, *given)[1] == pytest.approx(numeric, rel=1e-3, abs=1e-3)


@pytest.mark.parametrize(
    ("name", "runs", "most"), [("webkb-course", 10, 0.012), ("webkb4", 8, 0.11), ("wcxb", 10, 0.35)]
)
def test_error_and_calibration_on_real_pages(data, name, runs, most):
    task, figures = load_task(name), []
    for seed in range(runs):
        split = split_task(task, seed)
        model = PageClassifier(seed=seed, encoder="none").fit(split.pool, split.labels)
        _, labels, confidence = zip(*model.classify(split.test), strict=True)
        right = [task.labels[page.url] == label for page, label in zip(split.test, labels, strict=True)]
        assert model.predict([page._replace(anchors=()) for page in split.test]) == list(labels)
        figures.append((1 - np.mean(right), calibration_error(right, confidence)))
    error, miscalibration = np.mean(figures, axis=0)
    assert error <= most
    assert miscalibration <= 0.1


def test_a_class_is_not_swallowed_by_a_similar_one(data):
    """With these labels, the first estimate gives nearly all students to the faculty."""
    task = load_task("webkb4")
    split = split_task(task, 14)
    model = PageClassifier(seed=14).fit(split.pool, split.labels)
    assert model.class_shares_["student"] == pytest.approx(0.39, abs=0.08)


def test_confidence_holds_with_no_unlabelled_pages(data):
    task, gaps = load_task("webkb4"), []
    for seed in range(4):
        split = split_task(task, seed)
        model = PageClassifier().fit([page for page in split.pool if page.url in split.labels], split.labels)
        accuracy = 1 - error_rate(task, split.test, model.predict(split.test))
        gaps.append(model.predict_proba(split.test).max(axis=1).mean() - accuracy)
    assert abs(np.mean(gaps)) < 0.1
