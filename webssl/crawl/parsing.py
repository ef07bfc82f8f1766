"""A batch of pages, parsed: the work that one process does at a time."""

import pickle
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Any, NamedTuple

from webssl.crawl.batches import Batch, read_batch
from webssl.crawl.links import Outgoing, PageEntry, pack_links
from webssl.parse.html import parse_alone, parse_page
from webssl.records import Page, ParsedPage, SkipLog
from webssl.sources.items import USUAL, Keep, Redirect
from webssl.urls import page_key

IDS_A_BATCH = 2**24
UNPARSED = "could not be parsed"
PARSING_ERRORS = (ValueError, TypeError, RecursionError, MemoryError)


class ParseOptions(NamedTuple):
    """What is wanted of each page.

    Attributes
    ----------
    keep
        What its source is to give besides its content.
    take
        Makes the `kept` of the parsed page from the raw one.
    views
        The views that will be read, where there are no links to join.
    """

    keep: Keep = USUAL
    take: Callable[[Page], Any] | None = None
    views: Collection[str] = ("markup",)


DEFAULT_OPTIONS = ParseOptions()


class ParsedBatch(NamedTuple):
    """The parsed pages, packed for storage, and apart from them what the link join needs."""

    packed_pages: bytes
    entries: list[PageEntry]
    links: list[Outgoing]
    redirects: list[tuple[str, str]]
    log: SkipLog


def batch_ids(number: int) -> range:
    """The ids that the pages of a batch take. They follow input order, with no count of the earlier batches."""
    return range(number * IDS_A_BATCH, (number + 1) * IDS_A_BATCH)


def parse_batch(number: int, batch: Batch, options: ParseOptions = DEFAULT_OPTIONS) -> ParsedBatch:
    pages, entries, links, log = {}, [], [], SkipLog()
    redirects: list[tuple[str, str]] = []
    for id, page in zip(batch_ids(number), read_batch(batch, log, options.keep), strict=False):
        if isinstance(page, Redirect):
            redirects.append(page)
            continue
        redirects += page.redirects
        try:
            parsed, outgoing = parse_page(page)
            key = page_key(page.url)
            outgoing.pop(key, None)  # a link to itself is no anchor
            if outgoing:
                links.append((id, page.url, pack_links(outgoing)))
        except PARSING_ERRORS:
            log.skip(UNPARSED, page.url)
            continue
        pages[id] = tuple(parsed._replace(kept=options.take(page)) if options.take else parsed)
        entries.append(PageEntry(id, page.url, page.path, key, page.anchors is None))
    keys = [(page_key(origin), page_key(target)) for origin, target in redirects]
    return ParsedBatch(pickle.dumps(pages), entries, links, keys, log)


def unpack_pages(packed_pages: bytes, anchors_by_id: dict[int, tuple[str, ...]]) -> list[ParsedPage]:
    """The pages with these ids, each with the anchors that the join found for it or else those that it came with."""
    rows = pickle.loads(packed_pages)
    pages = ((ParsedPage._make(rows[id]), anchors) for id, anchors in anchors_by_id.items())
    return [page._replace(anchors=anchors) if anchors else page for page, anchors in pages]


def parse_each_alone(pages: Iterable[Page], options: ParseOptions, log: SkipLog, blanks: bool) -> Iterator[ParsedPage]:
    """With no look at links. A page that cannot be parsed is left out or, with `blanks`, comes as a blank one."""
    for page in pages:
        try:
            parsed = parse_alone(page, options.views)
        except PARSING_ERRORS:
            log.skip(UNPARSED, page.url)
            if blanks:
                yield ParsedPage(page.url)
        else:
            yield parsed._replace(kept=options.take(page)) if options.take else parsed
