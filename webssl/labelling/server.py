"""The web server of the labelling page. It answers this machine's browser, and only on behalf of its own page."""

import os
import socket
from typing import Any

from flask import Flask, Response, abort, request
from werkzeug.exceptions import HTTPException
from werkzeug.serving import WSGIRequestHandler, make_server

from webssl.errors import WebsslError
from webssl.labelling import views
from webssl.labelling.preview import preview
from webssl.labelling.session import Session

LOOPBACK = "127.0.0.1"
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


def listen(port: int) -> socket.socket:
    """Claim a port, or any free one for 0."""
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise WebsslError(f"--port {port}: cannot be used ({cause}). Choose another, or leave it out.") from error


def serve(session: Session, listener: socket.socket) -> None:
    """Answer requests until Ctrl-C."""
    app, port = create_app(session), listener.getsockname()[1]
    make_server(LOOPBACK, port, app, threaded=True, request_handler=_Quiet, fd=listener.fileno()).serve_forever()


def create_app(session: Session) -> Flask:
    app = Flask(__name__)
    # Another host name means that some site has pointed its own name at this machine.
    app.config.update(TRUSTED_HOSTS=[LOOPBACK, "localhost"], MAX_CONTENT_LENGTH=100_000)
    app.before_request(_refuse_other_sites)
    app.after_request(_protect)
    app.register_error_handler(WebsslError, lambda error: ({"error": str(error)}, 409))
    app.register_error_handler(HTTPException, lambda error: ({"error": error.description}, error.code))

    @app.get("/")
    def index() -> Response:
        return app.send_static_file("index.html")

    @app.get("/pages/<int:id>")
    def page(id: int) -> Response:
        if id >= len(session.library.urls):
            abort(404)
        return Response(preview(session.library.page(id)), headers={"Content-Security-Policy": PREVIEW_POLICY})

    @app.get("/search")
    def search() -> dict[str, Any]:
        return views.results(session, request.args.get("q", ""))

    @app.get("/state")
    def state() -> dict[str, Any]:
        with session.lock:
            try:
                session.refresh()
            except WebsslError as error:  # a mistake made in an editor, which may be put right there
                return views.state(session) | {"warning": str(error)}
            return views.state(session)

    @app.post("/actions/<action>")
    def act(action: str) -> dict[str, Any]:
        fields = request.get_json()  # a form on another site cannot send JSON
        with session.lock:
            session.refresh()
            _perform(session, action, fields)
            return views.state(session)

    return app


def _perform(session: Session, action: str, fields: Any) -> None:
    """Pages and classes come by URL and name, so a tab left open from an earlier run cannot label the wrong one."""
    pages, classes = session.library.ids, session.classes
    match action, fields:
        case "label", {"url": str(url), "name": str(name)} if url in pages and name in classes:
            session.label(url, classes.index(name))
        case "skip", {"url": str(url)} if url in pages:
            session.skip(url)
        case "show", {"url": str(url)} if url in pages:
            session.show(url)
        case "add", {"name": str(name)}:
            session.add_class(name)
        case "rename", {"old": str(old), "name": str(name)} if old in classes:
            session.rename_class(classes.index(old), name)
        case "undo", _:
            session.undo()
        case "revisit", _:
            session.revisit_skipped()
        case _:
            abort(400, "There is no such page, class or action. Reload this page.")


def _refuse_other_sites() -> None:
    ours = f"http://{request.host}"
    is_ours = request.headers.get("Sec-Fetch-Site", "none") in ("none", "same-origin")
    if not is_ours or request.headers.get("Origin", ours) != ours:
        abort(403, "Requests from other sites are refused. Paste the address into the address bar.")


def _protect(response: Response) -> Response:
    response.headers.update(HEADERS)
    response.headers.setdefault("Content-Security-Policy", OUR_POLICY)
    return response


class _Quiet(WSGIRequestHandler):
    disable_nagle_algorithm = True  # or a short answer may be held back for 40 ms

    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        """The terminal gets no line for each request."""
