"""Bot walls and error pages that came with status 200."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from webssl.records import Page, SkipLog
from webssl.sources.items import Item

SAME_CONTENT = "pages that are the same as several others, as bot walls and error pages are"
SEVERAL = 5
LONGEST_WALL = 20_000
CONTENTS_REMEMBERED = 50_000

Items = TypeVar("Items", Page, Item)


def noting_walls(items: Iterable[Items], log: SkipLog) -> Iterator[Items]:
    """Point out one short content under many URLs: a site that turns a crawler away often does so with status 200."""
    urls_by_content: dict[int, list[str]] = {}
    for item in items:
        if isinstance(item, Page) and 0 < len(content := item.text or item.html) <= LONGEST_WALL:
            if len(urls_by_content) == CONTENTS_REMEMBERED:
                urls_by_content.clear()
            urls = urls_by_content.setdefault(hash(content), [])
            if len(urls) == SEVERAL:
                log.note(SAME_CONTENT, item.url)
            elif item.url not in urls:
                urls.append(item.url)
                for url in urls if len(urls) == SEVERAL else ():
                    log.note(SAME_CONTENT, url)
        yield item
