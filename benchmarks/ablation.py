"""The default's error with one part left out at a time.

python benchmarks/ablation.py [RUNS]
"""

import sys
from dataclasses import replace

import numpy as np
from harness import print_header, print_row

from webssl import load_task
from webssl.experiments.benchmark.trials import StudiedSplit
from webssl.experiments.parallel import run_jobs
from webssl.learn.multiview.settings import Settings
from webssl.model.training import train

TASKS = ("odp4", "news3", "news20", "agnews", "webkb4", "wcxb")
FIRST_SEED = 1000
WITHOUT = {
    "Nothing": {},
    "The choice: always kinds": {"kind_head_start": 1e6, "subject_head_start": -1e6},
    "The choice: always subjects": {"kind_head_start": -1e6, "subject_head_start": 1e6},
    "The encoder": {"least_encoder_alignment": 1e6},
    "The words beside the encoder": {"words_weight": 1e-6},
    "The site discount": {"site_shrinkage": np.inf},
    "The neighbours": {"propagation_steps": 0},
    "The rounds of teaching": {"n_rounds": 0},
    "The entropy in the shares": {"entropy_weight": 0},
    "The fallback on the labels": {"fallback_cost": 1e6},
    "The warmer biases": {"bias_warming": 1},
}


def errors(name_and_seed):
    split = StudiedSplit(load_task(name_and_seed[0], jobs=1), name_and_seed[1])
    variants = (replace(split.examples, settings=Settings(**changes)) for changes in WITHOUT.values())
    return [split.measure(train(examples, split.split.labels).model).error for examples in variants]


if __name__ == "__main__":
    seeds = range(FIRST_SEED, FIRST_SEED + (int(sys.argv[1]) if sys.argv[1:] else 4))
    columns = [np.mean(run_jobs(errors, [(name, seed) for seed in seeds]), axis=0) for name in TASKS]
    print_header("Left out", *TASKS)
    for part, row in zip(WITHOUT, np.transpose(columns), strict=True):
        print_row(part, *(f"{error:.3f}" for error in row))
