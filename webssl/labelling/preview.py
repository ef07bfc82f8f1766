"""A crawled page made safe to look at: its text and its structure, with nothing that runs, fetches or leads away.

This is the first of three guards. The server's content security policy and the frame's sandbox are the others.
"""

from pathlib import Path

from turbohtml.clean import OnDisallowed, Policy, sanitize

from webssl.parse.html import parse_document, without_frames
from webssl.records import Page

TAGS = """
    a abbr address article aside b big blockquote br button caption center cite code dd del dir div dl dt em fieldset
    figcaption figure footer h1 h2 h3 h4 h5 h6 header hr i img input ins kbd label legend li main mark menu nav ol
    option p pre q s samp section select small span strike strong sub summary sup table tbody td textarea tfoot th
    thead tr tt u ul
"""
# None of these holds a URL or a style. A page's own styles go because half of them are in files that we lack,
# and the other half then hide its text.
ATTRIBUTES = "align alt border colspan dir lang placeholder role rowspan start type valign value"
SPANS = frozenset(map(str, range(1, 13)))  # a few cells that each span thousands would freeze the browser
NOT_SHOWN = "script,style,template,title,iframe,noembed,svg,video,audio"
POLICY = Policy(
    tags=frozenset(TAGS.split()),
    attributes={"*": frozenset(ATTRIBUTES.split())},
    on_disallowed_tag=OnDisallowed.STRIP,
)
STYLE = (Path(__file__).parent / "static" / "preview.css").read_text("utf-8")
MOST_CHARACTERS = 300_000  # many screens, and still quick to lay out


def preview(page: Page) -> bytes:
    """The page as an HTML document in UTF-8."""
    document = without_frames(parse_document(page)).remove(NOT_SHOWN)
    for element in document.select("[colspan],[rowspan]"):
        for name in ("colspan", "rowspan"):
            if element.attr(name) not in SPANS:
                element.attrs.pop(name, None)
    body = sanitize(document, POLICY)
    if len(body) > MOST_CHARACTERS:
        body = _notice("This page is long: only its start is shown.") + body[:MOST_CHARACTERS]
    elif not document.text.strip():
        body = _notice("This page has no text of its own. It may rely on scripts, frames or images.") + body
    return f'<!doctype html><meta charset="utf-8"><style>{STYLE}</style>{body}'.encode(errors="replace")


def _notice(text: str) -> str:
    return f'<p class="notice">{text}</p>'
