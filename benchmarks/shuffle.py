"""Our shuffle of links beside Dask's own two, in CPU seconds of a scheduler and two workers on this machine.

python benchmarks/shuffle.py [PIECES [LINKS]]
"""

import marshal
import sys
import zlib

import dask
import dask.bag
import dask.dataframe
import pandas as pd
import psutil
from distributed import Client, LocalCluster
from harness import print_header, print_row

from webssl.crawl.cluster import post
from webssl.crawl.cluster.client import Cluster

PIECES = int(sys.argv[1]) if sys.argv[1:] else 32
LINKS = int(sys.argv[2]) if sys.argv[2:] else 320_000


def rows(piece):
    """Made-up links, ten a page, each addressed to the home of its target."""
    keys = (f"www.site{(piece * 7 + n) % 97}.example/page/{n * 31 % 5000}" for n in range(LINKS // PIECES))
    site = f"http://www.site{piece}.example/page"
    return [
        (zlib.crc32(key.encode()) % PIECES, key, f"{site}/{n // 10}", piece * 10**6 + n // 10, ["some anchor text"])
        for n, key in enumerate(keys)
    ]


def no_shuffle(client):
    return sum(client.gather(client.map(lambda piece: len(rows(piece)), range(PIECES), pure=False)))


def ours(client):
    cluster = Cluster(client, client.scheduler.address)
    sent = [cluster.submit(lambda piece: post.parcel(rows(piece)), piece) for piece in range(PIECES)]
    arrived = post.deliver(cluster, sent, PIECES)
    return sum(client.gather([cluster.submit(lambda parcels: len([*post.rows_in(parcels)]), own) for own in arrived]))


def frame(piece):
    return pd.DataFrame([(row[0], marshal.dumps(row)) for row in rows(piece)], columns=["home", "row"])


def dataframe(client):
    with dask.config.set({"dataframe.convert-string": False}):
        links = dask.dataframe.from_map(frame, range(PIECES), meta=frame(0).iloc[:0])
        count = dask.delayed(lambda part: len([*map(marshal.loads, part.row)]))
        return sum(dask.compute(*map(count, links.shuffle("home", shuffle_method="p2p").to_delayed())))


def bag(client):
    links = dask.bag.from_sequence(range(PIECES), npartitions=PIECES).map(rows).flatten()
    homes = links.groupby(lambda row: row[0], shuffle="tasks", max_branch=post.BRANCHES)
    return homes.map(lambda home: len(home[1])).sum().compute()


def cpu_seconds():
    return sum(sum(each.cpu_times()[:2]) for each in [psutil.Process(), *psutil.Process().children(recursive=True)])


if __name__ == "__main__":
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster, Client(cluster) as client:
        print_header("Shuffle", "Links that arrived", "CPU seconds")
        for shuffle in (no_shuffle, ours, dataframe, bag):
            before = cpu_seconds()
            print_row(shuffle.__name__, shuffle(client), f"{cpu_seconds() - before:.1f}")
