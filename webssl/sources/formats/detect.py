"""What a file is, judged by how it begins. Its name decides only where its content cannot."""

import codecs
import re
from enum import Enum, auto

UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
BINARY = (
    b"%PDF-",
    b"%!PS",
    b"\x89PNG",
    b"GIF87a",
    b"GIF89a",
    b"\xff\xd8\xff",
    b"RIFF",
    b"wOFF",
    b"wOF2",
    b"PK\x03\x04",
)

HTML_NAME = re.compile(r"\.[sx]?html?(\.(gz|bz2|xz|zst))?$", re.I)
JSONL_NAME = re.compile(r"\.(jsonl|ndjson|jl|jsonlines)(\.(gz|bz2|xz|zst))?$", re.I)
OTHER_TEXT_NAME = re.compile(r"\.(css|[cm]?js|map|json|txt|log|md|rst|[ct]sv|py|svg|vue|cdxj?)(\.gz)?($|\?)", re.I)

WARC = re.compile(rb"\s*WARC/\d")
JSON_START = re.compile(rb'[\s\[]*\{\s*"')
INDENTED_JSON = re.compile(rb'[\s\[]*\{[ \r]*\n\s*"')
SAVED_AS_HTML = re.compile(rb"(HTTP/.*\n)?([\w -]+:.*\n)*?content-type: *text/html", re.I)
DOCUMENT_TAG = re.compile(rb"<(!doctype\s+html|html|head|body)[\s>]", re.I)
FRAGMENT_TAG = re.compile(
    rb"<(title|meta|link|script|style|frameset|div|span|p|a|b|i|br|hr|img|h[1-6]|table|[uod]l|form|pre|font|center"
    rb"|main|article|section|header|nav)[\s>/]",
    re.I,
)
XML_ROOTS = (b"svg", b"rss", b"feed", b"rdf:rdf", b"urlset", b"opml", b"xsl:stylesheet", b"items")
FIRST_TAG = re.compile(rb"<([a-z][\w:.-]*)", re.I)


class Format(Enum):
    WARC = auto()
    ARC = auto()
    ZIP = auto()
    TAR = auto()
    JSONL = auto()
    HTML = auto()
    OTHER = auto()


def format_of(head: bytes, name: str) -> Format:
    """The format of a file whose content, once decompressed, begins with `head`."""
    if head[257:262] == b"ustar" and b"\0" in head[:257]:
        return Format.TAR
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return Format.ZIP
    if WARC.match(head):
        return Format.WARC
    if head.startswith(b"filedesc://"):
        return Format.ARC
    if JSON_START.match(_ascii_view(head)):
        return Format.JSONL
    if HTML_NAME.search(name):
        return Format.OTHER if head.startswith(BINARY) else Format.HTML
    if JSONL_NAME.search(name):
        return Format.JSONL
    if SAVED_AS_HTML.match(head):
        return Format.HTML
    return Format.HTML if looks_like_html(head, name) else Format.OTHER


def is_indented_json(head: bytes) -> bool:
    return bool(INDENTED_JSON.match(_ascii_view(head)))


def looks_like_html(head: bytes, name: str = "") -> bool:
    """Whether content that nothing declares to be a page is one: not a feed, a drawing or a script that quotes tags."""
    head = _ascii_view(head).lstrip()
    first = FIRST_TAG.search(head)
    if head.startswith(BINARY) or not first:
        return False
    if OTHER_TEXT_NAME.search(name):
        return bool(DOCUMENT_TAG.match(head))
    if not head.startswith(b"<"):  # saved HTTP headers, or a server's warning, may come first
        return bool(DOCUMENT_TAG.search(head)) and b"\0" not in head[: first.start()]
    if first[1].lower() in XML_ROOTS:
        return False
    return bool(DOCUMENT_TAG.search(head) or FRAGMENT_TAG.match(head, first.start()))


def _ascii_view(head: bytes) -> bytes:
    if head.startswith(UTF16_MARKS):
        return head.decode("utf-16", "ignore").encode()
    return head.removeprefix(codecs.BOM_UTF8)
