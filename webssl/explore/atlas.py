"""A studied crawl, ready for the questions that need no model: its groups, pages like others, and suspect labels."""

from functools import cached_property
from typing import Any

import numpy as np

from webssl.errors import SourceError
from webssl.explore.clouds import kind_cloud, subject_cloud
from webssl.features.terms.views import SUBJECT_VIEW
from webssl.model.examples import Examples
from webssl.output.progress import Advance, no_progress

TELLING_TITLE = 4  # words; "Loading" and "Untitled Document" are no text


class Atlas:
    """The distinct pages of `examples` that have text, a row each. It uses no label.

    Attributes
    ----------
    rows
        By URL. A copy has its original's row.
    places
        Each page's row in `examples`.
    copies
        The URL of each page that is a copy, and that of its original.
    without_text
        The URLs of the pages that have no word of text, and no telling title either.
    meaning
        The encoder's vectors less their mean, or None where there is no encoder.
    """

    def __init__(self, examples: Examples, advance: Advance = no_progress) -> None:
        has_text = examples.has_content | (examples.readings[SUBJECT_VIEW].n_terms >= TELLING_TITLE)
        urls, is_copy = examples.urls, has_text & (examples.originals != np.arange(len(has_text)))
        self.examples, self.places = examples, np.flatnonzero(has_text & ~is_copy)
        if not len(self.places):
            raise SourceError("The pages have no words to go by. `webssl pages` shows what was read.")
        self.urls = [urls[row] for row in self.places]
        self.without_text = [urls[row] for row in np.flatnonzero(~has_text)]
        self.copies = {urls[row]: urls[examples.originals[row]] for row in np.flatnonzero(is_copy)}
        self.rows = {url: row for row, url in enumerate(self.urls)}
        self.rows |= {url: self.rows[original] for url, original in self.copies.items() if original in self.rows}
        vectors = examples.meaning(self.places, advance)
        self.meaning = None if vectors is None else vectors - vectors.mean(axis=0)

    @cached_property
    def kinds(self) -> np.ndarray:
        return kind_cloud(self.examples, self.places)

    @cached_property
    def subjects(self) -> np.ndarray:
        return subject_cloud(self.examples, self.places, self.meaning)

    def terms(self, view: str) -> Any:
        """Each page's weights of a view's terms."""
        return self.examples.readings[view].terms.tocsr()[self.places]

    def likeness_to(self, phrases: list[str]) -> np.ndarray | None:
        """How much nearer each page's meaning is to each phrase's than the average page's. None without an encoder."""
        if self.meaning is None or self.examples.encoder is None:
            return None
        return self.meaning @ self.examples.encoder.encode_many(phrases, 1).T
