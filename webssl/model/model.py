"""A trained model as plain data: all that a model file holds, and all that predicting needs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from webssl.features.coo import CooMatrix
from webssl.features.encoder.encoder import Encoder
from webssl.features.encoder.files import EncoderError
from webssl.features.meaning import Meaning
from webssl.features.space import FeatureSpace
from webssl.features.terms.views import ANCHOR_VIEWS
from webssl.features.terms.vocabulary import Reading, TermReader, Vocabulary
from webssl.learn.algorithms import DEFAULT_ALGORITHM
from webssl.learn.calibration import PlattScaling, Tempering, is_rare
from webssl.learn.frozen.classifiers import Frozen, Linear, margins, smoothed, softmax
from webssl.model.familiarity import Familiarity
from webssl.records import ParsedPage, Prediction


class Answers(NamedTuple):
    """A row of probabilities for each page, and why its confidence was lowered, or an empty string."""

    probabilities: np.ndarray
    notes: list[str]


@dataclass(frozen=True)
class EncoderStage:
    """A second linear classifier, on terms and meaning, for pages whose two likeliest classes are within `margin`."""

    encoder: Encoder
    on_terms: Linear
    on_meaning: np.ndarray  # the encoder's dimensions by classes
    margin: float

    def __post_init__(self) -> None:
        is_finite = np.isfinite(self.on_meaning).all() and 0 <= self.margin <= 1
        if not is_finite or self.on_meaning.shape[1:] != self.on_terms.bias.shape:
            raise ValueError("an encoder's stage needs finite weights for each class")

    def revised(
        self, probabilities: np.ndarray, terms: CooMatrix, meaning_of: Callable[[np.ndarray], Any]
    ) -> np.ndarray:
        if not len(unsure := np.flatnonzero(margins(probabilities) < self.margin)):
            return probabilities
        # Row by row, as a matrix product's last digit depends on the rows beside it.
        scores = np.array([vector @ self.on_meaning for vector in meaning_of(unsure)])
        revised = probabilities.copy()
        revised[unsure] = softmax(scores + (terms @ self.on_terms.weights)[unsure] + self.on_terms.bias)
        return revised


@dataclass(frozen=True)
class Model:
    """The settings that made it, and what was learnt.

    Attributes
    ----------
    shares
        Each class's share of the training crawl: as given, as estimated, or else as predicted.
    labelled_urls, labelled_checksums
        The pages whose labels it learnt from, which no evaluation may count.
    smoothing
        The probability that is spread evenly over the classes, to allow for wrongly estimated shares.
    encoder_stage
        For a model that an encoder taught.
    scaling
        What calibrates the confidence of a paper's algorithm, or that of the default's rare classes.
    familiarity, other_vocabularies
        What lowers the confidence of a strange page, and the views that it reads beside the classifier's.
    """

    algo: str
    learner: str
    features: str
    seed: int
    classes: tuple[Any, ...]
    shares: np.ndarray
    labelled_urls: tuple[str, ...]
    labelled_checksums: tuple[int, ...]
    space: FeatureSpace
    classifier: Frozen
    smoothing: float = 0.0
    encoder_stage: EncoderStage | None = None
    scaling: PlattScaling | Tempering | None = None
    familiarity: Familiarity | None = None
    other_vocabularies: tuple[Vocabulary, ...] = ()

    @cached_property
    def views(self) -> tuple[str, ...]:
        """The names of the views of terms that it reads."""
        return tuple(vocabulary.view for vocabulary in self.space.vocabularies + self.other_vocabularies)

    @property
    def needs_links(self) -> bool:
        """Whether its answer depends on the other pages of the crawl."""
        return any(view in ANCHOR_VIEWS for view in self.views)

    @property
    def encoder(self) -> Encoder | None:
        return self.encoder_stage.encoder if self.encoder_stage else None

    def load_encoder(self) -> None:
        """Fail now, whichever pages come, if the model needs an encoder that cannot be had."""
        try:
            if self.encoder:
                self.encoder.load()
        except EncoderError as error:
            raise EncoderError(f"{error} This model needs it. With --fast (fast=True) it does without.") from error

    def classify(self, pages: Sequence[ParsedPage], fast: bool = False) -> list[Prediction]:
        return predictions([page.url for page in pages], self.predict_proba(pages, fast), self.classes)

    def predict_proba(self, pages: Sequence[ParsedPage], fast: bool = False) -> np.ndarray:
        return self.answer(pages, fast).probabilities

    def answer(self, pages: Sequence[ParsedPage], fast: bool = False) -> Answers:
        """With `fast`, the terms answer alone and the encoder is not loaded."""
        if not pages:
            return Answers(np.empty((0, len(self.classes))), [])
        readings = self._reader.read(pages)
        if fast or not self.encoder:
            return self.answer_read(readings)
        self.load_encoder()
        meaning = Meaning(self.encoder)
        return self.answer_read(readings, lambda rows: meaning.transform([pages[row] for row in rows]))

    def answer_read(
        self, readings: Mapping[str, Reading], meaning_of: Callable[[np.ndarray], Any] | None = None
    ) -> Answers:
        """Answer for pages that are read already. `meaning_of` gives the encoder's vectors of some rows."""
        terms = [readings[vocabulary.view].terms for vocabulary in self.space.vocabularies]
        probabilities = self.proba_of_terms(terms)
        if self.encoder_stage and meaning_of:
            probabilities = self.encoder_stage.revised(probabilities, self.space.matrix(terms), meaning_of)
        if self.scaling:
            probabilities = self.scaling.rescaled(probabilities)
        probabilities = smoothed(probabilities, self.smoothing)
        if not self.familiarity:
            return Answers(probabilities, [""] * len(probabilities))
        return Answers(*self.familiarity.discounted(probabilities, readings, self._blank(probabilities)))

    def proba_of_terms(self, terms: Sequence[CooMatrix]) -> np.ndarray:
        """The classifier's own probabilities, before the encoder and any calibration."""
        X = self.space.matrix(terms)
        needs_scipy = isinstance(X, CooMatrix) and not isinstance(self.classifier, Linear)
        return self.classifier.predict_proba(X.tocsr() if needs_scipy else X)

    @cached_property
    def _reader(self) -> TermReader:
        return TermReader(self.space.vocabularies + self.other_vocabularies)

    def _blank(self, probabilities: np.ndarray) -> np.ndarray:
        """Nearly equal odds in the same order. Under the default, a page that says nothing is of no rare class."""
        blank = smoothed(probabilities, 0.999)
        if self.algo == DEFAULT_ALGORITHM:
            blank = blank * np.where(is_rare(self.shares), 0.7, 1)
        return blank / blank.sum(axis=1, keepdims=True)


def predictions(urls: Sequence[str], probabilities: np.ndarray, classes: Sequence[Any]) -> list[Prediction]:
    labels = map(classes.__getitem__, probabilities.argmax(axis=1).tolist())
    return list(map(Prediction, urls, labels, probabilities.max(axis=1).astype(float).round(4).tolist()))
