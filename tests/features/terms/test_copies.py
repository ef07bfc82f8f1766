"""Copies, against sets of words compared pair by pair."""

import calendar
from collections import Counter

import numpy as np
import pytest

from webssl import ParsedPage, load_corpus, parse_pages
from webssl.features.terms.copies import find_originals
from webssl.features.terms.counts import count_all_terms
from webssl.features.terms.words import words


def originals(pages):
    urls = [page.url for page in pages]
    counts = {view: count_all_terms(pages, view) for view in ("text", "headings")}
    return dict(zip(urls, np.array(urls)[find_originals(counts, urls)], strict=True))


@pytest.fixture(scope="module")
def pages(data):
    return parse_pages(load_corpus("webkb-course").pages[:400], jobs=1)


@pytest.mark.parametrize("n_words", [60, 400])
def test_copies_with_another_date_and_counter_have_one_original(pages, n_words):
    page = max(pages, key=lambda page: len(page.text))
    text = " ".join(list(dict.fromkeys(page.text.split()))[:n_words])
    stamps = (f"{calendar.day_name[n % 7]} {n % 28} {calendar.month_name[1 + n % 12]}, visit {n}" for n in range(900))
    copies = [page._replace(url=f"http://copy/{n}", text=f"{text} {stamp}") for n, stamp in enumerate(stamps)]
    found = originals(pages + copies)
    assert Counter(found[copy.url] for copy in copies) == {"http://copy/0": 900}


def test_short_pages_on_one_template_stay_apart(pages):
    template = max((page.text for page in pages), key=len)[:3000]
    names = sorted({word for page in pages for word in words(page.text).decode().split() if word.isalpha()})
    names = [name for name in names if name not in template.lower()]
    own = [" ".join(names[at : at + 6]) for at in range(0, 1800, 6)]
    found = originals([ParsedPage(f"http://shop/{n}", "Shop", f"{template} {text}") for n, text in enumerate(own)])
    assert len(set(found.values())) == 300


def test_only_pages_with_nearly_the_same_words_are_joined_and_in_any_order(pages):
    pages = [*pages, *(page._replace(url=page.url + "?again") for page in pages[:50] if page.text)]
    found = originals(pages)
    assert found == originals(pages[::-1])
    assert all(found[url] == found[url.removesuffix("?again")] for url in found)
    said = {page.url: {word for word in words(page.text).split() if b"#" not in word} for page in pages}
    assert max(len(said[url] ^ said[original]) for url, original in found.items()) <= 8


def test_pages_without_words_are_no_copies():
    assert originals([ParsedPage("a"), ParsedPage("b")]) == {"a": "a", "b": "b"}
