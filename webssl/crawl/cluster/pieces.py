"""Sources cut into pieces, each of which one worker reads from the files itself."""

import os
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import chdir, contextmanager
from functools import partial
from itertools import chain, groupby
from operator import attrgetter
from typing import NamedTuple

from webssl.crawl.batches import Batch, Lines, page_batches, source_batches
from webssl.crawl.cluster.client import Cluster
from webssl.crawl.sources import check_sources, context_pages, is_corpus, is_plain_jsonl, source_files
from webssl.errors import SourceError
from webssl.records import Page, SkipLog
from webssl.sources.items import Item, Redirect
from webssl.sources.mirrors.tree import Tree
from webssl.sources.streams.folder import Entry, folder_entries
from webssl.sources.walk import read_tree

PIECE_BYTES = 128 * 2**20
MOST_PIECES = 100_000  # the scheduler needs memory for each
PIECES_A_THREAD = 4

_one_folder_at_a_time = threading.Lock()


class Part(NamedTuple):
    """The least that can be read by itself: a whole source, some `lines` of one, or one `file` of a folder."""

    source: str
    size: int
    lines: Lines | None = None
    file: Entry | None = None


class Piece(NamedTuple):
    """Parts that follow each other, and the client's working folder, in which their paths begin."""

    folder: str
    parts: list[Part]


def check_shareable(sources: Sequence[str]) -> None:
    check_sources(sources)
    for source in sources:
        if source == "-" or not (os.path.isdir(source) or source_files(source)):
            name = "standard input" if source == "-" else source
            raise SourceError(f"{name}: workers cannot read a pipe. Save it as a file that they all see.")


def cut_into_pieces(cluster: Cluster, sources: Sequence[str], log: SkipLog) -> list[Piece]:
    """Enough pieces to keep the cluster busy, and none much larger than `PIECE_BYTES` unless it is one file."""
    parts = [part for source in sources for part in _files(source, log)]
    most = min(PIECE_BYTES, sum(part.size for part in parts) // (PIECES_A_THREAD * cluster.threads()))
    cuts = [cluster.submit(find_lines, os.getcwd(), part) if _has_lines(part, most) else None for part in parts]
    smaller = (cluster.result(cut) if cut else [part] for part, cut in zip(parts, cuts, strict=True))
    pieces = [Piece(os.getcwd(), run) for run in _runs(chain.from_iterable(smaller), most)]
    if len(pieces) > MOST_PIECES:
        raise SourceError(f"The sources make {len(pieces):,} pieces, past the limit of {MOST_PIECES:,}. Split the run.")
    return pieces


def find_lines(folder: str, part: Part) -> list[Part]:
    """Counting lines takes a pass over the file, so a worker does it."""
    with seeing(Piece(folder, [part])):
        batches = (batch for batch in source_batches(part.source, SkipLog()) if isinstance(batch, Lines))
        return [Part(part.source, lines.stop - lines.start, lines) for lines in batches]


@contextmanager
def seeing(piece: Piece) -> Iterator[None]:
    """Work in the client's folder, as the names of loose pages depend on it. Threads share it, so they take turns."""
    with _one_folder_at_a_time, chdir(piece.folder if os.access(piece.folder, os.X_OK) else os.sep):
        for part in piece.parts:
            _require_visible(part)
        yield


def piece_batches(piece: Piece, log: SkipLog, redirects: list[Redirect]) -> Iterator[Batch]:
    """A folder's redirects are added to `redirects`, since this piece of it may have no page to carry them."""
    for source, parts in groupby(piece.parts, lambda part: part.file and part.source):
        if source:
            tree = Tree(source, partial(folder_entries, source))
            yield from page_batches(_pages(read_tree(tree, map(attrgetter("file"), parts), log), redirects))
        else:
            for part in parts:
                yield from [part.lines] if part.lines else source_batches(part.source, log)


def context_batches(corpora: Sequence[str]) -> Iterator[Batch]:
    return page_batches(chain.from_iterable(map(context_pages, corpora)))


def _files(source: str, log: SkipLog) -> list[Part]:
    if os.path.isdir(source):
        return [Part(source, os.path.getsize(str(file.on_disk)), file=file) for file in folder_entries(source, log)]
    return [Part(source, 0 if is_corpus(source) else os.path.getsize(source))]


def _has_lines(part: Part, most: int) -> bool:
    return part.size > most and not part.file and is_plain_jsonl(part.source)


def _runs(parts: Iterable[Part], most: int) -> Iterator[list[Part]]:
    run: list[Part] = []
    size = 0
    for part in parts:
        if run and size + part.size > most:
            yield run
            run, size = [], 0
        run.append(part)
        size += part.size
    yield run


def _require_visible(part: Part) -> None:
    """A file that is missing or short here would otherwise pass for a damaged one, and its pages would be lost."""
    path = str(part.file.on_disk) if part.file else part.source
    if part.size == 0 and is_corpus(path):
        return
    remedy = "Put it on storage that all workers mount at the same path."
    if not os.access(path, os.R_OK):
        raise SourceError(f"{path}: a worker cannot see this file. {remedy}")
    if os.path.getsize(path) < part.lines.stop if part.lines else os.path.getsize(path) != part.size:
        raise SourceError(f"{path}: a worker sees another file by this name, or it is still being written. {remedy}")


def _pages(items: Iterable[Item], redirects: list[Redirect]) -> Iterator[Page]:
    for item in items:
        if isinstance(item, Redirect):
            redirects.append(item)
        else:
            yield item
