"""The search for nearest rows, against all the distances."""

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.metrics import pairwise_distances

from webssl import PageVectorizer, load_task
from webssl.learn.papers import neighbours
from webssl.learn.papers.neighbours import nearest_rows


@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix])
def test_a_small_search_is_exact(form):
    counts = np.random.default_rng(0).integers(256, size=(100, 40), dtype=np.uint8)  # their products would overflow
    distances = cdist(counts, counts)
    found = np.take_along_axis(distances, nearest_rows(form(counts), 3), axis=1)
    assert (np.sort(found) == np.sort(distances)[:, 1:4]).all()


@pytest.mark.parametrize("X", [np.zeros((2100, 1)), np.random.default_rng(0).normal(size=(2100, 3))])
def test_a_large_search_gives_other_rows_and_each_once(X):
    with_itself = np.sort(np.column_stack([np.arange(len(X)), nearest_rows(X, 4)]))
    assert with_itself.min() == 0
    assert (np.diff(with_itself) > 0).all()


def test_a_large_search_finds_the_nearest_page_for_most(data):
    X = PageVectorizer().fit_transform(load_task("webkb4").pages[:3000])
    distances = pairwise_distances(X)
    np.fill_diagonal(distances, np.inf)
    found = distances[np.arange(3000), nearest_rows(X, 1)[:, 0]]
    assert np.mean(found == distances.min(axis=1)) > 0.85


def test_four_times_the_rows_take_four_times_the_comparisons(monkeypatch):
    def comparisons(n):
        sizes = []
        monkeypatch.setattr(
            neighbours, "euclidean_distances", lambda A, B, squared: sizes.append(len(A) * len(B)) or cdist(A, B)
        )
        nearest_rows(np.random.default_rng(0).normal(size=(n, 2)), 1)
        return sum(sizes)

    assert comparisons(10_000) < 4.2 * comparisons(2500)
