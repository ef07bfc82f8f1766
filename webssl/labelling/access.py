"""Who gets in: whoever has the token, as in Jupyter. Token and port outlast a restart, so an open tab carries on."""

import hashlib
import html
import json
import os
import secrets
import socket
import tempfile
import webbrowser
from contextlib import suppress
from pathlib import Path

from platformdirs import user_state_path

from webssl.errors import WebsslError

LOOPBACK = "127.0.0.1"
TOKEN_BYTES = 24


class Access:
    """The socket and the token for one labels file.

    Parameters
    ----------
    port
        0 means the last run's, or any other if that is taken.
    """

    def __init__(self, labels: Path, port: int) -> None:
        name = hashlib.sha256(os.fsencode(labels.resolve())).hexdigest()[:16]
        self._record = user_state_path("webssl") / "labelling" / f"{name}.json"  # not the cache, which may be shared
        self.token, last_port = self._remembered()
        try:
            self.socket = socket.create_server((LOOPBACK, port or last_port))
        except OSError as error:
            if port:
                cause = os.strerror(error.errno or 0)
                raise WebsslError(
                    f"--port {port}: cannot be used ({cause}). Choose another, or leave it out."
                ) from error
            # Whoever has the port now may have been sent the token by an open tab.
            self.socket, self.token = socket.create_server((LOOPBACK, 0)), secrets.token_hex(TOKEN_BYTES)
        else:
            with suppress(OSError):  # then the token is for this run only
                _write_privately(self._record, json.dumps([self.token, self.port]))

    @property
    def port(self) -> int:
        return self.socket.getsockname()[1]

    @property
    def address(self) -> str:
        return f"http://{LOOPBACK}:{self.port}/?token={self.token}"

    def open_browser(self) -> None:
        """Through a private file, because every user of the machine can read a browser's command line."""
        link, page = html.escape(self.address), self._record.with_suffix(".html")
        with suppress(OSError):  # the address has been printed
            _write_privately(
                page, f'<meta http-equiv="refresh" content="0;url={link}"><a href="{link}">webssl label</a>'
            )
            webbrowser.open(page.as_uri())

    def close(self) -> None:
        self.socket.close()

    def _remembered(self) -> tuple[str, int]:
        with suppress(OSError, ValueError):
            token, port = json.loads(self._record.read_text())
            return token, port
        return secrets.token_hex(TOKEN_BYTES), 0


def _write_privately(path: Path, text: str) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as draft:  # readable by its owner alone
        draft.write(text)
    os.replace(draft.name, path)
