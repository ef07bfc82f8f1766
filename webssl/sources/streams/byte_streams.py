"""Byte streams: a look at how one begins, decompression, and what a damaged one raises.

The members of gzip and Zstandard are joined here: gzip's own reader gives a member's content before checking it, and
zstandard's does not notice a cut. ISA-L inflates them faster than zlib (benchmarks/readers.py).
"""

import codecs
import io
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from typing import IO, Any

from isal import isal_zlib

from webssl.sources import limits

HEAD_BYTES = 8192
BUFFER_BYTES = 1 << 16
BLOCK_BYTES = 1 << 18
GZIP, ZSTD, XZ = b"\x1f\x8b\x08", b"\x28\xb5\x2f\xfd", b"\xfd7zXZ\x00"
BZIP2 = tuple(b"BZh%d1AY&SY" % level for level in range(1, 10))
SKIPPABLE = tuple(b"%c\x2a\x4d\x18" % kind for kind in range(0x50, 0x60))  # frames of Zstandard that hold no content
DICTIONARY = SKIPPABLE[0xD]
COMPRESSED = (GZIP, ZSTD, XZ, *BZIP2, *SKIPPABLE)
GZIP_FRAMING = 16 + zlib.MAX_WBITS
PADDING = b"\0\r\n"
UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
CUT_OFF = "it is cut off"

IsEnough = Callable[[bytes], bool] | None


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
    except (zlib.error, isal_zlib.error) as error:  # type: ignore[misc]  # its stub is wrong
        raise Damage("its compressed data is corrupt") from error
    except Exception as error:
        raise Damage(getattr(error, "strerror", None) or str(error) or "its data is corrupt") from error


class Stream(io.RawIOBase):
    """Blocks of bytes as a file. A buffer round it gives every byte that came before any damage."""

    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks = filter(None, blocks)
        self._unread = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not self._unread:
            with as_damage():
                self._unread = memoryview(next(self._blocks, b""))
        size = min(len(buffer), len(self._unread))
        buffer[:size], self._unread = self._unread[:size], self._unread[size:]
        return size


def unpacked(file: Any, is_enough: IsEnough = None) -> tuple[bytes, "io.BufferedReader[Stream] | io.BytesIO"]:
    """The first bytes of a file's content, and the whole content as a stream, both free of any compression.

    They are `HEAD_BYTES` long, unless `is_enough` is content with fewer: a pipe may have no more to give for a while.
    """
    blocks = _blocks(file)
    for _ in range(limits.NESTING + 1):
        start, rest = _read_ahead(blocks, is_enough)
        head = start[:HEAD_BYTES]
        if rest is None and not head.startswith(COMPRESSED):
            return head, io.BytesIO(start)  # most files of a folder are this small
        stream = io.BufferedReader(Stream(chain([start], rest or ())), BUFFER_BYTES)
        if not head.startswith(COMPRESSED):
            return head, stream
        blocks = _decompressing(head, stream)
    raise Damage(f"it is compressed more than {limits.NESTING} times over")


def decompressed(stream: io.BufferedIOBase, new_decompressor: Callable[[], Any], step: int = 16384) -> Iterator[bytes]:
    """The content of compressed members laid end to end. It is fed in small steps, so that no block can be huge."""
    data = stream.read1(step)
    while data:
        decompressor = new_decompressor()
        yield decompressor.decompress(data)
        while not decompressor.eof:
            if not (data := stream.read1(step)):
                raise Damage(CUT_OFF)
            yield decompressor.decompress(data)
        data = decompressor.unused_data.lstrip(PADDING)
        while not data and (more := stream.read1(step)):
            data = more.lstrip(PADDING)


def _blocks(file: Any) -> Iterator[bytes]:
    return iter(partial(file.read1, BLOCK_BYTES), b"")


def _read_ahead(blocks: Iterator[bytes], is_enough: IsEnough) -> tuple[bytes, Iterator[bytes] | None]:
    """The first blocks, and the others if there may be any. Damage is put off until the bytes before it are read."""
    start = b""
    try:
        with as_damage():
            for block in blocks:
                start += block
                if len(start) >= (HEAD_BYTES if is_enough else BUFFER_BYTES):
                    return start, blocks
                if is_enough and (start.startswith(COMPRESSED) or is_enough(start)):
                    return start, blocks
    except Damage as damage:
        if not start:
            raise
        return start, _raising(damage)
    return start, None


def _raising(damage: Damage) -> Iterator[bytes]:
    yield b""
    raise damage


def _decompressing(head: bytes, stream: "io.BufferedReader[Stream]") -> Iterator[bytes]:
    if head.startswith(GZIP):
        return decompressed(stream, partial(isal_zlib.decompressobj, GZIP_FRAMING))
    if head.startswith((ZSTD, *SKIPPABLE)):
        return _zstandard(head, stream)
    if head.startswith(XZ):
        import lzma

        return _blocks(lzma.LZMAFile(stream.detach()))  # type: ignore[arg-type]  # a buffer would wait to be full

    import bz2

    return _blocks(bz2.BZ2File(stream.detach()))


def _zstandard(head: bytes, stream: "io.BufferedReader[Stream]") -> Iterator[bytes]:
    """A WARC file may begin with the dictionary that its records were compressed with, itself compressed or not."""
    import zstandard

    dictionary = None
    if head.startswith(DICTIONARY):
        size = int.from_bytes(read_exactly(stream, 8)[4:], "little")
        if size > limits.PAGE_BYTES:
            raise Damage("its dictionary is corrupt")
        data = read_exactly(stream, size)
        if data.startswith(ZSTD):
            data = zstandard.ZstdDecompressor().stream_reader(data).read(limits.PAGE_BYTES)
        dictionary = zstandard.ZstdCompressionDict(data)
    yield from decompressed(stream, zstandard.ZstdDecompressor(dictionary).decompressobj, step=1024)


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
