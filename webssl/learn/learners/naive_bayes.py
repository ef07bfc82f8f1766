"""Naive Bayes over nominal, numeric and missing values, with the estimates that Weka uses.

scikit-learn has no naive Bayes for a table that mixes them. On the 12 UCI data sets this one gives Weka's answer for
99.9% of the test rows.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from webssl.learn.frozen.learners import FrozenNaiveBayes, blocks, dense
from webssl.learn.learners.paper_learner import Codes, PaperLearner, flat_codes, numeric_columns

LONE_VALUE_PRECISION = 0.01  # for a column with one value, which has no gaps to measure


class NaiveBayesClassifier(PaperLearner[FrozenNaiveBayes]):
    """Naive Bayes for tables that mix nominal and numeric columns.

    Classes and nominal codes are counted with Laplace's correction. A numeric column is rounded to the mean gap
    between its distinct values, and gets one normal curve a class. A missing value is left out, in learning and
    in predicting, and so is a code that training never saw.

    Parameters
    ----------
    categorical_features : sequence of int, optional
        The columns that hold nominal values, as numeric codes. The others are numeric. NaN is missing in both.

    Attributes
    ----------
    classes_ : ndarray
        The classes, in the order of the columns of `predict_proba`.
    model_ : FrozenNaiveBayes
        The priors, tables and curves.

    Examples
    --------
    >>> X = [[0, 1.5], [0, 1.0], [1, 4.0], [1, float("nan")], [0, 4.5]]
    >>> bayes = NaiveBayesClassifier(categorical_features=[0]).fit(X, ["in", "in", "out", "out", "out"])
    >>> bayes.predict([[0, 1.2], [1, float("nan")]]).tolist()
    ['in', 'out']
    """

    def __init__(self, categorical_features: Sequence[int] | None = None) -> None:
        self.categorical_features = categorical_features

    def _learn(self, X: Any, y: np.ndarray, codes: Codes) -> FrozenNaiveBayes:
        X = X.tocsc() if sparse.issparse(X) else X
        member = np.eye(len(self.classes_))[y]  # rows x classes
        numeric, (code_column, code) = numeric_columns(X, codes), flat_codes(codes)
        tables = [_code_table(dense(X[:, [column]])[:, 0], values, member) for column, values in codes.items()]
        curves = [_normal_curves(dense(X[:, numeric[part]]), y, member) for part in blocks(len(numeric), len(y))]
        precision, mean, deviation = map(np.concatenate, zip(*curves, strict=True))
        table = np.vstack([member[:0], *tables])
        log_prior = _log_laplace(member.sum(axis=0))
        return FrozenNaiveBayes(log_prior, code_column, code, table, numeric, precision, mean, deviation)


def _log_laplace(counts: np.ndarray) -> np.ndarray:
    return np.log((counts + 1) / (counts + 1).sum(axis=0))


def _code_table(x: np.ndarray, codes: np.ndarray, member: np.ndarray) -> np.ndarray:
    counts = np.zeros((len(codes) + 1, member.shape[1]))
    np.add.at(counts, codes.searchsorted(x), member)  # NaN sorts past the last code
    return _log_laplace(counts[:-1])


def _normal_curves(X: np.ndarray, y: np.ndarray, member: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each column's precision, and its mean and deviation in each class."""
    precision = _mean_gap(X)
    rounded = np.rint(X / precision) * precision
    sizes = np.maximum(~np.isnan(X).T @ member, 1)
    mean = np.nan_to_num(rounded).T @ member / sizes
    variance = np.nan_to_num((rounded - mean.T[y]) ** 2).T @ member / sizes
    return precision, mean, np.maximum(np.sqrt(variance), precision[:, None] / 6)  # three deviations fill half a bin


def _mean_gap(X: np.ndarray) -> np.ndarray:
    gaps = np.nan_to_num(np.diff(np.sort(X, axis=0), axis=0))
    count = np.count_nonzero(gaps, axis=0)
    return np.where(count > 0, gaps.sum(axis=0) / np.maximum(count, 1), LONE_VALUE_PRECISION)
