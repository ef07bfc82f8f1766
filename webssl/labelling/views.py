"""A session as the plain values that the browser draws."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

from webssl.labelling.explorer import Explorer
from webssl.labelling.pages import PageStore, search_terms
from webssl.labelling.session import Session, Step, Tab
from webssl.labelling.trainer import LABELS_APART
from webssl.labels.matching import describe_unmatched
from webssl.records import ParsedPage

ANCHORS_SHOWN = 12
RESULTS_SHOWN = 50
PAGES_SHOWN_A_GROUP = 5
CHANGES_SHOWN = 40
LONGEST_TEXT = 200
SENTENCE = 12  # words
WORDS_SHOWN_A_GROUP = 6
SUSPECT_FROM = 0.5  # the probability that a label is wrong


def state(session: Session, explorer: Explorer, tab: Tab) -> dict[str, Any]:
    store, ids, shares = session.store, session.pages.ids, session.round.advice.shares
    counts, unmatched = Counter(store.labels.values()), store.file.unmatched
    return {
        "page": _page(session, tab.pages[0]) if tab.pages else None,
        "upcoming": ids[tab.pages[1]] if tab.pages[1:] else None,
        "classes": [{"name": name, "count": counts[name], "share": shares.get(name)} for name in store.classes],
        "labels": {ids[url]: name for url, name in session.known_labels().items()},
        "file": store.file.path.name,
        "pages": len(ids),
        "labelled": len(store.labels),
        "skipped": len(session.skipped),
        "lost": len(store.lost()),
        "last": _step(session.pages, tab.steps[-1]) if tab.steps else None,
        "lastAction": tab.last_action,
        "training": session.trainer.busy,
        "encoded": explorer.encoded,
        "changes": sorted(session.round.changes.items())[-CHANGES_SHOWN:],
        "labelsApart": LABELS_APART,
        "warning": session.trainer.failure
        or explorer.failure
        or (describe_unmatched(unmatched) if unmatched else None),
    }


def results(pages: PageStore, query: str) -> dict[str, Any]:
    urls = pages.search(query)
    return {"total": len(urls), "pages": [_row(pages, url, search_terms(query)[0]) for url in urls[:RESULTS_SHOWN]]}


def groups(pages: PageStore, explorer: Explorer, by: str) -> dict[str, Any]:
    """Of each group, only the few typical pages that are listed can be given a label."""
    is_provisional = by == "subject" and explorer.encoded is not None
    found = explorer.groups()
    grouping = found.kinds if by == "kind" else found.subjects
    named = [(", ".join(group.words[:WORDS_SHOWN_A_GROUP]), group.urls) for group in grouping]
    named += [("Pages without text", found.without_text), ("Copies of other pages", list(found.copies))]
    sections = [_section(pages, name, urls[:PAGES_SHOWN_A_GROUP], len(urls)) for name, urls in named if urls]
    return {"sections": sections, "provisional": is_provisional}


def alike(pages: PageStore, explorer: Explorer, labels: dict[str, str], like: list[str]) -> dict[str, Any]:
    classes = {labels[url] for url in like if url in labels}
    unlike = [url for url, name in labels.items() if classes and name not in classes]
    name = f"Like {_title(pages, like[0])}" + f" and {len(like) - 1} more" * (len(like) > 1)
    return {"sections": [_section(pages, name, explorer.alike(like, unlike)[:RESULTS_SHOWN])]}


def labelled(pages: PageStore, explorer: Explorer, labels: dict[str, str], classes: list[str]) -> dict[str, Any]:
    """The suspect labels, and then the others by class."""
    audit = explorer.audit(labels)
    suspects = {each.url: each.guess for each in audit if each.score >= SUSPECT_FROM and each.guess != each.label}
    first = _section(pages, "Worth a second look", suspects, len(suspects))
    for row in first["pages"]:
        row["guess"] = suspects[row["url"]]
    others = [url for url in dict.fromkeys([*(each.url for each in audit), *labels]) if url not in suspects]
    by_class = {name: [url for url in others if labels[url] == name] for name in classes}
    sections = [first, *(_section(pages, name, urls, len(urls)) for name, urls in by_class.items())]
    return {"sections": [section for section in sections if section["pages"]]}


def _page(session: Session, url: str) -> dict[str, Any]:
    page, guess = session.pages.parsed(url), session.guess(url)
    anchors = Counter(text[:LONGEST_TEXT] for text in page.anchors)
    return {
        "id": session.pages.ids[url],
        "url": url,
        "title": page.title[:LONGEST_TEXT],
        "anchors": anchors.most_common(ANCHORS_SHOWN),
        "moreAnchors": max(0, len(anchors) - ANCHORS_SHOWN),
        "guess": guess and {"name": guess.label, "confidence": float(guess.confidence)},
    }


def _step(pages: PageStore, step: Step) -> dict[str, Any]:
    return {"label": step.label, "text": step.text + ("" if step.url is None else _title(pages, step.url))}


def _title(pages: PageStore, url: str) -> str:
    return (pages.parsed(url).title or url)[:LONGEST_TEXT]


def _section(pages: PageStore, name: str, urls: Iterable[str], size: int | None = None) -> dict[str, Any]:
    return {"name": name, "size": size, "pages": [_row(pages, url) for url in urls if url in pages.ids]}


def _row(pages: PageStore, url: str, term: str = "") -> dict[str, Any]:
    page = pages.parsed(url)
    snippet = " ".join(_snippet(page, term).split())[:LONGEST_TEXT]
    return {"id": pages.ids[url], "url": url, "title": page.title[:LONGEST_TEXT], "snippet": snippet}


def _snippet(page: ParsedPage, term: str) -> str:
    """The text around a search term, or else the description or the first paragraph: a page opens with its menus."""
    if term and (found := re.search(rf"(?<!\w){re.escape(term)}", page.text, re.IGNORECASE)):
        start = max(0, found.start() - LONGEST_TEXT // 4)
        return "…" * bool(start) + page.text[start : start + 10 * LONGEST_TEXT]
    paragraphs = (block for block in page.text.split("\f") if len(block.split(maxsplit=SENTENCE)) > SENTENCE)
    return page.description or next(paragraphs, page.text)[: 10 * LONGEST_TEXT]
