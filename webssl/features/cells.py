"""The least sparse matrix that prediction needs. Importing SciPy takes longer than classifying a thousand pages."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Cells:
    """The cells of a matrix that are not zero."""

    rows: np.ndarray
    columns: np.ndarray
    values: np.ndarray
    shape: tuple[int, int]

    def __matmul__(self, weights: np.ndarray) -> np.ndarray:
        if len(weights) != self.shape[1]:
            raise ValueError(f"{self.shape[1]} columns cannot meet {len(weights)} rows")
        return np.column_stack([self.row_sums(self.values * column.take(self.columns)) for column in weights.T])

    def row_sums(self, values: np.ndarray) -> np.ndarray:
        """Add up a number for each cell, row by row."""
        return np.bincount(self.rows, values, self.shape[0]).astype(float, copy=False)

    def tocsr(self) -> Any:
        from scipy.sparse import csr_matrix

        return csr_matrix((self.values, (self.rows, self.columns)), self.shape)


def side_by_side(parts: Sequence[Cells]) -> Cells:
    starts = list(accumulate((part.shape[1] for part in parts), initial=0))
    return Cells(
        np.concatenate([part.rows for part in parts]),
        np.concatenate([part.columns + start for part, start in zip(parts, starts, strict=False)]),
        np.concatenate([part.values for part in parts]),
        (parts[0].shape[0], starts[-1]),
    )
