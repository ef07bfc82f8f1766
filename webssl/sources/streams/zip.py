"""The files of a zip archive, or those of a WACZ that tell of its pages. Nothing is unpacked."""

import zipfile
from collections.abc import Iterator
from functools import partial
from typing import IO

from webssl.records import SkipLog
from webssl.sources import limits
from webssl.sources.streams.byte_streams import Damage, as_damage
from webssl.sources.streams.cut_zip import cut_zip_entries
from webssl.sources.streams.folder import PAGE_LISTS, Entry

ENCRYPTED, UTF8_NAME = 0x1, 0x800
UNBOUNDED_METHODS = (zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)  # zipfile decompresses these with no limit on a read


def zip_entries(path: str, log: SkipLog) -> Iterator[Entry]:
    with as_damage():
        try:
            archive = zipfile.ZipFile(path)
        except zipfile.BadZipFile as error:
            yield from cut_zip_entries(path)
            raise Damage("it is cut off, or its list of members is corrupt") from error
        with archive:
            yield from _entries(path, archive)


def _entries(path: str, archive: zipfile.ZipFile) -> Iterator[Entry]:
    members = [member for member in archive.infolist() if not member.filename.endswith("/")]
    if _is_wacz(path, archive):
        for member in members:
            if PAGE_LISTS.fullmatch(member.filename):
                yield Entry(member.filename, partial(_open, archive, member), only_describes=True)
        members = _warcs(members)
    for member in members:
        yield Entry(_name(member).replace("\\", "/"), partial(_open, archive, member))


def _name(member: zipfile.ZipInfo) -> str:
    """macOS and Info-ZIP write names in UTF-8 without saying so, and zipfile then takes them for code page 437."""
    try:
        return member.filename if member.flag_bits & UTF8_NAME else member.filename.encode("cp437").decode()
    except UnicodeError:
        return member.filename


def _open(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    if member.flag_bits & ENCRYPTED:
        raise Damage("it has a password")
    if member.compress_type in UNBOUNDED_METHODS and member.file_size > limits.PAGE_BYTES:
        raise Damage("it is too large to be read from a zip with bzip2 or LZMA compression")
    return archive.open(member)


def _is_wacz(path: str, archive: zipfile.ZipFile) -> bool:
    # Any data set may have a datapackage.json, so it takes one more sign.
    names = archive.namelist()
    signs = ("archive/", "indexes/", "pages/pages.jsonl")
    return "datapackage.json" in names and (path.endswith(".wacz") or any(name.startswith(signs) for name in names))


def _warcs(members: list[zipfile.ZipInfo]) -> list[zipfile.ZipInfo]:
    """Browsertrix also joins several WACZ files in one, whose members they then are."""
    warcs = [
        member for member in members if member.filename.startswith("archive/") or member.filename.endswith(".wacz")
    ]
    if not warcs:
        raise Damage("it is a WACZ with no WARC file in archive/")
    return warcs
