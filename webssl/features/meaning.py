"""The view of meaning: a passage of the page, as a pretrained encoder reads it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from webssl.features.encoder.encoder import Encoder
from webssl.records import ParsedPage


@dataclass(frozen=True)
class Meaning:
    """A view whose columns are an encoder's."""

    encoder: Encoder
    view: ClassVar[str] = "meaning"

    def transform(self, pages: Sequence[ParsedPage]) -> np.ndarray:
        return self.encoder.encode(list(map(passage, pages)))


def passage(page: ParsedPage) -> str:
    return " ".join(f"{page.title} {page.description} {page.text[:5000]}".split()[:120])
