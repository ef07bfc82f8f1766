"""A session as the plain values that the browser draws."""

from collections import Counter
from typing import Any

from webssl.labelling.coach import LABELS_APART
from webssl.labelling.session import Session
from webssl.labels.matching import describe_unmatched

ANCHORS_SHOWN = 12
RESULTS_SHOWN = 50
CHANGES_SHOWN = 40
LONGEST_TEXT = 200


def state(session: Session) -> dict[str, Any]:
    counts, upcoming, unmatched = Counter(session.labels.values()), session.upcoming(), session.file.unmatched
    return {
        "page": None if session.current is None else _page(session, session.current),
        "upcoming": None if upcoming is None else session.library.ids[upcoming],
        "classes": [
            {"name": name, "count": counts[place], "share": session.lesson.shares.get(place)}
            for place, name in enumerate(session.classes)
        ],
        "file": session.file.path.name,
        "pages": len(session.library.urls),
        "labelled": len(session.labels),
        "skipped": len(session.skipped),
        "last": _last_step(session),
        "training": session.coach.busy,
        "changes": sorted(session.lesson.changes.items())[-CHANGES_SHOWN:],
        "labelsApart": LABELS_APART,
        "warning": session.coach.failure or (describe_unmatched(unmatched) if unmatched else None),
    }


def results(session: Session, query: str) -> dict[str, Any]:
    ids = session.library.search(query)
    return {"total": len(ids), "pages": [_result(session, id, query) for id in ids[:RESULTS_SHOWN]]}


def _page(session: Session, url: str) -> dict[str, Any]:
    id = session.library.ids[url]
    page = session.library.parsed(id)
    anchors = Counter(text[:LONGEST_TEXT] for text in page.anchors)
    return {
        "id": id,
        "url": url,
        "title": page.title[:LONGEST_TEXT],
        "anchors": anchors.most_common(ANCHORS_SHOWN),
        "moreAnchors": max(0, len(anchors) - ANCHORS_SHOWN),
        "label": session.labels.get(url),
        "guess": session.lesson.guesses.get(url),
    }


def _last_step(session: Session) -> dict[str, Any] | None:
    if not session.steps:
        return None
    url, _, after = session.steps[-1]
    return {"title": session.library.parsed(session.library.ids[url]).title[:LONGEST_TEXT] or url, "label": after}


def _result(session: Session, id: int, query: str) -> dict[str, Any]:
    page = session.library.parsed(id)
    text = " ".join(page.text.split())
    start = max(0, text.lower().find(query.lower().split()[0]) - LONGEST_TEXT // 4)
    return {
        "id": id,
        "url": page.url,
        "title": page.title[:LONGEST_TEXT],
        "snippet": "…" * bool(start) + text[start : start + LONGEST_TEXT],
        "label": session.labels.get(page.url),
    }
