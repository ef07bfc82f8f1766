"""The link join, partitioned by key.

Each key has a home, a task chosen by its hash. Pages register there, and links and redirects to the key are sent
there. The home passes them on to the pieces whose pages they lead to. So each piece gets just its own inbound links,
and joins them as one machine would.
"""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from operator import itemgetter

from webssl.crawl.cluster.post import Parcel, Row, parcel, rows_in
from webssl.crawl.links import MOST_ANCHORS, LinkIndex, Outgoing, PageEntry, pack_links, unpack_links
from webssl.parse.html import Links

PAGE, REDIRECT, LINK = range(3)


def home(key: str, homes: int) -> int:
    return zlib.crc32(key.encode()) % homes  # `hash` differs between processes


def register(piece: int, entries: list[PageEntry], redirects: list[tuple[str, str]], homes: int) -> Parcel:
    """What a piece tells the homes of its pages and its redirects."""
    pages = [(home(each.key, homes), PAGE, each.id, piece, each.url, each.key, each.wants_anchors) for each in entries]
    return parcel([*pages, *((home(target, homes), REDIRECT, origin, target) for origin, target in set(redirects))])


def link_rows(links: Iterable[Outgoing], homes: int) -> Iterator[Row]:
    for source, url, packed in links:
        yield from ((home(key, homes), key, url, source, texts) for key, texts in unpack_links(packed).items())


def first_links(rows: Iterable[Row]) -> Iterator[Row]:
    """No more links to a key than can become anchors, so that a popular page swamps no home."""
    for _, same_key in groupby(sorted(rows), itemgetter(1)):
        yield from islice(same_key, MOST_ANCHORS + 1)  # one may be the page's own, by way of a redirect


class Register:
    """What one home knows of its keys.

    A claim is a row ``(home, origin, target, piece)``: the links to `origin` lead, by a redirect, to that piece.
    """

    def __init__(self, registrations: list[Parcel]) -> None:
        self.repeats: list[Row] = []
        self.keys_of_pages: set[str] = set()
        self.wanted_by_pages: set[tuple[str, int]] = set()
        self.origins: defaultdict[str, set[str]] = defaultdict(set)
        self._urls: set[str] = set()
        for _, kind, *fields in sorted(rows_in(registrations)):  # pages by id, so the first with a URL is kept
            (self._add_page if kind == PAGE else self._add_redirect)(*fields)

    def granted(self, claims: list[Parcel]) -> set[Row]:
        """A key that is a page itself keeps its links."""
        return {claim for claim in rows_in(claims) if claim[1] not in self.keys_of_pages}

    def wanted(self, claims: list[Parcel]) -> set[tuple[str, int]]:
        """Each key, with each piece that wants its links."""
        return self.wanted_by_pages | {(origin, piece) for _, origin, _, piece in self.granted(claims)}

    def _add_page(self, id: int, piece: int, url: str, key: str, wants_anchors: bool) -> None:
        if url in self._urls:
            self.repeats.append((piece, id))
        elif wants_anchors:
            self.wanted_by_pages.add((key, piece))
        self._urls.add(url)
        self.keys_of_pages.add(key)

    def _add_redirect(self, origin: str, target: str) -> None:
        self.origins[target].add(origin)


def find_repeats(registrations: list[Parcel]) -> Parcel:
    """Tell each piece the ids of its pages whose URL came earlier."""
    return parcel(Register(registrations).repeats)


def claim_origins(registrations: list[Parcel], claims: list[Parcel], n_new: int, homes: int) -> Parcel:
    """Go back one hop: from the keys that the last `n_new` parcels made wanted or, at first, from those of pages."""
    register = Register(registrations)
    newly_wanted = register.wanted(claims) - (register.wanted(claims[:-n_new]) if n_new else set())
    return parcel(
        (home(origin, homes), origin, key, piece) for key, piece in newly_wanted for origin in register.origins[key]
    )


def pass_on(registrations: list[Parcel], claims: list[Parcel], links: list[Parcel]) -> Parcel:
    """Send each piece the links and the redirects that lead to its pages."""
    register, pieces = Register(registrations), defaultdict(list)
    for key, piece in register.wanted(claims):
        pieces[key].append(piece)
    wanted_links = first_links(row for row in rows_in(links) if row[1] in pieces)
    rows: list[Row] = [(piece, LINK, *row[1:]) for row in wanted_links for piece in pieces[row[1]]]
    return parcel(rows + [(piece, REDIRECT, origin, target) for _, origin, target, piece in register.granted(claims)])


def add_inbound(index: LinkIndex, inbound: list[Parcel]) -> None:
    """Give a piece's index what the homes passed on."""
    links: defaultdict[tuple[int, str], Links] = defaultdict(dict)
    redirects = []
    for row in rows_in(inbound):
        if row[1] == LINK:
            _, _, key, url, source, texts = row
            links[source, url][key] = texts
        else:
            redirects.append(row[2:])
    index.add_links([(source, url, pack_links(own)) for (source, url), own in links.items()])
    index.add_redirects(redirects)
