"""Writing to a file that other programs write to as well, and that take no lock."""

import os
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from webssl.errors import LabelsError
from webssl.output.files import whole_file

OLD_VERSIONS_WATCHED = 50  # each takes a file descriptor


def version_of(path: Path) -> tuple[int, ...]:
    """Something that differs after every change to a file. It is empty for a missing one."""
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


class SharedFile:
    """New rows are appended in place. Any other change replaces the file whole, so that no crash leaves half of it.

    A script that opened the file before it was replaced goes on appending to the old version, which has no name
    any more. So old versions are kept open, and such stray rows are moved over.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._old: deque[BinaryIO] = deque()

    def read(self) -> bytes:
        with self._explained():
            return self.path.read_bytes()

    def append(self, content: bytes) -> None:
        with self._explained(), open(self.path, "ab", buffering=0) as file:
            if (written := file.write(content)) < len(content):
                file.truncate(file.tell() - written)  # half a row could be read as another class
                raise OSError(0, "the disk is full")
            os.fsync(file.fileno())

    def replace(self, content: bytes, version: tuple[int, ...] | None) -> bool:
        """Returns False, and changes nothing, if the file is no longer of that version."""
        try:
            with self._explained(), whole_file(self.path) as draft:
                draft.write(content)
                draft.flush()
                os.fsync(draft.fileno())  # the slow part comes before the last look at the file
                self._watch(version)
        except _Changed:
            return False
        return True

    def has_strays(self) -> bool:
        return any(os.fstat(old.fileno()).st_size > old.tell() for old in self._old)

    def rescue_strays(self) -> None:
        for old in self._old:
            start = old.tell()
            rows = b"".join(old.read().rpartition(b"\n")[:2])
            old.seek(start + len(rows))
            if rows:
                self.append(rows)

    def _watch(self, version: tuple[int, ...] | None) -> None:
        old = open(self.path, "r+b", buffering=0)  # noqa: SIM115  (for writing, to respect a read-only file)
        old.seek(0, os.SEEK_END)
        if version_of(self.path) != version:
            old.close()
            raise _Changed
        self._old.append(old)
        # Windows replaces no file that is open, so it has no strays. Nobody appends to a workbook.
        has_no_strays = os.name == "nt" or self.path.suffix.lower() == ".xlsx"
        if has_no_strays or len(self._old) > OLD_VERSIONS_WATCHED:
            self._old.popleft().close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            remedy = "Close it in other programs, and check that you may write to it."
            raise LabelsError(f"{self.path}: cannot be saved ({error.strerror}). {remedy}") from error


class _Changed(Exception):
    pass
