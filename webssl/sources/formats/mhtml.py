"""MHTML: a page that a browser saved with its images and styles, as one MIME message."""

import io
import re
from collections.abc import Iterator

from webssl.records import Page
from webssl.sources import limits
from webssl.sources.file import File
from webssl.sources.http.responses import HTML_TYPES, NOT_HTML
from webssl.sources.streams.byte_streams import CUT_OFF, Damage, as_damage, read_up_to

FIELD = re.compile(rb"(?:\xef\xbb\xbf)?(?!HTTP)[A-Za-z][\w-]*:")
# Internet Explorer writes a page without images as a single part. Pages saved with HTTP headers have neither field.
MESSAGE = re.compile(rb"[\r\n]content-(type:\s*multipart/related|transfer-encoding:\s*(quoted|base64))", re.I)
END_OF_HEADER = re.compile(rb"\n\r?\n")
# Spaces at these ends of lines, which the standard allows and Python's decoder does not.
TRAILING_SPACES = re.compile(rb"(=|quoted-printable|base64)[ \t]+(?=\r?\n)")


def is_mhtml(head: bytes, name: str) -> bool:
    return bool(FIELD.match(head) and MESSAGE.search(b"\n" + END_OF_HEADER.split(head, 1)[0]))


def read_mhtml(file: File) -> Iterator[Page]:
    from email import errors, message_from_binary_file

    data = read_up_to(file.stream, limits.LINE_BYTES)  # the page comes first, so what is past the limit is images
    with as_damage():
        message = message_from_binary_file(io.BytesIO(TRAILING_SPACES.sub(rb"\1", data.removeprefix(b"\xef\xbb\xbf"))))
        parts = list(message.walk())
        pages = [part for part in parts if part.get_content_type() in HTML_TYPES]
        start = message.get_param("start")
        root = next((part for part in pages if start and part["Content-ID"] == start), pages[0] if pages else None)
    cuts = (errors.StartBoundaryNotFoundDefect, errors.CloseBoundaryNotFoundDefect)
    is_cut = any(isinstance(defect, cuts) for defect in message.defects)
    if is_cut and (root is None or root is parts[-1]):
        raise Damage(CUT_OFF)
    html = None if root is None else root.get_payload(decode=True)
    if root is None or not isinstance(html, bytes):
        file.log.skip(NOT_HTML, file.name)
    elif len(html) > limits.PAGE_BYTES:
        file.log.skip(limits.TOO_LARGE, file.name)
    else:
        recorded = "".join(str(message["Snapshot-Content-Location"] or root["Content-Location"]).split())
        url = recorded if recorded.startswith(("http://", "https://")) else file.name
        yield Page(url, html, charset=root.get_content_charset(), path=file.name if url == recorded else None)
