"""The model file: a zip of one JSON document and .npy arrays. Opening one runs no code from it."""

import dataclasses
import io
import json
import os
import zipfile
import zlib
from functools import cache
from itertools import product
from typing import Any

import numpy as np

from webssl import __version__
from webssl.errors import ModelFileError
from webssl.features.space import FeatureSpace
from webssl.features.vocabulary import Vocabulary
from webssl.files import whole_file
from webssl.learn import frozen, frozen_learners
from webssl.model.model import Model
from webssl.model.settings import ALGORITHMS, FEATURES, LEARNERS
from webssl.records import ParsedPage

FORMAT_VERSION = 1
DOCUMENT = "model.json"
MOST_BYTES = 2**30
MOST_DOCUMENT_BYTES = 2**26

# The only types that a file can ask for. Their names and fields are the format, so a change needs a new version.
TYPES: dict[str, Any] = {
    kind.__name__: kind
    for kind in (Model, FeatureSpace, Vocabulary, *vars(frozen).values(), *vars(frozen_learners).values())
    if isinstance(kind, type) and dataclasses.is_dataclass(kind)
}
# Whatever a wrong value can raise on its way through zipfile, NumPy and the types above.
DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, MemoryError, SyntaxError),
    *(ArithmeticError, AttributeError, LookupError, TypeError, ValueError),
)


def save_model(model: Model, path: str | os.PathLike[str]) -> None:
    arrays: list[np.ndarray] = []
    document = {
        "format": "webssl",
        "version": FORMAT_VERSION,
        "written_by": __version__,
        "model": _encode(model, arrays),
    }
    with whole_file(path) as file, zipfile.ZipFile(file, "w") as archive:
        # A bare ZipInfo carries no date, so one model always gives the same bytes.
        archive.writestr(zipfile.ZipInfo(DOCUMENT), json.dumps(document))
        for number, array in enumerate(arrays):
            with archive.open(zipfile.ZipInfo(f"{number}.npy"), "w") as member:
                np.save(member, array, allow_pickle=False)


def load_model(path: str | os.PathLike[str]) -> Model:
    if not os.path.isfile(path):
        raise ModelFileError(f"{path}: no such model file. Check the path, or make one with `webssl train`.")
    try:
        with zipfile.ZipFile(path) as archive:
            model = _decode(_document(archive, path)["model"], cache(lambda name: _array(archive, name)))
        _try_out(model)
    except ModelFileError:
        raise
    except PermissionError as error:
        raise ModelFileError(f"{path}: you may not read it. Check its permissions.") from error
    except DAMAGE as error:
        raise ModelFileError(f"{path}: damaged, or not a webssl model. Copy it afresh, or train it again.") from error
    return model


def _encode(value: Any, arrays: list[np.ndarray]) -> Any:
    if isinstance(value, np.ndarray):
        arrays.append(value)
        return {"array": f"{len(arrays) - 1}.npy"}
    if dataclasses.is_dataclass(value):
        fields = {field.name: _encode(getattr(value, field.name), arrays) for field in dataclasses.fields(value)}
        return {"type": type(value).__name__, **fields}
    if isinstance(value, tuple):
        return [each if isinstance(each, str) else _encode(each, arrays) for each in value]
    return value.item() if isinstance(value, np.generic) else value


def _decode(value: Any, array_named: Any) -> Any:
    if isinstance(value, list):
        return tuple([each if isinstance(each, str) else _decode(each, array_named) for each in value])
    if not isinstance(value, dict):
        return value
    if "array" in value:
        return array_named(value["array"])
    return TYPES[value.pop("type")](**{name: _decode(each, array_named) for name, each in value.items()})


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


def _array(archive: zipfile.ZipFile, name: str) -> np.ndarray:
    # Read to its end first: only then does zipfile verify the checksum.
    with archive.open(name) as member:
        data = member.read(archive.getinfo(name).file_size + 1)
    array = np.lib.format.read_array(io.BytesIO(data), allow_pickle=False)
    if array.dtype.kind not in "biuf":
        raise ValueError("an array holds numbers")
    return array


def _try_out(model: Model) -> None:
    """Parts that do not fit together should fail now, not in the middle of a run."""
    probabilities = model.predict_proba([ParsedPage("")])
    is_sound = (
        probabilities.shape == (1, len(model.classes)) == (1, *model.shares.shape)
        and 0 <= model.doubt < 1
        and np.isfinite(probabilities).all()
        and (model.algo, model.learner, model.features) in product(ALGORITHMS, LEARNERS, FEATURES)
        and all(isinstance(url, str) for url in model.labelled_urls)
        and all(isinstance(name, str | int | float) for name in model.classes)
    )
    if not is_sound:
        raise ValueError("the parts of the model do not fit")
