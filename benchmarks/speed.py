"""Whole commands beside the peers, start-up included, with nothing cached. Takes the median of runs that take turns.

python benchmarks/speed.py [--runs 5] [--skip-slowest]
"""

import argparse
import tempfile
from pathlib import Path
from statistics import median

from harness import PEERS, WEBSSL, html_by_url, measure, peer, print_header, print_row, write_crawl, write_labels

from webssl import load_task, split_task

SLOWEST = next(iter(PEERS))


def commands(folder, crawl, labels, peers):
    model, output = folder / "model.webssl", folder / "out.csv"
    yield "train", "webssl", [*WEBSSL, "train", crawl, "--labels", labels, "-o", model]
    yield "predict", "webssl", [*WEBSSL, "predict", model, crawl, "-o", output]
    for name in peers:
        yield "train", name, [*peer(name), "train", crawl, labels, folder / "peer.model"]
        yield "predict", name, [*peer(name), "predict", folder / "peer.model", crawl, output]


def compare(corpus, folder, runs, peers):
    crawl = write_crawl(folder / "crawl.jsonl", html_by_url(corpus).items())
    labels = write_labels(folder / "labels.csv", split_task(load_task(corpus), seed=0).labels)
    costs = {}
    for run in range(runs):
        for job, name, command in commands(folder, crawl, labels, peers):
            if run == 0 or name != SLOWEST:  # it takes a minute, and varies little
                costs.setdefault((job, name), []).append(measure(*command))
    seconds = {key: median(cost.seconds for cost in each) for key, each in costs.items()}
    for (job, name), each in sorted(costs.items(), key=lambda item: item[0][0]):
        ratio = "" if name == "webssl" else f"{seconds[job, name] / seconds[job, 'webssl']:.2f}x"
        print_row(corpus, job, name, f"{seconds[job, name]:.2f}", f"{max(cost.megabytes for cost in each):.0f}", ratio)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--skip-slowest", action="store_true")
    options = parser.parse_args()
    print_header("Corpus", "Command", "Tool", "Seconds", "Peak MB", "webssl is faster by")
    for corpus in ("webkb", "wcxb"):
        with tempfile.TemporaryDirectory() as folder:
            compare(corpus, Path(folder), options.runs, list(PEERS)[options.skip_slowest :])
