"""The peers' test errors, on the very splits of `webssl report benchmark`.

python benchmarks/peer_errors.py [--runs 10] [--seed 100] [--peers minilm,sklearn] [--tasks odp4,wcxb]
"""

import argparse
import sys
import tempfile
from functools import cache
from importlib import import_module
from pathlib import Path
from statistics import fmean

from harness import PEERS, html_by_url, print_header, print_row

from webssl import load_task, split_task
from webssl.experiments.protocol import SUBJECT_TASKS, TASKS, error_rate

sys.path.append(str(Path(__file__).parent / "peers"))
ON_REQUEST = {"selectolax, SetFit": "selectolax_setfit.py"}  # it takes minutes a split


def mean_error(peer, name, seeds):
    task, texts = load_task(name), {url: peer.to_text(html) for url, html in html_by_url(name).items()}
    errors = []
    for seed in seeds:
        split = split_task(task, seed)
        with tempfile.TemporaryDirectory() as folder:
            urls, model = [page.url for page in split.pool], f"{folder}/model"
            peer.train([texts[url] for url in urls], [split.labels.get(url) for url in urls], model)
            predicted, _ = peer.predict(model, [texts[page.url] for page in split.test])
        errors.append(error_rate(task, split.test, predicted))
    return fmean(errors)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--seed", type=int, default=100)
    parser.add_argument("--peers", help="the endings of their files' names")
    parser.add_argument("--tasks", default=",".join(TASKS + SUBJECT_TASKS))
    options = parser.parse_args()
    tasks, endings = options.tasks.split(","), tuple(f"_{name}.py" for name in (options.peers or "").split(","))
    chosen = {title: file for title, file in (PEERS | ON_REQUEST).items() if file.endswith(endings)}
    seeds = range(options.seed, options.seed + options.runs)
    print_header("Peer", *tasks)
    for title, file in (chosen if options.peers else PEERS).items():
        peer = import_module(file.removesuffix(".py"))
        if hasattr(peer, "vector"):
            peer.vector = cache(peer.vector)  # the splits share their pages
        print_row(title, *(f"{mean_error(peer, name, seeds):.3f}" for name in tasks))
