"""How pure `webssl groups` is: the error of giving each of 40 groups its commonest class.

python benchmarks/grouping.py
"""

import numpy as np
from harness import print_header, print_row
from sklearn.metrics.cluster import contingency_matrix

from webssl import group_pages, load_task

TASKS = ("webkb4", "wcxb", "odp17", "news20", "news3")
SEEDS = range(1000, 1003)
GROUPS = 40


def errors(task, seed):
    names = group_pages(task.pages, GROUPS, seed=seed).by_page()
    truth = [task.labels[url] for url in names]
    return [
        1 - contingency_matrix(truth, own).max(axis=0).sum() / len(truth) for own in zip(*names.values(), strict=True)
    ]


if __name__ == "__main__":
    print_header("Task", "By kind", "By subject")
    for name in TASKS:
        print_row(
            name, *(f"{error:.3f}" for error in np.mean([errors(load_task(name), seed) for seed in SEEDS], axis=0))
        )
