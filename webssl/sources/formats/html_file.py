"""A file that is one page."""

from typing import IO

from webssl.records import SkipLog
from webssl.sources import limits
from webssl.sources.formats.responses import saved_head, why_no_page
from webssl.sources.streams.byte_streams import read_up_to


def read_html(stream: IO[bytes], name: str, log: SkipLog) -> tuple[bytes, str | None] | None:
    """The file's HTML without any saved HTTP headers, and the charset that those gave. None if it is no page."""
    data = read_up_to(stream, limits.PAGE_BYTES + 1)
    head = saved_head(data)
    if len(data) > limits.PAGE_BYTES:
        log.skip(limits.TOO_LARGE, name)
    elif not data:
        log.skip("empty files", name)
    elif reason := why_no_page(name, head, data):
        log.skip(reason)
    else:
        return data[head.size :], head.charset
    return None
