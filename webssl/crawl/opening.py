"""The ways to a parsed crawl: from sources, which the commands take, and from pages, which Python takes."""

from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from contextlib import closing, contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeAlias, cast

from webssl.crawl.batches import page_batches, source_batches
from webssl.crawl.crawl import Crawl, CrawlInMemory
from webssl.crawl.disk import CrawlOnDisk
from webssl.crawl.parsing import DEFAULT_OPTIONS, ParseOptions
from webssl.crawl.sources import PageStream, Source, check_sources, context_pages, no_pages_in
from webssl.output.progress import Advance, no_progress
from webssl.output.scratch import scratch_folder
from webssl.records import Page, ParsedPage, SkipLog
from webssl.sources.dataframe import is_dataframe, read_dataframe

Pages: TypeAlias = Iterable[Page] | Iterable[ParsedPage]  # or a DataFrame


@contextmanager
def open_sources(
    sources: Sequence[Source],
    log: SkipLog,
    jobs: int | None = None,
    advance: Advance = no_progress,
    *,
    options: ParseOptions = DEFAULT_OPTIONS,
    parent: Path | None = None,
) -> Iterator[CrawlOnDisk]:
    """Parse sources into a temporary folder, by default among the system's."""
    check_sources(sources)
    batches = source_batches(sources, log, options.keep)
    with _empty_crawl(jobs, parent) as crawl:
        crawl.add(batches, log, chain.from_iterable(map(context_pages, sources)), options, advance)
        crawl.join()
        yield crawl


@contextmanager
def open_pages(pages: Pages, jobs: int | None = None, context: Iterable[Page] = ()) -> Iterator[Crawl]:
    """Parse pages, unless they are parsed already."""
    raw, parsed = (pages, None) if isinstance(pages, PageStream) else raw_or_parsed(pages)
    if parsed is not None:
        yield parsed
        return
    with _empty_crawl(jobs) as crawl:
        if isinstance(pages, PageStream) and (sources := pages.hand_over()):
            crawl.add(source_batches(sources, pages.log), pages.log, context)
            pages.warn()
        else:
            batches, log = page_batches(raw), SkipLog()
            crawl.add(list(batches) if isinstance(raw, Sequence) else batches, log, context)
            log.warn()
        crawl.join()
        yield crawl


def raw_or_parsed(pages: Pages) -> tuple[Iterable[Page], Crawl | None]:
    """The pages if they are raw, and otherwise their crawl."""
    if isinstance(pages, CrawlOnDisk):
        return (), pages
    if is_dataframe(pages):
        return list(read_dataframe(pages)), None
    rest: Iterator[Any] = iter(pages)
    first = list(islice(rest, 1))
    if not first or isinstance(first[0], ParsedPage):
        return (), CrawlInMemory(chain(first, rest))
    return cast(Any, pages) if isinstance(pages, Sequence) else chain(first, rest), None


def require_pages(crawl: Sized, sources: Sequence[Source]) -> None:
    if not len(crawl):
        raise no_pages_in(sources)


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


def joined_rows(function: Callable[[list[ParsedPage]], Iterable[Any]], pages: Pages, jobs: int | None) -> Iterator[Any]:
    """The row that `function` gives each page of the crawl, once its links are joined."""
    with open_pages(pages, jobs) as crawl:
        yield from chain.from_iterable(crawl.map(function))


def rows_for_pages(function: Callable[[list[ParsedPage]], Iterable[Any]], pages: Pages, jobs: int | None) -> list[Any]:
    """The row that `function` gives each page, lined up with `pages`.

    A URL that comes again gets its first page's row, and an unreadable page that of a blank one.
    """
    pages = list(read_dataframe(pages)) if is_dataframe(pages) else pages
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
