"""One pass over whatever Python's callers give as pages."""

from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import chain
from typing import Any

from webssl.crawl.opening import Pages, raw_or_parsed
from webssl.crawl.parsing import ParseOptions, parse_each_alone
from webssl.crawl.sources import PageStream
from webssl.crawl.stream.rows import OnePass, all_rows, first_rows
from webssl.errors import SourceError
from webssl.records import Page, ParsedPage, SkipLog


def stream_rows(
    function: Callable[[list[ParsedPage]], Iterable[Any]],
    pages: Pages,
    views: Collection[str],
    jobs: int | None,
    lined_up: bool = False,
) -> Iterator[Any]:
    """The row that `function` gives each page, with no anchors but those that the page came with.

    A URL that comes again is dropped, unless the rows are to be `lined_up` with the pages.
    """
    one_pass, log = OnePass(function, ParseOptions(views=views), blanks=lined_up), SkipLog()
    if isinstance(pages, PageStream) and (sources := pages.hand_over()):
        yield from chain.from_iterable(first_rows(one_pass.over_sources(sources, pages.log, jobs), pages.log))
        pages.warn()
        return
    raw, crawl = raw_or_parsed(pages)
    if crawl is not None:
        yield from chain.from_iterable(crawl.map(function))
    else:
        yield from chain.from_iterable((all_rows if lined_up else first_rows)(one_pass.over_pages(raw, jobs), log))
        log.warn()


def parse_one(page: Page | ParsedPage, views: Collection[str]) -> ParsedPage:
    """A page that cannot be parsed gives a warning, and a blank one."""
    if isinstance(page, ParsedPage):
        return page
    if not isinstance(page, Page):
        raise SourceError(f"Expected a Page, not {type(page).__name__}. Make one with Page(url, html).")
    (parsed,) = parse_each_alone([page], ParseOptions(views=views), log := SkipLog(), blanks=True)
    log.warn()
    return parsed
