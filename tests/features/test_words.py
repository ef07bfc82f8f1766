import pytest

from webssl.features.words import words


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
