"""Class shares as users give them."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from webssl.errors import WebsslError

LEAST_SHARE = 0.015  # what a share that was rounded to nothing stands for


def known_shares(given: Mapping[Any, float], classes: Sequence[Any]) -> np.ndarray:
    """Each class's share as a fraction, or NaN where it is left to be estimated."""
    shares = np.full(len(classes), np.nan)
    for name, share in given.items():
        if not (math.isfinite(share) and share >= 0):
            raise WebsslError(f"The share of {name!r} is {share}. Give a number that is not negative.")
        shares[_place(name, classes)] = share
    total, is_complete = np.nansum(shares), not np.isnan(shares).any()
    if is_complete and total == 0:
        raise WebsslError("All the class shares are 0. Give each class's share of the crawl, in per cent.")
    shares /= total if is_complete else 100 if total >= 1 else 1
    if not is_complete and np.nansum(shares) >= 1:
        raise WebsslError("The class shares leave nothing for the classes that they do not name. Name every class.")
    room = 1 if is_complete else (1 - np.nansum(shares)) / (1 + (shares == 0).sum())  # the unnamed need some too
    shares[shares == 0] = min(LEAST_SHARE, room)
    return shares / shares.sum() if is_complete else shares


def _place(name: Any, classes: Sequence[Any]) -> int:
    for place, label in enumerate(classes):
        if name == label or (name not in classes and str(name).casefold() == str(label).casefold()):
            return place
    raise WebsslError(
        f"The class shares name {name!r}, which no page has. Choose from: {', '.join(map(str, classes))}."
    )
