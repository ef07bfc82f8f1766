"""Vectors kept between commands, so that suggest, label and train encode a page once."""

import hashlib
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress

import numpy as np

from webssl.output.cache import cache_folder

VECTORS_KEPT = 200_000  # about 170 MB


def kept_vectors(revision: str, texts: Sequence[str]) -> dict[str, np.ndarray]:
    """Those of the texts' vectors that are in the cache. One that cannot be read has none."""
    with suppress(OSError, sqlite3.Error), _database() as database:
        query = "SELECT vector FROM vectors WHERE key = ?"
        rows = {text: database.execute(query, [_key(revision, text)]).fetchone() for text in texts}
        return {text: np.frombuffer(row[0], np.float16) for text, row in rows.items() if row}
    return {}


def keep_vectors(revision: str, vectors: Mapping[str, np.ndarray]) -> None:
    """Add vectors, and forget the oldest."""
    with suppress(OSError, sqlite3.Error), _database() as database:
        rows = [(_key(revision, text), vector.astype(np.float16).tobytes()) for text, vector in vectors.items()]
        database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)
        database.execute("DELETE FROM vectors WHERE rowid <= (SELECT max(rowid) FROM vectors) - ?", [VECTORS_KEPT])


@contextmanager
def _database() -> Iterator[sqlite3.Connection]:
    folder = cache_folder() / "vectors"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # a vector tells what its page says
    with closing(sqlite3.connect(folder / "vectors.sqlite")) as database, database:
        database.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB UNIQUE, vector BLOB)")
        yield database


def _key(revision: str, text: str) -> bytes:
    return hashlib.blake2b(f"{revision} {text}".encode(errors="replace"), digest_size=16).digest()
