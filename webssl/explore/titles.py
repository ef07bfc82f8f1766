"""The titles by which pages are shown."""

from collections.abc import Collection
from functools import partial
from itertools import chain

from webssl.crawl.crawl import Crawl
from webssl.records import ParsedPage


def titles(crawl: Crawl, urls: Collection[str]) -> dict[str, str]:
    return dict(chain.from_iterable(crawl.map(partial(_titles, urls))))


def _titles(urls: Collection[str], pages: list[ParsedPage]) -> list[tuple[str, str]]:
    return [(page.url, page.title or " ".join(page.text[:80].split())) for page in pages if page.url in urls]
