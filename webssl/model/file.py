"""The model file: a zip of one JSON document and .npy arrays. Opening one runs no code from it."""

import dataclasses
import io
import json
import os
import zipfile
from functools import cache
from itertools import product
from typing import Any

import numpy as np

from webssl import __version__
from webssl.errors import ModelFileError
from webssl.features.encoder.encoder import Encoder
from webssl.features.space import FeatureSpace
from webssl.features.terms.vocabulary import Vocabulary
from webssl.learn.algorithms import ALGORITHMS, LEARNERS
from webssl.learn.calibration import PlattScaling, Tempering
from webssl.learn.frozen import classifiers as frozen
from webssl.learn.frozen import learners as frozen_learners
from webssl.model.archive import DOCUMENT, FORMAT_VERSION, open_archive
from webssl.model.familiarity import Familiarity
from webssl.model.model import EncoderStage, Model
from webssl.model.settings import FEATURES
from webssl.output.files import whole_file
from webssl.records import ParsedPage

# The only types that a file can ask for. Their names and fields are the format, so a change needs a new version.
TYPES: dict[str, Any] = {
    kind.__name__: kind
    for kind in (
        *(Model, FeatureSpace, Vocabulary, Encoder, EncoderStage, PlattScaling, Tempering, Familiarity),
        *(*vars(frozen).values(), *vars(frozen_learners).values()),
    )
    if isinstance(kind, type) and dataclasses.is_dataclass(kind)
}
CLASS_TYPES = (str, int, float, np.integer, np.floating, np.bool_)


def save_model(model: Model, path: str | os.PathLike[str]) -> None:
    for name in model.classes:
        if not isinstance(name, CLASS_TYPES):
            raise ModelFileError(f"{path}: cannot hold the class {name!r}. Name classes by strings or numbers.")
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
    with open_archive(path) as (archive, document):
        model = _decode(_migrated(document), cache(lambda name: _array(archive, name)))
        _try_out(model)
    return model


def _migrated(document: dict[str, Any]) -> dict[str, Any]:
    """The model in today's format. Format 1 has none of the optional parts, and another name for one field."""
    model = document["model"]
    if document["version"] == 1:
        model["smoothing"] = model.pop("doubt")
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
        is_text = set(map(type, value)) == {str}  # as the many terms of a vocabulary are
        return tuple(value if is_text else [_decode(each, array_named) for each in value])
    if not isinstance(value, dict):
        return value
    if "array" in value:
        return array_named(value["array"])
    return TYPES[value.pop("type")](**{name: _decode(each, array_named) for name, each in value.items()})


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
    probabilities = model.predict_proba([ParsedPage("")], fast=True)
    is_sound = (
        probabilities.shape == (1, len(model.classes)) == (1, *model.shares.shape)
        and 0 <= model.smoothing < 1
        and isinstance(model.seed, int)
        and model.seed >= 0
        and np.isfinite(probabilities).all()
        and (model.algo, model.learner, model.features) in product(ALGORITHMS, LEARNERS, FEATURES)
        and all(isinstance(url, str) for url in model.labelled_urls)
        and list(map(type, model.labelled_checksums)) == [int] * len(model.labelled_urls)
        and (model.encoder_stage is None or _fits(model.encoder_stage, model))
        and all(isinstance(name, CLASS_TYPES) for name in model.classes)
    )
    if not is_sound:
        raise ValueError("the parts of the model do not fit")


def _fits(stage: EncoderStage, model: Model) -> bool:
    """As far as can be told without loading the encoder."""
    n_terms = sum(len(vocabulary.terms) for vocabulary in model.space.vocabularies)
    is_named = isinstance(stage.encoder.name, str) and isinstance(stage.encoder.revision, str)
    return is_named and not model.space.topics and stage.on_terms.weights.shape == (n_terms, len(model.classes))
