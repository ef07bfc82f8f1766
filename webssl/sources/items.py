"""What readers give: pages, and between them the redirects that a crawler recorded."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from webssl.records import Page


class Redirect(NamedTuple):
    source: str
    target: str


class Keep(NamedTuple):
    """What pages are to carry besides their content.

    Attributes
    ----------
    redirects
        Only links need them. Without them, no page waits for the next.
    records
        Each page's WARC record, if it has one.
    columns
        These cells of each page's row, if it comes from a table.
    """

    redirects: bool = True
    records: bool = False
    columns: tuple[str, ...] = ()


USUAL = Keep()

Item = Page | Redirect


def with_redirects(items: Iterable[Item]) -> Iterator[Page]:
    """The pages, each carrying the redirects beside it.

    One page is held back, for the redirects that come last. A table records none, so its rows need not wait.
    """
    held: Page | None = None
    redirects: list[tuple[str, str]] = []
    may_redirect = False
    for item in items:
        may_redirect = may_redirect or isinstance(item, Redirect) or isinstance(item.html, bytes)
        if isinstance(item, Redirect):
            redirects.append((item.source, item.target))
        elif not may_redirect:
            yield item
        else:
            if held:
                yield _carrying(held, redirects)
                redirects = []
            held = item
    if held:
        yield _carrying(held, redirects)


def without_redirects(items: Iterable[Item]) -> Iterator[Page]:
    return (item for item in items if isinstance(item, Page))


def _carrying(page: Page, redirects: list[tuple[str, str]]) -> Page:
    return replace(page, redirects=(*page.redirects, *redirects)) if redirects else page
