"""A crawled page made safe to look at: its text and its structure, with nothing that runs, fetches or leads away.

This is the first of three guards. The server's content security policy and the frame's sandbox are the others.
"""

import html
import re
from pathlib import Path
from typing import cast

from turbohtml import Document, Element, Text
from turbohtml.clean import OnDisallowed, Policy, collapse_whitespace_node, sanitize_node

from webssl.labelling.content import START, leans_on_styles, mark_content, remove_clutter
from webssl.parse.html import parse_document, without_frames
from webssl.records import Page, ParsedPage

TAGS = """
    a abbr address article aside b big blockquote br button caption center cite code dd del dir div dl dt em fieldset
    figcaption figure footer h1 h2 h3 h4 h5 h6 header hr i input ins kbd label legend li main mark menu nav ol
    option p pre q s samp section select small span strike strong sub summary sup table tbody td textarea tfoot th
    thead tr tt u ul
"""
# None of these holds a URL or a style. A page's own styles go because half of them are in files that we lack,
# and the other half then hide its text.
ATTRIBUTES = f"align border colspan dir lang placeholder role rowspan start type valign value {START}"
SPANS = frozenset(map(str, range(1, 13)))  # a few cells that each span thousands would freeze the browser
NOT_SHOWN = "script,style,template,title,iframe,noembed,svg,video,audio,input[type=hidden i],input[type=image i]"
NEEDS_CONTENT = f":not(br,hr,input,select,textarea,td,th,[{START}])"
BOXES = frozenset(["div", "section", "aside", "header", "figure", "fieldset", "summary"])
POLICY = Policy(
    tags=frozenset(TAGS.split()),
    attributes={"*": frozenset(ATTRIBUTES.split())},
    set_attributes={tag: {"disabled": ""} for tag in ("button", "input", "select", "textarea")},
    on_disallowed_tag=OnDisallowed.STRIP,
)
STYLE = (Path(__file__).parent / "static" / "preview.css").read_text("utf-8")
MOST_CHARACTERS = 200_000  # from where the content starts: many screens, and still quick to lay out
MOST_BEFORE = 50_000
FEW_WORDS = 40
SHORT = 60  # characters


def preview(page: Page, parsed: ParsedPage) -> bytes:
    """The page as an HTML document in UTF-8. The element at which its content starts has the attribute `START`."""
    try:
        body = _body(page, parsed) if page.html else _plain(parsed.text) or _notice("This page is empty.")
    except (RecursionError, ValueError):  # a tree that the sanitiser refuses
        body = _notice("This page could not be laid out, so only its text is shown.") + _plain(parsed.text)
    return f'<!doctype html><meta charset="utf-8"><style>{STYLE}</style><body dir="auto">{body}'.encode(
        errors="replace"
    )


def _body(page: Page, parsed: ParsedPage) -> str:
    document = without_frames(parse_document(page))
    collapse_whitespace_node(document.remove(NOT_SHOWN))
    words, description = parsed.text.split(), parsed.description
    if words != description.split() and 2 * len(" ".join(document.strings)) < len(" ".join(words)):
        return _plain(parsed.text)  # the crawler kept the text that the page's scripts gave
    remove_clutter(document)
    is_shell = words == description.split() or not words or (description and len(words) < FEW_WORDS)
    if is_shell or (not mark_content(document, parsed.title) and description):
        notice = _notice("This page has little text of its own. It may rely on scripts, frames or images.")
        return notice + _plain(description) + _safe(document)
    return _safe(document)


def _safe(document: Document) -> str:
    for element in document.select("[colspan],[rowspan]"):
        for name in ("colspan", "rowspan"):
            if element.attr(name) not in SPANS:
                element.attrs.pop(name, None)
    said = {""}
    for image in document.select("img[alt]"):  # as an <img>, it would be drawn with a broken icon
        if (text := (image.attr("alt") or "").strip()) not in said:
            image.replace_with(Element("small", {"role": "img"}, [Text(text)]))
            said.add(text)
    safe = sanitize_node(cast(Element, document.root), POLICY)
    _tighten(safe, leans_on_styles(document))
    return _cut(safe.inner_html)


def _tighten(root: Element, packs_lists: bool) -> None:
    """Drop what is empty, and let short pieces share a line: a page's styles would have put them side by side."""
    for element in reversed(root.select(NEEDS_CONTENT)):  # from the inside out, so that a list goes with its last item
        if all(isinstance(child, Text) and not child.text.strip() for child in element.children):
            element.replace_with(Text(element.text))
        elif element.tag in ("ul", "dl") and packs_lists:
            if len(element.text) < SHORT * sum(isinstance(child, Element) for child in element.children):
                element.add_class("short-items")
        elif element.tag in BOXES and len(element.text) < SHORT:
            element.add_class("short")


def _cut(body: str) -> str:
    start = max(0, body.find(f' {START}=""'))
    first = body.find("<", start - MOST_BEFORE) if start > MOST_BEFORE else 0
    notice = _notice("This page is long: a part of it is left out here.")
    if len(body) <= start + MOST_CHARACTERS:
        return notice * bool(first) + body[first:]
    kept = body[first : start + MOST_CHARACTERS]
    return notice * bool(first) + re.sub("<[^<>]*$", "", kept) + notice


def _plain(text: str) -> str:
    paragraphs = text.strip().replace("\f", "\n")
    return _cut(f'<p class="plain" dir="auto">{html.escape(paragraphs)}</p>') if paragraphs else ""


def _notice(text: str) -> str:
    return f'<p class="notice">{text}</p>'
