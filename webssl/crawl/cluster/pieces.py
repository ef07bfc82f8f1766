"""Sources cut into pieces, each of which one worker reads from the files itself."""

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager
from itertools import chain
from typing import NamedTuple

from webssl.crawl.batches import Batch, Lines, Part, Whole, file_parts, line_ranges, page_batches
from webssl.crawl.cluster.client import Cluster
from webssl.crawl.sources import check_sources, context_pages, is_corpus, is_pipe
from webssl.errors import SourceError
from webssl.records import SkipLog
from webssl.sources.parts import Files, RowGroups, is_plain_jsonl, runs

PIECE_BYTES = 128 * 2**20
MOST_PIECES = 100_000  # the scheduler needs memory for each
PIECES_A_THREAD = 4

_one_folder_at_a_time = threading.Lock()


class Piece(NamedTuple):
    """Parts that follow each other, and the client's working folder, in which their paths begin."""

    folder: str
    parts: list[Part]


def check_shareable(sources: Sequence[str]) -> None:
    check_sources(sources)
    for source in filter(is_pipe, sources):
        name = "standard input" if source == "-" else source
        raise SourceError(f"{name}: workers cannot read a pipe. Save it as a file that they all see.")


def cut_into_pieces(cluster: Cluster, sources: Sequence[str], log: SkipLog) -> list[Piece]:
    """Enough pieces to keep the cluster busy, and none much larger than `PIECE_BYTES` unless it is one file."""
    parts = [part for source in sources for part in file_parts(source, log)]
    most = min(PIECE_BYTES, sum(part.size for part in parts) // (PIECES_A_THREAD * cluster.threads()))
    cuts = [cluster.submit(find_lines, os.getcwd(), part) if _has_lines(part, most) else None for part in parts]
    smaller = (cluster.result(cut) if cut else [part] for part, cut in zip(parts, cuts, strict=True))
    sized = ((part, part.size) for part in chain.from_iterable(smaller))
    pieces = [Piece(os.getcwd(), run) for run, _ in runs(sized, most)] or [Piece(os.getcwd(), [])]
    if len(pieces) > MOST_PIECES:
        raise SourceError(f"The sources make {len(pieces):,} pieces, past the limit of {MOST_PIECES:,}. Split the run.")
    return pieces


def find_lines(folder: str, part: Whole) -> list[Part]:
    """Counting lines takes a pass over the file, so a worker does it."""
    with seeing(Piece(folder, [part])):
        return list(line_ranges(part.path))


@contextmanager
def seeing(piece: Piece) -> Iterator[None]:
    """Work in the client's folder, as the names of loose pages depend on it. Threads share it, so they take turns."""
    with _one_folder_at_a_time, chdir(piece.folder if os.access(piece.folder, os.X_OK) else os.sep):
        for part in piece.parts:
            _require_visible(part)
        yield


def context_batches(corpora: Sequence[str]) -> Iterator[Batch]:
    return page_batches(chain.from_iterable(map(context_pages, corpora)))


def _has_lines(part: Part, most: int) -> bool:
    return part.size > most and isinstance(part, Whole) and is_plain_jsonl(part.path)


def _require_visible(part: Part) -> None:
    """A file that is missing or short here would otherwise pass for a damaged one, and its pages would be lost."""
    if isinstance(part, Whole) and part.size == 0 and is_corpus(part.path):
        return
    paths = [str(entry.on_disk) for entry in part.entries] if isinstance(part, Files) else [part.path]
    remedy = "Put it on storage that all workers mount at the same path."
    for path in paths:
        if not os.access(path, os.R_OK):
            raise SourceError(f"{path}: a worker cannot see this file. {remedy}")
    size = sum(map(os.path.getsize, paths))
    if isinstance(part, Lines):
        differs = size < part.start + part.size
    else:
        differs = size != part.size and not isinstance(part, RowGroups)  # a Parquet file's footer would tell
    if differs:
        name = paths[0] if len(paths) == 1 else f"{paths[0]}, or a file after it"
        raise SourceError(f"{name}: a worker sees another file by this name, or it is still being written. {remedy}")
