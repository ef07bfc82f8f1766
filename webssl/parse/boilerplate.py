"""What stands on a page without being the page: menus, footers, consent dialogs and calls to turn on scripts."""

import re

from turbohtml import Document, Element, Text

MAIN = "main,[role=main]"
DIALOG = "dialog,[role$=dialog]"
BANNER_NAMES = [  # one pattern for each first word, which is then found at the speed of a plain search
    re.compile(rf"{first}s?[-_]*+(?:banner|bar\b|consent|dialog|law|manager|message|modal|noti[cf]|overlay|popup|warn)")
    for first in ("cookie", "consent", "gdpr")
]
BANNER_WORDS = ("cookie", "consent", "einwilligung", "çerez", "eväste", "kakor", "куки", "クッキー", "쿠키")
LONGEST_NOTICE = 300  # characters; a forum may offer a whole thread in <noscript>
MOST_SUSPECTS = 100  # each is read whole, and they may lie one within the other


def remove_navigation(document: Document, tags: set[str], html: str | bytes) -> None:
    """Remove menus and footers, but not the rest of a page that one took in because it was never closed."""
    for tag in ("nav", "footer"):
        if tag in tags:
            menus = list(document.iter_elements(tag))
            left_open = _left_open(menus, document, html)
            for menu in menus:
                if menu in left_open:
                    menu.remove(":scope > :is(a,li), :scope > :is(ul,ol):first-child")
                else:
                    menu.extract()


def _left_open(menus: list[Element], document: Document, html: str | bytes) -> list[Element]:
    """The tree does not tell which end tags were missing, so count them, if much of the page is at stake."""
    last_in_parent = [menu for menu in menus if menu.next_sibling is None][:MOST_SUSPECTS]
    if around_main := [menu for menu in last_in_parent if menu.select_one(MAIN)]:
        return around_main
    much = len(document.text) / 3 if last_in_parent else 0
    if not (large := [menu for menu in last_in_parent if len(menu.text) > much]):
        return []
    source = html if isinstance(html, str) else html.decode("latin-1")
    end_tag = f"</{large[0].tag}"
    missing = len(menus) - (source.count(end_tag) or source.lower().count(end_tag))
    return large[: max(0, missing)]


def remove_consent_dialogs(document: Document, names: str) -> None:
    """Remove what shows two of three signs: it is a dialog, it is named as a consent banner, it speaks of cookies."""
    names = names.lower()
    banners = sorted({found for pattern in BANNER_NAMES for found in pattern.findall(names)})[:MOST_SUSPECTS]
    named = [f"[{attribute}*={banner} i]" for banner in banners for attribute in ("id", "class")]
    for element in document.select(",".join([DIALOG, *named]))[:MOST_SUSPECTS]:
        is_dialog, is_named = element.matches(DIALOG), bool(named) and element.matches(",".join(named))
        if ((is_dialog and is_named) or _speaks_of_cookies(element)) and not _is_content(element, is_dialog):
            element.replace_with(Text(" "))


def _speaks_of_cookies(element: Element) -> bool:
    text = element.text.lower()
    return any(word in text for word in BANNER_WORDS)


def _is_content(element: Element, is_dialog: bool) -> bool:
    """A site may name its <body> after the banner that is showing, forget to close the banner, or write about it."""
    if element.tag in ("html", "body") or element.select_one(f"article,{MAIN}"):
        return True
    return not is_dialog and bool(element.closest(f"article,{MAIN}") or element.select_one("h1"))


def remove_calls_for_scripts(document: Document) -> None:
    for element in document.select("noscript:not(noscript *)"):
        if len(text := element.text.strip()) < LONGEST_NOTICE and "javascript" in text.lower():
            element.extract()
