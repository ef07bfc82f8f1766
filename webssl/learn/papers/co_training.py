"""Co-training: Blum and Mitchell, "Combining labeled and unlabeled data with co-training" (1998)."""

from itertools import count, repeat
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from webssl.learn.base import UNLABELLED, PseudoLabels, Round, learn, probabilities, require_count
from webssl.learn.frozen.classifiers import Matrix
from webssl.learn.papers.tri_training import Conditions, measure_error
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
        With "table1", a view goes on labelling while its error and its labels meet tri-training's conditions.
    random_state : int, RandomState or None
        Seeds the pool, and the estimator unless it has a seed of its own.

    Attributes
    ----------
    classes_, estimators_, history_
        As for `TriTrainingClassifier`. Both classifiers of a round have the same pseudo-labels.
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
        pool = Pool(rng.permutation(np.flatnonzero(y == UNLABELLED)), self.pool_size, class_quotas(self.shares_))
        teachers = [Teacher(part, labelled, Conditions() if self.stop == "table1" else None) for part in parts]
        self.history_ = [Round(tuple(map(learn, learners, parts, repeat(labelled))))]
        for _ in range(self.n_rounds) if self.stop == "rounds" else count():
            pool.refill()
            taught = [each.label(h, pool, rng) for each, h in zip(teachers, self.estimators_, strict=True)]
            if not any(taught):
                return
            guessed = sum((each.guessed for each in teachers), PseudoLabels())
            classifiers = tuple(map(learn, learners, parts, repeat(labelled + guessed)))
            errors = tuple(float(each.error) for each in teachers)
            self.history_.append(Round(classifiers, errors, (guessed,) * len(parts)))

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


class Teacher:
    """One view as a source of labels: all that it has guessed so far, and the conditions on it, if any."""

    def __init__(self, X: Matrix, labelled: PseudoLabels, conditions: Conditions | None) -> None:
        self.X, self.labelled, self.conditions = X, labelled, conditions
        self.guessed = PseudoLabels()

    def label(self, classifier: Any, pool: Pool, rng: np.random.RandomState) -> bool:
        """Add the classifier's surest rows of the pool to ``guessed``, and say whether that changed."""
        self.error = measure_error(classifier.predict(self.X[self.labelled.rows]), self.labelled.labels)
        new = pool.take_surest(classifier, self.X)
        if not new:
            return False
        offered = self.guessed + new
        admitted = self.conditions.admit(self.error, offered, rng) if self.conditions else offered
        self.guessed = admitted or self.guessed
        return bool(admitted)
