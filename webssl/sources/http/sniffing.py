"""Whether some bytes are HTML, judged by how they begin. Mirrors name pages `databases` or `view.php?id=7`."""

import codecs
import re

from webssl.sources.streams.byte_streams import UTF16_MARKS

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
OTHER_TEXT_NAME = re.compile(r"\.(css|[cm]?js|map|json|txt|log|md|rst|[ct]sv|py|svg|vue|cdxj?)(\.gz)?($|\?)", re.I)

DOCUMENT_TAG = re.compile(rb"<(!doctype\s+html|html|head|body)[\s>]", re.I)
FRAGMENT_TAG = re.compile(
    rb"<(title|meta|link|script|style|frameset|div|span|p|a|b|i|br|hr|img|h[1-6]|table|[uod]l|form|pre|font|center"
    rb"|main|article|section|header|nav)[\s>/]",
    re.I,
)
XML_ROOTS = (b"svg", b"rss", b"feed", b"rdf:rdf", b"urlset", b"opml", b"xsl:stylesheet", b"items")
FIRST_TAG = re.compile(rb"<([a-z][\w:.-]*)", re.I)


def looks_like_html(head: bytes, name: str = "") -> bool:
    """Whether content that nothing declares to be a page is one: not a feed, a drawing or a script that quotes tags."""
    head = ascii_view(head).lstrip()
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


def ascii_view(head: bytes) -> bytes:
    if head.startswith(UTF16_MARKS):
        return head.decode("utf-16", "ignore").encode()
    return head.removeprefix(codecs.BOM_UTF8)
