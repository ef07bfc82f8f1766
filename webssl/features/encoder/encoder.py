"""A pretrained sentence encoder, known by its name and revision, and loaded once a process."""

import os
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from webssl.features.encoder.files import locate
from webssl.features.encoder.runtimes import MOST_TOKENS, Runtime, open_runtime
from webssl.output.progress import Advance, no_progress

TEXTS_A_STEP = 100  # between two moves of the progress bar, and two writes to the cache
_one_load_at_a_time = threading.Lock()


@dataclass(frozen=True)
class Encoder:
    """`name` is a model on the Hugging Face hub, or the absolute path of a folder."""

    name: str
    revision: str

    def load(self) -> Runtime:
        """Raises `EncoderError` where the encoder cannot be had."""
        with _one_load_at_a_time:  # or each thread would load its own
            return _runtime(self.name, self.revision)

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """A vector of length 1 for each text, and zeros for an empty one."""
        return np.array([self._vector(text) for text in texts or [""]], dtype=np.float32)[: len(texts)]

    def encode_many(self, texts: Sequence[str], threads: int, advance: Advance = no_progress) -> np.ndarray:
        """The same as `encode`, on several cores and through the cache."""
        from concurrent.futures import ThreadPoolExecutor

        from webssl.features.encoder.cache import keep_vectors, kept_vectors

        version = f"{self.revision} {MOST_TOKENS}"
        vectors = kept_vectors(version, texts)
        missing = [text for text in dict.fromkeys(texts) if text not in vectors]
        advance(len(texts) - len(missing))
        with ThreadPoolExecutor(threads) as pool:
            for start in range(0, len(missing), TEXTS_A_STEP):
                some = missing[start : start + TEXTS_A_STEP]
                new = dict(zip(some, pool.map(self._vector, some), strict=True))
                keep_vectors(version, new)
                vectors |= new
                advance(len(new))
        return np.array([vectors[text] for text in texts], dtype=np.float32)

    def _vector(self, text: str) -> np.ndarray:
        vector = self.load()(text.encode(errors="replace").decode())
        return (bool(text) * vector / np.linalg.norm(vector)).astype(np.float16)  # as the cache keeps it


# 23 MB, English, Apache 2.0: sentence-transformers' all-MiniLM-L6-v2, quantised to 8 bits.
DEFAULT = Encoder("Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9")


def find_encoder(name: str) -> Encoder:
    """The encoder that a user means, pinned to the revision that is there now, and downloaded if need be."""
    name = DEFAULT.name if name == "auto" else os.path.abspath(name) if os.path.isdir(name) else name
    return Encoder(name, locate(name, DEFAULT.revision if name == DEFAULT.name else None)[1])


@cache
def _runtime(name: str, revision: str) -> Runtime:
    return open_runtime(locate(name, revision)[0])
