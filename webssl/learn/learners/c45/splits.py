"""How C4.5 release 8 chooses the test at a node (Quinlan 1993, chapters 2 and 3; Quinlan 1996)."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from webssl.learn.frozen.learners import blocks, branch_taken, dense
from webssl.learn.learners.paper_learner import Codes, flat_codes, numeric_columns

SMALL = 1e-6  # weights and gains this close count as equal, as in J4.8
SAME_VALUE = 1e-5  # no threshold falls between values this close
GAIN_SLACK = 1e-3  # a gain this far below the average still counts as average
MANY_CODES = 0.3  # a column with this many codes for each training row looks like a name, not a property


class Cases(NamedTuple):
    """The training rows at a node. A row with a missing value further up is here with part of its weight."""

    rows: np.ndarray
    weights: np.ndarray


class Test(NamedTuple):
    column: int
    nominal: bool
    values: np.ndarray  # for each branch its code, or the threshold


class TrainingSet:
    """The rows that a tree grows from, and the questions that growing and pruning ask about them."""

    def __init__(self, X: Any, y: np.ndarray, codes: Codes, min_leaf: float) -> None:
        self.X, self.y, self.min_leaf = X, y, min_leaf
        self.n_classes = int(y.max()) + 1
        self.numeric = numeric_columns(X, codes)
        self.numbers = X[:, self.numeric]
        self.codes = {column: values for column, values in codes.items() if len(values) > 1}
        self.nominal = np.array(list(self.codes), dtype=int)
        sizes = np.array([len(values) for values in self.codes.values()], dtype=int)
        self.first_code, self.n_codes = np.cumsum(sizes) - sizes, len(flat_codes(self.codes)[1])
        self.cells = self._cells()
        many = [column for column, values in codes.items() if len(values) >= MANY_CODES * len(y)]
        self.averaged = ~np.isin(np.arange(X.shape[1]), many) | (len(many) == X.shape[1])

    def _cells(self) -> np.ndarray:
        """Where each nominal value falls in one table of classes by codes, whose last code is 'missing'."""
        places = np.empty((len(self.y), len(self.codes)), dtype=np.intp)
        for number, (x, values) in enumerate(zip(dense(self.X[:, self.nominal]).T, self.codes.values(), strict=True)):
            places[:, number] = np.where(np.isnan(x), self.n_codes, self.first_code[number] + values.searchsorted(x))
        return places + self.y[:, None] * (self.n_codes + 1)

    def counts(self, cases: Cases) -> np.ndarray:
        return np.bincount(self.y[cases.rows], cases.weights, self.n_classes)

    def divide(self, cases: Cases, test: Test) -> list[Cases]:
        """The cases of each branch. One whose value is missing is shared out in proportion to the others."""
        branch = branch_taken(self._column(test.column)[cases.rows], test.values, test.nominal)
        missing = branch < 0
        sizes = np.bincount(branch + 1, cases.weights, len(test.values) + 1)[1:]
        shares = sizes / sizes.sum() if sizes.any() else np.full(len(sizes), 1 / len(sizes))
        parts = []
        for number, share in enumerate(shares):
            goes = (branch == number) | (missing & (share > 0))
            parts.append(Cases(cases.rows[goes], np.where(missing, cases.weights * share, cases.weights)[goes]))
        return parts

    def best_test(self, cases: Cases) -> Test | None:
        """The test with the highest gain ratio among those of at least average gain, if any gains."""
        gain, split_info, cut = np.full((3, self.X.shape[1]), np.nan)  # NaN: the column offers no test
        if self.codes:
            gain[self.nominal], split_info[self.nominal] = self._nominal_gains(cases)
        for columns, numbers in self._number_blocks(cases):
            gain[columns], split_info[columns], cut[columns] = self._numeric_gains(numbers, cases)
        averaged = gain[self.averaged & ~np.isnan(gain)]
        if not len(averaged):
            return None
        good = np.flatnonzero(gain >= averaged.mean() - GAIN_SLACK)
        ratio = gain[good] / split_info[good]
        column = int(good[_first_best(ratio)])
        return self._test(column, cut[column]) if ratio.max() > SMALL else None

    def _test(self, column: int, cut: float) -> Test:
        if column in self.codes:
            return Test(column, True, self.codes[column])
        x = self._column(column)  # C4.5 moves a threshold down to a value that occurs in the training set
        return Test(column, False, np.full(2, x[x < cut + SMALL].max(initial=x[x <= cut].max())))

    def _column(self, column: int) -> np.ndarray:
        return dense(self.X[:, column : column + 1])[:, 0]

    def _number_blocks(self, cases: Cases) -> list[tuple[np.ndarray, Any]]:
        """The numeric columns in blocks of bounded size, without those that a sparse matrix leaves empty here."""
        columns, numbers = self.numeric, self.numbers[cases.rows]
        if sparse.issparse(numbers):
            used = np.unique(numbers.indices)
            columns, numbers = columns[used], numbers[:, used].tocsc()
        parts = blocks(len(columns), len(cases.rows) * self.n_classes) if len(columns) else []
        return [(columns[part], numbers[:, part]) for part in parts]

    def _nominal_gains(self, cases: Cases) -> tuple[np.ndarray, np.ndarray]:
        """Gain and split information of one branch a code, for all nominal columns at once."""
        weights, total = np.repeat(cases.weights, len(self.codes)), cases.weights.sum()
        table = np.bincount(self.cells[cases.rows].ravel(), weights, self.n_classes * (self.n_codes + 1))
        table = table.reshape(self.n_classes, -1)[:, :-1]
        sizes, known = table.sum(axis=0), np.add.reduceat(table, self.first_code, axis=1)
        by_code = np.stack([_bits(table), _x_log_x(sizes), sizes > self.min_leaf - SMALL])
        bits_after, size_terms, big_branches = np.add.reduceat(by_code, self.first_code, axis=1)
        gain = np.where(big_branches >= 2, (_bits(known) - bits_after) / total, np.nan)
        return gain, _split_info(size_terms, known.sum(axis=0), total)

    def _numeric_gains(self, numbers: Any, cases: Cases) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Gain, split information and place of the best cut in each column of a block."""
        x, left = self._sorted_counts(dense(numbers).T, cases)
        known, left, total = left[:, :, -1:], left[:, :, :-1], cases.weights.sum()
        known_size, left_size = known.sum(axis=0), left.sum(axis=0)
        least = np.maximum(self.min_leaf, np.minimum(0.1 * known_size / self.n_classes, 25)) - SMALL
        allowed = (x[:, :-1] + SAME_VALUE < x[:, 1:]) & (left_size > least) & (known_size - left_size > least)

        column, place = allowed.nonzero()
        below = left[:, column, place]
        gains = np.zeros(allowed.shape)
        gains[column, place] = (_bits(known)[column, 0] - _bits(below) - _bits(known[:, column, 0] - below)) / total

        each, best = np.arange(len(x)), _first_best(gains)
        gain = gains[each, best] - np.log2(np.maximum(allowed.sum(axis=1), 1)) / total  # MDL: naming the cut costs bits
        size, known_size = left_size[each, best], known_size[:, 0]
        split_info = _split_info(_x_log_x(size) + _x_log_x(known_size - size), known_size, total)
        return np.where(gain > SMALL, gain, np.nan), split_info, _between(x[each, best], x[each, best + 1])

    def _sorted_counts(self, x: np.ndarray, cases: Cases) -> tuple[np.ndarray, np.ndarray]:
        """Each column's values in order, missing ones last, and the weight of each class up to each value."""
        order = x.argsort(axis=1)
        x = np.take_along_axis(x, order, axis=1)
        by_class = (self.y[cases.rows] == np.arange(self.n_classes)[:, None]) * cases.weights
        return x, (by_class.take(order, axis=1) * ~np.isnan(x)).cumsum(axis=2)


def _x_log_x(x: np.ndarray) -> np.ndarray:
    return x * np.log2(np.maximum(x, SMALL))


def _bits(counts: np.ndarray) -> np.ndarray:
    """The bits needed to name the class of every case: entropy times weight. Classes run along the first axis."""
    return _x_log_x(counts.sum(axis=0)) - _x_log_x(counts).sum(axis=0)


def _split_info(size_terms: np.ndarray, known: np.ndarray, total: np.ndarray) -> np.ndarray:
    """The entropy of the branch sizes, with the missing values as one more branch."""
    return (_x_log_x(total) - size_terms - _x_log_x(total - known)) / total


def _first_best(scores: np.ndarray) -> np.ndarray:
    return (scores >= scores.max(axis=-1, keepdims=True) - SMALL).argmax(axis=-1)


def _between(low: np.ndarray, high: np.ndarray) -> np.ndarray:
    middle = low / 2 + high / 2
    return np.where(middle < high, middle, low)  # neighbouring floats have no middle
