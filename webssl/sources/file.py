"""An open file, as the reader of its format gets it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, NamedTuple

from webssl.records import SkipLog
from webssl.sources import limits
from webssl.sources.items import Keep
from webssl.sources.streams.byte_streams import BLOCK_BYTES, Damage


class File(NamedTuple):
    """A file's content, free of compression, and what its reader needs to know.

    Attributes
    ----------
    name
        For messages, and for a page that records no URL.
    head
        The first bytes, which `stream` gives again.
    path
        Where it lies, unless it comes from a pipe or an archive.
    is_named
        Whether the user named it as a source. A file that was only found in a folder may be anything.
    """

    name: str
    head: bytes
    stream: IO[bytes]
    path: str | None
    is_named: bool
    log: SkipLog
    keep: Keep

    @contextmanager
    def on_disk(self, may_be_compressed: bool = False) -> Iterator[str]:
        """A path to the content, for a reader that does not go front to back just once. It may take a copy."""
        if self.path and (may_be_compressed or _begins_with(self.path, self.head)):
            yield self.path
            return

        from webssl.output.scratch import scratch_folder

        with scratch_folder() as folder:
            path = os.path.join(folder, "inner.wacz" if self.name.endswith(".wacz") else "inner")
            _copy(self.stream, path)
            yield path


def _begins_with(path: str, head: bytes) -> bool:
    with open(path, "rb") as file:
        return file.read(len(head)) == head


def _copy(stream: IO[bytes], path: str) -> None:
    with open(path, "wb") as copy:
        while block := stream.read(BLOCK_BYTES):
            copy.write(block)
            if copy.tell() > limits.INNER_ARCHIVE_BYTES:
                raise Damage("it is too large to be read from a pipe or another archive, unless unpacked first")
