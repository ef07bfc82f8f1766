"""What confidence means away from the easy case: strange pages, new sites, rare classes and copies.

python benchmarks/trust.py [strange sites rare copies] [--draws 5]
"""

import argparse
from collections import Counter
from functools import cache, partial

import numpy as np
from harness import print_header, print_row
from junk import PAGES as JUNK

from webssl import PageClassifier, load_task, parse_pages, split_task
from webssl.evaluation.metrics import calibration_error
from webssl.experiments.parallel import run_jobs

FIRST_SEED = 2000
SITES = {"webkb4": ["cornell", "texas", "washington", "wisc"], "news3": ["reuters", "globalpost", "madhyamam"]}


@cache
def task(name):
    return load_task(name, jobs=1)


def shuffled(pages, seed):
    return [pages[at] for at in np.random.default_rng(seed).permutation(len(pages))]


def first_labels(pages, truth, counts):
    """The first so many pages of each class."""
    return {page.url: name for name, n in counts.items() for page in [p for p in pages if truth[p.url] == name][:n]}


def fit(pages, labels, seed):
    return PageClassifier(seed=seed, jobs=1).fit(pages, labels)


def answers(model, pages):
    _, labels, confidence = zip(*model.classify(pages), strict=True)
    return np.array(labels), np.array(confidence)


def scored(model, pages, truth):
    labels, confidence = answers(model, pages)
    right = labels == [truth[page.url] for page in pages]
    return 1 - right.mean(), calibration_error(right, confidence), np.mean(confidence >= 0.9)


def strange(name, seed):
    """Task | Own pages at 0.9 | odp at 0.9 | wcxb at 0.9 | No content at 0.9"""
    split = split_task(task(name), seed)
    model = fit(split.pool, split.labels, seed)
    crawls = [split.test, *(shuffled(task(other).pages, seed)[:300] for other in ("odp4", "wcxb")), parse_pages(JUNK)]
    return [np.mean(answers(model, pages)[1] >= 0.9) for pages in crawls]


def sites(name, site, seed):
    """Task and unseen site | Error | Calibration error | At 0.9"""
    pages, truth = shuffled(task(name).pages, seed), task(name).labels
    seen, unseen = ([page for page in pages if (site in page.url.split("/")[2]) == own] for own in (False, True))
    return scored(
        fit(seen, first_labels(seen, truth, dict.fromkeys(sorted(set(truth.values())), 5)), seed), unseen, truth
    )


def rare(name, wanted, seed):
    """Task and rare class | F1 | Flagged at 0.9 | Right of those | No content at 0.9 | No content called rare"""
    pages = shuffled(task(name).pages, seed)
    truth = {url: "rare" if label == wanted else "other" for url, label in task(name).labels.items()}
    labels = first_labels(pages, truth, {"rare": 3, "other": 20})
    model, rest = fit(pages, labels, seed), [page for page in pages if page.url not in labels]
    (given, confidence), is_rare = answers(model, rest), np.array([truth[page.url] == "rare" for page in rest])
    flagged, (of_junk, junk_confidence) = given == "rare", answers(model, parse_pages(JUNK))
    sure, f1 = flagged & (confidence >= 0.9), 2 * (flagged & is_rare).sum() / (flagged.sum() + is_rare.sum())
    return f1, sure.sum(), (sure & is_rare).sum(), np.mean(junk_confidence >= 0.9), np.mean(of_junk == "rare")


def copies(name, seed):
    """Task | Error | Error with 9,000 copies"""
    split = split_task(task(name), seed)
    pages = sorted(split.pool, key=lambda page: page.url not in split.labels)[:1000]
    again = [pages[-1]._replace(url=f"{pages[-1].url}?session={number}") for number in range(9000)]
    return [
        scored(fit(crawl, split.labels, seed), split.test, task(name).labels)[0] for crawl in (pages, pages + again)
    ]


def rare_classes(name):
    counts = Counter(task(name).labels.values())
    return [label for label, count in sorted(counts.items()) if 2 <= 100 * count / counts.total() < 6.5]


def cases(check):
    if check is sites:
        return [(name, site) for name, own in SITES.items() for site in own]
    if check is rare:
        return [(name, wanted) for name in ("odp17", "webkb") for wanted in rare_classes(name)]
    return [(name,) for name in (["webkb4"] if check is copies else ["webkb4", "webkb-course", "news3"])]


if __name__ == "__main__":
    checks = {check.__name__: check for check in (strange, sites, rare, copies)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checks", nargs="*", default=list(checks))
    parser.add_argument("--draws", type=int, default=5)
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    for check in map(checks.get, options.checks):
        print_header(*check.__doc__.split(" | "))
        rows = []
        for case in cases(check):
            for name in (case[0], "odp4", "wcxb")[: 3 if check is strange else 1]:
                task(name)  # once, before the workers are forked
            seeds = range(FIRST_SEED, FIRST_SEED + options.draws)
            rows.append(np.mean(run_jobs(partial(check, *case), seeds, options.jobs), axis=0))
            print_row(", ".join(case), *(f"{figure:.3f}" for figure in rows[-1]))
        print_row("Mean", *(f"{figure:.3f}" for figure in np.mean(rows, axis=0)))
