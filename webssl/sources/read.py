"""A file, a folder or standard input to a stream of pages."""

import os
import sys
from collections.abc import Iterator

from webssl.records import Page, SkipLog
from webssl.sources.items import with_redirects
from webssl.sources.streams.folder import Entry
from webssl.sources.walk import read_file, read_folder

STANDARD_INPUT = "-"


def read_path(name: str, log: SkipLog) -> Iterator[Page]:
    """The pages at a path, repeats and all."""
    if name == STANDARD_INPUT:
        return with_redirects(read_file(Entry("standard input", lambda: sys.stdin.buffer), log))
    if os.path.isdir(name):
        return with_redirects(read_folder(name, log))
    return with_redirects(read_file(Entry(name, lambda: open(name, "rb"), name if os.path.isfile(name) else None), log))
