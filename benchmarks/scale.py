"""Time and memory against the size of the crawl: WebKB, copied onto other hosts so that each copy links within itself.

python benchmarks/scale.py [COPIES...]    (121 copies are a million pages, and need 10 GB of temporary space)
"""

import sys
import tempfile
from pathlib import Path

from harness import WEBSSL, copied, html_by_url, measure, print_header, print_row, write_crawl, write_labels

from webssl import load_task, split_task

if __name__ == "__main__":
    pages = html_by_url("webkb")
    print_header("Pages", "train, seconds", "train, peak MB", "predict, seconds", "predict, peak MB")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        labels = write_labels(folder / "labels.csv", split_task(load_task("webkb"), seed=0).labels)
        for copies in map(int, sys.argv[1:] or [1, 10]):
            crawl, model = write_crawl(folder / "crawl.jsonl", copied(pages, copies)), folder / "model.webssl"
            train = measure(*WEBSSL, "train", crawl, "--labels", labels, "-o", model)
            predict = measure(*WEBSSL, "predict", model, crawl, "-o", folder / "out.csv")
            costs = [f"{cost.seconds:.1f} | {cost.megabytes:.0f}" for cost in (train, predict)]
            print_row(f"{copies * len(pages):,}", *costs)
