"""The default's mean error over many splits on which no setting was chosen. Ten splits can be lucky.

python benchmarks/many_splits.py
"""

from functools import partial

import numpy as np
from harness import print_header, print_row

from webssl import PageClassifier, load_task, split_task
from webssl.evaluation.metrics import calibration_error
from webssl.experiments.parallel import run_jobs
from webssl.experiments.protocol import TASKS

SEEDS = range(1000, 1100)


def errors(task, seed):
    split = split_task(task, seed)
    guesses = list(PageClassifier(seed=seed, jobs=1).fit(split.pool, split.labels).classify(split.test))
    right = [task.labels[guess.url] == guess.label for guess in guesses]
    return 1 - np.mean(right), calibration_error(right, [guess.confidence for guess in guesses])


if __name__ == "__main__":
    print_header("Task", "Error", "Deviation", "Worst split", "Calibration error")
    for name in TASKS:
        error, calibration = np.transpose(run_jobs(partial(errors, load_task(name)), SEEDS))
        print_row(name, *(f"{figure:.3f}" for figure in (error.mean(), error.std(), error.max(), calibration.mean())))
