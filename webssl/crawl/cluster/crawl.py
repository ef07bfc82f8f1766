"""A crawl on a Dask cluster: parsed piece by piece, joined by key, and mapped with its results in input order.

The client only steers. Pages stay with the worker that parsed them, and links go from worker to worker.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import chain, count
from operator import attrgetter
from typing import Any, NamedTuple

from webssl.crawl.batches import part_batches
from webssl.crawl.cluster import links
from webssl.crawl.cluster.client import Cluster, Future, map_on_cluster
from webssl.crawl.cluster.pieces import Piece, context_batches, cut_into_pieces, seeing
from webssl.crawl.cluster.post import Parcel, deliver, pack, parcel, rows_in, unpack
from webssl.crawl.crawl import Name, Result
from webssl.crawl.links import LinkIndex, PageEntry
from webssl.crawl.parsing import DEFAULT_OPTIONS, ParseOptions, batch_ids, parse_batch, unpack_pages
from webssl.crawl.sources import REPEATED, is_corpus
from webssl.output.progress import Advance
from webssl.output.scratch import scratch_folder
from webssl.records import ParsedPage, SkipLog

BATCHES_A_PIECE = 2**20


class ParsedPiece(NamedTuple):
    """What a worker keeps of a piece. The pages and their links are packed batch by batch."""

    pages: dict[int, bytes]
    links: list[bytes]
    entries: bytes
    registrations: Parcel
    log: SkipLog


class ClusterCrawl:
    """A `Crawl` with the same pages and anchors as on one machine."""

    def __init__(
        self,
        cluster: Cluster,
        sources: Sequence[str],
        log: SkipLog,
        advance: Advance,
        options: ParseOptions = DEFAULT_OPTIONS,
    ) -> None:
        self._cluster = cluster
        pieces = cut_into_pieces(cluster, sources, log)
        self._count = len(pieces)  # there are as many homes
        self._pieces = [cluster.submit(parse_piece, *numbered, self._count, options) for numbered in enumerate(pieces)]
        self._wait_for_parsing(advance)
        registers = self._deliver(self._each(attrgetter("registrations"), self._pieces))
        self._repeats = self._deliver(self._each(links.find_repeats, registers))
        self._n_pages = 0
        for n_pages, own_log in map(cluster.result, self._each(summarise, self._pieces, self._repeats)):
            self._n_pages += n_pages
            log.merge(own_log)
        self._inbound = self._join(registers, list(filter(is_corpus, sources)))

    def map(self, function: Callable[[list[ParsedPage]], Result]) -> Iterator[Result]:
        """Call a function on each batch of pages, and give the results in input order."""
        inputs = zip(self._pieces, self._repeats, self._inbound, strict=True)
        return chain.from_iterable(map_on_cluster(self._cluster, partial(apply_to_piece, function), inputs))

    def names(self) -> Iterator[Name]:
        return chain.from_iterable(self.map(names_of))

    def __iter__(self) -> Iterator[ParsedPage]:
        return chain.from_iterable(self.map(list))

    def __len__(self) -> int:
        return self._n_pages

    def _wait_for_parsing(self, advance: Advance) -> None:
        for future in self._each(count_pages, self._pieces):
            advance(self._cluster.result(future))

    def _join(self, registers: list[list[Future]], corpora: list[str]) -> list[list[Future]]:
        """For each piece, the links and redirects that lead to it."""
        claims = self._follow_redirects(registers)
        sent = self._each(send_links, self._pieces, self._repeats, [self._count] * self._count)
        sent.append(self._cluster.submit(send_context_links, corpora, self._count))
        at_home = deliver(self._cluster, sent, self._count, links.first_links)
        return self._deliver(self._each(links.pass_on, registers, claims, at_home))

    def _follow_redirects(self, registers: list[list[Future]]) -> list[list[Future]]:
        """Each home's claims, found a hop at a time until no chain goes further back."""
        claims: list[list[Future]] = [[] for _ in registers]
        news = dict.fromkeys(range(self._count), 0)
        while news:
            submit = self._cluster.submit
            sent = [submit(links.claim_origins, registers[at], claims[at], n, self._count) for at, n in news.items()]
            arrived = self._deliver(sent)
            claims = [old + new for old, new in zip(claims, arrived, strict=True)]
            news = {at: len(new) for at, new in enumerate(arrived) if new}
        return claims

    def _each(self, function: Callable[..., Any], *columns: Iterable[Any]) -> list[Future]:
        return [self._cluster.submit(function, *arguments) for arguments in zip(*columns, strict=True)]

    def _deliver(self, parcels: list[Future]) -> list[list[Future]]:
        return deliver(self._cluster, parcels, self._count)


# The tasks, which run on workers.


def parse_piece(number: int, piece: Piece, homes: int, options: ParseOptions) -> ParsedPiece:
    pages, outgoing, entries, redirects, log = {}, [], [], [], SkipLog()
    with seeing(piece):
        for batch_number, batch in enumerate(part_batches(piece.parts, log, options.keep), number * BATCHES_A_PIECE):
            parsed = parse_batch(batch_number, batch, options)
            pages[batch_number] = pack(parsed.packed_pages)
            outgoing.append(pack(parsed.links))
            entries += parsed.entries
            redirects += parsed.redirects
            log.merge(parsed.log)
    registrations = links.register(number, entries, redirects, homes)
    return ParsedPiece(pages, outgoing, pack(list(map(tuple, entries))), registrations, log)


def count_pages(piece: ParsedPiece) -> int:
    return len(unpack(piece.entries))


def summarise(piece: ParsedPiece, repeats: list[Parcel]) -> tuple[int, SkipLog]:
    """How many pages are kept, and what was left out."""
    log = SkipLog()
    log.merge(piece.log)
    for _ in rows_in(repeats):
        log.skip(REPEATED)
    return count_pages(piece) - log.counts[REPEATED], log


def send_links(piece: ParsedPiece, repeats: list[Parcel], homes: int) -> Parcel:
    repeated = _ids(repeats)
    outgoing = (link for batch in piece.links for link in unpack(batch) if link[0] not in repeated)
    return parcel(links.link_rows(outgoing, homes))


def send_context_links(corpora: list[str], homes: int) -> Parcel:
    """The links of the pages that are no part of a named corpus, and only lend it their links."""
    batches = map(parse_batch, count(-1, -1), context_batches(corpora))
    return parcel(links.link_rows((link for batch in batches for link in batch.links), homes))


def apply_to_piece(
    function: Callable[[list[ParsedPage]], Result], piece: ParsedPiece, repeats: list[Parcel], inbound: list[Parcel]
) -> list[Result]:
    repeated = _ids(repeats)
    with scratch_folder() as folder, closing(LinkIndex(folder / "links")) as index:
        index.add_pages([PageEntry._make(row) for row in unpack(piece.entries) if row[0] not in repeated])
        links.add_inbound(index, inbound)
        index.join()
        return [function(unpack_pages(unpack(pages), index.anchors(batch_ids(n)))) for n, pages in piece.pages.items()]


def names_of(pages: list[ParsedPage]) -> list[Name]:
    return [(page.url, page.path) for page in pages]


def _ids(repeats: list[Parcel]) -> set[int]:
    return {id for _, id in rows_in(repeats)}
