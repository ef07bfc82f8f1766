"""The views of terms: each is a function from the page to its terms, between spaces."""

from collections.abc import Callable
from functools import cache, lru_cache

from webssl.features.main_text import main_text
from webssl.features.terms.words import words
from webssl.records import ParsedPage
from webssl.urls import page_key

LONGEST_TEXT = 30_000  # characters; what kind of page it is has shown long before
LONGEST_MARKUP = 100_000
OPENING_WORDS = 30
LONGEST_OPENING = 500  # characters, for text without spaces


def text(page: ParsedPage) -> bytes:
    return words(page.text[:LONGEST_TEXT])


def prose(page: ParsedPage) -> bytes:
    """What a page is about: its title, description and paragraphs, without its menus where it has enough of those."""
    return words(main_text(page)[:LONGEST_TEXT])


def opening(page: ParsedPage) -> bytes:
    """The first lines, where a page says what it is."""
    first_words = page.text[:LONGEST_TEXT].split(maxsplit=OPENING_WORDS)[:OPENING_WORDS]
    return words(" ".join([page.title, *first_words])[:LONGEST_OPENING])


def headings(page: ParsedPage) -> bytes:
    return words(f"{page.title} {page.headings}"[:LONGEST_TEXT])


def anchors(page: ParsedPage) -> bytes:
    return words(" ".join(page.anchors)[:LONGEST_TEXT])


def url(page: ParsedPage) -> bytes:
    """The words of the host and of the path, and the shape of the path."""
    if "://" not in page.url:
        return b""  # where a loose file lies says nothing of new pages, and in a folder of labels it is the answer
    host, _, path = (key := page_key(page.url)).partition("/")
    first, last = path.partition("/")[0], path.rpartition("/")[2]
    last_words = words(last).split()
    shape = b"depth=%d last-words=%d" % (min(key.count("/"), 6), min(len(last_words), 8))
    marks = b" has=~" * ("~" in path) + b" has=?" * ("?" in key) + b" last=~" * (last[:1] == "~")
    ending = b" no-ending" * ("." not in last)
    places = _site_and_section(host, first) + b" last=".join([b"", *last_words])
    return b" ".join([words(path), shape + marks + ending + places.replace(b"=#", b"=number#")])


@lru_cache(maxsize=2**10)
def _site_and_section(host: str, first: str) -> bytes:
    return b" host=".join([b"", *words(host).split()]) + b" first=".join([b"", *words(first).split()])


def markup(page: ParsedPage) -> bytes:
    tags, _, names = page.markup[:LONGEST_MARKUP].partition("\n")
    return tags.encode(errors="replace") + b" " + words(names)


def page_stems(page: ParsedPage) -> bytes:
    return _stems(words(f"{page.title} {page.text}"[:LONGEST_TEXT]))


def anchor_stems(page: ParsedPage) -> bytes:
    return _stems(anchors(page))


def _stems(terms: bytes) -> bytes:
    # That a number reads as "###" is webssl's own idea, and a strong one. The paper has only stems of words.
    return b" ".join(map(stem, terms.replace(b"#", b" ").split()))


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
SUBJECT_VIEW = "prose"
VIEWS = FULL_VIEWS | PAPER_VIEWS | {SUBJECT_VIEW: prose}
ANCHOR_VIEWS = ("anchors", "anchor_stems")  # these depend on the other pages of the crawl
LINK_VIEWS = ("anchors", "url", "anchor_stems")  # what co-training sets against the page itself
