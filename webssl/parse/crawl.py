"""A whole crawl, parsed once on all cores and joined by its links. It lives in a folder, so it may be of any size."""

import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TypeVar

from webssl.errors import SourceError
from webssl.parse.batch import ParsedBatch, batch_ids, parse_batch, unpack_pages
from webssl.parse.links import LinkIndex
from webssl.records import Page, ParsedPage, SkipLog
from webssl.sources.batches import Batch, Source, page_batches, source_batches
from webssl.sources.read import check_sources, context_pages
from webssl.workers import map_in_order

Result = TypeVar("Result")
Advance = Callable[[int], object]


class Crawl:
    """Parsed pages in numbered files, and beside them the index of their links."""

    def __init__(self, folder: Path, jobs: int | None = None) -> None:
        self.folder = folder
        self.jobs = jobs

    def add(
        self,
        batches: Iterable[Batch],
        log: SkipLog,
        context: Iterable[Page] = (),
        keep_navigation: bool = False,
        advance: Advance = lambda pages: None,
    ) -> None:
        """Fill an empty crawl. The `context` pages lend their links and are not part of it."""
        # Context takes the negative batch numbers.
        tasks = chain(enumerate(batches), ((-1 - n, batch) for n, batch in enumerate(page_batches(context))))
        with closing(self._index()) as index:
            for number, batch in map_in_order(partial(self._parse, keep_navigation), tasks, self.jobs):
                log.merge(batch.log)
                index.add_redirects(batch.redirects)
                index.add_links(batch.links if number < 0 else _links_of_new_pages(batch, index, log))
                advance(len(batch.entries))
            index.join()

    def map(self, function: Callable[[list[ParsedPage]], Result]) -> Iterator[Result]:
        """Call a function on each batch of pages, on all cores, and give the results in input order."""
        numbers = sorted(int(file.stem) for file in self.folder.glob("*.pages"))
        return map_in_order(partial(self._apply, function), numbers, self.jobs)

    def names(self) -> Iterator[tuple[str, str | None]]:
        """Each page's URL and path, in input order."""
        with closing(self._index()) as index:
            yield from index.names()

    def __iter__(self) -> Iterator[ParsedPage]:
        return chain.from_iterable(Crawl(self.folder, jobs=1).map(list))

    def __len__(self) -> int:
        with closing(self._index()) as index:
            return len(index)

    def _index(self) -> LinkIndex:
        return LinkIndex(self.folder / "links.sqlite")

    def _parse(self, keep_navigation: bool, task: tuple[int, Batch]) -> tuple[int, ParsedBatch]:
        number, batch = task
        parsed = parse_batch(number, batch, keep_navigation)
        if number >= 0:
            (self.folder / f"{number}.pages").write_bytes(parsed.packed_pages)
        return number, parsed._replace(packed_pages=b"")

    def _apply(self, function: Callable[[list[ParsedPage]], Result], number: int) -> Result:
        with closing(self._index()) as index:
            anchors_by_id = index.anchors(batch_ids(number))
        return function(unpack_pages((self.folder / f"{number}.pages").read_bytes(), anchors_by_id))


def _links_of_new_pages(batch: ParsedBatch, index: LinkIndex, log: SkipLog) -> list[tuple[int, str]]:
    new = index.add_pages(batch.entries)
    for _ in range(len(batch.entries) - len(new)):
        log.skip("URL already read")
    return [link for link in batch.links if link[0] in new]


@contextmanager
def temporary_crawl(jobs: int | None = None) -> Iterator[Crawl]:
    with tempfile.TemporaryDirectory(prefix="webssl-") as folder:
        yield Crawl(Path(folder), jobs)


def add_sources(
    crawl: Crawl, sources: Sequence[Source], log: SkipLog, advance: Advance, keep_navigation: bool = False
) -> None:
    check_sources(sources)
    batches = chain.from_iterable(source_batches(source, log) for source in sources)
    crawl.add(batches, log, chain.from_iterable(map(context_pages, sources)), keep_navigation, advance)


def require_pages(crawl: Crawl, sources: Sequence[Source]) -> None:
    if next(crawl.names(), None) is None:
        raise SourceError(f"{', '.join(map(str, sources))}: no HTML page was found. Give a source that holds pages.")


def parse_pages(pages: Iterable[Page], *, context: Iterable[Page] = (), jobs: int | None = None) -> list[ParsedPage]:
    """Parse pages and find each one's anchors, for those who will use them more than once.

    Parameters
    ----------
    pages
        The crawl. A URL that comes again is dropped.
    context
        Other pages, whose links to these count too.
    jobs
        Processes to use. By default all cores on Linux, and one elsewhere.

    Examples
    --------
    >>> from webssl import Page, parse_pages
    >>> home = Page("https://example.edu/", '<a href="cs101">Intro course</a>')
    >>> course = Page("https://example.edu/cs101", "<title>CS 101</title>")
    >>> parse_pages([home, course])[1].anchors
    ('Intro course',)
    """
    log = SkipLog()
    with temporary_crawl(jobs) as crawl:
        crawl.add(page_batches(pages), log, context)
        log.warn()
        return list(crawl)
