"""Temporary folders that go even where their process is killed outright: a later run removes them.

A folder holds a marker file, which stays locked for as long as its process lives.
"""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

PREFIX = "webssl-"
MARKER = ".webssl-in-use"


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    """An empty folder that only this user can read, by default among the system's temporary files."""
    remove_abandoned(parent)
    with tempfile.TemporaryDirectory(prefix=PREFIX, dir=parent) as name, open(Path(name, MARKER), "wb", 0) as marker:
        with suppress(OSError):  # a file system may have no locks
            lock(marker, wait=True)
            marker.write(b"locked")
        (folder := Path(name, "files")).mkdir()
        yield folder


def remove_abandoned(parent: Path | None = None) -> None:
    with suppress(OSError):
        for folder in (parent or Path(tempfile.gettempdir())).glob(f"{PREFIX}*"):
            with suppress(OSError):
                if _is_abandoned(folder / MARKER):
                    shutil.rmtree(folder)


def _is_abandoned(marker: Path) -> bool:
    if not marker.stat().st_size:  # it is about to be locked, or is no file of ours
        return False
    if sys.platform == "win32":
        os.unlink(marker)  # refused while it is open
    else:
        with open(marker, "r+b") as file:
            lock(file, wait=False)
    return True


def lock(file: IO[bytes], wait: bool) -> None:
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
