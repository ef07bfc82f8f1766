"""What readers give: pages, and between them the redirects that a crawler recorded."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from webssl.records import Page


class Redirect(NamedTuple):
    source: str
    target: str


Item = Page | Redirect


def with_redirects(items: Iterable[Item]) -> Iterator[Page]:
    """The pages, each carrying the redirects beside it. One page is held back, for the redirects that come last."""
    held: Page | None = None
    redirects: list[tuple[str, str]] = []
    for item in items:
        if isinstance(item, Redirect):
            redirects.append((item.source, item.target))
            continue
        if held:
            yield _carrying(held, redirects)
            redirects = []
        held = item
    if held:
        yield _carrying(held, redirects)


def _carrying(page: Page, redirects: list[tuple[str, str]]) -> Page:
    return replace(page, redirects=(*page.redirects, *redirects)) if redirects else page
