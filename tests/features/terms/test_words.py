import pytest
from hypothesis import given
from hypothesis import strategies as st

from webssl.features.terms.words import words


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        ("PİŞİRİN FIRIN İlanı", "pişirin fırın ilanı"),
        ("طَـبخ مُقَابَلَةٌ ٱلرَّحْمَٰن", "طبخ مقابلة الرحمن"),
        ("שָׁלוֹם בֵּית־סֵפֶר", "שלום בית ספר"),
        ("ΕΛΛΑΔΑ ΟΔΟΣ", "Ελλάδα οδός"),
        ("за\u0301мок", "замок"),
    ],
)
def test_capitals_and_optional_marks_make_no_other_word(written, plain):
    assert words(written) == words(plain)
    assert len(words(written).split()) == len(plain.split())


@pytest.mark.parametrize(("one", "other"), [("schön", "schon"), ("мой", "мои"), ("कल", "काल"), ("żona", "zona")])
def test_marks_that_make_another_letter_stay(one, other):
    assert words(one) != words(other)


def test_half_width_kana_are_kana():
    assert words("ｶﾞｲﾄﾞ") == words("ガイド")


@given(st.text("aZ7 .éİıß½ＡЯя中文กั٣َـ’\u00ad\ud83d", max_size=40))
def test_words_do_not_depend_on_the_script_around_them(text):
    in_english, in_russian = words("a" * 500 + " " + text), words("я" * 500 + " " + text)
    assert in_english.split()[1:] == in_russian.split()[1:]
