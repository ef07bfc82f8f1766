"""Typed URLs and paths to the pages they mean."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from webssl.errors import LabelsError
from webssl.output.tables import CONTROL_CODES
from webssl.urls import page_key

LINES_NAMED = 5

# The ways in which a row may fit a page, best first.
EXACT, NO_FRAGMENT, SAME_FILE, SAME_URL, END_OF_PATH, NO_WWW = range(6)
Key = tuple[int, str]


class LabelRow(NamedTuple):
    """One label and where it was given. `line` is 0 for a page in a class folder, and `file` is empty for a dict."""

    url: str
    label: str
    file: str = ""
    line: int = 0

    @property
    def place(self) -> str:
        return f"{self.file} line {self.line}" if self.line else self.file or repr(self.url)


Labels = Mapping[str, Any] | Iterable[LabelRow]


def label_rows(labels: Labels) -> list[LabelRow]:
    """The rows of a mapping or a Series, without those that are empty: None, "", NaN, NA, or -1 among names."""
    if not hasattr(labels, "items"):
        return list(labels)
    plain = ((url, label.item() if hasattr(label, "item") else label) for url, label in labels.items())
    rows = [LabelRow(url, label) for url, label in plain if _is_label(label)]
    return [row for row in rows if row.label != -1] if any(isinstance(row.label, str) for row in rows) else rows


def _is_label(value: Any) -> bool:
    return (value == value) is True and value not in (None, "")  # NaN is not itself, and pandas' NA will not say


def match_all(rows: Iterable[LabelRow], pages: Iterable[tuple[str, str | None]]) -> dict[str, str]:
    """As `match_labels`, where a row that names no page is a mistake."""
    labels, unmatched = match_labels(rows, pages)
    if unmatched:
        raise LabelsError(describe_unmatched(unmatched))
    return labels


def match_labels(
    rows: Iterable[LabelRow], pages: Iterable[tuple[str, str | None]]
) -> tuple[dict[str, str], list[LabelRow]]:
    """The label of each page that a row names, and the rows that name none. `pages` gives each page's URL and path."""
    keyed = [(row, list(row_keys(row))) for row in rows]
    fits = Fits({key for _, keys in keyed for key in keys})
    unseen = {row.url for row, _ in keyed}
    for url, path in pages:
        if not unseen:  # each row has the page with its very URL, and none can fit better
            break
        unseen.discard(url)
        fits.offer(url, path)
    found = [(fits.page_of(row, keys), row) for row, keys in keyed]
    labels = agreed_labels((url, row) for url, row in found if url is not None)
    return labels, [row for url, row in found if url is None]


def agreed_labels(labelled: Iterable[tuple[str, LabelRow]]) -> dict[str, str]:
    """Each URL's label, provided that all its rows give the same."""
    first: dict[str, LabelRow] = {}
    for url, row in labelled:
        other = first.setdefault(url, row)
        if other.label != row.label:
            raise LabelsError(
                f"{other.place} and {row.place}: {url} is labelled both {other.label!r} and {row.label!r}. Keep one."
            )
    return {url: row.label for url, row in first.items()}


def describe_unmatched(rows: list[LabelRow]) -> str:
    """One line on the rows whose page is in no source."""
    named = [f"{row.place} ({row.url})" if row.line else row.place for row in rows[:LINES_NAMED]]
    more = f" and {len(rows) - LINES_NAMED:,} more" if len(rows) > LINES_NAMED else ""
    count = "this labelled page is" if len(rows) == 1 else f"these {len(rows):,} labelled pages are"
    remedy = "Correct or remove the rows, or add the crawl; `webssl pages` lists the URLs."
    return f"{', '.join(named)}{more}: {count} in no source. {remedy}"


class Fits:
    """For each key that some row has, the two pages that fit it best: enough to tell one from several."""

    def __init__(self, wanted: set[Key]) -> None:
        self._wanted = wanted
        self._pages: defaultdict[Key, list[tuple[str, str]]] = defaultdict(list)
        self._root: str | None = None  # the deepest folder that holds every file seen

    def offer(self, url: str, path: str | None) -> None:
        file = _file_key(path or url) if path or "://" not in url else ""
        if file:
            self._root = _shared_folder(file if self._root is None else self._root, file)
        for key in self._wanted.intersection(_page_keys(url, file)):
            pages = self._pages[key]
            if all(url != other for _, other in pages):
                pages[:] = sorted([*pages, (file, url)], key=lambda page: page[0].count("/"))[:2]

    def page_of(self, row: LabelRow, keys: list[Key]) -> str | None:
        key = next((key for key in keys if key in self._pages), None)
        if key is None:
            return None
        (file, url), *others = self._pages[key]
        # A path from the top of the source means that file, though others further down end the same way.
        if others and not (key[0] == END_OF_PATH and (self._root or "").startswith(file.removesuffix(key[1]))):
            raise LabelsError(f"{row.place}: {row.url} fits both {url} and {others[0][1]}. Write the one you mean.")
        return url


def _shared_folder(path: str, file: str) -> str:
    """The deepest folder above both, with its final slash."""
    while path and not (path.endswith("/") and file.startswith(path)):
        path = path[: path.rfind("/", 0, -1) + 1]
    return path


def row_keys(row: LabelRow) -> Iterator[Key]:
    typed = row.url.strip().removeprefix("<").removesuffix(">")
    yield EXACT, row.url
    yield NO_FRAGMENT, typed.partition("#")[0]
    if "://" not in typed:
        yield SAME_FILE, _file_key(typed)
        yield SAME_FILE, _file_key(os.path.join(os.path.dirname(row.file), typed))
    key = _url_key(typed if "://" in typed else f"http://{typed.removeprefix('//')}")
    yield SAME_URL, key
    if "://" not in typed and (row.line or not row.file):  # a page in a class folder is that file and no other
        yield END_OF_PATH, _composed(typed.replace("\\", "/")).removeprefix("./").lstrip("/")
    yield NO_WWW, key.removeprefix("www.")


def _page_keys(url: str, file: str) -> Iterator[Key]:
    key = _url_key(url)
    yield from ((EXACT, url), (NO_FRAGMENT, url.strip()), (SAME_URL, key), (NO_WWW, key.removeprefix("www.")))
    if not url.isprintable():
        yield NO_FRAGMENT, CONTROL_CODES.sub("\ufffd", url).partition("#")[0]  # as our own CSV has it
    if file:
        yield SAME_FILE, file
        parts = file.split("/")
        yield from ((END_OF_PATH, "/".join(parts[start:])) for start in range(1, len(parts)))


def _url_key(url: str) -> str:
    return _composed(page_key(url))


def _file_key(path: str) -> str:
    return _composed(os.path.abspath(path.replace("\\", "/")).replace("\\", "/"))


def _composed(text: str) -> str:
    """macOS keeps an accent in a file's name apart from its letter, and nobody types it so."""
    return unicodedata.normalize("NFC", text)
