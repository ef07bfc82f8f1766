"""One page to the strings of its views and its outgoing links. The only module that knows the HTML parser."""

import re
from collections.abc import Iterable
from typing import cast

import turbohtml
from turbohtml import Document, Element, XPath
from turbohtml.clean import strip_comments_node

from webssl.records import Page, ParsedPage
from webssl.urls import absolute_url, link_keys

# A word runs on through these elements, as in <b>S</b>yllabus. Every other element ends it.
INLINE = frozenset(
    "abbr acronym b bdi bdo big blink cite code data del dfn em font i ins kbd mark nobr q s samp small span "
    "strike strong sub sup time tt u var wbr".split()
)
NOT_TEXT = frozenset(["script", "style", "template", "title", "iframe", "noembed", "noframes"])
NAVIGATION = frozenset(["nav", "footer"])
HEADINGS = ("h1", "h2", "h3")
LONGEST_ANCHOR = 2000
SCHEMA_TYPE = re.compile(r'"@type"\s*:\s*\[?\s*"([^"]{1,80})"')
SELF_CLOSED = r"<(script|style|title|iframe|textarea)\b([^<>]*)/>"
NAMING_ATTRIBUTES = (XPath("//@itemtype"), XPath("//@id"), XPath("//@class"))

Links = dict[str, list[str]]  # the key of a link's target, to the text of each link that leads there


def parse_page(page: Page, keep_navigation: bool = False) -> tuple[ParsedPage, Links]:
    """Read a page as a browser would. Each step takes what it needs and leaves a simpler tree for the next."""
    if page.text is not None and not page.html:
        return ParsedPage(page.url, text=page.text, anchors=page.anchors or (), path=page.path), {}
    document = parse_document(page)
    tags = _tags(document)
    if "noframes" in tags:
        tags |= _tags(without_frames(document))
    strip_comments_node(document)
    title, markup = _title(document, tags), _markup(document, tags)
    _remove(document, tags & NOT_TEXT)
    _run_together(document, tags & INLINE)
    url = absolute_url(page.url)
    links = _links(document, document.base_url(url) if "base" in tags else url)
    if not keep_navigation:
        _remove(document, tags & NAVIGATION)
    _run_together(document, tags & {"a"})
    headings = _tidy([text for heading in document.iter_elements(HEADINGS) for text in heading.strings])
    text = " ".join(document.strings)
    return ParsedPage(page.url, title, text, headings, markup, page.anchors or (), page.path), links


def parse_document(page: Page) -> Document:
    html = _with_end_tags(page.html)

    def parse(charset: str | None) -> Document:
        return turbohtml.parse(
            html, encoding=charset, detect_encoding=True, positions=False, allow_declarative_shadow_roots=False
        )

    try:
        return parse(page.charset)
    except LookupError:  # a charset that does not exist counts as none
        return parse(None)


def without_frames(document: Document) -> Document:
    """Parse what a page offers in place of its frames. Often that is all it says, and the parser leaves it as text."""
    for element in document.select("noframes"):
        element.replace_with(turbohtml.parse_fragment(element.text, positions=False))
    return document


def _with_end_tags(html: str | bytes) -> str | bytes:
    """XHTML may write <script/>. Read as HTML, that would make all the rest a script."""
    if isinstance(html, str):
        return re.sub(SELF_CLOSED, r"<\1\2></\1>", html) if "<?xml" in html[:10] else html
    return re.sub(SELF_CLOSED.encode(), rb"<\1\2></\1>", html) if b"<?xml" in html[:10] else html


def _tags(document: Document) -> set[str]:
    return {element.tag for element in document.iter_elements()}


def _title(document: Document, tags: set[str]) -> str:
    title = document.select_one("title:not(svg *,template *)" if "svg" in tags or "template" in tags else "title")
    return "" if title is None else _tidy(title.strings)


def _markup(document: Document, tags: set[str]) -> str:
    """How the page is built: a line of its tags, then what its author named them and what it declares itself to be."""
    names = [_meta_name(meta) for meta in document.iter_elements("meta")] if "meta" in tags else []
    if "script" in tags:
        for script in document.select('script[type="application/ld+json"]'):
            names += SCHEMA_TYPE.findall(script.text)
    if document.select_one("[itemtype],[id],[class]") is not None:
        names += [name for attribute in NAMING_ATTRIBUTES for name in cast(list[str], attribute(document))]
    return f"<{'> <'.join(sorted(tags))}>\n{' '.join(dict.fromkeys(names))}"


def _meta_name(meta: Element) -> str:
    name = meta.attr("name") or meta.attr("property") or ""
    return f"{name} {meta.attr('content')}" if name == "og:type" else name


def _remove(document: Document, tags: set[str]) -> None:
    if tags:
        document.remove(",".join(tags))


def _run_together(document: Document, tags: set[str]) -> None:
    """Drop these tags but not their content, and join the pieces of text that now touch."""
    if tags:
        document.strip_tags(",".join(tags))
    cast(Element, document.root).normalize()


def _links(document: Document, base: str) -> Links:
    """Most links lead out of the crawl, so their text is tidied only once the join has shown that they do not."""
    elements = document.select("a[href],area[href]")
    keys = link_keys(base, [link.attr("href") or "" for link in elements])
    links: Links = {}
    for link, key in zip(elements, keys, strict=True):
        if key and (text := " ".join(link.strings).strip() or _alt_text(link)):
            links.setdefault(key, []).append(text[:LONGEST_ANCHOR])
    return links


def _tidy(texts: Iterable[str]) -> str:
    return " ".join(" ".join(texts).split())


def _alt_text(link: Element) -> str:
    images = link.iter_elements(("img", "area"), include_self=True)
    return " ".join(image.attr("alt") or "" for image in images).strip()
