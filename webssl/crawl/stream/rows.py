"""The pass itself. Workers turn batches into finished rows, and this process only drops those of repeated URLs."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, groupby
from typing import Any, NamedTuple

from webssl.crawl.batches import BATCH_PAGES, Batch, page_batches, read_batch, source_batches
from webssl.crawl.parsing import ParseOptions, parse_each_alone
from webssl.crawl.sources import REPEATED, Source, is_pipe, stream_source
from webssl.crawl.stream.pauses import noting_waits, read_in_a_thread
from webssl.crawl.stream.repeats import SeenUrls, url_digests
from webssl.crawl.workers import map_as_they_come, map_in_order
from webssl.records import Page, ParsedPage, SkipLog
from webssl.sources.items import Keep

SECONDS_A_BATCH = 0.1  # the longest that a page waits for others which keep coming
SECONDS_ALONE = 0.05  # an iterator may hold just a few pages, which are not worth a worker
LEAST_PAGES = 100  # in a batch of a list
BATCHES_A_LIST = 16


class Rows(NamedTuple):
    """What has become of a batch."""

    rows: list[Any]
    digests: bytes
    log: SkipLog


@dataclass(frozen=True)
class OnePass:
    """Gives each page a row.

    Attributes
    ----------
    function
        Makes the rows of some parsed pages.
    blanks
        Whether a page that cannot be parsed gets the row of a blank one.
    """

    function: Callable[[list[ParsedPage]], Iterable[Any]]
    options: ParseOptions
    blanks: bool = False

    @property
    def keep(self) -> Keep:
        return self.options.keep._replace(redirects=False)

    def over_batch(self, batch: Batch) -> Rows:
        rows: list[Any] = []
        digests, log = bytearray(), SkipLog()
        for pages in page_batches(read_batch(batch, log, self.keep)):  # more than one, of a whole file
            if parsed := list(parse_each_alone(pages, self.options, log, self.blanks)):
                rows += self.function(parsed)
                digests += url_digests([page.url for page in parsed])
        return Rows(rows, bytes(digests), log)

    def over_sources(self, sources: Sequence[Source], log: SkipLog, jobs: int | None) -> Generator[Rows, None, None]:
        mapping = map_as_they_come if any(map(is_pipe, sources)) else map_in_order
        return mapping(self.over_batch, self._batches(sources, log), jobs)

    def over_pages(self, pages: Iterable[Page], jobs: int | None) -> Generator[Rows, None, None]:
        if isinstance(pages, Sequence):
            most_pages = min(max(len(pages) // BATCHES_A_LIST, LEAST_PAGES), BATCH_PAGES)
            return map_in_order(self.over_batch, list(page_batches(pages, most_pages)), jobs)
        batches = page_batches(noting_waits(pages), seconds=SECONDS_A_BATCH)
        return map_as_they_come(self.over_batch, batches, jobs, SECONDS_ALONE)

    def _batches(self, sources: Sequence[Source], log: SkipLog) -> Iterator[Any]:
        for are_pipes, run in groupby(sources, is_pipe):
            if not are_pipes:
                yield from source_batches(run, log, self.keep, whole_files=self.options.take is None)
                continue
            threads_log = SkipLog()
            pages = chain.from_iterable([stream_source(pipe, threads_log, self.keep) for pipe in run])
            yield from page_batches(read_in_a_thread(pages), seconds=SECONDS_A_BATCH)
            log.merge(threads_log)


def first_rows(results: Generator[Rows, None, None], log: SkipLog) -> Iterator[list[Any]]:
    """The rows of each batch, without those whose URL came before."""
    seen = SeenUrls()
    with closing(results):
        for rows, digests, own_log in results:
            log.merge(own_log)
            places = seen.add(digests)
            if repeats := len(rows) - len(places):
                log.counts[REPEATED] += repeats
                rows = [rows[place] for place in places]
            yield rows


def all_rows(results: Generator[Rows, None, None], log: SkipLog) -> Iterator[list[Any]]:
    with closing(results):
        for rows, _, own_log in results:
            log.merge(own_log)
            yield rows
