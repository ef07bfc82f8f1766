"""The files of a zip archive, or the WARC files of a WACZ. Nothing is unpacked."""

import zipfile
from collections.abc import Iterator
from functools import partial

from webssl.records import SkipLog
from webssl.sources.folder import Entry
from webssl.sources.streams import Damage, as_damage


def zip_entries(path: str, log: SkipLog) -> Iterator[Entry]:
    with as_damage(), _opened(path) as archive:
        members = [member for member in archive.infolist() if not member.filename.endswith("/")]
        if _is_wacz(path, archive):
            members = _warcs(members)
        for member in members:
            yield Entry(member.filename.replace("\\", "/"), partial(archive.open, member))


def _opened(path: str) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(path)
    except zipfile.BadZipFile as error:
        raise Damage("it is cut off, or its list of members is corrupt") from error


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
