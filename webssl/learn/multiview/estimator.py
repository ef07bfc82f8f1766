"""webssl's own algorithm, as a scikit-learn estimator."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_random_state

from webssl.learn.base import SemiSupervisedClassifier, require_count
from webssl.learn.frozen.classifiers import Linear, Matrix, smoothed
from webssl.learn.multiview.distillation import Targets, distil
from webssl.learn.multiview.fit import check, teach_kinds
from webssl.learn.multiview.known_shares import known_shares
from webssl.learn.multiview.settings import Settings
from webssl.learn.multiview.shares import standardised
from webssl.learn.multiview.views import topic_views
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
    privileged : column selection, optional
        Columns that only teach, such as the anchors: the fitted classifier gives them no weight.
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
        The linear classifier distilled from each round, with its own `predict_proba`. Round 0 knows the labels alone.
        The fitted classifier is the last round's, once it is checked on held-out labels.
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
        privileged: Any = (),
        n_topics: int = Settings.n_topics,
        n_rounds: int = Settings.n_rounds,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.views = views
        self.view_weights = view_weights
        self.class_shares = class_shares
        self.privileged = privileged
        self.n_topics = n_topics
        self.n_rounds = n_rounds
        self.random_state = random_state

    def freeze(self, round: int | None = None) -> Linear:
        """The classifier of a round, or by default the fitted one, before its probabilities are smoothed."""
        return self._final if round is None else self.history_[min(round, len(self.history_) - 1)]

    def _fit(self, X: Matrix, y: np.ndarray) -> None:
        require_count("n_topics", self.n_topics, 1)
        require_count("n_rounds", self.n_rounds, 0)
        settings, state = Settings(n_topics=self.n_topics, n_rounds=self.n_rounds), self.random_state
        seed = int(state) if isinstance(state, Integral) else check_random_state(state).randint(2**31 - 1)
        selections = self.views.values() if isinstance(self.views, Mapping) else self.views
        columns = [column_numbers(each, self) for each in ([slice(None)] if selections is None else selections)]
        votes = np.ones(len(columns)) if self.view_weights is None else np.asarray(self.view_weights, dtype=float)
        if votes.shape != (len(columns),) or not (votes > 0).all():
            raise ValueError("view_weights must give each view one positive weight.")
        views = topic_views([X[:, own] for own in columns], votes.tolist(), settings.n_topics, seed)
        shares = known_shares({} if self.class_shares is None else self.class_shares, self.classes_.tolist())
        taught = teach_kinds(views, y, shares, settings, seed)

        is_seen = ~np.isin(np.arange(X.shape[1]), column_numbers(self.privileged, self))
        seen = sparse.csr_matrix(X, dtype=np.float32) @ sparse.diags(is_seen, dtype=np.float32)
        seen.sort_indices()
        checked = check(taught, seen, y, seed)
        self._final = checked.student(seen)
        each_round = (Targets(standardised(each.scores), each.shares, y) for each in taught.rounds)
        unblended = checked.calibration._replace(fallback=0)
        self.history_ = [distil(seen, own, unblended._replace(shares=own.shares), settings, seed) for own in each_round]
        self.fallback_, _, self.class_shares_, self._smoothing = checked.calibration

    def _predict_proba(self, X: Matrix) -> np.ndarray:
        return smoothed(self._final.predict_proba(X), self._smoothing)
