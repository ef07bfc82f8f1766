"""What each option from the tri-training paper's future work does: `python benchmarks/future_work.py`."""

import time
from collections import defaultdict

import numpy as np

from webssl import PageVectorizer, TriTrainingClassifier
from webssl.experiments.protocol import TASKS, error_rate, load_task, split_task
from webssl.learn.algorithms import make_learner

RUNS = 5
BOTH = [{}, {"edit_neighbors": 3}, {"n_estimators": 5}, {"n_estimators": 9}]
OPTIONS = {"linear": BOTH, "nb": [*BOTH, {"incremental": True}]}


def measure(task, seed, learner):
    """Each option's test error and CPU seconds of fitting, on one split."""
    pages = split_task(task, seed)
    vectorizer = PageVectorizer(columns="terms" if learner == "nb" else "topics", seed=seed)
    X, test = vectorizer.fit_transform(pages.pool), vectorizer.transform(pages.test)
    if learner == "linear":
        X, test = X.toarray(), test.toarray()
    y = [pages.labels.get(page.url, -1) for page in pages.pool]
    for options in OPTIONS[learner]:
        model = TriTrainingClassifier(make_learner(learner, X.shape[1], binary=False), random_state=seed, **options)
        start = time.process_time()
        model.fit(X, y)
        seconds = time.process_time() - start
        name = ", ".join(f"`{key}={value}`" for key, value in options.items()) or "none"
        yield name, error_rate(task, pages.test, model.predict(test)), seconds


def main():
    cells = defaultdict(list)
    for name in TASKS:
        for learner in OPTIONS:
            runs = [list(measure(load_task(name), seed, learner)) for seed in range(RUNS)]
            for results in zip(*runs, strict=True):
                options, errors, seconds = zip(*results, strict=True)
                cells[f"`{learner}`", options[0]].append(f"{np.mean(errors):.3f} ({np.mean(seconds):.2f} s)")
    header = ["Learner", "Option", *(f"`{name}`" for name in TASKS)]
    for row in [header, ["---"] * len(header), *([*key, *row] for key, row in cells.items())]:
        print("| " + " | ".join(row) + " |")


if __name__ == "__main__":
    main()
