"""What the rest of webssl knows of a parsed crawl, wherever it is kept."""

from collections.abc import Callable, Iterator
from typing import Protocol, TypeVar

from webssl.crawl.batches import BATCH_PAGES
from webssl.records import ParsedPage

Result = TypeVar("Result")
Name = tuple[str, str | None]


class Crawl(Protocol):
    """Parsed pages with their anchors, in input order: a `CrawlInMemory`, a `CrawlOnDisk` or a `ClusterCrawl`."""

    def map(self, function: Callable[[list[ParsedPage]], Result]) -> Iterator[Result]:
        """Call a function on each batch of pages, perhaps in other processes, and give the results in order."""

    def names(self) -> Iterator[Name]:
        """Each page's URL and path."""

    def __iter__(self) -> Iterator[ParsedPage]: ...

    def __len__(self) -> int: ...


class CrawlInMemory(list[ParsedPage]):
    """Pages that are parsed already."""

    def map(self, function: Callable[[list[ParsedPage]], Result]) -> Iterator[Result]:
        return (function(self[start : start + BATCH_PAGES]) for start in range(0, len(self), BATCH_PAGES))

    def names(self) -> Iterator[Name]:
        return ((page.url, page.path) for page in self)
