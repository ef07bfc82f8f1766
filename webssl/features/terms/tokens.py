"""A batch of texts to its tokens, each as a 64-bit fingerprint.

It does what `text.split()` and a dictionary would, but no word becomes a Python object: over four times as fast on
the pages of WebKB and WCXB (benchmarks/reading.py).
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

SPACE, DIGIT = ord(" "), ord("#")
FIRST_BYTES = np.array([256**length - 1 for length in range(9)], dtype=np.uint64)  # masks, for 0 to 8 bytes
SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)  # odd, so multiplying by it loses nothing
SLOTS_A_TERM = 8
UNKNOWN = -1


@dataclass(frozen=True)
class Tokens:
    """For each token: where it lies in `data`, which text it is from, and its fingerprint."""

    data: bytes
    starts: np.ndarray
    stops: np.ndarray
    rows: np.ndarray
    fingerprints: np.ndarray

    def spelt(self, chosen: np.ndarray) -> bytes:
        """These tokens, each followed by a space."""
        starts = self.starts.take(chosen)
        lengths = self.stops.take(chosen) + 1 - starts
        ends = lengths.cumsum()
        places = np.arange(lengths.sum()) + np.repeat(starts - (ends - lengths), lengths)
        codes = np.frombuffer(self.data, np.uint8).take(places)
        codes[ends - 1] = SPACE
        return codes.tobytes()


def tokenise(texts: Sequence[bytes]) -> Tokens:
    """A token is a run of #, or a run of anything else but spaces."""
    data = b" ".join([b"", *texts, b" " * 8])
    codes = np.frombuffer(data, np.uint8)
    in_token = codes != SPACE
    kinds = in_token.view(np.uint8) + (codes == DIGIT)
    changes = kinds[1:] != kinds[:-1]
    starts, stops = (changes & in_token[1:]).nonzero()[0] + 1, (changes & in_token[:-1]).nonzero()[0] + 1
    ends_of_texts = np.cumsum([0, *map(len, texts)]) + np.arange(len(texts) + 1)  # a space comes before each
    rows = np.repeat(np.arange(len(texts), dtype=np.int32), np.diff(np.searchsorted(starts, ends_of_texts)))
    return Tokens(data, starts, stops, rows, _fingerprints(data, starts, stops - starts))


def _fingerprints(data: bytes, starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Up to eight bytes, a token is its own number. A longer one mixes in its length, its end and all between."""
    eight_bytes_at = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))
    numbers = eight_bytes_at[starts] & FIRST_BYTES.take(lengths, mode="clip")
    long = np.flatnonzero(lengths > 8)
    starts, lengths = starts.take(long), lengths.take(long)
    mixed = _mix(_mix(numbers.take(long)) + lengths.astype(np.uint64)) ^ eight_bytes_at[starts + lengths - 8]
    if len(longer := np.flatnonzero(lengths > 16)):
        mixed[longer] += _middles(eight_bytes_at, starts.take(longer), lengths.take(longer))
    numbers[long] = _mix(mixed)
    return numbers * SCRAMBLE


def _middles(eight_bytes_at: np.ndarray, starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """For each token, the sum of its pieces of eight bytes but the first and the last, each mixed with its place."""
    n_pieces = (lengths - 9) // 8
    firsts = n_pieces.cumsum() - n_pieces
    places = np.arange(n_pieces.sum()) - np.repeat(firsts, n_pieces) + 1
    pieces = eight_bytes_at[np.repeat(starts, n_pieces) + 8 * places]
    return np.add.reduceat(_mix(_mix(pieces) + places.astype(np.uint64)), firsts)


def _mix(numbers: np.ndarray) -> np.ndarray:
    """One to one, and a change in any bit reaches both ends."""
    numbers = (numbers ^ numbers >> 32) * SCRAMBLE
    return numbers ^ numbers >> 32


class FingerprintIndex:
    """Finds many fingerprints among a vocabulary's at once. Their leading bits point to the place in a sorted list."""

    def __init__(self, fingerprints: np.ndarray) -> None:
        order = np.argsort(fingerprints)
        self._columns = np.append(order, UNKNOWN).astype(np.int32)
        self._sorted = np.append(fingerprints[order], np.uint64(2**64 - 1))
        bits = (SLOTS_A_TERM * len(fingerprints) + 1).bit_length()
        self._shift = 64 - bits
        slots_to_next = np.diff(self._slots(self._sorted), prepend=-1)
        self._first_in_slot = np.arange(len(self._sorted), dtype=np.int32).repeat(slots_to_next)

    def find(self, fingerprints: np.ndarray) -> np.ndarray:
        """Each fingerprint's place in the vocabulary, or UNKNOWN."""
        places = self._first_in_slot.take(self._slots(fingerprints)).astype(np.intp)
        found = self._sorted.take(places)
        further_on = (found < fingerprints).nonzero()[0]
        places[further_on] = later = self._sorted.searchsorted(fingerprints.take(further_on))
        found[further_on] = self._sorted.take(later)
        columns = self._columns.take(places)
        columns[(found != fingerprints).nonzero()[0]] = UNKNOWN
        return columns

    def _slots(self, fingerprints: np.ndarray) -> np.ndarray:
        return (fingerprints >> self._shift).view(np.int64)
