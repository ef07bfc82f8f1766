import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from webssl import ParsedPage, parse_pages
from webssl.features.terms.counts import count_all_terms
from webssl.features.terms.views import VIEWS
from webssl.features.terms.vocabulary import TermReader, Vocabulary

READ_VIEWS = ("text", "headings", "url", "markup")


@pytest.fixture(scope="module")
def pages(sample):
    return [ParsedPage("empty"), *parse_pages(sample.pages[:60], jobs=1), ParsedPage("empty too")]


@pytest.fixture(scope="module")
def vocabularies(pages):
    return [Vocabulary.of(view, count_all_terms(pages[:10], view)) for view in READ_VIEWS] + [Vocabulary("opening", ())]


def terms_in(page, view):
    return [term.decode() for term in re.findall(rb"#+|[^ #]+", VIEWS[view](page))]


def test_counts_are_those_of_a_counter(pages):
    counts = count_all_terms(pages, "text")
    for page, row in zip(pages, counts.cells.tocsr().toarray(), strict=True):
        assert {counts.terms[at].decode(): row[at] for at in np.flatnonzero(row)} == Counter(terms_in(page, "text"))


def test_views_that_are_read_together_stay_apart(pages, vocabularies):
    readings = TermReader(vocabularies).read(pages)
    for vocabulary in vocabularies:
        said, reading = [set(terms_in(page, vocabulary.view)) for page in pages], readings[vocabulary.view]
        assert reading.terms.tocsr().toarray().tolist() == [[term in own for term in vocabulary.terms] for own in said]
        assert reading.n_terms.tolist() == list(map(len, said))


def test_a_page_reads_the_same_alone_and_in_any_thread(pages, vocabularies):
    reader, weights = TermReader(vocabularies), np.random.default_rng(0).random((len(vocabularies[0].terms), 3))
    with ThreadPoolExecutor(4) as threads:
        alone = np.vstack(list(threads.map(lambda page: reader.read([page])["text"].terms @ weights, pages)))
    together = reader.read(pages)["text"].terms
    assert (alone == together @ weights).all()
    assert alone == pytest.approx(together.tocsr() @ weights)


def test_terms_as_an_older_model_spelt_them_are_still_found():
    vocabulary = Vocabulary("text", ("fırın", "i\u0307lan", "ilan", "οδόσ", "\u0640"))
    assert vocabulary.transform([ParsedPage("a", text="FIRIN İlan οδός")]).columns.tolist() == [0, 2, 3]
