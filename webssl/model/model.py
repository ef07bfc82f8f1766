"""A trained model as plain data: all that a model file holds, and all that predicting needs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from webssl.features.coo import CooMatrix
from webssl.features.space import FeatureSpace
from webssl.learn.frozen.classifiers import Frozen, Linear, hedged
from webssl.records import ParsedPage, Prediction


@dataclass(frozen=True)
class Model:
    """The settings that made it, and what was learnt.

    Attributes
    ----------
    shares
        Each class's share of the training crawl: as given, as estimated, or else as predicted.
    labelled_urls, labelled_checksums
        The pages whose labels it learnt from, which no evaluation may count.
    doubt
        The probability that is spread evenly over the classes, to allow for wrongly estimated shares.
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
    doubt: float

    def predict_proba(self, pages: Sequence[ParsedPage]) -> np.ndarray:
        return hedged(self.proba_of_terms(self.space.terms(pages)), self.doubt)

    def proba_of_terms(self, terms: Sequence[CooMatrix]) -> np.ndarray:
        """The classifier's own probabilities, before any doubt."""
        X = self.space.matrix(terms)
        needs_scipy = isinstance(X, CooMatrix) and not isinstance(self.classifier, Linear)
        return self.classifier.predict_proba(X.tocsr() if needs_scipy else X)

    def classify(self, pages: Sequence[ParsedPage]) -> list[Prediction]:
        return predictions([page.url for page in pages], self.predict_proba(pages), self.classes) if pages else []


def predictions(urls: Sequence[str], probabilities: np.ndarray, classes: Sequence[Any]) -> list[Prediction]:
    labels = map(classes.__getitem__, probabilities.argmax(axis=1).tolist())
    return list(map(Prediction, urls, labels, probabilities.max(axis=1).astype(float).round(4).tolist()))
