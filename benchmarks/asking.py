"""Asking for labels as a user does it: `webssl suggest`, then plain `webssl train`, with only `url,label` between.

python benchmarks/asking.py TASK [RUNS]
"""

import csv
import sys
import tempfile
from pathlib import Path
from statistics import fmean

import orjson
from harness import WEBSSL, html_by_url, measure, print_row, write_labels

from webssl import load_task, split_task
from webssl.experiments.benchmark.trials import BATCH, BUDGET
from webssl.experiments.protocol import error_rate


def write_pages(path, pages, html):
    lines = (orjson.dumps({"url": page.url, "html": html[page.url], "anchors": page.anchors}) for page in pages)
    path.write_bytes(b"\n".join(lines))
    return path


def column(name, folder, *command):
    measure(*WEBSSL, *command, "-o", folder / "out.csv", cache=folder)
    with open(folder / "out.csv", encoding="utf-8-sig") as file:
        return [row[name] for row in csv.DictReader(file)]


def error(task, html, seed, folder):
    split, table, model = split_task(task, seed), folder / "labels.csv", folder / "model.webssl"
    pool, labels = write_pages(folder / "pool.jsonl", split.pool, html), dict(split.labels)
    while len(labels) < BUDGET:
        wanted = min(BATCH, BUDGET - len(labels))
        asked = column("url", folder, "suggest", pool, "--labels", write_labels(table, labels), "-n", wanted)
        labels |= {url: task.labels[url] for url in asked}
    measure(*WEBSSL, "train", pool, "--labels", write_labels(table, labels), "-o", model, cache=folder)
    test = write_pages(folder / "test.jsonl", split.test, html)
    return error_rate(task, split.test, column("label", folder, "predict", model, test))


if __name__ == "__main__":
    name, runs = sys.argv[1], int(sys.argv[2]) if sys.argv[2:] else 10
    task, html, errors = load_task(name), html_by_url(name), []
    for seed in range(runs):
        with tempfile.TemporaryDirectory() as folder:
            errors.append(error(task, html, seed, Path(folder)))
    print_row(name, f"{fmean(errors):.3f}")
