"""What pages and classes are called."""

import re
from collections.abc import Collection
from functools import partial
from itertools import chain
from typing import Any

from webssl.crawl.crawl import Crawl
from webssl.records import ParsedPage


def titles(crawl: Crawl, urls: Collection[str]) -> dict[str, str]:
    return dict(chain.from_iterable(crawl.map(partial(_titles, urls))))


def _titles(urls: Collection[str], pages: list[ParsedPage]) -> list[tuple[str, str]]:
    return [(page.url, page.title or " ".join(page.text[:80].split())) for page in pages if page.url in urls]


def spelt_out(label: Any) -> str:
    """A class's name as plain words."""
    return re.sub(r"[\W_]+", " ", str(label)).strip()
