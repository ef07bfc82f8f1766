"""CPU seconds from pages in memory to their terms, step by step in one process.

python benchmarks/reading.py
"""

import time
from itertools import repeat

import numpy as np
from harness import html_by_url, print_header, print_row

from webssl import Page
from webssl.features.terms.tokens import FingerprintIndex, tokenise
from webssl.features.terms.views import text
from webssl.parse.html import parse_alone, parse_document, parse_page

PAGES_A_BATCH = 50


def seconds(step, items):
    """The least of three runs."""
    times = []
    for _ in range(3):
        start = time.process_time()
        for item in items:
            step(item)
        times.append(time.process_time() - start)
    return f"{min(times):.2f}"


def look_up_seconds(texts):
    """Find each word's column, by fingerprints and by a dictionary. Numbers are set apart first, for `split`."""
    texts = [each.replace(b"#", b" ") for each in texts]
    batches = [texts[start : start + PAGES_A_BATCH] for start in range(0, len(texts), PAGES_A_BATCH)]
    columns = {word: column for column, word in enumerate(sorted(set(b" ".join(texts[::4]).split())))}
    index = FingerprintIndex(tokenise(list(columns)).fingerprints)
    return (
        seconds(lambda batch: index.find(tokenise(batch).fingerprints), batches),
        seconds(lambda batch: np.fromiter(map(columns.get, b" ".join(batch).split(), repeat(-1)), np.int32), batches),
    )


if __name__ == "__main__":
    print_header("Corpus", "The tree", "Without links", "With links", "Words by fingerprint", "By dictionary")
    for name in ("webkb", "wcxb"):
        pages = [Page(url, html) for url, html in html_by_url(name).items()]
        parsing = [seconds(step, pages) for step in (parse_document, parse_alone, parse_page)]
        print_row(name, *parsing, *look_up_seconds([text(parse_alone(page)) for page in pages]))
