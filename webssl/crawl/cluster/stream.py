"""One pass on a Dask cluster: a plain map over the pieces, in which nothing goes from worker to worker."""

from collections.abc import Generator, Sequence
from functools import partial

from webssl.crawl.batches import part_batches
from webssl.crawl.cluster.client import Cluster, map_on_cluster
from webssl.crawl.cluster.pieces import Piece, cut_into_pieces, seeing
from webssl.crawl.stream.rows import OnePass, Rows
from webssl.records import SkipLog


def over_cluster(
    one_pass: OnePass, cluster: Cluster, sources: Sequence[str], log: SkipLog
) -> Generator[Rows, None, None]:
    """What `OnePass.over_sources` gives on one machine."""
    pieces = cut_into_pieces(cluster, sources, log)
    for results in map_on_cluster(cluster, partial(_over_piece, one_pass), zip(pieces)):
        yield from results


def _over_piece(one_pass: OnePass, piece: Piece) -> list[Rows]:
    log = SkipLog()
    with seeing(piece):
        return [*map(one_pass.over_batch, part_batches(piece.parts, log, one_pass.keep)), Rows([], b"", log)]
