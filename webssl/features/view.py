"""What every view of a page is."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from webssl.features.coo import CooMatrix
from webssl.records import ParsedPage


class View(Protocol):
    """One way to look at a page, ready to use: a `Vocabulary` gives sparse terms, and `Meaning` dense vectors."""

    @property
    def view(self) -> str:
        """Its name."""

    def transform(self, pages: Sequence[ParsedPage]) -> CooMatrix | np.ndarray:
        """A row for each page, which depends on that page alone."""
