"""Normalised URLs. They serve only to match links and typed labels to pages, and are never shown."""

import os
from pathlib import Path
from urllib.parse import unquote

from ada_url import join_url, normalize_url

SCHEMES = ("http://", "https://", "ftp://", "file://")
INDEX_FILES = ("/index.html", "/index.htm", "/index.php")


def absolute_url(name: str) -> str:
    """The URL that a page's links are resolved against. A name that is no URL is taken for a file's path."""
    try:
        if "://" in name:
            return normalize_url(name)
    except ValueError:
        pass
    return Path(os.path.abspath(name.encode(errors="replace").decode())).as_uri()


def page_key(name: str) -> str:
    """What all the spellings of a page's URL have in common."""
    return _key(absolute_url(name))


def link_key(base: str, href: str) -> str | None:
    """The key of the page that a link leads to, or None if it leads to no page."""
    try:
        url = join_url(base, href)
    except ValueError:
        return None
    return _key(url) if url.startswith(SCHEMES) else None


def _key(url: str) -> str:
    # The scheme goes: sites answer on both, and a mirror folder does not record which was used.
    path, _, query = url.partition("#")[0].partition("://")[2].partition("?")
    if path.endswith(INDEX_FILES):
        path = path.rpartition("/")[0]
    return unquote(path.rstrip("/") + (query and f"?{query}"), errors="backslashreplace")
