"""Output files that appear whole or not at all."""

import os
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from webssl.errors import OutputError
from webssl.output.scratch import lock

DRAFT_PREFIX = ".webssl-"


@contextmanager
def whole_file(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Write beside `path`, and take its place only once everything is on disk."""
    target = Path(path).resolve()
    if target.exists() and not target.is_file():  # replacing a device such as /dev/null would destroy it
        raise OutputError(f"{path}: is not a regular file. Name one.")
    draft = target.with_name(_draft_name(target, os.urandom(6).hex()))
    try:
        with open(draft, "x+b") as file:
            with suppress(OSError):  # a file system may have no locks
                lock(file, wait=False)
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    except OSError as error:
        raise OutputError(f"{path}: cannot be written ({error.strerror}). Choose another place.") from error
    finally:
        if draft.exists():
            draft.unlink()


def remove_abandoned_drafts(path: Path) -> None:
    """Remove what runs that were killed outright had written towards this file."""
    target = path.resolve()
    with suppress(OSError):
        for draft in target.parent.glob(_draft_name(target, "*")):
            with suppress(OSError):
                with open(draft, "r+b") as file:
                    lock(file, wait=False)
                draft.unlink()


def _draft_name(target: Path, run: str) -> str:
    return f"{DRAFT_PREFIX}{zlib.crc32(os.fsencode(target.name)):08x}-{run}.part"


def check_writable(path: Path) -> None:
    """Refuse, before any work is done, a path that no file can be written to."""
    if path.is_dir():
        raise OutputError(f"{path}: is a folder. Name a file.")
    if not path.parent.is_dir():
        raise OutputError(f"{path}: the folder {path.parent} does not exist. Create it, or choose another place.")
