"""A whole crawl, parsed once on all cores and joined by its links. It lives in a folder, so it may be of any size."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from webssl.crawl.batches import Batch, page_batches
from webssl.crawl.crawl import Name, Result
from webssl.crawl.links import LinkIndex, Outgoing
from webssl.crawl.parsing import DEFAULT_OPTIONS, ParsedBatch, ParseOptions, batch_ids, parse_batch, unpack_pages
from webssl.crawl.sources import REPEATED
from webssl.crawl.workers import map_in_order
from webssl.output.progress import Advance, no_progress
from webssl.records import Page, ParsedPage, SkipLog


class CrawlOnDisk:
    """Parsed pages in numbered files, and beside them the index of their links."""

    def __init__(self, folder: Path, jobs: int | None = None) -> None:
        self.folder = folder
        self.jobs = jobs
        self._running = ExitStack()

    def add(
        self,
        batches: Iterable[Batch],
        log: SkipLog,
        context: Iterable[Page] = (),
        options: ParseOptions = DEFAULT_OPTIONS,
        advance: Advance = no_progress,
    ) -> None:
        """Fill an empty crawl. The `context` pages lend their links and are not part of it."""
        # Context takes the negative batch numbers.
        tasks: Iterable[tuple[int, Batch]] = chain(
            enumerate(batches), ((-1 - n, batch) for n, batch in enumerate(page_batches(context)))
        )
        if isinstance(batches, list):
            tasks = list(tasks)  # in memory anyway, and so not to be sent to the workers
        with closing(_index(self.folder)) as index:
            for number, batch in self._map(partial(_parse, self.folder, options), tasks):
                log.merge(batch.log)
                index.add_redirects(batch.redirects)
                index.add_links(batch.links if number < 0 else _links_of_new_pages(batch, index, log))
                advance(len(batch.entries))

    def join(self) -> None:
        """Find each page's anchors, once all pages are added."""
        with closing(_index(self.folder)) as index:
            index.join()

    def map(self, function: Callable[[list[ParsedPage]], Result]) -> Iterator[Result]:
        """Call a function on each batch of pages, on all cores, and give the results in input order."""
        numbers = sorted(int(file.stem) for file in self.folder.glob("*.pages"))
        return self._map(partial(_apply, self.folder, function), numbers)

    def names(self) -> Iterator[Name]:
        """Each page's URL and path, in input order."""
        with closing(_index(self.folder)) as index:
            yield from index.names()

    def __iter__(self) -> Iterator[ParsedPage]:
        return chain.from_iterable(CrawlOnDisk(self.folder, jobs=1).map(list))

    def __len__(self) -> int:
        with closing(_index(self.folder)) as index:
            return len(index)

    def close(self) -> None:
        """Stop the workers of results that were not read to their end, so that the folder can be removed."""
        self._running.close()

    def _map(self, function: Callable[[Any], Result], tasks: Iterable[Any]) -> Iterator[Result]:
        return self._running.enter_context(closing(map_in_order(function, tasks, self.jobs)))


def _index(folder: Path) -> LinkIndex:
    return LinkIndex(folder / "links.sqlite")


def _parse(folder: Path, options: ParseOptions, task: tuple[int, Batch]) -> tuple[int, ParsedBatch]:
    number, batch = task
    parsed = parse_batch(number, batch, options)
    if number >= 0:
        (folder / f"{number}.pages").write_bytes(parsed.packed_pages)
    return number, parsed._replace(packed_pages=b"")


def _apply(folder: Path, function: Callable[[list[ParsedPage]], Result], number: int) -> Result:
    with closing(_index(folder)) as index:
        anchors_by_id = index.anchors(batch_ids(number))
    return function(unpack_pages((folder / f"{number}.pages").read_bytes(), anchors_by_id))


def _links_of_new_pages(batch: ParsedBatch, index: LinkIndex, log: SkipLog) -> list[Outgoing]:
    new = index.add_pages(batch.entries)
    for _ in range(len(batch.entries) - len(new)):
        log.skip(REPEATED)
    return [link for link in batch.links if link[0] in new]
