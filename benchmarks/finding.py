"""The average precision of `webssl find` from three examples of each class under 12%, beside two cosine peers.

python benchmarks/finding.py [TASK...]
"""

import sys
from collections import Counter
from pathlib import Path

import numpy as np
from harness import html_by_url, print_header, print_row
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import average_precision_score
from studying import atlas_of

from webssl import load_task
from webssl.explore.finding import LEFTOVER
from webssl.explore.ranking import rank_pages

sys.path.append(str(Path(__file__).parent / "peers"))

TASKS = ("odp17", "news20", "wcxb")
SEEDS = range(1000, 1020)
EXAMPLES = 3
LARGEST_CLASS = 0.12


def cosine_peers(name):
    """Each ranks by the cosine to the examples' mean."""
    import selectolax_minilm as minilm
    import selectolax_sklearn as tfidf

    html = html_by_url(name)
    rows = {url: row for row, url in enumerate(html)}
    terms = TfidfVectorizer(min_df=3, sublinear_tf=True).fit_transform(map(tfidf.to_text, html.values()))
    vectors = np.array([minilm.vector(minilm.to_text(page)) for page in html.values()])

    def peer(X):
        return lambda like: dict(zip(html, X @ np.ravel(X[[rows[url] for url in like]].mean(axis=0)), strict=True))

    return [peer(terms), peer(vectors)]


def draws(labels):
    for name, size in sorted(Counter(labels.values()).items()):
        urls = [url for url in labels if labels[url] == name]
        for seed in SEEDS if size < LARGEST_CLASS * len(labels) else ():
            yield name, np.random.default_rng(seed).choice(urls, EXAMPLES, replace=False).tolist()


def mean_precision(labels, method):
    precisions = []
    for name, like in draws(labels):
        scores, rest = method(like), [url for url in labels if url not in like]
        is_wanted = [labels[url] == name for url in rest]
        precisions.append(average_precision_score(is_wanted, [scores.get(url, LEFTOVER) for url in rest]))
    return np.mean(precisions)


def ours(task, encoder):
    atlas = atlas_of(task, encoder)
    return lambda like: dict(rank_pages(atlas, like))


if __name__ == "__main__":
    print_header("Task", "Cosine, tf-idf", "Cosine, MiniLM", "`find`", "Over the better peer", "`--encoder none`")
    for name in sys.argv[1:] or TASKS:
        task = load_task(name)
        methods = [*cosine_peers(name), ours(task, "auto"), ours(task, "none")]
        *peers, own, plain = (mean_precision(task.labels, method) for method in methods)
        print_row(name, *(f"{each:.2f}" for each in (*peers, own)), f"{own / max(peers):.2f}x", f"{plain:.2f}")
