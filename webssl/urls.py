"""Normalised URLs. They serve only to match links and typed labels to pages, and are never shown.

Ada parses them, but for the plain ones: most links are, and a call for each was the largest cost of reading a crawl.
"""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote

from ada_url import join_url, normalize_url

SCHEMES = ("http://", "https://", "ftp://", "file://")
OTHER_SCHEMES = ("mailto:", "javascript:", "tel:")
INDEX_FILES = ("/index.html", "/index.htm", "/index.php")

# An address so plain that the URL standard leaves it as it is, and in which nothing needs decoding.
_HOST = r"(?:https?|ftp)://([a-z][a-z0-9.-]*+(?::[1-9][0-9]{3}|))(?![^/#])"  # no IP address, and no default port
_PATH = r"([A-Za-z0-9_~+,/-]*+(?:(?<=[^/])\.[A-Za-z0-9_~+,/-]*+)*+)"  # no part starts with a dot
PLAIN_URL = re.compile(rf"(?:{_HOST}|(?!//)){_PATH}(?:#.*|)")


def absolute_url(name: str) -> str:
    """The URL that a page's links are resolved against. A name that is no URL is taken for a file's path."""
    if (plain := PLAIN_URL.fullmatch(name)) and plain[1] and plain[2]:
        return name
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


def link_keys(base: str, hrefs: Iterable[str]) -> list[str | None]:
    """The `link_key` of each."""
    plain_base = PLAIN_URL.fullmatch(base)
    own_host, own_path = plain_base.groups() if plain_base else (None, "")
    folder = f"{own_host}{own_path.rpartition('/')[0]}/"
    keys: list[str | None] = []
    for href in hrefs:
        plain = PLAIN_URL.fullmatch(href)
        host, path = plain.groups() if plain else (None, "")
        if host:
            keys.append(_without_index(host + path))
        elif plain and own_host:
            path = path or own_path or "/"
            keys.append(_without_index(own_host + path if path[0] == "/" else folder + path))
        else:
            keys.append(None if href.startswith(OTHER_SCHEMES) else link_key(base, href))
    return keys


def _key(url: str) -> str:
    # The scheme goes: sites answer on both, and a mirror folder does not record which was used.
    path, _, query = url.partition("#")[0].partition("://")[2].partition("?")
    key = f"{_without_index(path)}?{query}" if query else _without_index(path)
    return unquote(key, errors="backslashreplace") if "%" in key else key


def _without_index(path: str) -> str:
    return (path.rpartition("/")[0] if path.endswith(INDEX_FILES) else path).rstrip("/")
