"""Parsed crawls kept between commands, so that suggest, label and train parse one crawl once."""

import hashlib
import json
import os
import shutil
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import turbohtml

import webssl
from webssl.crawl.crawl import Crawl
from webssl.crawl.disk import CrawlOnDisk
from webssl.crawl.opening import open_sources
from webssl.crawl.sources import Source, check_sources, source_files
from webssl.output.cache import cache_folder
from webssl.output.progress import Advance
from webssl.output.scratch import MARKER, remove_abandoned
from webssl.records import SkipLog

CRAWLS_KEPT = 3
SECONDS_IN_USE = 3600  # a crawl opened more lately than this may still be open in another process


@contextmanager
def open_cached(sources: Sequence[Source], log: SkipLog, jobs: int | None, advance: Advance) -> Iterator[Crawl]:
    """Like `open_sources`, but the result is kept, and used again for as long as no file of the sources changes."""
    check_sources(sources)
    root, name = _root(), _fingerprint(sources)
    remove_abandoned()
    remove_abandoned(root)
    if root and name and (kept := _kept_log(root / name)):
        log.merge(kept)
        yield CrawlOnDisk(root / name, jobs)
        return
    with open_sources(sources, log, jobs, advance, parent=root) as crawl:
        if root and name and name == _fingerprint(sources):  # nothing changed while it was read
            _keep(crawl, log, root / name)
            _forget_old_crawls(root)
        yield crawl


def _root() -> Path | None:
    root = cache_folder() / "parsed"
    with suppress(OSError):
        root.mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds the text of the user's pages
    return root if os.access(root, os.W_OK) else None


def _fingerprint(sources: Sequence[Source]) -> str | None:
    """Changes with any file of the sources or of webssl. None for a pipe."""
    digest = hashlib.sha256(ascii((sys.version, turbohtml.__version__, list(map(str, sources)))).encode())
    for files in [sorted(Path(webssl.__file__).parent.rglob("*.py")), *map(source_files, sources)]:
        if files is None:
            return None
        for file in files:
            with suppress(OSError):
                # The change time also moves when a tool sets the modification time back.
                status = file.stat()
                state = (str(file.absolute()), status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
                digest.update(ascii(state).encode())
    return digest.hexdigest()[:32]


def _keep(crawl: CrawlOnDisk, log: SkipLog, place: Path) -> None:
    record = {"log": vars(log), "sizes": _sizes(crawl.folder)}
    (crawl.folder / "record.json").write_text(json.dumps(record))
    with suppress(OSError):  # another process got there first
        crawl.folder = crawl.folder.rename(place)


def _kept_log(place: Path) -> SkipLog | None:
    """What was skipped when this crawl was parsed, or None if it is not here whole."""
    with suppress(OSError, ValueError):
        record = json.loads((place / "record.json").read_text())
        if record["sizes"] == _sizes(place):
            place.touch()
            return SkipLog(**record["log"])
    shutil.rmtree(place, ignore_errors=True)
    return None


def _sizes(folder: Path) -> dict[str, int]:
    return {file.name: file.stat().st_size for file in folder.iterdir() if file.name != "record.json"}


def _forget_old_crawls(root: Path) -> None:
    with suppress(OSError):
        kept = (folder for folder in root.iterdir() if not (folder / MARKER).exists())
        newest_first = sorted(((folder.stat().st_mtime, folder) for folder in kept), reverse=True)
        for used, folder in newest_first[CRAWLS_KEPT:]:
            if time.time() - used > SECONDS_IN_USE:
                shutil.rmtree(folder)
