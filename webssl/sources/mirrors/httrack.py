"""HTTrack renames files, so their URLs come from its records: its log, and a comment in each page."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import IO, NamedTuple
from urllib.parse import unquote

from webssl.sources import limits
from webssl.sources.mirrors.mirror import Place

LOG = "hts-cache/new.txt"
OWN_FILES = re.compile(r"(^|/)(hts-cache/|hts-log\.txt$)")
OWN_INDEX = b"<!-- Mirror and index made by HTTrack"
MIRRORED_FROM = re.compile(rb"<!-- Mirrored from (\S{1,4000}) by HTTrack")
MOVED = re.compile(rb'<!-- Created by HTTrack.{0,1000}?CONTENT="0; ?URL=([^"]+)"', re.I | re.S)
STATUS, URL, FILE = 3, 7, 8  # columns of the log


class Records(NamedTuple):
    """The URL of each file that HTTrack fetched without an error, and the host folders it wrote."""

    urls: dict[Place, str]
    folders: set[str]


def log_beside(folder: str) -> Path | None:
    """The log that names the pages of a host's folder lies outside it."""
    log = Path(folder, os.pardir, LOG)
    return log if os.path.isfile(log) else None


def read_records(logs: Iterable[IO[bytes]]) -> Records:
    records = Records({}, set())
    for log in logs:
        while line := log.readline(limits.HEADER_BYTES):
            cells = line.decode(errors="replace").split("\t")
            if len(cells) > FILE and cells[STATUS] in ("200", "304"):
                _record(_with_scheme(cells[URL]), cells[FILE], records)
    return records


def commented_url(html: bytes, place: Place | None) -> str | None:
    """The URL in a page's comment. One for another host is left from a copy that this site was built from."""
    found = MIRRORED_FROM.search(html, 0, 20_000)
    url = _with_scheme(found[1].decode(errors="backslashreplace")) if found else None
    return url if url and (place is None or _host(url) == place.host) else None


def moved_to(html: bytes) -> str | None:
    """Where the stub that HTTrack writes for a redirect leads."""
    found = MOVED.search(html, 0, 4000)
    return found[1].decode(errors="backslashreplace") if found else None


def _record(url: str, file: str, records: Records) -> None:
    folder = _host(url).replace(":", "_")
    _, found, path = ("/" + unquote(file).replace("\\", "/")).rpartition(f"/{folder}/")
    if found:
        records.urls.setdefault(Place(folder, path), url)
        records.folders.add(folder)


def _with_scheme(url: str) -> str:
    return url if url.startswith(("http://", "https://", "ftp://")) else f"http://{url}"


def _host(url: str) -> str:
    return url.split("/")[2].rpartition("@")[2]
