"""The ways to a parsed crawl: from sources, which the commands take, and from pages, which Python takes."""

from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from contextlib import closing, contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeAlias

from webssl.crawl.batches import page_batches, source_batches
from webssl.crawl.crawl import Crawl, CrawlInMemory
from webssl.crawl.disk import CrawlOnDisk
from webssl.crawl.sources import Source, check_sources, context_pages
from webssl.crawl.workers import Advance, head_start
from webssl.errors import SourceError
from webssl.output.scratch import scratch_folder
from webssl.records import Page, ParsedPage, SkipLog

Pages: TypeAlias = Iterable[Page] | Iterable[ParsedPage]


@contextmanager
def open_sources(
    sources: Sequence[Source],
    log: SkipLog,
    jobs: int | None = None,
    advance: Advance = lambda pages: None,
    *,
    keep_navigation: bool = False,
    parent: Path | None = None,
    while_joining: Callable[[], object] = lambda: None,
) -> Iterator[CrawlOnDisk]:
    """Parse sources into a temporary folder, by default among the system's.

    The link join leaves a core free, on which `while_joining` gets a head start.
    """
    check_sources(sources)
    batches = chain.from_iterable(source_batches(source, log) for source in sources)
    with _empty_crawl(jobs, parent) as crawl:
        crawl.add(batches, log, chain.from_iterable(map(context_pages, sources)), keep_navigation, advance)
        with head_start(while_joining):
            crawl.join()
        yield crawl


@contextmanager
def open_pages(pages: Pages, jobs: int | None = None, context: Iterable[Page] = ()) -> Iterator[Crawl]:
    """Parse pages, unless they are parsed already."""
    if isinstance(pages, CrawlOnDisk):
        yield pages
        return
    rest: Iterator[Any] = iter(pages)
    first = list(islice(rest, 1))
    if not first or isinstance(first[0], ParsedPage):
        yield CrawlInMemory(chain(first, rest))
        return
    log = SkipLog()
    with _empty_crawl(jobs) as crawl:
        batches = page_batches(chain(first, rest))
        crawl.add(list(batches) if isinstance(pages, list) else batches, log, context)
        crawl.join()
        log.warn()
        yield crawl


def require_pages(crawl: Sized, sources: Sequence[Source]) -> None:
    if not len(crawl):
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
        Processes to use. By default all cores.

    Examples
    --------
    >>> from webssl import Page, parse_pages
    >>> home = Page("https://example.edu/", '<a href="cs101">Intro course</a>')
    >>> course = Page("https://example.edu/cs101", "<title>CS 101</title>")
    >>> parse_pages([home, course])[1].anchors
    ('Intro course',)
    """
    with open_pages(pages, jobs, context) as crawl:
        return list(crawl)


def rows_for_pages(function: Callable[[list[ParsedPage]], Iterable[Any]], pages: Pages, jobs: int | None) -> list[Any]:
    """The row that `function` gives each page, lined up with `pages`.

    A URL that comes again gets its first page's row, and an unreadable page that of a blank one.
    """
    urls: list[str] = []

    def noting_url(page: Any) -> Any:
        urls.append(getattr(page, "url", ""))
        return page

    noted = map(noting_url, pages)
    with open_pages(list(noted) if isinstance(pages, list) else noted, jobs) as crawl:
        rows = list(chain.from_iterable(crawl.map(function)))
        if len(rows) == len(urls):
            return rows
        by_url = dict(zip((url for url, _ in crawl.names()), rows, strict=True))
    return [by_url[url] if url in by_url else next(iter(function([ParsedPage(url)]))) for url in urls]


@contextmanager
def _empty_crawl(jobs: int | None, parent: Path | None = None) -> Iterator[CrawlOnDisk]:
    with scratch_folder(parent) as folder, closing(CrawlOnDisk(folder, jobs)) as crawl:
        yield crawl
