"""Whole commands beside the peers, start-up included, with nothing cached. Takes the median of runs that take turns.

python benchmarks/speed.py [PART...] [--runs 5] [--job predict] [--skip-slowest]

The parts are webkb, wcxb, webkb-x10, odp, api, formats and pipe. By default all are run.
"""

import argparse
import gzip
import io
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from functools import cache
from pathlib import Path
from statistics import median

from harness import WEBSSL, copied, html_by_url, measure, peer, print_header, print_row, write_crawl, write_labels

from webssl import load_task, split_task

SOUP, MINILM = "Beautiful Soup, NLTK, scikit-learn", "selectolax, MiniLM"
QUICK = ["selectolax, scikit-learn", "selectolax, sslearn", "selectolax, fastText"]
RACES = {  # the task, how many copies of its pages, and the peers
    "webkb": ("webkb", 1, [SOUP, *QUICK]),
    "wcxb": ("wcxb", 1, [SOUP, *QUICK]),
    "webkb-x10": ("webkb", 10, ["selectolax, fastText"]),
    "odp": ("odp17", 1, [MINILM]),
}
SCRIPTS = {
    "predict": """
import csv, sys, webssl
model = webssl.PageClassifier.load(sys.argv[3])
with open(sys.argv[4], "w", newline="") as file:
    csv.writer(file).writerows(model.classify(webssl.read_pages(sys.argv[1])))
""",
    "train and predict": """
import sys, webssl
pages = list(webssl.read_pages(sys.argv[1]))
webssl.PageClassifier().fit(pages, webssl.read_labels(sys.argv[2])).predict(pages)
""",
}


class Files:
    """A task as the files that a user would have, and the commands that use them."""

    def __init__(self, task, copies):
        self.folder = Path(tempfile.mkdtemp(dir=FOLDER.name))
        self.crawl = write_crawl(self.folder / "crawl.jsonl", copied(html_by_url(task), copies))
        self.labels = write_labels(self.folder / "labels.csv", split_task(load_task(task), seed=0).labels)
        self.model, self.output = self.folder / "model.webssl", self.folder / "out.csv"
        self.others_output = self.folder / "other.csv"  # or webssl would have to read it before replacing it
        self.train = [*WEBSSL, "train", self.crawl, "--labels", self.labels, "-o", self.model]
        self.predict = [*WEBSSL, "predict", self.model, self.crawl, "-o", self.output]
        measure(*self.train)


FOLDER = tempfile.TemporaryDirectory()
files_of = cache(Files)


def in_turns(commands, runs):
    """The median cost of each command. Beautiful Soup takes a minute and varies little, so it runs once."""
    costs = defaultdict(list)
    for run in range(runs):
        for name, command in commands.items():
            if run == 0 or name != SOUP:
                costs[name].append(measure(*command))
    return {name: each[0]._make(map(median, zip(*each, strict=True))) for name, each in costs.items()}


def cells(cost):
    return f"{cost.seconds:.2f}", f"{cost.cpu_seconds:.2f}", f"{cost.megabytes:.0f}"


def race(part, options):
    task, copies, peers = RACES[part]
    files, peers = files_of(task, copies), [name for name in peers if name != SOUP or not options.skip_slowest]
    models = {name: files.folder / f"peer{number}.model" for number, name in enumerate(peers)}
    theirs = {name: [*peer(name), "train", files.crawl, files.labels, model] for name, model in models.items()}
    if options.job == "predict":
        in_turns(theirs, runs=1)
    else:
        print_race(part, "train", in_turns({"webssl": files.train} | theirs, options.runs))
    if options.job != "train":
        ours = {"webssl": files.predict} | ({"webssl --fast": [*files.predict, "--fast"]} if MINILM in peers else {})
        theirs = {
            name: [*peer(name), "predict", model, files.crawl, files.others_output] for name, model in models.items()
        }
        print_race(part, "predict", in_turns(ours | theirs, options.runs))


def print_race(part, job, costs):
    ours = [name for name in costs if name.startswith("webssl")]
    for name, cost in costs.items():
        ratios = [f"{cost.seconds / costs[one].seconds:.2f}x{one.removeprefix('webssl')}" for one in ours]
        print_row(part, job, name, *cells(cost), "" if name in ours else ", ".join(ratios))


def api(options):
    print_header("Corpus", "Job", "Commands, seconds", "Python, seconds", "Python takes")
    for task in ("webkb", "wcxb"):
        files = files_of(task, 1)
        paths = [files.crawl, files.labels, files.model, files.others_output]
        scripts = {("Python", job): [sys.executable, "-c", script, *paths] for job, script in SCRIPTS.items()}
        costs = in_turns({"train": files.train, "predict": files.predict} | scripts, options.runs)
        for job in SCRIPTS:
            commands, python = sum(costs[name].seconds for name in job.split(" and ")), costs["Python", job].seconds
            print_row(task, job, f"{commands:.2f}", f"{python:.2f}", f"{python / commands:.2f}x")


def in_every_format(files, pages):
    import pyarrow.parquet
    from warcio import WARCWriter

    paths = {name: files.folder / name for name in ("crawl.jsonl.gz", "crawl.warc.gz", "crawl.parquet", "folder")}
    paths["crawl.jsonl.gz"].write_bytes(gzip.compress(files.crawl.read_bytes(), 6))
    table = pyarrow.table({"url": list(pages), "html": list(pages.values())})
    pyarrow.parquet.write_table(table, paths["crawl.parquet"], row_group_size=1000)
    paths["folder"].mkdir()
    with open(paths["crawl.warc.gz"], "wb") as file:
        writer, html_type = WARCWriter(file), "text/html; charset=utf-8"
        for number, (url, html) in enumerate(pages.items()):
            content = io.BytesIO(html.encode())
            writer.write_record(writer.create_warc_record(url, "resource", content, warc_content_type=html_type))
            (paths["folder"] / f"{number}.html").write_text(html, "utf-8-sig")
    return {"crawl.jsonl": files.crawl} | paths


def formats(options):
    print_header("Corpus", "Source of predict", "Seconds", "CPU seconds", "Peak MB")
    for task in ("webkb", "wcxb"):
        files = files_of(task, 1)
        predict = [*WEBSSL, "predict", files.model, "-o", files.output]
        commands = {name: [*predict, path] for name, path in in_every_format(files, html_by_url(task)).items()}
        commands["a pipe"] = ["sh", "-c", 'cat "$0" | "$@" -', files.crawl, *predict]
        for name, cost in in_turns(commands, options.runs).items():
            print_row(task, name, *cells(cost))


def answer_times(files):
    """Seconds from the start of the command to its first answer, and from a later line to its answer."""
    start, command = time.perf_counter(), [*WEBSSL, "predict", files.model, "-"]
    with (
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as run,
        open(files.crawl, "rb") as pages,
    ):
        for lines_back in (2, 1):  # the header comes with the first answer
            run.stdin.write(pages.readline())
            run.stdin.flush()
            assert all(run.stdout.readline() for _ in range(lines_back))
            yield time.perf_counter() - start
            start = time.perf_counter()


def pipe(options):
    print_header("Model", "First answer on an open standard input, seconds", "Next answer, seconds")
    for task in ("webkb", "odp17"):
        times = [list(answer_times(files_of(task, 1))) for _ in range(options.runs)]
        print_row(task, *(f"{median(column):.3f}" for column in zip(*times, strict=True)))


OTHER_PARTS = {"api": api, "formats": formats, "pipe": pipe}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", default=[*RACES, *OTHER_PARTS])
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--job", choices=["train", "predict"], help="race the peers at this job only")
    parser.add_argument("--skip-slowest", action="store_true", help="leave out Beautiful Soup")
    options = parser.parse_args()
    if unknown := set(options.parts) - {*RACES, *OTHER_PARTS}:
        parser.error(f"no such part: {', '.join(unknown)}")
    with FOLDER:
        if races := [part for part in options.parts if part in RACES]:
            print_header("Corpus", "Command", "Tool", "Seconds", "CPU seconds", "Peak MB", "webssl is faster by")
        for part in races:
            race(part, options)
        for part in options.parts:
            if part in OTHER_PARTS:
                OTHER_PARTS[part](options)
