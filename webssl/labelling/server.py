"""The web server of the labelling page. It answers its user's browser, and only on behalf of its own page."""

import secrets
import sys
from pathlib import Path
from typing import Any

from flask import Flask, Response, abort, request, send_from_directory
from werkzeug.exceptions import HTTPException
from werkzeug.serving import WSGIRequestHandler, make_server

from webssl.errors import WebsslError
from webssl.labelling import views
from webssl.labelling.access import LOOPBACK, Access
from webssl.labelling.explorer import Explorer
from webssl.labelling.preview import preview
from webssl.labelling.session import Session, Step, Tab

STATIC = Path(__file__).parent / "static"
TYPES = {".css": "text/css", ".html": "text/html", ".js": "text/javascript"}  # the system's own table may be wrong
NOTHING = "default-src 'none'; base-uri 'none'; form-action 'none'"
OUR_POLICY = (
    f"{NOTHING}; script-src 'self'; style-src 'self'; img-src data:; connect-src 'self'; frame-src 'self'; "
    "frame-ancestors 'none'"
)
PREVIEW_POLICY = f"{NOTHING}; style-src 'unsafe-inline'; frame-ancestors 'self'; sandbox allow-same-origin"
HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
}
SWITCH_INTERVAL = 0.0005  # seconds. A request waits so long for the training thread after each of its system calls
NO_TOKEN = "This address lacks the right token. Open the whole address that webssl label printed."
NO_SUCH = "That page or class is no longer there."


def serve(session: Session, explorer: Explorer, access: Access) -> None:
    """Answer requests until Ctrl-C."""
    sys.setswitchinterval(SWITCH_INTERVAL)
    app, socket = create_app(session, explorer, access.token), access.socket.fileno()
    make_server(LOOPBACK, access.port, app, threaded=True, request_handler=_Quiet, fd=socket).serve_forever()


def create_app(session: Session, explorer: Explorer, token: str) -> Flask:
    app, run = Flask(__name__, static_folder=None), secrets.token_hex(4)
    # Another host name means that some site has pointed its own name at this machine.
    app.config.update(TRUSTED_HOSTS=[LOOPBACK, "localhost"], MAX_CONTENT_LENGTH=1_000_000)
    app.before_request(lambda: _refuse_strangers(token))
    app.after_request(_protect)
    app.register_error_handler(WebsslError, lambda error: ({"error": str(error)}, 409))
    app.register_error_handler(HTTPException, lambda error: ({"error": error.description}, error.code))

    def this_tab() -> Tab:
        return session.tab(request.args.get("tab", ""), request.args.get("showing"))

    def url_of(id: int) -> str:
        return session.pages.urls[id] if 0 <= id < len(session.pages.urls) else abort(404)

    @app.get("/", endpoint="index", defaults={"name": "index.html"})
    @app.get("/static/<name>")
    def static(name: str) -> Response:
        return send_from_directory(STATIC, name, mimetype=TYPES.get(Path(name).suffix))

    @app.get("/pages/<int:id>")
    def page(id: int) -> Response:
        url = url_of(id)
        document = preview(session.pages.raw(url), session.pages.parsed(url))
        return Response(document, headers={"Content-Security-Policy": PREVIEW_POLICY})

    @app.get("/search")
    def search() -> dict[str, Any]:
        return views.results(session.pages, request.args.get("q", ""))

    @app.get("/lists/<any(kind, subject):by>")
    def groups(by: str) -> dict[str, Any]:
        return views.groups(session.pages, explorer, by)

    @app.get("/lists/labelled")
    def labelled() -> dict[str, Any]:
        with session.lock:
            labels, classes = session.known_labels(), list(session.store.classes)
        return views.labelled(session.pages, explorer, labels, classes)

    @app.get("/lists/like")
    def alike() -> dict[str, Any]:
        with session.lock:
            labels = session.known_labels()
        like = [url_of(id) for id in request.args.getlist("id", int)] or abort(404)
        return views.alike(session.pages, explorer, labels, like)

    @app.get("/state")
    def state() -> dict[str, Any]:
        with session.lock:
            problem = None
            try:
                session.refresh()
            except WebsslError as error:  # a mistake made in an editor, which may be put right there
                problem = str(error)
            return views.state(session, explorer, this_tab()) | {"run": run, "problem": problem}

    @app.post("/actions/<action>")
    def act(action: str) -> dict[str, Any]:
        fields = request.get_json()  # a form on another site cannot send JSON
        with session.lock, session.acting():
            _perform(session, tab := this_tab(), action, fields)
            tab.last_action = request.args.get("action")
            return views.state(session, explorer, this_tab()) | {"run": run, "problem": None}

    return app


def _perform(session: Session, tab: Tab, action: str, fields: Any) -> None:
    """Pages and classes come by URL and name, so a tab left open from an earlier run cannot label the wrong one."""
    pages, store = session.pages.ids, session.store
    classes = list(filter(None, store.classes))
    match action, fields:
        case "label", {"pages": dict(seen), "name": str(name)} if name in [*classes, ""] and _all_in(seen, pages):
            session.label(tab, seen, name)
        case "skip", {"url": str(url)} if url in pages:
            session.skip(tab, url)
        case "add", {"name": str(name)}:
            session.do(tab, Step(store.adding(name), f"Added the class {name}"))
        case "rename", {"old": str(old), "name": str(name)} if old in classes:
            change = store.renaming(old, name)
            is_merge = (old, "") in change.classes.values()
            session.do(tab, Step(change, f"Merged {old} into {name}" if is_merge else f"Renamed {old} to {name}"))
        case "remove", {"name": str(name)} if name in classes:
            session.do(tab, Step(store.removing(name), f"Removed the class {name}"))
        case "restore", _:
            session.do(tab, Step(store.labelling(store.lost()), "Put the labels back"))
        case "forget", _:
            store.forget_lost()
        case "undo", _:
            session.undo(tab)
        case "revisit", _:
            session.revisit_skipped()
        case "show", _:
            pass
        case _:
            abort(400, NO_SUCH)
    match fields:  # any action may name the page to show after it
        case {"show": str() | None as wanted}:
            tab.opened = wanted if wanted in pages else None


def _all_in(seen: dict[str, str], pages: dict[str, int]) -> bool:
    return bool(seen) and seen.keys() <= pages.keys()


def _refuse_strangers(token: str) -> Response | None:
    ours = f"http://{request.host}"
    is_ours = request.headers.get("Sec-Fetch-Site", "none") in ("none", "same-origin")
    # A link may lead to the page itself: it needs the token, and says nothing of the crawl.
    if (not is_ours and request.endpoint != "index") or request.headers.get("Origin", ours) != ours:
        abort(403, "Requests from other sites are refused.")
    if request.endpoint == "static" or secrets.compare_digest(request.args.get("token", "").encode(), token.encode()):
        return None
    return Response(NO_TOKEN, 403, mimetype="text/plain") if request.endpoint == "index" else abort(403, NO_TOKEN)


def _protect(response: Response) -> Response:
    response.headers.update(HEADERS)
    response.headers.setdefault("Content-Security-Policy", OUR_POLICY)
    return response


class _Quiet(WSGIRequestHandler):
    disable_nagle_algorithm = True  # or a short answer may be held back for 40 ms

    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        """The terminal gets no line for each request."""
