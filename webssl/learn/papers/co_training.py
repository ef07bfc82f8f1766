"""Co-training: Blum and Mitchell, "Combining labeled and unlabeled data with co-training" (1998)."""

from collections.abc import Iterator
from itertools import repeat
from operator import add
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from webssl.learn.base import UNLABELLED, PseudoLabels, Round, learn, probabilities, require_count
from webssl.learn.frozen.classifiers import Matrix
from webssl.learn.papers.table1 import Hypothesis, Procedures, tri_training
from webssl.learn.papers.two_views import TwoViewClassifier, class_quotas


class CoTrainingClassifier(TwoViewClassifier):
    """Two classifiers on two views, each labelling for both the rows of a small pool that it is surest of.

    A round takes one row of the rarest class from each view, and of the other classes in proportion to
    their labels: 3 + 9 labels give Blum and Mitchell's p = 1 and n = 3.

    Parameters
    ----------
    estimator : classifier or pair of classifiers, optional
        Any scikit-learn classifier, or one for each view. By default, class-balanced logistic regression.
    views : pair of column selections, optional
        Each a slice, a mask, or a list of numbers or names. By default, the two halves of the columns.
    pool_size : int, default=75
        The pool's size u. It is raised if one round labels more rows than that.
    n_rounds : int, default=30
        The number of rounds k, if ``stop="rounds"``.
    stop : {"rounds", "table1"}, default="rounds"
        With "table1" there is no pool: each view labels for the other, while tri-training's conditions hold.
    random_state : int, RandomState or None
        Seeds the pool, and the estimator unless it has a seed of its own.

    Attributes
    ----------
    classes_, estimators_, history_
        As for `TriTrainingClassifier`. With ``stop="rounds"`` both classifiers have the same pseudo-labels.
    views_ : list of ndarray
        The column numbers of each classifier.
    shares_ : ndarray
        Each class's share of the labelled rows.

    Examples
    --------
    >>> X = [[0, 1], [1, 0], [0, 0], [1, 1], [8, 9], [9, 8], [8, 8], [9, 9]]
    >>> y = ["course", "course", -1, -1, "other", "other", -1, -1]
    >>> model = CoTrainingClassifier(views=([0], [1]), random_state=0).fit(X, y)
    >>> model.predict([[1, 2], [7, 8]]).tolist()
    ['course', 'other']
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        views: Any = None,
        pool_size: int = 75,
        n_rounds: int = 30,
        stop: str = "rounds",
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.estimator = estimator
        self.views = views
        self.pool_size = pool_size
        self.n_rounds = n_rounds
        self.stop = stop
        self.random_state = random_state

    def _fit(self, X: Matrix, y: np.ndarray) -> None:
        self._check_parameters()
        rng = check_random_state(self.random_state)
        learners, labelled = self._prepare_views(y, rng), PseudoLabels.known_in(y)
        parts = [X[:, view] for view in self.views_]
        unlabelled = np.flatnonzero(y == UNLABELLED)
        if self.stop == "table1":
            rounds = tri_training(labelled, unlabelled, map(Hypothesis, learners, parts), TaughtByOtherView(rng))
        else:
            pool = Pool(rng.permutation(unlabelled), self.pool_size, class_quotas(self.shares_))
            rounds = self._co_train(learners, parts, labelled, pool)
        self.history_ = list(rounds)

    def _co_train(self, learners: list[Any], parts: list[Matrix], L: PseudoLabels, pool: "Pool") -> Iterator[Round]:
        by_view, h = [PseudoLabels()] * len(parts), tuple(map(learn, learners, parts, repeat(L)))
        yield Round(h)
        for _ in range(self.n_rounds):
            pool.refill()
            new = list(map(pool.take_surest, h, parts))
            if not any(new):
                return
            errors = tuple(float(np.mean(h_i.predict(X[L.rows]) != L.labels)) for h_i, X in zip(h, parts, strict=True))
            by_view = list(map(add, by_view, new))
            guessed = sum(by_view, PseudoLabels())
            h = tuple(map(learn, learners, parts, repeat(L + guessed)))
            yield Round(h, errors, (guessed,) * len(h))

    def _check_parameters(self) -> None:
        require_count("pool_size", self.pool_size, 1)
        require_count("n_rounds", self.n_rounds, 0)
        if self.stop not in ("rounds", "table1"):
            raise ValueError(f"stop must be 'rounds' or 'table1', not {self.stop!r}.")


class Pool:
    """The small pool U' from which the views choose, and the shuffled rows that wait to enter it."""

    def __init__(self, waiting: np.ndarray, size: int, quotas: np.ndarray) -> None:
        self.rows, self.waiting = waiting[:0], waiting
        self.size, self.quotas = max(size, 2 * quotas.sum()), quotas

    def refill(self) -> None:
        entering, self.waiting = np.split(self.waiting, [self.size - len(self.rows)])
        self.rows = np.concatenate([self.rows, entering])

    def take_surest(self, classifier: Any, X: Matrix) -> PseudoLabels:
        """Remove and label each class's quota of rows, those most probably of that class. Rare classes go first."""
        if len(self.rows) < self.quotas.sum():  # the dregs would have to be labelled whatever they are
            return PseudoLabels()
        belief = probabilities(classifier, X[self.rows], len(self.quotas))
        labels = np.full(len(self.rows), UNLABELLED)
        for code in np.argsort(self.quotas, kind="stable"):
            ranked = np.argsort(-belief[:, code], kind="stable")
            labels[ranked[labels[ranked] == UNLABELLED][: self.quotas[code]]] = code
        taken = labels != UNLABELLED
        chosen, self.rows = PseudoLabels(self.rows, labels)[taken], self.rows[~taken]
        return chosen


class TaughtByOtherView(Procedures):
    """Co-training within Table I: each view starts from all of L, and its teacher is the other view."""

    def bootstrap_sample(self, L: PseudoLabels) -> PseudoLabels:
        return L

    def combine_teachers(self, h: list[Hypothesis], i: int) -> np.ndarray:
        return h[i - 1].votes
