"""What a page tells of itself beside its text: its description, and the names that its author gave its parts."""

import re
from collections.abc import Iterable
from itertools import repeat
from typing import cast

from turbohtml import Document, Element

DESCRIPTIONS = ("description", "og:description", "twitter:description")
SCHEMA_TYPE = re.compile(r'"@type"\s*:\s*\[?\s*"([^"]{1,80})"')
# The parser repeats an unclosed <b> or <a> in each later paragraph, so names are limited in number and length.
MOST_NAMED = 20_000
LONGEST_ATTRIBUTE = 3000


def description_of(document: Document) -> str:
    found: dict[str, str] = {}
    for meta in document.select("meta[content]"):
        name = _meta_name(meta).lower()
        if name in DESCRIPTIONS and (content := " ".join((meta.attr("content") or "").split())):
            found.setdefault(name, content)
    return next(filter(None, map(found.get, DESCRIPTIONS)), "") if found else ""


def declared_names(document: Document) -> list[str]:
    """The names of the page's <meta> elements, and its types in Open Graph and JSON-LD."""
    names = [
        f"{name} {meta.attr('content')}" if (name := _meta_name(meta)) == "og:type" else name
        for meta in document.select("meta")
    ]
    for script in document.select('script[type="application/ld+json"]'):
        names += SCHEMA_TYPE.findall(script.text)
    return names


def element_names(document: Document, with_types: bool) -> list[str]:
    """The item types, ids and classes of the page's elements."""
    attributes = ("itemtype", "id", "class") if with_types else ("id", "class")
    return [name for attribute in attributes for name in _values(document, attribute) if len(name) < LONGEST_ATTRIBUTE]


def _values(document: Document, attribute: str) -> Iterable[str]:
    """Each different value once. XPath takes half as long again, given the same limits."""
    elements = document.select(f"[{attribute}]")[:MOST_NAMED]
    return cast(Iterable[str], dict.fromkeys(map(Element.attr, elements, repeat(attribute))))


def _meta_name(meta: Element) -> str:
    return meta.attr("name") or meta.attr("property") or ""
