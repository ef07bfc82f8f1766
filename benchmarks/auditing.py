"""Of 200 random labels, 20 are changed at random. What share of those does `webssl audit` put in its first 20?

python benchmarks/auditing.py [TASK...]
"""

import sys

import numpy as np
from harness import print_header, print_row
from studying import atlas_of

from webssl import load_task
from webssl.explore.audit import rank_suspects

TASKS = ("webkb-course", "webkb4", "webkb", "wcxb", "odp4", "odp17", "news3", "news20", "agnews", "gnad")
SEEDS = range(1000, 1020)
LABELS, WRONG = 200, 20


def share_caught(atlas, truth, seed):
    random, classes = np.random.default_rng(seed), sorted(set(truth.values()))
    urls = random.choice(list(truth), LABELS, replace=False).tolist()
    wrong = {url: str(random.choice([name for name in classes if name != truth[url]])) for url in urls[:WRONG]}
    suspects = rank_suspects(atlas, {url: truth[url] for url in urls} | wrong)
    return np.mean([suspect.url in wrong for suspect in suspects[:WRONG]])


if __name__ == "__main__":
    print_header("Task", "`audit`", "`--encoder none`")
    for name in sys.argv[1:] or TASKS:
        task = load_task(name)
        atlases = (atlas_of(task, encoder) for encoder in ("auto", "none"))
        shares = (np.mean([share_caught(atlas, task.labels, seed) for seed in SEEDS]) for atlas in atlases)
        print_row(name, *(f"{share:.0%}" for share in shares))
