"""Text to words, in any language."""

import codecs
import re
import string
import unicodedata
from functools import lru_cache
from typing import cast

# Thai, Lao, Myanmar, Khmer, Japanese kana and Chinese characters are written without spaces.
UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff]+")
# What the same word may be written with or without: the vowel marks of Hebrew and Arabic, tatweel, soft hyphens and
# joiners, the dot that İ leaves on its i, and a stress mark, which Greek capitals drop and Russian seldom has.
OPTIONAL = re.compile(
    "[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\u0610-\u061a\u0640\u064b-\u065f\u0670\u06d6-\u06dc\u06df-\u06e8"
    "\u06ea-\u06ed\u00ad\u200c\u200d\u0307\u0301]"
)
# I is the capital of both i and the Turkish dotless i.
SAME_LETTERS = dict(zip("\u0131\u0671άέήίόύώ", "i\u0627αεηιουω", strict=True))

_KEPT = string.ascii_letters.encode() + bytes(range(128, 256))
_CHANGES = dict(zip(_KEPT + string.digits.encode(), _KEPT.lower() + b"#" * 10, strict=True))
PLAIN = bytes(_CHANGES.get(byte, ord(" ")) for byte in range(256))


def words(text: str) -> bytes:
    """The words in lower case and UTF-8, between spaces. Each digit is #, so that a number tells only its length.

    >>> words("CS101: Café")
    b'cs###  caf\\xc3\\xa9'
    """
    return unicodedata.normalize("NFC", text).encode("ascii", "webssl.fold").translate(PLAIN)


def _fold_run(error: UnicodeError) -> tuple[bytes, int]:
    """The codec passes over ASCII far faster than a regular expression would, and calls this for the rest."""
    run = cast(UnicodeEncodeError, error)
    return _fold(run.object[run.start : run.end]), run.end


codecs.register_error("webssl.fold", _fold_run)


@lru_cache(maxsize=2**14)
def _fold(run: str) -> bytes:
    """Do for other scripts what the translation table does for ASCII."""
    folded = "".join(map(_fold_character, unicodedata.normalize("NFKC", run).casefold()))
    return UNSPACED.sub(_pairs, folded).encode()


@lru_cache(maxsize=2**16)
def _fold_character(character: str) -> str:
    if OPTIONAL.match(character):
        return ""
    category = unicodedata.category(character)
    if category[0] in "LM":  # marks are the vowels of many scripts
        return SAME_LETTERS.get(character, character)
    return "0" if category == "Nd" else " "


def _pairs(run: re.Match[str]) -> str:
    """Overlapping pairs of characters stand in for words, with no dictionary."""
    text = run[0]
    return f" {' '.join(map(str.__add__, text, text[1:])) or text} "
