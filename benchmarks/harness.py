"""What the benchmarks share: corpora as files, and whole commands timed from outside."""

import csv
import os
import subprocess
import sys
import tempfile
import time
from html import escape
from pathlib import Path
from typing import NamedTuple

import orjson

from webssl import load_corpus
from webssl.parse.html import decoded_html

WEBSSL = [str(Path(sys.executable).with_name("webssl"))]
PEERS = {
    "Beautiful Soup, NLTK, scikit-learn": "soup_nltk.py",
    "selectolax, scikit-learn": "selectolax_sklearn.py",
    "selectolax, sslearn": "selectolax_sslearn.py",
    "selectolax, fastText": "selectolax_fasttext.py",
    "selectolax, MiniLM": "selectolax_minilm.py",
}


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float  # the peak of the command's largest process


def peer(name):
    return [sys.executable, Path(__file__).parent / "peers" / PEERS[name]]


def measure(*command, cache=None):
    """Run a command, by default with nothing cached. GNU time starts it, so that our own memory is not counted."""
    with tempfile.TemporaryDirectory() as folder:
        timed = ["/usr/bin/time", "-f", "%U %S %M", "-o", f"{folder}/cost", *map(str, command)]
        start = time.perf_counter()
        done = subprocess.run(timed, env=os.environ | {"WEBSSL_CACHE": str(cache or folder)}, capture_output=True)
        seconds = time.perf_counter() - start
        if done.returncode:
            sys.exit(done.stderr.decode())
        user, system, kilobytes = map(float, Path(folder, "cost").read_text().split())
        return Cost(seconds, user + system, kilobytes / 1000)


def html_by_url(name):
    """A corpus's pages as text, as Scrapy would save them. A page of plain text becomes HTML that says the same."""
    return {page.url: decoded_html(page) or escape(page.text or "") for page in load_corpus(name).pages}


def copied(pages, copies):
    """The pages, and the same again on other hosts, so that each copy links within itself."""
    yield from pages.items()
    for copy in range(1, copies):
        for url, html in pages.items():
            yield url.replace("://", f"://c{copy}."), html.replace("://", f"://c{copy}.")


def write_crawl(path, urls_and_html):
    with open(path, "wb") as file:
        file.writelines(orjson.dumps({"url": url, "html": html}) + b"\n" for url, html in urls_and_html)
    return path


def write_labels(path, labels):
    with open(path, "w", newline="") as file:
        csv.writer(file).writerows([("url", "label"), *labels.items()])
    return path


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*names):
    print()
    print_row(*names)
    print_row(*["---"] * len(names))
