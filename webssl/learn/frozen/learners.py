"""The paper's three learners once fitted: plain arrays, and the NumPy code that predicts from them.

Nothing here imports scikit-learn, so a saved model loads quickly and without pickle. Each `predict_proba` takes a
dense array or a SciPy CSR matrix, with NaN for a missing value, and gives one column for each of the `classes_`.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from webssl.learn.frozen.classifiers import softmax

BLOCK_CELLS = 1 << 20  # how much of a matrix is made dense at a time
LEAST_LIKELIHOOD = 1e-75  # one outlying value must not rule a class out for good

_erfc = np.frompyfunc(math.erfc, 1, 1)


def dense(X: Any) -> np.ndarray:
    return np.asarray(X.toarray() if hasattr(X, "toarray") else X, dtype=np.float64)


def blocks(count: int, cells_each: int) -> list[slice]:
    """Cut `count` rows or columns into runs of about BLOCK_CELLS cells."""
    step = max(1, BLOCK_CELLS // max(1, cells_each))
    return [slice(start, start + step) for start in range(0, max(1, count), step)]


def sigmoid(values: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(0.5 * values)  # tanh cannot overflow


def branch_taken(x: np.ndarray, values: np.ndarray, nominal: bool) -> np.ndarray:
    """The branch of a test that each value follows: -1 if missing, len(values) for a code without a branch.

    `values` holds a nominal test's sorted codes, or a numeric test's threshold once for each side.
    """
    branch = np.searchsorted(values if nominal else values[:1], x)
    if nominal:
        branch[values.take(branch, mode="clip") != x] = len(values)
    branch[np.isnan(x)] = -1
    return branch


def _by_blocks(predict: Callable[[np.ndarray], np.ndarray], X: Any, cells_each: int) -> np.ndarray:
    return np.vstack([predict(dense(X[rows])) for rows in blocks(X.shape[0], cells_each)])


def _shares(amounts: np.ndarray) -> np.ndarray:
    return amounts / amounts.sum(axis=-1, keepdims=True)


@dataclass(frozen=True, eq=False)
class FrozenTree:
    """A decision tree, one entry a node in breadth-first order. That order leaves no way to write a cycle."""

    n_children: np.ndarray  # 0 at a leaf
    feature: np.ndarray  # the column that the node tests; 0 at a leaf
    nominal: np.ndarray  # whether that column is nominal
    value: np.ndarray  # the code or threshold on the branch that leads to the node
    counts: np.ndarray  # nodes x classes: the weight of the training rows that reached the node

    def __post_init__(self) -> None:
        sizes = {len(field) for field in (self.n_children, self.feature, self.nominal, self.value, self.counts)}
        if sizes != {sum(self.n_children.tolist()) + 1} or self.n_children.min() < 0 or self.counts.ndim != 2:
            raise ValueError("these arrays do not describe a tree")

    def children(self) -> list[range]:
        """The children of each node."""
        ends = 1 + np.cumsum(self.n_children)
        return list(map(range, (ends - self.n_children).tolist(), ends.tolist()))

    def predict_proba(self, X: Any) -> np.ndarray:
        tested, columns = np.unique(self.feature, return_inverse=True)
        return _by_blocks(lambda block: self._descend(block, columns), X[:, tested], len(tested))

    def _descend(self, X: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Send rows down the tree. One with a missing value takes every branch, in the training rows' proportions."""
        children, sizes = self.children(), self.counts.sum(axis=1)
        proba = np.zeros((len(X), self.counts.shape[1]))
        waiting = [(0, np.arange(len(X)), np.ones(len(X)))]
        while waiting:
            node, rows, weights = waiting.pop()
            if below := children[node]:
                branch = branch_taken(X[rows, columns[node]], self.value[below], self.nominal[node])
                missing, stays = branch < 0, branch >= 0
                for number, child in enumerate(below):
                    goes = missing | (branch == number)
                    if sizes[child] > 0 and goes.any():
                        share = np.where(missing[goes], sizes[child] / sizes[node], 1.0)
                        waiting.append((child, rows[goes], weights[goes] * share))
                        stays &= ~goes
                rows, weights = rows[stays], weights[stays]  # no training row went their way, so this node answers
            proba[rows] += weights[:, None] * (self.counts[node] / sizes[node])
        return _shares(proba)


@dataclass(frozen=True, eq=False)
class FrozenNaiveBayes:
    """Class priors, a table for the nominal columns and a normal curve for each numeric column and class."""

    log_prior: np.ndarray
    code_column: np.ndarray  # one entry for each code of each nominal column
    code: np.ndarray
    code_log_likelihood: np.ndarray  # codes x classes
    numeric: np.ndarray  # the numeric columns
    precision: np.ndarray  # the width of the bins that each one's values are rounded to
    mean: np.ndarray  # numeric columns x classes
    deviation: np.ndarray  # numeric columns x classes

    def __post_init__(self) -> None:
        curves, table = (len(self.numeric), len(self.log_prior)), (len(self.code), len(self.log_prior))
        shapes = (self.mean.shape, self.deviation.shape, self.code_log_likelihood.shape, self.precision.shape)
        if shapes != (curves, curves, table, curves[:1]) or self.code.shape != self.code_column.shape:
            raise ValueError("these arrays do not describe a naive Bayes model")

    def predict_proba(self, X: Any) -> np.ndarray:
        # Most values in a page's row are 0: score a row of zeros once, then correct for the other values.
        at_zero = self._log_likelihood(np.zeros(len(self.numeric)), np.arange(len(self.numeric)))
        width = max(X.shape[1], len(self.numeric)) + len(self.code)
        scores = _by_blocks(lambda block: self._scores(block, at_zero), X, width)
        return softmax(scores)

    def _scores(self, X: np.ndarray, at_zero: np.ndarray) -> np.ndarray:
        scores = self.log_prior + at_zero.sum(axis=0) + (X[:, self.code_column] == self.code) @ self.code_log_likelihood
        numbers = X[:, self.numeric]
        rows, columns = numbers.nonzero()
        np.add.at(scores, rows, self._log_likelihood(numbers[rows, columns], columns) - at_zero[columns])
        return scores

    def _log_likelihood(self, values: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """The log of each class's normal mass in each value's bin. A missing value says nothing."""
        width, spread = self.precision[columns, None], self.deviation[columns] * math.sqrt(2)
        distance = np.abs(np.rint(values[:, None] / width) * width - self.mean[columns])
        mass = (_erfc((distance - width / 2) / spread) - _erfc((distance + width / 2) / spread)).astype(float) / 2
        return np.nan_to_num(np.log(np.maximum(mass, LEAST_LIKELIHOOD)))


@dataclass(frozen=True, eq=False)
class NetworkInputs:
    """How a row becomes a network's inputs, each of them in [-1, 1] over the training rows."""

    column: np.ndarray  # the column that each input reads
    code: np.ndarray  # the nominal code that it stands for; NaN for a numeric column
    centre: np.ndarray
    scale: np.ndarray

    def of(self, X: np.ndarray) -> np.ndarray:
        values = X[:, self.column]
        inputs = (np.where(np.isnan(self.code), values, values == self.code) - self.centre) * self.scale
        return np.where(np.isnan(values), 0.0, inputs)  # a missing value is the middle of the range


@dataclass(frozen=True, eq=False)
class FrozenNetwork:
    """One hidden layer of sigmoid units, and a sigmoid output for each class. A layer's last row is its bias."""

    inputs: NetworkInputs
    hidden: np.ndarray
    output: np.ndarray

    def __post_init__(self) -> None:
        (inputs, units), (units_and_bias, _) = self.hidden.shape, self.output.shape
        if self.inputs.column.shape != (inputs - 1,) or units_and_bias != units + 1 or not units:
            raise ValueError("these arrays do not describe a network")

    def predict_proba(self, X: Any) -> np.ndarray:
        return _by_blocks(self._forward, X, X.shape[1] + sum(self.hidden.shape))

    def _forward(self, X: np.ndarray) -> np.ndarray:
        signal = self.inputs.of(X)
        for layer in (self.hidden, self.output):
            signal = sigmoid(signal @ layer[:-1] + layer[-1])
        return _shares(signal + np.finfo(float).tiny)  # every output may have rounded to 0
