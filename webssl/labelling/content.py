"""Where a page's content starts. Without the page's own styles, screens of menus and dialogs may come before it."""

import re
from itertools import chain

from turbohtml import Document, Element, Text

from webssl.parse.boilerplate import remove_calls_for_scripts

START = "data-start"
HIDDEN = (
    "dialog,[role$=dialog],[hidden],[aria-hidden=true],[style*='display:none' i],[style*='display: none' i],"
    ".sr-only,.visually-hidden,.screen-reader-text"
)
MENUS = "nav,footer,[role=navigation]"
MOST_HEADINGS = 200
FEW_BOXES = 10
A_SCREEN, PARAGRAPH = 500, 80  # characters


def leans_on_styles(document: Document) -> bool:
    """A page that does not reads well as it stands, from its top."""
    return len(document.select("div")) >= FEW_BOXES


def remove_clutter(document: Document) -> None:
    """Remove what a browser would not show at first, unless that is most of the page, which scripts would reveal."""
    remove_calls_for_scripts(document)
    much = len(document.text) / 3
    for element in document.select(f":is({HIDDEN}):not(:is({HIDDEN}) *)"):
        if len(element.text) < much and not element.select_one("h1") and element.tag != "h1":
            element.extract()
    for menu in document.select(f":is({MENUS}):not(:is({MENUS}) *)"):
        if menu.select_one("main") or sum(len(text.text) for text in menu.select("p:not(p *)")) > much / 2:
            menu.tag = "div"  # it was never closed, and took in the page
            menu.attrs.pop("role", None)


def mark_content(document: Document, title: str) -> bool:
    """Mark the headline, or else the densest text, as Readability finds it. Says whether the page has either."""
    for element in document.select(f"[{START}]"):
        element.attrs.pop(START)
    body = document.main_content()
    start = _headline(document, title) or body
    if not leans_on_styles(document):
        return start is not None
    if start and body:
        paragraph = next((each for each in body.select("p") if len(each.text.strip()) > PARAGRAPH), body)
        if A_SCREEN < _distance(start, paragraph) < len(body.text):  # of bylines and sidebars
            start = paragraph
    if start := start or document.select_one("main,[role=main]"):
        start.insert_before(Element("div", {START: ""}))
    return start is not None


def _headline(document: Document, title: str) -> Element | None:
    """The heading that has most words in common with the title. An <h1> needs fewer, but may be the site's name."""
    wanted = _words(title)

    def fit(heading: Element) -> float:
        words = _words(heading.text[:300])
        return 2 * len(words & wanted) / (len(words) + len(wanted) or 1) + 0.3 * (heading.tag == "h1")

    best = max(document.select(f":is(h1,h2,.title):not(:is({MENUS}) *)")[:MOST_HEADINGS], key=fit, default=None)
    return best if best and fit(best) >= 0.6 else None


def _distance(start: Element, later: Element) -> int:
    """The characters from one element's start to another's, or 0 if the second does not come later."""
    characters = 0
    for node in chain(start.descendants, start.following):
        if node == later:
            return characters
        characters += len(node.text.strip()) if isinstance(node, Text) else 0
    return 0


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))
