"""One page to the strings of its views and its outgoing links.

Each walk over the tree costs about a twentieth of building it, so a step is left out where the page lacks its tags.
A search for one tag is nearly free until the tree is first changed, so the steps that only read come first.
"""

import re
from collections.abc import Collection, Iterable
from typing import cast

import turbohtml
from turbohtml import Document, Element, XPath
from turbohtml.clean import strip_comments_node

from webssl.parse.boilerplate import remove_calls_for_scripts, remove_consent_dialogs, remove_navigation
from webssl.parse.markup import declared_names, description_of, element_names
from webssl.records import Page, ParsedPage
from webssl.urls import absolute_url, link_keys

# A word runs on through these elements, as in <b>S</b>yllabus, and through a link. Every other element ends it.
INLINE = frozenset(
    "abbr acronym b bdi bdo big blink cite code data del dfn em font i ins kbd mark nobr q rb ruby s samp small "
    "span strike strong sub sup time tt u var wbr".split()
)
NOT_TEXT = frozenset(["script", "style", "template", "title", "iframe", "noembed", "noframes", "rt", "rp", "rtc"])
HEADINGS = frozenset(["h1", "h2", "h3"])
TEXTS = XPath("/descendant::text()")  # a third quicker than `strings`
TOUCHING_LINKS = XPath("/descendant::a[following-sibling::node()[1][self::a]]")
RAW_TEXT = ("script", "style", "title", "iframe", "textarea", "noembed", "noframes")  # only their end tag ends them
STARTS_WITH_TAG = re.compile(r"\s*<[a-z/]")
# XHTML's <script/>, unless a script quotes it, and a tracker's <iframe> that only </noscript> closes.
WITHOUT_END_TAG = rf"""(?i)<(?<!['"]<)({"|".join(RAW_TEXT)})\b([^<>]*)(?:/>|>(?=\s*</noscript))"""
LONGEST_ANCHOR = 2000
LONGEST_BASE = 2000  # it is repeated in every relative link
# The parser repeats an unclosed <a> in each later paragraph, and links can lie within links. So they are read up to
# this many times the page's own length.
MOST_REPEATS = 10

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
        return ParsedPage(page.url, page.title or "", page.text, anchors=anchors, path=page.path)
    document, tags = _tree_and_tags(page)
    if "noframes" in tags:
        tags |= _tags(without_frames(document))
    title, description = _title(document), description_of(document) if "meta" in tags else ""
    declared = declared_names(document) if wants_markup and ("meta" in tags or "script" in tags) else []
    has_names = "dialog" in tags or document.select_one("[class],[id],[itemtype],[role]")
    names = " ".join(dict.fromkeys(declared + element_names(document, wants_markup) if has_names else declared))
    markup = f"<{'> <'.join(sorted(tags))}>\n{names}" if wants_markup else ""

    if not_text := tags & NOT_TEXT:
        document.remove(",".join(not_text))
    if has_names:
        remove_consent_dialogs(document, names)
    if "noscript" in tags:
        remove_calls_for_scripts(document)
    strip_comments_node(document)
    if inline := tags & INLINE:
        document.strip_tags(",".join(inline))
    if links is not None:
        links |= _links(_with_joined_texts(document), tags, page)
    remove_navigation(document, tags, page.html)
    if "a" in tags:
        _run_links_into_text(document)

    text = _fullest("\f".join(cast(list[str], TEXTS(_with_joined_texts(document)))), page, description)
    headings = _take_headings(document) if tags & HEADINGS else ""
    return ParsedPage(page.url, title, text, headings, markup, anchors, page.path, description)


def parse_document(page: Page) -> Document:
    """The page's whole tree, with its declarative shadow DOM in place."""
    return _tree_and_tags(page)[0]


def _tree_and_tags(page: Page) -> tuple[Document, set[str]]:
    tags = _tags(document := _parse(page.html, page.charset))
    if _may_have_swallowed_markup(document, tags, page.html) and (mended := _with_end_tags(page.html)) != page.html:
        tags = _tags(document := _parse(mended, page.charset))
    templates = document.select("template") if "template" in tags else []
    if shadows := [each for each in templates if each.attr("shadowrootmode") or each.attr("shadowroot")]:
        for shadow in shadows:
            shadow.replace_with(*shadow.children)
        tags = _tags(document)
    return document, tags


def decoded_html(page: Page) -> str:
    """The page's HTML as the parser reads it."""
    if isinstance(page.html, str):
        return page.html

    import turbohtml.detect  # noqa: F401  (it registers the browsers' codecs)

    return page.html.decode(f"whatwg-{_parse(page.html, page.charset).encoding}", "replace").removeprefix("\ufeff")


def without_frames(document: Document) -> Document:
    """Parse what a page offers in place of its frames. Often that is all it says, and the parser leaves it as text."""
    for element in document.select("noframes"):
        element.replace_with(turbohtml.parse_fragment(element.text, positions=False))
    return document


def _parse(html: str | bytes, charset: str | None) -> Document:
    try:
        return turbohtml.parse(
            html, encoding=charset, detect_encoding=True, positions=False, allow_declarative_shadow_roots=False
        )
    except LookupError:  # a charset that does not exist counts as none
        return _parse(html, None)


def _may_have_swallowed_markup(document: Document, tags: set[str], html: str | bytes) -> bool:
    """Read as HTML, <script/> makes a script of all that follows. The tree is quicker to search than the source."""
    if "iframe" in tags and document.select("iframe:not(:empty)"):
        return True
    if "script" in tags and document.select("script[src]:not(:empty)"):
        return True
    is_xhtml = "<?xml" in str(html[:10]) or cast(Element, document.root).attr("xmlns")
    if not is_xhtml:
        return False
    texts = (element.text for tag in tags.intersection(RAW_TEXT) for element in document.select(tag))
    return any(STARTS_WITH_TAG.match(text) or "</body>" in text for text in texts)


def _with_end_tags(html: str | bytes) -> str | bytes:
    if isinstance(html, str):
        return re.sub(WITHOUT_END_TAG, r"<\1\2></\1>", html)
    return re.sub(WITHOUT_END_TAG.encode(), rb"<\1\2></\1>", html)


def _tags(document: Document) -> set[str]:
    return {element.tag for element in document.iter_elements()}


def _title(document: Document) -> str:
    title = document.find("title")  # it stops at the first, which a selector does not
    if title and title.closest("svg,template"):
        title = document.select_one("title:not(svg *,template *)")
    return "" if title is None else _tidy(title.strings)


def _run_links_into_text(document: Document) -> None:
    """Links that touch stay apart, as a style sheet would set them."""
    for link in cast(list[Element], TOUCHING_LINKS(document)):
        link.insert_after(turbohtml.Text(" "))
    document.strip_tags("a")


def _with_joined_texts(document: Document) -> Document:
    """Join the pieces of text that have come to touch."""
    cast(Element, document.root).normalize()
    return document


def _take_headings(document: Document) -> str:
    """Each leaves the tree, the last first, so that a heading within another is read only once."""
    headings = reversed(list(document.iter_elements(HEADINGS)))
    return _tidy(reversed([" ".join(heading.extract().strings) for heading in headings]))


def _fullest(text: str, page: Page, description: str) -> str:
    """A page that scripts fill says little in its HTML. The crawler may have kept what they rendered."""
    if page.text and len(_tidy([page.text])) > 2 * len(_tidy([text])):
        return page.text
    return description if description and (not text or text.isspace()) else text


def _links(document: Document, tags: set[str], page: Page) -> Links:
    """Most links lead out of the crawl, so their text is tidied only once the join has shown that they do not."""
    hrefs, texts, budget = [], [], MOST_REPEATS * len(page.html)
    for link in document.select("a[href],area[href]"):
        href, text = link.attr("href") or "", " ".join(link.strings)
        if not text or text.isspace():
            text += _alt_text(link)
        if (budget := budget - len(href) - len(text)) < 0:
            break
        hrefs.append(href)
        texts.append(text.strip()[:LONGEST_ANCHOR])
    url = absolute_url(page.url)
    base = (document.base_url(url) if "base" in tags else url)[:LONGEST_BASE]
    links: Links = {}
    for key, text in zip(link_keys(base, hrefs), texts, strict=True):
        if key and text:
            links.setdefault(key, []).append(text)
    return links


def _tidy(texts: Iterable[str]) -> str:
    return " ".join(" ".join(texts).split())


def _alt_text(link: Element) -> str:
    return " ".join(image.attr("alt") or "" for image in link.iter_elements(("img", "area"), include_self=True))
