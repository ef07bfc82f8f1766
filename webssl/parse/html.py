"""One page to the strings of its views and its outgoing links."""

import re
from collections.abc import Collection, Iterable
from typing import cast

import turbohtml
from turbohtml import Document, Element, XPath
from turbohtml.clean import strip_comments_node

from webssl.parse.boilerplate import remove_calls_for_scripts, remove_consent_dialogs, remove_navigation
from webssl.records import Page, ParsedPage
from webssl.urls import absolute_url, link_keys

# A word runs on through these elements, as in <b>S</b>yllabus. Every other element ends it.
INLINE = frozenset(
    "abbr acronym b bdi bdo big blink cite code data del dfn em font i ins kbd mark nobr q rb ruby s samp small "
    "span strike strong sub sup time tt u var wbr".split()
)
NOT_TEXT = frozenset(["script", "style", "template", "title", "iframe", "noembed", "noframes", "rt", "rp", "rtc"])
HEADINGS = ":is(h1,h2,h3):not(:is(h1,h2,h3) *)"  # the text of an inner heading is already in the outer one
DESCRIPTIONS = ("description", "og:description", "twitter:description")
LONGEST_ANCHOR = 2000
SCHEMA_TYPE = re.compile(r'"@type"\s*:\s*\[?\s*"([^"]{1,80})"')
# XHTML's <script/>, unless a script quotes it, and a tracker's <iframe> that only </noscript> closes.
WITHOUT_END_TAG = (
    r"""(?i)<(?<!['"]<)(script|style|title|iframe|textarea|noembed|noframes)\b([^<>]*)(?:/>|>(?=\s*</noscript))"""
)
NAMING_ATTRIBUTES = (XPath("//@itemtype"), XPath("//@id"), XPath("//@class"))

Links = dict[str, list[str]]  # the key of a link's target, to the text of each link that leads there


def parse_page(page: Page) -> tuple[ParsedPage, Links]:
    """The strings of every view, and the page's outgoing links."""
    links: Links = {}
    return _read(page, wants_markup=True, links=links), links


def parse_alone(page: Page, views: Collection[str] = ("markup",)) -> ParsedPage:
    """As `parse_page` but quicker: no links, and `markup` only if it is among the views."""
    return _read(page, wants_markup="markup" in views, links=None)


def _read(page: Page, wants_markup: bool, links: Links | None) -> ParsedPage:
    """Read a page as a browser would. Each step takes what it needs and leaves a simpler tree for the next."""
    anchors = page.anchors or ()
    if page.text is not None and not page.html:
        return ParsedPage(page.url, text=page.text, anchors=anchors, path=page.path)
    document = parse_document(page)
    tags = _tags(document)
    if "noframes" in tags:
        tags |= _tags(without_frames(document))
    if "template" in tags:
        for shadow in reversed(document.select("template[shadowrootmode],template[shadowroot]")):
            shadow.replace_with(*shadow.children)
    strip_comments_node(document)
    title, description = _title(document, tags), _description(document, tags)
    names = _names(document, tags)
    markup = f"<{'> <'.join(sorted(tags))}>\n{names}" if wants_markup else ""
    _remove(document, tags & NOT_TEXT)
    remove_consent_dialogs(document, names)
    if "noscript" in tags:
        remove_calls_for_scripts(document)
    _run_together(document, ",".join(tags & INLINE))
    if links is not None:
        url = absolute_url(page.url)
        links |= _links(document, document.base_url(url) if "base" in tags else url)
    if "nav" in tags or "footer" in tags:
        remove_navigation(document, page.html)
    for link in document.select("a+a"):
        if isinstance(link.previous_sibling, Element):  # links that touch are set apart by a style sheet
            link.tag = "div"
    _run_together(document, "a")
    headings = _tidy([text for heading in document.select(HEADINGS) for text in heading.strings])
    text = " ".join(document.strings)
    if description and not text.strip():
        text = description
    return ParsedPage(page.url, title, text, headings, markup, anchors, page.path, description)


def parse_document(page: Page) -> Document:
    """The page's tree, parsed again if an element whose content is not markup, such as <script/>, swallowed some."""
    document = _parse(page.html, page.charset)
    if _may_have_swallowed_markup(document, page.html) and (mended := _with_end_tags(page.html)) != page.html:
        return _parse(mended, page.charset)
    return document


def _parse(html: str | bytes, charset: str | None) -> Document:
    try:
        return turbohtml.parse(
            html, encoding=charset, detect_encoding=True, positions=False, allow_declarative_shadow_roots=False
        )
    except LookupError:  # a charset that does not exist counts as none
        return _parse(html, None)


def _may_have_swallowed_markup(document: Document, html: str | bytes) -> bool:
    """A look at the tree costs a fraction of a search through the source."""
    if "<?xml" in str(html[:10]) or cast(Element, document.root).attr("xmlns"):
        return True
    return document.select_one("iframe:not(:empty),script[src]:not(:empty)") is not None


def without_frames(document: Document) -> Document:
    """Parse what a page offers in place of its frames. Often that is all it says, and the parser leaves it as text."""
    for element in document.select("noframes"):
        element.replace_with(turbohtml.parse_fragment(element.text, positions=False))
    return document


def _with_end_tags(html: str | bytes) -> str | bytes:
    if isinstance(html, str):
        return re.sub(WITHOUT_END_TAG, r"<\1\2></\1>", html)
    return re.sub(WITHOUT_END_TAG.encode(), rb"<\1\2></\1>", html)


def _tags(document: Document) -> set[str]:
    return {element.tag for element in document.iter_elements()}


def _title(document: Document, tags: set[str]) -> str:
    title = document.select_one("title:not(svg *,template *)" if "svg" in tags or "template" in tags else "title")
    return "" if title is None else _tidy(title.strings)


def _description(document: Document, tags: set[str]) -> str:
    found: dict[str, str] = {}
    if "meta" in tags:
        for meta in document.select("meta[name$=description i],meta[property$=description i]"):
            if content := _tidy([meta.attr("content") or ""]):
                found.setdefault(_meta_name(meta).lower(), content)
    return next((found[name] for name in DESCRIPTIONS if name in found), "")


def _names(document: Document, tags: set[str]) -> str:
    """What the page declares itself to be, and what its author named its elements."""
    names = [_meta_name(meta) for meta in document.iter_elements("meta")] if "meta" in tags else []
    if "script" in tags:
        for script in document.select('script[type="application/ld+json"]'):
            names += SCHEMA_TYPE.findall(script.text)
    if document.select_one("[itemtype],[id],[class]") is not None:
        names += [name for attribute in NAMING_ATTRIBUTES for name in cast(list[str], attribute(document))]
    return " ".join(dict.fromkeys(names))


def _meta_name(meta: Element) -> str:
    name = meta.attr("name") or meta.attr("property") or ""
    return f"{name} {meta.attr('content')}" if name == "og:type" else name


def _remove(document: Document, tags: set[str]) -> None:
    if tags:
        document.remove(",".join(tags))


def _run_together(document: Document, selector: str) -> None:
    """Drop these tags but not their content, and join the pieces of text that now touch."""
    if selector:
        document.strip_tags(selector)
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
