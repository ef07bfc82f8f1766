"""A batch of pages, parsed: the work that one process does at a time."""

import marshal
from typing import NamedTuple

from webssl.crawl.batches import Batch, read_batch
from webssl.crawl.links import Entry, Outgoing, pack_links
from webssl.parse.html import parse_page
from webssl.records import ParsedPage, SkipLog
from webssl.urls import page_key

IDS_A_BATCH = 2**24


class ParsedBatch(NamedTuple):
    """The parsed pages, packed for storage, and apart from them what the link join needs."""

    packed_pages: bytes
    entries: list[Entry]
    links: list[Outgoing]
    redirects: list[tuple[str, str]]
    log: SkipLog


def batch_ids(number: int) -> range:
    """The ids that the pages of a batch take. They follow input order, with no count of the earlier batches."""
    return range(number * IDS_A_BATCH, (number + 1) * IDS_A_BATCH)


def parse_batch(number: int, batch: Batch, keep_navigation: bool = False) -> ParsedBatch:
    pages, entries, links, redirects, log = {}, [], [], [], SkipLog()
    for id, page in zip(batch_ids(number), read_batch(batch, log), strict=False):
        redirects += [(page_key(origin), page_key(target)) for origin, target in page.redirects]
        try:
            parsed, outgoing = parse_page(page)
            key = page_key(page.url)
            outgoing.pop(key, None)  # a link to itself is no anchor
            if outgoing:
                links.append((id, page.url, pack_links(outgoing)))
        except (ValueError, TypeError, RecursionError, MemoryError):
            log.skip("could not be parsed", page.url)
            continue
        pages[id] = tuple(parsed)
        entries.append(Entry(id, page.url, page.path, key, page.anchors is None))
    return ParsedBatch(marshal.dumps(pages), entries, links, redirects, log)


def unpack_pages(packed_pages: bytes, anchors_by_id: dict[int, tuple[str, ...]]) -> list[ParsedPage]:
    """The pages with these ids, each with the anchors that the join found for it or else those that it came with."""
    rows = marshal.loads(packed_pages)
    pages = ((ParsedPage._make(rows[id]), anchors) for id, anchors in anchors_by_id.items())
    return [page._replace(anchors=anchors) if anchors else page for page, anchors in pages]
