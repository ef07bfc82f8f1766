"""What stands on a page without being the page: menus, footers, consent dialogs and calls to turn on scripts."""

import re

from turbohtml import Document, Element

MAIN = "main,[role=main]"
DIALOG = "dialog,[role$=dialog],[aria-modal=true]"
BANNER_NAME = re.compile(
    r"(?:cookie|consent|gdpr|privacy)s?[-_]{0,2}"
    r"(?:banner|bar\b|consent|dialog|law|manager|message|modal|notice|notification|overlay|popup|warning)"
    r"|onetrust|cookiebot|didomi|usercentrics|qc-cmp|cc-window"
)
BANNER_WORDS = re.compile("cookie|consent|privacy|datenschutz|çerez|eväste|kakor|ciastecz|куки|クッキー|쿠키")
LONGEST_NAME = 1000
LONGEST_NOTICE = 300  # characters; a forum may offer a whole thread in <noscript>


def remove_navigation(document: Document, html: str | bytes) -> None:
    """Remove menus and footers, but not the rest of a page that one took in because it was never closed."""
    for tag in ("nav", "footer"):
        last_in_parent = [menu for menu in document.iter_elements(tag) if menu.next_sibling is None]
        if last_in_parent and (left_open := _left_open(document, tag, last_in_parent, html)):
            for menu in left_open:
                menu.tag = "div"
                menu.remove(":scope > :is(a,li), :scope > :is(ul,ol):first-child")
    document.remove("nav,footer")


def _left_open(document: Document, tag: str, menus: list[Element], html: str | bytes) -> list[Element]:
    """The tree does not tell which end tags were missing, so count them, if much of the page is at stake."""
    much = len(document.text) / 3
    large = [menu for menu in menus if menu.select_one(MAIN) or len(menu.text) > much]
    if not large:
        return []
    source = html if isinstance(html, str) else html.decode("latin-1")
    return large[: max(0, len(document.select(tag)) - source.lower().count(f"</{tag}"))]


def remove_consent_dialogs(document: Document, names: str) -> None:
    """Remove what shows two of three signs: it is a dialog, it is named as a consent banner, it speaks of cookies."""
    names = names.lower()
    named = [
        f"[id*={word} i],[class*={word} i]"
        for word in (
            "cookie",
            "consent",
            "gdpr",
            "privacy",
            "onetrust",
            "didomi",
            "usercentrics",
            "qc-cmp",
            "cc-window",
        )
        if word in names
    ]
    for element in document.select(",".join([DIALOG, *named])):
        is_dialog = element.matches(DIALOG)
        is_named = bool(BANNER_NAME.search(f"{element.attr('id')} {element.attr('class')}"[:LONGEST_NAME].lower()))
        if not (is_dialog or is_named) or _holds_content(element, is_dialog):
            continue
        if (is_dialog and is_named) or BANNER_WORDS.search(element.text[:5000].lower()):
            element.extract()


def _holds_content(element: Element, is_dialog: bool) -> bool:
    """A site may name its <body> after the banner that is showing, or forget to close the banner."""
    content = f"body,article,{MAIN}" if is_dialog else f"body,article,h1,{MAIN}"
    return element.matches(content) or element.select_one(content) is not None


def remove_calls_for_scripts(document: Document) -> None:
    for element in document.select("noscript:not(noscript *)"):
        if len(text := element.text.strip()) < LONGEST_NOTICE and "javascript" in text.lower():
            element.extract()
