"""Text to words, in any language. Words are UTF-8 bytes: splitting and hashing those is done in C, and is quick."""

import re
import string
import unicodedata
from functools import lru_cache

BEYOND_ASCII = re.compile(r"[^\x00-\x7f]+")
# Thai, Lao, Myanmar, Khmer, Japanese kana and Chinese characters are written without spaces.
UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff]+")


def _keeping(old: bytes, new: bytes) -> bytes:
    """A translation table that turns `old` into `new`, and every other byte into a space."""
    table = dict(zip(old, new, strict=True))
    return bytes(table.get(byte, ord(" ")) for byte in range(256))


_WORD_BYTES = string.ascii_letters.encode() + bytes(range(128, 256))
LETTERS = _keeping(_WORD_BYTES, _WORD_BYTES.lower())
DIGITS = _keeping(string.digits.encode(), b"#" * 10)


def words(text: str) -> list[bytes]:
    """The words in lower case, and then the numbers, each reduced to its length.

    >>> words("CS101: Intro")
    [b'cs', b'intro', b'###']
    """
    if not text.isascii():
        text = BEYOND_ASCII.sub(lambda run: _fold(run[0]), unicodedata.normalize("NFC", text))
    data = text.encode()
    return data.translate(LETTERS).split() + data.translate(DIGITS).split()


@lru_cache(maxsize=2**14)
def _fold(run: str) -> str:
    """Do for other scripts what the translation tables do for ASCII."""
    folded = "".join(map(_fold_character, unicodedata.normalize("NFKC", run).casefold()))
    return UNSPACED.sub(_pairs, folded)


@lru_cache(maxsize=2**16)
def _fold_character(character: str) -> str:
    category = unicodedata.category(character)
    if category[0] in "LM":  # marks are the vowels of many scripts
        return character
    if character in "\u00ad\u200c\u200d":  # soft hyphens and joiners sit inside words
        return ""
    return "0" if category == "Nd" else " "


def _pairs(run: re.Match[str]) -> str:
    """Overlapping pairs of characters stand in for words, with no dictionary."""
    text = run[0]
    return f" {' '.join(map(str.__add__, text, text[1:])) or text} "
