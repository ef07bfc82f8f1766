"""Text to words, in any language."""

import codecs
import re
import string
import unicodedata
from functools import lru_cache
from operator import add

# Thai, Lao, Myanmar, Khmer, Japanese kana and Chinese characters are written without spaces.
UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff]+")
# What one and the same word is written with or without.
OPTIONAL = re.compile(
    "[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7"  # Hebrew's vowel and chanting marks
    "\u0610-\u061a\u0640\u064b-\u065f\u0670\u06d6-\u06dc\u06df-\u06e8\u06ea-\u06ed"  # Arabic's, and tatweel
    "\u0301\u0307"  # a stress mark in Russian, and the dot that a Turkish capital leaves on its i
    "\u00ad\u200c\u200d]"  # soft hyphens and joiners
)
# I is the capital of both i and the Turkish dotless i. Greek capitals drop their accent. Wasla is a vowelled alef.
SAME_LETTERS = str.maketrans("\u0131άέήίόύώ\u0671", "iαεηιουω\u0627")
COMMON_MARKS = "\xa0’“”–—"
LONGEST_CACHED = 40  # characters; a word comes again, but a sentence without spaces does not

_KEPT = string.ascii_letters.encode() + bytes(range(128, 256))
_CHANGES = dict(zip(_KEPT + string.digits.encode(), _KEPT.lower() + b"#" * 10, strict=True))
ASCII_FOLDING = bytes(_CHANGES.get(byte, ord(" ")) for byte in range(256))


def words(text: str) -> bytes:
    """The words in lower case and UTF-8, between spaces. Each digit is #, so that a number tells only its length.

    >>> words("CS101: Café")
    b'cs###  caf\\xc3\\xa9'
    """
    if text.isascii():
        return text.encode().translate(ASCII_FOLDING)
    for mark in COMMON_MARKS:  # often all that is not ASCII, and each would cost a call of `_fold_run`
        text = text.replace(mark, " ")
    text = unicodedata.normalize("NFC", text)
    if text.isascii() or 2 * len((sample := text[::31]).encode("ascii", "ignore")) > len(sample):
        return text.encode("ascii", "webssl.fold").translate(ASCII_FOLDING)
    return _fold(text).translate(ASCII_FOLDING)  # the same, and twice as fast where few words are in ASCII


def plain_spelling(word: str) -> str:
    """The one spelling that stands for all the ways to write a word that is already in lower case."""
    return OPTIONAL.sub("", word).translate(SAME_LETTERS)


def _fold_run(error: UnicodeError) -> tuple[bytes, int]:
    """The codec passes over ASCII far faster than a regular expression would, and calls this for the rest."""
    found: UnicodeEncodeError = error  # type: ignore[assignment]
    run = found.object[found.start : found.end]
    return _fold_cached(run) if len(run) <= LONGEST_CACHED else _fold(run), found.end


codecs.register_error("webssl.fold", _fold_run)


def _fold(run: str) -> bytes:
    """Do for other scripts what the translation table does for ASCII."""
    folded = unicodedata.normalize("NFC", run.translate(_FOLDED_CHARACTERS))
    return UNSPACED.sub(_pairs, folded).encode()


class _FoldedCharacters(dict[int, str]):
    """A translation table that fills itself as characters are met."""

    def __missing__(self, code: int) -> str:
        letters = plain_spelling(unicodedata.normalize("NFKC", chr(code)).casefold())
        self[code] = folded = "".join(map(_fold_character, letters))
        return folded


def _fold_character(character: str) -> str:
    category = unicodedata.category(character)
    if category[0] in "LM":  # marks are the vowels of many scripts
        return character
    return "0" if category == "Nd" else " "


_FOLDED_CHARACTERS = _FoldedCharacters()
_fold_cached = lru_cache(maxsize=2**14)(_fold)


def _pairs(run: re.Match[str]) -> str:
    """Overlapping pairs of characters stand in for words, with no dictionary."""
    text = run[0]
    return f" {' '.join(map(add, text, text[1:])) or text} "
