"""What the user's labels, shares and class names tell the default model, a class for "everything else" included."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from webssl.features.terms.views import SUBJECT_VIEW
from webssl.labels.classes import is_catch_all
from webssl.learn.multiview.known_shares import known_shares
from webssl.model.examples import Examples


class Supervision(NamedTuple):
    """Each page's class code or -1, and each class's share or NaN and description or ''."""

    y: np.ndarray
    shares: np.ndarray
    descriptions: Sequence[str]
    catch_all: int | None  # the class whose name says only that it takes what is left


def supervision(
    examples: Examples,
    classes: Sequence[Any],
    y: np.ndarray,
    class_shares: Mapping[Any, float],
    descriptions: Mapping[Any, str],
) -> Supervision:
    words = [descriptions.get(name, str(name)) for name in classes]
    catch_all = next((code for code, text in enumerate(words) if is_catch_all(text, len(classes))), None)
    described = ["" if code == catch_all else descriptions.get(name, "") for code, name in enumerate(classes)]
    y = _with_the_unseen_rest(examples, y, catch_all)
    return Supervision(y, known_shares(class_shares, classes), described, catch_all)


def _with_the_unseen_rest(examples: Examples, y: np.ndarray, catch_all: int | None) -> np.ndarray:
    """The labels of a search's results, such as `webssl find`'s, all lie in one corner of the crawl.

    Their few negatives are near misses, and say nothing of the rest. So pages far from that corner are taken as
    negatives too, as in learning from positive and unlabelled examples.
    """
    counts, settings = np.bincount(y[y >= 0]), examples.settings
    has_minority = len(counts) == 2 and counts.max() >= 2 * counts.min() > 0
    negative = int(counts.argmin()) if catch_all is None and has_minority else catch_all
    is_negative, is_positive = y == negative, (y >= 0) & (y != negative)
    others = np.flatnonzero(examples.counted & (y < 0))
    if not is_negative.any() or is_positive.sum() < settings.least_found or len(others) < 10 * counts.sum():
        return y
    X = sparse.hstack([examples.term_matrix / 2, examples.readings[SUBJECT_VIEW].terms.tocsr()], format="csr")
    direction = X[is_positive].sum(axis=0).A1 - is_positive.sum() * X[examples.counted].mean(axis=0).A1
    likeness = X @ direction - is_positive * X.multiply(X).sum(axis=1).A1  # without each page's own part
    corner, middle = np.quantile(likeness[others], [1 - settings.search_corner, 0.6])
    lacks_negatives = is_negative.sum() < counts.max() or np.median(likeness[is_negative]) > corner
    if not lacks_negatives or np.median(likeness[is_positive]) <= corner:
        return y
    far = np.random.default_rng(examples.seed).permutation(others[likeness[others] <= middle])
    y = y.copy()
    y[far[: settings.negatives_a_positive * is_positive.sum()]] = negative
    return y
