"""The files of a zip archive that is cut off.

zipfile needs the list of members, which stood at the end. Each member's own header is still there, and is read here.
"""

import io
import mmap
import struct
import zlib
from collections.abc import Iterator
from functools import partial
from typing import IO

from webssl.sources.streams.byte_streams import BLOCK_BYTES, CUT_OFF, Damage, Stream, decompressed
from webssl.sources.streams.folder import Entry

MEMBER, DESCRIPTOR = b"PK\x03\x04", b"PK\x07\x08"
LOCAL_HEADER = struct.Struct(
    "<6x H H 8x I 4x H H"
)  # flags, method, stored size, and the lengths of the name and the extras
STORED, DEFLATED = 0, 8
SIZE_FOLLOWS, ZIP64_SIZE = 0x08, 0xFFFFFFFF


def cut_zip_entries(path: str) -> Iterator[Entry]:
    with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        position = 0
        while 0 <= (position := data.find(MEMBER, position)) <= len(data) - LOCAL_HEADER.size:
            flags, method, size, name_size, extra_size = LOCAL_HEADER.unpack_from(data, position)
            name = data[position + LOCAL_HEADER.size : position + LOCAL_HEADER.size + name_size].decode(
                errors="replace"
            )
            start = position + LOCAL_HEADER.size + name_size + extra_size
            position = _end(data, start) if flags & SIZE_FOLLOWS or size == ZIP64_SIZE else start + size
            if not name.endswith("/") and method in (STORED, DEFLATED):
                yield Entry(name, partial(_member, data, start, position, method))


def _end(data: mmap.mmap, start: int) -> int:
    """Where a member ends whose header does not say: at the next mark, or else past the end of the file."""
    end = data.find(MEMBER, start)
    end = len(data) + 1 if end < 0 else end
    descriptor = data.find(DESCRIPTOR, start, end)
    return end if descriptor < 0 else descriptor


def _member(data: mmap.mmap, start: int, end: int, method: int) -> IO[bytes]:
    stored = io.BufferedReader(Stream(_blocks(data, start, end)))
    if method == STORED:
        return stored
    return io.BufferedReader(Stream(decompressed(stored, partial(zlib.decompressobj, -zlib.MAX_WBITS))))


def _blocks(data: mmap.mmap, start: int, end: int) -> Iterator[bytes]:
    for position in range(start, min(end, len(data)), BLOCK_BYTES):
        yield data[position : min(position + BLOCK_BYTES, end)]
    if end > len(data):
        raise Damage(CUT_OFF)
