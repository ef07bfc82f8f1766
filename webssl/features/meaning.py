"""The view of meaning: a passage of the page, as a pretrained encoder reads it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from webssl.features.encoder.encoder import Encoder
from webssl.features.main_text import main_text
from webssl.records import ParsedPage

LONGEST_PASSAGE = 1200  # characters; a little more than the encoder reads


@dataclass(frozen=True)
class Meaning:
    """A view whose columns are an encoder's."""

    encoder: Encoder
    view: ClassVar[str] = "meaning"

    def transform(self, pages: Sequence[ParsedPage]) -> np.ndarray:
        return self.encoder.encode(list(map(passage, pages)))


def passage(page: ParsedPage) -> str:
    return " ".join(main_text(page)[: 2 * LONGEST_PASSAGE].split())[:LONGEST_PASSAGE]
