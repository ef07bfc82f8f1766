"""Receipts, by which webssl knows a file for its own result, and knows whether it has been changed since.

A receipt holds the file's size and checksum, and is kept in the cache. A result that was written into the very folder
that it was made from has one beside it too, so that no reader takes it for a part of that crawl.
"""

import zlib
from contextlib import suppress
from pathlib import Path

from webssl.output.cache import cache_folder

RECEIPT_ENDING = ".webssl-output"
CHECKSUM_BYTES = 2**20


def leave_receipt(path: Path, depth: int | None) -> None:
    """`depth` is how many folders down the file lies in the crawl that it was made from, if it lies there."""
    with suppress(OSError):  # without a receipt, the file is judged by its content
        stamp = _stamp(path)
        if depth is not None:
            _beside(path.resolve()).write_text(f"{stamp}{depth}\n")
        receipt = _in_cache(path)
        receipt.parent.mkdir(parents=True, exist_ok=True)
        receipt.write_text(stamp)


def is_own_output(path: str, depth: int) -> bool:
    """Whether a file this far down in a source was made from it. Its own subfolder, as a source, does hold it."""
    receipt = _beside(Path(path))
    with suppress(OSError, ValueError, IndexError):
        return depth >= int(receipt.read_text().splitlines()[1]) and bool(_matches(receipt, Path(path)))
    return False


def is_unchanged(path: Path) -> bool | None:
    """Whether a file is as webssl wrote it. None if there is no receipt for it."""
    verdicts = {_matches(receipt, path) for receipt in (_beside(path.resolve()), _in_cache(path))} - {None}
    return any(verdicts) if verdicts else None


def _matches(receipt: Path, path: Path) -> bool | None:
    try:
        stamp = receipt.read_text(errors="replace")
        return stamp.startswith(f"{path.stat().st_size} ") and stamp.startswith(_stamp(path))
    except OSError:
        return None


def _stamp(path: Path) -> str:
    checksum = 0
    with open(path, "rb") as file:
        while block := file.read(CHECKSUM_BYTES):
            checksum = zlib.crc32(block, checksum)
        return f"{file.tell()} {checksum:08x}\n"


def _beside(path: Path) -> Path:
    return path.with_name(f".{path.name}{RECEIPT_ENDING}")


def _in_cache(path: Path) -> Path:
    from hashlib import blake2s

    return cache_folder() / "receipts" / blake2s(bytes(path.resolve()), digest_size=16).hexdigest()
