"""Which pages to label next."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import numpy as np

from webssl.learn.multiview_fit import fit_multiview
from webssl.learn.queries import margins
from webssl.model.examples import encode, gather_examples
from webssl.model.training import multiview_inputs
from webssl.parse.opening import Pages, open_pages
from webssl.records import Prediction


class Advice(NamedTuple):
    urls: list[str]
    guesses: dict[str, Prediction]
    shares: dict[Any, float]


class Advisor:
    def __init__(self, pages: Pages, labelled: Collection[str] = (), seed: int = 0) -> None:
        with open_pages(pages) as crawl:
            self._examples = gather_examples(crawl, dict.fromkeys(labelled, ""), "full", seed)
        self.urls, self.seed = self._examples.urls, seed
        self._X, self._views = multiview_inputs(self._examples, seed)

    def advise(self, labels: Mapping[str, Any], n: int, strategy: str = "auto", skip: Collection[str] = ()) -> Advice:
        classes, y = encode(self.urls, labels)
        order, guesses, shares = np.random.default_rng(self.seed).permutation(len(y)), {}, {}
        if len(classes) > 1:
            fit = fit_multiview(self._X, self._views, y, np.full(len(classes), np.nan))
            P = fit.final.predict_proba(self._X)
            order, shares = np.argsort(margins(P)), dict(zip(classes, fit.shares.tolist(), strict=True))
            guesses = {u: Prediction(u, classes[p.argmax()], float(p.max())) for u, p in zip(self.urls, P, strict=True)}
        return Advice([self.urls[i] for i in order if y[i] < 0 and self.urls[i] not in skip][:n], guesses, shares)
