"""Which URLs have come before, in ten bytes each. A set of them would take ten times as much."""

from collections.abc import Iterable
from hashlib import blake2b

import numpy as np

DIGEST_BYTES = 10  # among a billion URLs, the chance that any two have one digest is under one in a million


def url_digests(urls: Iterable[str]) -> bytes:
    return b"".join([blake2b(url.encode(errors="surrogatepass"), digest_size=DIGEST_BYTES).digest() for url in urls])


class SeenUrls:
    """Digests in a few sorted runs, each at least twice as long as the next."""

    def __init__(self) -> None:
        self._runs: list[np.ndarray] = []

    def add(self, digests: bytes) -> list[int]:
        """Remember these, and give the places of those that were new."""
        new, places = np.unique(np.frombuffer(digests, f"S{DIGEST_BYTES}"), return_index=True)
        for run in self._runs:
            is_new = run.take(run.searchsorted(new), mode="clip") != new
            new, places = new[is_new], places[is_new]
        while self._runs and len(self._runs[-1]) < 2 * len(new):
            new = np.concatenate([self._runs.pop(), new])
            new.sort(kind="stable")  # which merges two sorted runs in linear time
        if len(new):
            self._runs.append(new)
        return sorted(places.tolist())
