"""webssl's own algorithm, as a scikit-learn estimator."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from webssl.learn.base import SemiSupervisedClassifier, require_count
from webssl.learn.frozen.classifiers import Matrix, hedged
from webssl.learn.multiview.fit import TOPICS_A_VIEW, fit_multiview, reduce_views
from webssl.learn.multiview.known_shares import known_shares
from webssl.learn.multiview.teaching import ROUNDS
from webssl.learn.papers.two_views import column_numbers


class MultiViewClassifier(SemiSupervisedClassifier):
    """Views that teach each other, with class shares estimated and confidence checked on held-out labels.

    Parameters
    ----------
    views : sequence or mapping of column selections, optional
        Each is a slice, a mask, or a list of numbers or names, as in `PageVectorizer.views_`. By default there is one
        view of all columns, which teaches itself. A row of zeros in a view means that it is missing.
    view_weights : sequence of float, optional
        The weight of each view's vote. By default they are equal.
    class_shares : mapping, optional
        Each class's rough share of the rows, in per cent or as fractions. Those not given are estimated.
    n_topics : int, default=80
        A view with more columns is reduced to this many LSA topics.
    n_rounds : int, default=4
        Rounds of teaching.
    random_state : int, RandomState or None
        Seeds the topics and the check.

    Attributes
    ----------
    classes_ : ndarray
    class_shares_ : ndarray
        As given or estimated, in the order of `classes_`.
    history_ : list
        The linear classifier of each round, with its own `predict_proba`. Round 0 has learnt from no guess.
        The fitted classifier is the last round's, refined on all columns and checked on held-out labels.
    fallback_ : float
        How much of the result is a plain model of the labelled rows. It nears 1 where the teaching did harm.

    Examples
    --------
    >>> X = [[5, 0, 5, 0], [0, 5, 0, 5], [4, 1, 4, 0], [0, 4, 1, 4], [5, 1, 3, 0], [1, 5, 0, 3]]
    >>> model = MultiViewClassifier(views=[[0, 1], [2, 3]]).fit(X, ["course", "other", -1, -1, -1, -1])
    >>> model.predict([[3, 0, 4, 1]]).tolist()
    ['course']
    """

    def __init__(
        self,
        *,
        views: Any = None,
        view_weights: Any = None,
        class_shares: Mapping[Any, float] | None = None,
        n_topics: int = TOPICS_A_VIEW,
        n_rounds: int = ROUNDS,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.views = views
        self.view_weights = view_weights
        self.class_shares = class_shares
        self.n_topics = n_topics
        self.n_rounds = n_rounds
        self.random_state = random_state

    def _fit(self, X: Matrix, y: np.ndarray) -> None:
        require_count("n_topics", self.n_topics, 1)
        require_count("n_rounds", self.n_rounds, 0)
        seed = check_random_state(self.random_state).randint(2**31 - 1)
        selections = self.views.values() if isinstance(self.views, Mapping) else self.views
        columns = [column_numbers(each, self) for each in ([slice(None)] if selections is None else selections)]
        votes = np.ones(len(columns)) if self.view_weights is None else np.asarray(self.view_weights, dtype=float)
        if votes.shape != (len(columns),) or not (votes > 0).all():
            raise ValueError("view_weights must give each view one positive weight.")
        known = known_shares(self.class_shares or {}, self.classes_.tolist())
        views = reduce_views(X, columns, votes.tolist(), seed, self.n_topics)
        fit = fit_multiview(X, views, y, known, self.n_rounds, seed)
        self.history_, self._final, verdict = fit
        self.fallback_, self.class_shares_, self._doubt = verdict.fallback, verdict.shares, verdict.doubt

    def _predict_proba(self, X: Matrix) -> np.ndarray:
        return hedged(self._final.predict_proba(X), self._doubt)
