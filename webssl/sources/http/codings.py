"""An HTTP body freed of chunks and compression. Headers lie about both, so the body has the last word.

warcio's decoder leaves a `zstd` body, and one that is `Chunked` with a capital, as they are.
"""

import io
import re
import zlib
from contextlib import suppress

from webssl.sources import limits
from webssl.sources.http.sniffing import looks_like_html
from webssl.sources.streams.byte_streams import BLOCK_BYTES, COMPRESSED, HEAD_BYTES, Damage, as_damage, unpacked

CHUNK_SIZE = re.compile(rb"(?:\r?\n)?([0-9a-fA-F]{1,16})[ \t]*(?:;[^\r\n]*)?\r?\n")
CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x1a]")


def decoded_body(body: bytes, codings: str) -> bytes:
    """Undo the `codings` that the headers list. A result past the page limit is cut just past it."""
    names = re.findall(r"[\w-]+", codings.lower())
    if "chunked" in names or body.endswith(b"\r\n0\r\n\r\n"):
        body = _without_chunks(body)
    compressions = [name for name in names if name in ("gzip", "x-gzip", "zstd", "br", "deflate")]
    for name in reversed(compressions[-limits.NESTING :] or ["identity"]):
        body = _decompressed(body, name)
    return body


def _without_chunks(body: bytes) -> bytes:
    chunks, position = io.BytesIO(), 0
    while found := CHUNK_SIZE.match(body, position):
        size = int(found[1], 16)
        if not size:
            return chunks.getvalue()
        position = min(found.end() + size, len(body))
        chunks.write(body[found.end() : position])
    return chunks.getvalue() + body[position:]


def _decompressed(body: bytes, name: str) -> bytes:
    if body.startswith(COMPRESSED):
        return _unpacked(body)
    head = body[:HEAD_BYTES]
    if name == "identity" or (looks_like_html(head) and not CONTROL_BYTE.search(head[:16])):
        return body
    for decompress in (_brotli, _zlib, _raw_deflate) if name == "br" else (_zlib, _raw_deflate, _brotli):
        try:
            with as_damage():
                return decompress(body) or body
        except Damage:
            continue
    if CONTROL_BYTE.search(head) and not looks_like_html(head):
        raise Damage("its body is corrupt")
    return body


def _unpacked(body: bytes) -> bytes:
    """Crawlers cut long bodies short and servers add bytes after the end, so what was decoded before a fault counts."""
    content = io.BytesIO()
    _, stream = unpacked(io.BytesIO(body))
    with suppress(Damage):
        while content.tell() <= limits.PAGE_BYTES and (block := stream.read1(BLOCK_BYTES)):
            content.write(block)
    return content.getvalue()


def _zlib(body: bytes) -> bytes:
    return zlib.decompressobj().decompress(body, limits.PAGE_BYTES + 1)


def _raw_deflate(body: bytes) -> bytes:
    return zlib.decompressobj(-zlib.MAX_WBITS).decompress(body, limits.PAGE_BYTES + 1)


def _brotli(body: bytes) -> bytes:
    import brotlicffi

    return brotlicffi.Decompressor().process(body, output_buffer_limit=limits.PAGE_BYTES + 1)
