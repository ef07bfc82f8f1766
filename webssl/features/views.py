"""The views of a page: each is a function from the page to its terms, and could tell its class by itself."""

from collections.abc import Callable
from functools import cache, lru_cache

from webssl.features.words import words
from webssl.records import ParsedPage
from webssl.urls import page_key

LONGEST_TEXT = 100_000  # characters; what kind of page it is has shown long before
OPENING_WORDS = 30
LONGEST_OPENING = 500  # characters, for text without spaces


def text(page: ParsedPage) -> list[bytes]:
    return words(page.text[:LONGEST_TEXT])


def opening(page: ParsedPage) -> list[bytes]:
    """The first lines, where a page says what it is."""
    first_words = page.text.split(maxsplit=OPENING_WORDS)[:OPENING_WORDS]
    return words(" ".join([page.title, *first_words])[:LONGEST_OPENING])


def headings(page: ParsedPage) -> list[bytes]:
    return words(f"{page.title} {page.headings}"[:LONGEST_TEXT])


def anchors(page: ParsedPage) -> list[bytes]:
    return words(" ".join(page.anchors)[:LONGEST_TEXT])


def url(page: ParsedPage) -> list[bytes]:
    """The words of the host and of the path, and the shape of the path."""
    if "://" not in page.url:
        return []  # where a loose file lies says nothing of new pages, and in a folder of labels it is the answer
    key = page_key(page.url)
    host, _, path = key.partition("/")
    first, last = path.partition("/")[0], path.rpartition("/")[2]
    last_words = words(last)
    shape = [b"depth=%d" % min(key.count("/"), 6), b"last-words=%d" % min(len(last_words), 8)]
    marks = {b"has=~": "~" in path, b"has=?": "?" in key, b"last=~": last[:1] == "~", b"no-ending": "." not in last}
    shape += [mark for mark, present in marks.items() if present]
    parts = {b"": words(path), b"host=": words(host), b"first=": words(first), b"last=": last_words}
    return shape + [prefix + word for prefix, part in parts.items() for word in part]


def markup(page: ParsedPage) -> list[bytes]:
    tags, _, names = page.markup[:LONGEST_TEXT].partition("\n")
    return tags.encode(errors="replace").split() + words(names)


def page_stems(page: ParsedPage) -> list[bytes]:
    return list(map(stem, words(f"{page.title} {page.text}"[:LONGEST_TEXT])))


def anchor_stems(page: ParsedPage) -> list[bytes]:
    return list(map(stem, anchors(page)))


@lru_cache(maxsize=2**18)
def stem(word: bytes) -> bytes:
    """Porter's rules are for English, so words in other alphabets stay whole."""
    return _porter()(word.decode()).encode() if word.isalpha() and len(word) < 50 else word


@cache
def _porter() -> Callable[[str], str]:
    from nltk.stem.porter import PorterStemmer

    return PorterStemmer().stem


FULL_VIEWS = {view.__name__: view for view in (text, opening, headings, anchors, url, markup)}
PAPER_VIEWS = {view.__name__: view for view in (page_stems, anchor_stems)}
VIEWS = FULL_VIEWS | PAPER_VIEWS
VIEW_WEIGHTS = {"text": 2.0}  # in the vote of the views; the others weigh 1
LINK_VIEWS = ("anchors", "url", "anchor_stems")  # what co-training sets against the page itself
