"""Every other command on a small and a large crawl. Seconds, with the start-up.

python benchmarks/commands.py
"""

import sys
import tempfile
from pathlib import Path
from statistics import median

from harness import WEBSSL, html_by_url, measure, print_header, print_row, write_crawl, write_labels

from webssl import load_task, split_task


def timings(corpus, folder):
    task, model, output = load_task(corpus), folder / "model.webssl", ["-o", folder / "out.csv"]
    crawl = write_crawl(folder / "crawl.jsonl", html_by_url(corpus).items())
    few = write_labels(folder / "few.csv", split_task(task, seed=0).labels)
    every = write_labels(folder / "every.csv", task.labels)
    train = ["train", crawl, "--labels", few, "-o", model]
    commands = {
        "suggest, first run, no labels": ["suggest", crawl],
        "suggest, parsed already": ["suggest", crawl, "--labels", few],
        "train --algo tri, parsed already": [*train, "--algo", "tri"],
        "train, parsed already": train,
        "evaluate, parsed already": ["evaluate", model, crawl, "--labels", every],
        "explain, the classes": ["explain", model],
        "explain, every page": ["explain", model, crawl, *output],
        "pages": ["pages", crawl, *output],
    }
    return {name: measure(*WEBSSL, *command, cache=folder / "cache").seconds for name, command in commands.items()}


if __name__ == "__main__":
    corpora = ("webkb-course", "webkb", "wcxb")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        columns = [timings(corpus, folder) for corpus in corpora]
        print_header("Command", *corpora)
        for command in columns[0]:
            print_row(command, *(f"{column[command]:.2f}" for column in columns))
        (folder / "page.html").write_text("<title>One page</title>")
        print_header("Start-up", "Seconds")
        for title, command in {
            "webssl --help": [*WEBSSL, "--help"],
            "predict, one page": [*WEBSSL, "predict", folder / "model.webssl", folder / "page.html"],
            "python -c 'import numpy'": [sys.executable, "-c", "import numpy"],
        }.items():
            print_row(title, f"{median(measure(*command).seconds for _ in range(9)):.2f}")
