"""Which pages are copies of others: the same words, but for numbers and as few words as a date has.

Each page is sketched by dealing its words into many bins and summing their hashes. Two pages then differ in about as
many bins as words, and near-copies agree on a whole band of bins, so only pages that share a band are compared.
"""

import zlib
from collections.abc import Mapping, Sequence

import numpy as np

from webssl.features.terms.counts import Counts

MOST_DIFFERENCES = 6  # a weekday, a month and "am", on each of two pages
WORDS_A_DIFFERENCE = 8  # a short page has fewer to spare
BANDS = 8  # more than MOST_DIFFERENCES, so that one is left untouched
SKETCH_BINS = 16 * BANDS


def find_originals(counts: Mapping[str, Counts], urls: Sequence[str]) -> np.ndarray:
    """For each page, the row that stands for it: its own, or that of its copy with the shortest URL.

    `counts` are of the views `text` and `headings`, with their rare words. A word of a heading so counts twice: it is
    what tells the pages of one template apart. A page without words is a copy of nothing.
    """
    rows = np.array(sorted(range(len(urls)), key=lambda row: (len(urls[row]), urls[row])), dtype=int)
    sketches = (_sketch(counts["text"], salt=0) + _sketch(counts["headings"], salt=1))[rows]
    n_words = np.count_nonzero(sketches, axis=1)  # too few for a long page, which has all its allowance anyway
    allowed = np.minimum(n_words // WORDS_A_DIFFERENCE, MOST_DIFFERENCES)
    earliest = np.arange(len(rows))
    for band in [sketches, *np.hsplit(sketches, BANDS)]:
        _, firsts, buckets = np.unique(band.sum(axis=1), return_index=True, return_inverse=True)
        later = np.flatnonzero((firsts[buckets] < earliest) & (n_words > 0))
        first = firsts[buckets[later]]
        alike = (sketches[later] != sketches[first]).sum(axis=1) <= np.minimum(allowed[later], allowed[first])
        earliest[later[alike]] = first[alike]
    while (earliest != earliest[earliest]).any():
        earliest = earliest[earliest]
    return rows[earliest][np.argsort(rows)]


def _sketch(counts: Counts, salt: int) -> np.ndarray:
    hashes = np.array([0 if b"#" in term else zlib.crc32(term, salt) for term in counts.terms], dtype=np.uint32)
    cells = counts.cells
    of_cells = hashes.take(cells.columns)
    sketch = np.zeros(cells.shape[0] * SKETCH_BINS, dtype=np.uint32)
    np.add.at(sketch, cells.rows * np.int64(SKETCH_BINS) + of_cells % SKETCH_BINS, of_cells)
    return sketch.reshape(-1, SKETCH_BINS)
