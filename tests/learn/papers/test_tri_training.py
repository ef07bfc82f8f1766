"""Tri-training and the two self-trainings follow Table I."""

import numpy as np
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.datasets import load_breast_cancer, load_wine, make_blobs
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

from webssl import SelfTraining1Classifier, SelfTraining2Classifier, TriTrainingClassifier

N_LABELLED, N_UNLABELLED = 20, 30
ROWS = np.arange(N_LABELLED + N_UNLABELLED)
TRUTH = ROWS % 2


def fit_scripted(kind, mistakes):
    """Fit with a learner whose n-th fit is wrong on exactly the rows ``mistakes[n]``. Also give what each fit saw."""
    fits = []

    class Scripted(ClassifierMixin, BaseEstimator):
        def fit(self, X, y):
            self.wrong_ = list(mistakes[len(fits)])
            fits.append(dict(zip(X[:, 0].tolist(), y.tolist(), strict=True)))
            return self

        def predict(self, X):
            return (X[:, 0] + np.isin(X[:, 0], self.wrong_)) % 2

    model = kind(Scripted(), random_state=0).fit(ROWS[:, None], np.where(ROWS < N_LABELLED, TRUTH, -1))
    assert len(fits) == len(mistakes)
    return model, fits


def sizes(model):
    return [[len(guessed) for guessed in record.pseudo_labels] for record in model.history_[1:]]


def test_a_trace_of_table_1_worked_on_paper():
    """Rows 0-19 are labelled, rows 20-49 are not. Each line is: e, l', and what the table does.

    Round 1, all e' = 1/2:
      h1: h2, h3 agree on 20, share 4 errors: e = 1/5, l' = floor(2/3 + 1) = 1; 30/5 >= 1/2, so ceil(5/2 - 1) = 2
      h2: h1, h3 agree on 16, share 4 errors: e = 1/4, l' = floor(1 + 1) = 2; ceil(4 - 1) = 3
      h3: the same: 3
    Round 2:
      h1: h2, h3 agree on 20, share 1 error: e = 1/20, l' = 2 > 1/3; ceil((2/5) * 20 - 1) = 7
      h2: h1, h3 agree on 5, share 1 error: e = 1/5 < 1/4, but l' = 3 is not above 4 (Eq. 11): no update
      h3: the same
    Round 3:
      h1: e = 1/20 is not below 1/20: no update
      h2: h1, h3 agree on 19 and share no error: e = 0, so all 28 rows that they agree on, with no subsampling
      h3: h1, h2 agree on 19 and on all 30 of U, and are both wrong on row 49
    Round 4: h1 has e = 1/10; the others have e = 0, which is not below 0. Nothing changes.
    """
    script = [range(8), range(4), range(4), range(16), [0, 49], [0, 20], [49], [1, 2], [1, 2]]
    model, fits = fit_scripted(TriTrainingClassifier, script)
    assert sizes(model) == [[2, 3, 3], [7, 0, 0], [0, 28, 30]]
    assert [record.errors for record in model.history_[1:]] == [(0.2, 0.25, 0.25), (0.05, 0.2, 0.2), (0.05, 0, 0)]
    assert [len(seen) for seen in fits[3:]] == [22, 23, 23, 27, 48, 50]  # L and this round's L_i, no earlier one
    assert all(set(range(20)) <= set(seen) for seen in fits[3:])
    assert set(fits[7]) == set(ROWS) - {20, 49}
    assert fits[8] == dict(enumerate(TRUTH)) | {49: 0}
    assert np.flatnonzero(model.predict(ROWS[:, None]) != TRUTH).tolist() == [1, 2]
    assert np.flatnonzero(model.predict(ROWS[:, None], round=0) != TRUTH).tolist() == [0, 1, 2, 3]


def test_rounding_is_exact():
    """e = 2/5 gives l' = floor(4 + 1) = 5 and then ceil(6.25 - 1) = 6. Then e = 3/20 gives 16 - 1, not 16."""
    model, _ = fit_scripted(TriTrainingClassifier, [range(8)] * 3 + [range(3)] * 6)
    assert sizes(model) == [[6] * 3, [15] * 3]


def test_no_error_means_one_round_and_half_wrong_means_none():
    assert sizes(fit_scripted(TriTrainingClassifier, [[]] * 6)[0]) == [[30, 30, 30]]
    assert sizes(fit_scripted(TriTrainingClassifier, [range(10)] * 3)[0]) == []


def test_self_training1_uses_each_classifiers_own_error_and_labels():
    model, fits = fit_scripted(SelfTraining1Classifier, [[30], range(4), range(10), [], range(4)])
    assert sizes(model) == [[30, 2, 0]]
    assert model.history_[1].errors == (0, 0.2, 0.5)
    assert fits[3] == dict(enumerate(TRUTH)) | {30: 1}


def test_self_training2_labels_by_vote_and_predicts_with_one_classifier():
    model, fits = fit_scripted(SelfTraining2Classifier, [[0, 30, 31], [1, 30], [2], [7], [8]])
    assert fits[3] == dict(enumerate(TRUTH[:20]))
    assert fits[4] == dict(enumerate(TRUTH)) | {30: 1}
    wrong = [np.flatnonzero(model.predict(ROWS[:, None], round=n) != TRUTH).tolist() for n in (0, 1)]
    assert wrong == [[7], [8]]


def hidden(load, labelled):
    X, truth = load(return_X_y=True)
    return X, truth, np.where(np.random.default_rng(0).permutation(len(X)) < labelled, truth, -1)


def test_one_seed_gives_all_three_the_same_initial_classifiers():
    X, _, y = hidden(load_breast_cancer, 40)
    kinds = TriTrainingClassifier, SelfTraining1Classifier, SelfTraining2Classifier
    tri, *others = (kind(DecisionTreeClassifier(), random_state=3).fit(X, y).predict_components(X, 0) for kind in kinds)
    assert all((other == tri).all() for other in others)
    assert (tri[0] != tri[1]).any()


def test_the_majority_wins_and_confidence_is_graded():
    X, _, y = hidden(load_wine, 20)
    model = TriTrainingClassifier(GaussianNB(), random_state=0).fit(X, y)
    votes = np.array([each.predict(X) for each in model.history_[0].classifiers])
    assert (votes != votes[0]).any()
    assert ((votes == model.predict(X, round=0)).sum(axis=0) == [np.bincount(row).max() for row in votes.T]).all()
    assert len(np.unique(model.predict_proba(X).max(axis=1).round(6))) > 20


@pytest.mark.parametrize("seed", range(5))
def test_every_bootstrap_sample_has_every_class(seed):
    y = [0] * 9 + [1, 2, 3]
    model = TriTrainingClassifier(GaussianNB(), random_state=seed).fit(np.arange(12.0)[:, None], y)
    for classifier in model.estimators_:
        assert classifier.classes_.tolist() == [0, 1, 2, 3]
        assert 12 <= classifier.class_count_.sum() <= 15


def test_editing_drops_guesses_that_their_neighbours_contradict():
    """The labelled rows put the boundary at 5, which cuts the row at 5.5 off from its cluster."""
    X = np.array([0, 0, 10, 10, 4.0, 4.1, 4.2, 4.3, 5.5, 9.0, 9.1, 9.2])[:, None]
    y = [0, 0, 1, 1] + [-1] * 8
    for neighbours, kept in [(0, [4, 5, 6, 7, 8, 9, 10, 11]), (3, [4, 5, 6, 7, 9, 10, 11])]:
        model = TriTrainingClassifier(DecisionTreeClassifier(), edit_neighbors=neighbours, random_state=0).fit(X, y)
        assert model.history_[1].pseudo_labels[0].rows.tolist() == kept


def test_with_five_classifiers_three_of_the_other_four_must_agree():
    script = [[], [20, 21, 22], [21, 22], [22], [], *[[]] * 5]
    model, fits = fit_scripted(lambda *a, **k: TriTrainingClassifier(*a, n_estimators=5, **k), script)
    assert len(model.estimators_) == 5
    assert [fits[5].get(row) for row in (20, 21, 22)] == [0, None, 1]


def test_incremental_learners_see_each_row_once_and_the_history_keeps_the_earlier_ones():
    X, truth = make_blobs(100, centers=[[0, 0], [9, 9]], random_state=0)
    y = np.where(np.arange(100) < 20, truth, -1)
    model = TriTrainingClassifier(GaussianNB(), incremental=True, random_state=0).fit(X, y)
    for before, after in zip(model.history_[0].classifiers, model.estimators_, strict=True):
        assert before.class_count_.sum() == 20
        assert 100 < after.class_count_.sum() < 120  # all rows, and the bootstrap sample's repeats
    assert model.score(X, truth) == 1
