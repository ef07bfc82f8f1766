import re

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from webssl import load_corpus
from webssl.features.terms.tokens import FingerprintIndex, tokenise
from webssl.features.terms.words import words


@given(st.lists(st.lists(st.sampled_from([b"a", b"b", b"#", b" ", "é".encode(), b"a" * 12])).map(b"".join), max_size=6))
def test_fingerprints_tell_tokens_apart_as_a_dictionary_would(texts):
    expected = [(row, word) for row, text in enumerate(texts) for word in re.findall(rb"#+|[^ #]+", text)]
    tokens = tokenise(texts)
    spellings = tokens.spelt(np.arange(len(expected))).split(b" ")[:-1]
    assert list(zip(tokens.rows.tolist(), spellings, strict=True)) == expected
    vocabulary = sorted({word for _, word in expected})[::2]
    places = FingerprintIndex(tokenise([b" ".join(vocabulary)]).fingerprints).find(tokens.fingerprints)
    assert places.tolist() == [vocabulary.index(word) if word in vocabulary else -1 for word in spellings]


def test_every_byte_of_a_long_word_counts_and_so_does_its_place():
    long_words = [b"a" * at + b"b" + b"a" * (length - at - 1) for length in range(1, 100) for at in range(length)]
    fingerprints = tokenise(long_words).fingerprints
    assert len(set(fingerprints.tolist())) == len(long_words)
    assert [tokenise([word]).fingerprints[0] for word in long_words[::50]] == fingerprints[::50].tolist()


def test_real_pages_have_as_many_fingerprints_as_words(data):
    tokens = tokenise([words(page.text) for page in load_corpus("gnad").pages])
    assert len(np.unique(tokens.fingerprints)) == len(set(tokens.spelt(np.arange(len(tokens.rows))).split(b" ")[:-1]))
