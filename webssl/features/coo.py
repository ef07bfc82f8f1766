"""The least sparse matrix that prediction needs. Importing SciPy takes longer than classifying a thousand pages."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Any

import numpy as np


@dataclass(frozen=True)
class CooMatrix:
    """A sparse matrix in coordinate format: the row, column and value of each cell that is not zero."""

    rows: np.ndarray
    columns: np.ndarray
    values: np.ndarray
    shape: tuple[int, int]

    def __matmul__(self, weights: np.ndarray) -> np.ndarray:
        if len(weights) != self.shape[1]:
            raise ValueError(f"{self.shape[1]} columns cannot meet {len(weights)} rows")
        # Taking from a column of `weights` would copy that column first, which costs more than a few pages do.
        width, flat = weights.shape[1], weights.ravel()
        places = self.columns.astype(np.intp) * width
        return np.column_stack([self.row_sums(self.values * flat[column:].take(places)) for column in range(width)])

    def row_sums(self, values: np.ndarray) -> np.ndarray:
        """Add up a number for each cell, row by row."""
        sums = np.add.reduceat(values, self._runs, dtype=float)
        return np.bincount(self.rows.take(self._runs), sums, self.shape[0]).astype(float, copy=False)

    def cells_a_row(self) -> np.ndarray:
        return np.bincount(self.rows, minlength=self.shape[0])

    def tocsr(self) -> Any:
        """Always the same one, which is not to be changed."""
        return self._csr

    @cached_property
    def _csr(self) -> Any:
        from scipy.sparse import csr_matrix

        return csr_matrix((self.values, (self.rows, self.columns)), self.shape)

    @cached_property
    def _runs(self) -> np.ndarray:
        """Adding up each run of cells in one row is much faster than adding cell by cell."""
        return run_starts(self.rows)


def run_starts(values: np.ndarray) -> np.ndarray:
    """Where each run of equal values starts."""
    is_start = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=is_start[1:])
    return is_start.nonzero()[0]


def side_by_side(parts: Sequence[CooMatrix]) -> CooMatrix:
    starts = list(accumulate((part.shape[1] for part in parts), initial=0))
    return CooMatrix(
        np.concatenate([part.rows for part in parts]),
        np.concatenate([part.columns + start for part, start in zip(parts, starts, strict=False)]),
        np.concatenate([part.values for part in parts]),
        (parts[0].shape[0], starts[-1]),
    )
