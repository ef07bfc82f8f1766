"""The view of meaning: a passage of the page, as a pretrained encoder reads it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from webssl.features.encoder.encoder import Encoder
from webssl.records import ParsedPage

LONGEST_TEXT = 60_000
LONGEST_PASSAGE = 1200  # characters; a little more than the encoder reads
LONGEST_SUMMARY = 300
SHORTEST_PARAGRAPH = 80


@dataclass(frozen=True)
class Meaning:
    """A view whose columns are an encoder's."""

    encoder: Encoder
    view: ClassVar[str] = "meaning"

    def transform(self, pages: Sequence[ParsedPage]) -> np.ndarray:
        return self.encoder.encode(list(map(passage, pages)))


def passage(page: ParsedPage) -> str:
    """What a page says of itself, then its paragraphs, and last its short blocks, which are mostly menus."""
    blocks = page.text[:LONGEST_TEXT].split("\f")
    paragraphs = [block for block in blocks if len(block) >= SHORTEST_PARAGRAPH and len(block.split(None, 8)) > 8]
    parts = [page.title[:LONGEST_SUMMARY], page.description[:LONGEST_SUMMARY], *paragraphs]
    if sum(map(len, parts)) < LONGEST_PASSAGE:
        parts += [block for block in blocks if block not in paragraphs]
    return " ".join(" ".join(parts)[: 2 * LONGEST_PASSAGE].split())[:LONGEST_PASSAGE]
