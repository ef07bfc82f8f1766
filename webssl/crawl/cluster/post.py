"""Rows sent from many tasks to many others, without passing through any one machine.

A row is a tuple that begins with the number of its addressee. If each of n senders made a parcel for each of n
addressees, the scheduler would have n * n tasks. So rows are sorted in stages, as post is, and it has n log n.

Dask's own shuffles were measured against this by benchmarks/shuffle.py. That of bags takes over three times the CPU.
That of DataFrames takes a fifth less, but needs pandas on every machine, starts afresh when any worker dies, and cannot
drop rows on their way, so all the links to a popular page would reach one worker.
"""

import marshal
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import reduce
from itertools import chain
from operator import attrgetter, getitem, or_
from typing import Any, NamedTuple

import zstandard

from webssl.crawl.cluster.client import Cluster, Future

BRANCHES = 8

Row = tuple[Any, ...]
Thin = Callable[[Iterable[Row]], Iterable[Row]]


class Parcel(NamedTuple):
    """Packed rows, and a bit for each number that they are addressed to."""

    rows: bytes
    addressees: int


class Sent(NamedTuple):
    """A parcel as the client knows it."""

    future: Future
    addressees: int


def pack(value: Any) -> bytes:
    """As bytes, which Dask can weigh, move and spill to disk at little cost."""
    return zstandard.compress(marshal.dumps(value), 1)


def unpack(packed: bytes) -> Any:
    return marshal.loads(zstandard.decompress(packed))


def parcel(rows: Iterable[Row]) -> Parcel:
    rows = list(rows)
    return Parcel(pack(rows), sum(1 << number for number in {row[0] for row in rows}))


def rows_in(parcels: Iterable[Parcel]) -> Iterator[Row]:
    return chain.from_iterable(unpack(each.rows) for each in parcels)


def deliver(cluster: Cluster, parcels: Sequence[Future], count: int, thin: Thin = iter) -> list[list[Future]]:
    """For each number below `count`, the parcels of the rows addressed to it. `thin` may drop rows at each stage."""
    labels = [cluster.submit(attrgetter("addressees"), each) for each in parcels]
    sent = list(map(Sent, parcels, map(cluster.result, labels)))
    return list(_sort(cluster, [each for each in sent if each.addressees], range(count), thin, 1))


def _sort(cluster: Cluster, sent: list[Sent], numbers: range, thin: Thin, a_sack: int) -> Iterator[list[Future]]:
    """Divide the parcels among a few branches, each of which does the same. Sacks of them keep their size even."""
    if len(numbers) == 1:
        yield [each.future for each in sent]
        return
    width = -(-len(numbers) // BRANCHES)
    branches = _cut(numbers, width)
    divided = [_divide_sack(cluster, sack, numbers, width, thin) for sack in _cut(sent, a_sack)]
    for place, branch in enumerate(branches):
        bits = (1 << branch.stop) - (1 << branch.start)
        own = [Sent(cluster.submit(getitem, future, place), to & bits) for future, to in divided if to & bits]
        yield from _sort(cluster, own, branch, thin, len(branches))


def _divide_sack(cluster: Cluster, sack: list[Sent], numbers: range, width: int, thin: Thin) -> Sent:
    parcels, addressees = zip(*sack, strict=True)
    return Sent(cluster.submit(divide, list(parcels), numbers.start, width, thin), reduce(or_, addressees))


def divide(parcels: list[Parcel], first: int, width: int, thin: Thin) -> list[Parcel]:
    branches: list[list[Row]] = [[] for _ in range(BRANCHES)]
    for row in thin(rows_in(parcels)):
        branches[(row[0] - first) // width].append(row)
    return list(map(parcel, branches))


def _cut(items: Any, size: int) -> list[Any]:
    return [items[start : start + size] for start in range(0, len(items), size)]
