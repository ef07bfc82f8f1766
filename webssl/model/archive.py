"""The outside of a model file: the zip, its limits and its version."""

import json
import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from webssl.errors import ModelFileError

FORMAT_VERSION = 2
DOCUMENT = "model.json"
MOST_BYTES = 2**30
MOST_DOCUMENT_BYTES = 2**26

# Whatever a wrong value can raise on its way through zipfile, NumPy and the model's own types.
DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, MemoryError, SyntaxError),
    *(ArithmeticError, AttributeError, LookupError, TypeError, ValueError),
)


@contextmanager
def open_archive(path: str | os.PathLike[str]) -> Iterator[tuple[zipfile.ZipFile, dict[str, Any]]]:
    """The zip and its JSON document. Whatever goes wrong inside the block is blamed on the file."""
    if not os.path.isfile(path):
        raise ModelFileError(f"{path}: no such model file. Check the path, or make one with `webssl train`.")
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive, _document(archive, path)
    except ModelFileError:
        raise
    except PermissionError as error:
        raise ModelFileError(f"{path}: you may not read it. Check its permissions.") from error
    except DAMAGE as error:
        raise ModelFileError(f"{path}: damaged, or not a webssl model. Copy it afresh, or train it again.") from error


def _document(archive: zipfile.ZipFile, path: object) -> dict[str, Any]:
    members = archive.infolist()
    if (
        sum(each.file_size for each in members) > MOST_BYTES
        or archive.getinfo(DOCUMENT).file_size > MOST_DOCUMENT_BYTES
    ):
        raise ModelFileError(f"{path}: unpacks to more than the limit for a model, 1 GB or 64 MB of JSON. Train again.")
    if any(each.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for each in members):
        raise ValueError("zipfile unpacks other codings without a bound")
    with archive.open(DOCUMENT) as member:
        document = json.loads(member.read(MOST_DOCUMENT_BYTES))
    if document["version"] > FORMAT_VERSION:
        raise ModelFileError(f"{path}: written by a newer webssl (format {document['version']}). Upgrade webssl.")
    return document
