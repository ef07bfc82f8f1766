"""The files of a tar archive, read in one pass. Nothing is unpacked.

tarfile reads the headers. Its own stream mode is slow to skip and takes a cut for the archive's end, so it gets ours.
"""

import tarfile
from collections.abc import Iterator
from functools import partial
from typing import IO, Any

from webssl.records import SkipLog
from webssl.sources import limits
from webssl.sources.streams.byte_streams import BLOCK_BYTES, Damage, as_damage, discard, read_exactly, unpacked
from webssl.sources.streams.folder import Entry


class _Forward:
    """A stream as tarfile wants it."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self._position = 0
        self.last_read = b""

    def tell(self) -> int:
        return self._position

    def seekable(self) -> bool:
        return False

    def seek(self, position: int) -> None:
        if position < self._position:
            raise Damage("a member's header is corrupt")
        discard(self._stream, position - self._position)
        self._position = position

    def read(self, size: int) -> bytes:
        if not 0 <= size <= max(limits.HEADER_BYTES, BLOCK_BYTES):
            raise Damage("a member's header is corrupt")
        self.last_read = read_exactly(self._stream, size)
        self._position += size
        return self.last_read

    def read1(self, size: int) -> bytes:
        return self.read(min(size, BLOCK_BYTES))


class _Member:
    """The next `size` bytes of the archive."""

    def __init__(self, archive: _Forward, size: int) -> None:
        self._archive = archive
        self._left = size

    def read1(self, size: int) -> bytes:
        data = self._archive.read1(min(size, self._left))
        self._left -= len(data)
        return data

    def close(self) -> None:
        pass


def tar_entries(path: str, log: SkipLog) -> Iterator[Entry]:
    """Each entry can be read only until the next is asked for."""
    with as_damage(), open(path, "rb") as file:
        stream: Any = _Forward(unpacked(file)[1])
        archive = tarfile.TarFile(fileobj=stream)
        while member := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]  # tarfile would keep every header it has met
            if member.isreg() and not member.issparse():
                yield Entry(member.name, partial(_Member, stream, member.size))  # type: ignore[arg-type]
            elif not member.isdir():
                log.skip("links and special files in an archive", member.name)
        if stream.last_read.strip(b"\0"):
            raise Damage("a member's header is corrupt")
