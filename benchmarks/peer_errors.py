"""The peers' test errors, on the very splits of `webssl report benchmark`.

python benchmarks/peer_errors.py [RUNS]
"""

import sys
import tempfile
from importlib import import_module
from pathlib import Path
from statistics import fmean

from harness import PEERS, html_by_url, print_header, print_row

from webssl import load_task, split_task
from webssl.experiments.protocol import TASKS, error_rate

sys.path.append(str(Path(__file__).parent / "peers"))


def mean_error(peer, name, runs):
    task, texts = load_task(name), {url: peer.to_text(html) for url, html in html_by_url(name).items()}
    errors = []
    for seed in range(runs):
        split = split_task(task, seed)
        with tempfile.NamedTemporaryFile() as model:
            urls = [page.url for page in split.pool]
            peer.train([texts[url] for url in urls], [split.labels.get(url) for url in urls], model.name)
            predicted, _ = peer.predict(model.name, [texts[page.url] for page in split.test])
        errors.append(error_rate(task, split.test, predicted))
    return fmean(errors)


if __name__ == "__main__":
    runs = int(sys.argv[1]) if sys.argv[1:] else 10
    print_header("Peer", *TASKS)
    for title, file in PEERS.items():
        peer = import_module(file.removesuffix(".py"))
        print_row(title, *(f"{mean_error(peer, name, runs):.3f}" for name in TASKS))
