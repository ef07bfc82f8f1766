"""What a page tells of itself beside its text: its description, and the names that its author gave its parts."""

import re
from itertools import chain
from typing import cast

from turbohtml import Document, Element, XPath

DESCRIPTIONS = ("description", "og:description", "twitter:description")
SCHEMA_TYPE = re.compile(r'"@type"\s*:\s*\[?\s*"([^"]{1,80})"')
# Limited in number and length, because the parser repeats an unclosed <b> or <a> in each later paragraph.
NAMING_ATTRIBUTES = [
    XPath(f"(/descendant::*/@{name})[position() <= 20000][string-length() < 3000]")
    for name in ("itemtype", "id", "class")
]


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
    attributes = NAMING_ATTRIBUTES if with_types else NAMING_ATTRIBUTES[1:]
    return list(chain.from_iterable(cast(list[str], attribute(document)) for attribute in attributes))


def _meta_name(meta: Element) -> str:
    return meta.attr("name") or meta.attr("property") or ""
