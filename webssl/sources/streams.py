"""Byte streams: a look at how one begins, decompression, and what a damaged one raises."""

import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from webssl.sources import limits

HEAD_BYTES = 8192
BLOCK_BYTES = 1 << 18
GZIP, ZSTD, XZ = b"\x1f\x8b\x08", b"\x28\xb5\x2f\xfd", b"\xfd7zXZ\x00"
BZIP2 = tuple(b"BZh%d1AY&SY" % level for level in range(1, 10))
COMPRESSED = (GZIP, ZSTD, XZ, *BZIP2)
CUT_OFF = "it is cut off"


class Damage(Exception):
    """A file cannot be read any further. The message says why."""


@contextmanager
def as_damage() -> Iterator[None]:
    """Give one name to all that a decompressor or an archive library raises on bad bytes, which none of them lists."""
    try:
        yield
    except (Damage, MemoryError):
        raise
    except EOFError as error:
        raise Damage(CUT_OFF) from error
    except zlib.error as error:
        raise Damage("its compressed data is corrupt") from error
    except Exception as error:
        raise Damage(getattr(error, "strerror", None) or str(error) or "its data is corrupt") from error


class _Replay(io.RawIOBase):
    """A stream whose head is read at once, and given again. Damage is raised only after every byte before it."""

    def __init__(self, file: Any) -> None:
        self._file = file
        self._damage: Damage | None = None
        self.head = b""
        while len(self.head) < HEAD_BYTES and (more := self._next(HEAD_BYTES - len(self.head))):
            self.head += more
        self._unread = self.head

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data, self._unread = self._unread[: len(buffer)], self._unread[len(buffer) :]
        data = data or self._next(len(buffer))
        if not data and self._damage:
            raise self._damage
        buffer[: len(data)] = data
        return len(data)

    def _next(self, size: int) -> bytes:
        try:
            with as_damage():
                return b"" if self._damage else self._file.read1(size)
        except Damage as damage:
            self._damage = damage
            return b""


def unpacked(file: IO[bytes]) -> tuple[bytes, IO[bytes]]:
    """The first bytes of a file's content, and the whole content as a stream, both free of any compression."""
    for _ in range(limits.NESTING + 1):
        replay = _Replay(file)
        stream = io.BufferedReader(replay, BLOCK_BYTES)
        if not replay.head:
            stream.peek()  # raises if it is damage, and not an empty file, that left nothing
        if not replay.head.startswith(COMPRESSED):
            return replay.head, stream
        file = _decompressing(replay.head, stream)
    raise Damage(f"it is compressed more than {limits.NESTING} times over")


def _decompressing(head: bytes, stream: IO[bytes]) -> Any:
    if head.startswith(GZIP):
        import gzip

        return gzip.open(stream)
    if head.startswith(ZSTD):
        import zstandard

        return zstandard.ZstdDecompressor().stream_reader(stream, read_across_frames=True)
    if head.startswith(XZ):
        import lzma

        return lzma.open(stream)

    import bz2

    return bz2.open(stream)


def read_up_to(stream: IO[bytes], size: int) -> bytes:
    """At most `size` bytes. Unlike `read`, it reserves no memory for bytes that are not there."""
    blocks = []
    while size and (block := stream.read(min(size, BLOCK_BYTES))):
        blocks.append(block)
        size -= len(block)
    return b"".join(blocks)


def read_exactly(stream: IO[bytes], size: int) -> bytes:
    data = stream.read(size)
    if len(data) < size:
        raise Damage(CUT_OFF)
    return data


def discard(stream: IO[bytes], size: int) -> None:
    for start in range(0, size, BLOCK_BYTES):
        read_exactly(stream, min(BLOCK_BYTES, size - start))


def as_text(data: bytes) -> tuple[str, str]:
    """A file that an editor or a spreadsheet saved, as text, and the name of its encoding."""
    from bs4.dammit import UnicodeDammit

    decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    return decoded.unicode_markup or "", decoded.original_encoding or "utf-8"
