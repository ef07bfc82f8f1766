"""Receipts, by which webssl knows a file for its own result, and knows whether it has been changed since.

A receipt holds the file's size and checksum, and is kept in the cache. A result that was written into the very folder
that it was made from has one beside it too, so that no reader takes it for a part of that crawl.
"""

import os
import zlib
from contextlib import suppress
from pathlib import Path

from webssl.output.cache import cache_folder

RECEIPT = ".{}.webssl-output"
BLOCK_BYTES = 2**20


def leave_receipt(path: Path, *, in_crawl: bool) -> None:
    with suppress(OSError):  # without a receipt, the file is judged by its content
        stamp = _stamp(path)
        if in_crawl:
            _beside(path.resolve()).write_text(stamp)
        receipt = _in_cache(path)
        receipt.parent.mkdir(parents=True, exist_ok=True)
        receipt.write_text(stamp)


def is_own_output(path: str | os.PathLike[str]) -> bool:
    """Whether a file in a crawl's folder is an unchanged result that was made from that crawl."""
    return bool(_matches(_beside(Path(path)), Path(path)))


def is_unchanged(path: Path) -> bool | None:
    """Whether a file is as webssl wrote it. None if there is no receipt for it."""
    verdicts = {_matches(receipt, path) for receipt in (_beside(path.resolve()), _in_cache(path))} - {None}
    return any(verdicts) if verdicts else None


def _matches(receipt: Path, path: Path) -> bool | None:
    try:
        stamp = receipt.read_text(errors="replace")
        return stamp.startswith(f"{path.stat().st_size} ") and stamp == _stamp(path)
    except OSError:
        return None


def _stamp(path: Path) -> str:
    checksum = 0
    with open(path, "rb") as file:
        while block := file.read(BLOCK_BYTES):
            checksum = zlib.crc32(block, checksum)
        return f"{file.tell()} {checksum:08x}\n"


def _beside(path: Path) -> Path:
    return path.with_name(RECEIPT.format(path.name))


def _in_cache(path: Path) -> Path:
    from hashlib import blake2s

    return cache_folder() / "receipts" / blake2s(bytes(path.resolve()), digest_size=16).hexdigest()
