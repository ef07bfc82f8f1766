"""An encoder's files: in a folder, or downloaded once from the Hugging Face hub. Only its name is sent there."""

import hashlib
from pathlib import Path

from webssl.errors import WebsslError

ONNX_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")  # the quickest first
TORCH_WEIGHTS = "model.safetensors"
WEIGHTS = (*ONNX_WEIGHTS, TORCH_WEIGHTS)
CONFIG_FILES = ("*.json", "*.txt", "*.model")
HUB_TIMEOUT_SECONDS = 5


class EncoderError(WebsslError):
    """An encoder cannot be had, or cannot be run."""


def locate(name: str, revision: str | None) -> tuple[Path, str]:
    """The encoder's folder, and its revision: a commit on the hub, or the checksum of a folder's weights."""
    if not Path(name).is_absolute():
        folder = _cached(name, revision) or _download(name, revision)
        return folder, folder.name
    if not (weights := weights_in(Path(name))):
        raise EncoderError(f"{name}: no encoder is there, as {', '.join(WEIGHTS[:-1])} or {WEIGHTS[-1]}.")
    with open(weights, "rb") as file:
        checksum = hashlib.file_digest(file, "sha256").hexdigest()
    if revision not in (None, checksum):
        raise EncoderError(f"{name}: the encoder there has changed since the model was trained.")
    return Path(name), checksum


def weights_in(folder: Path) -> Path | None:
    return next((folder / name for name in WEIGHTS if (folder / name).is_file()), None)


def _cached(name: str, revision: str | None) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    try:
        found = [(try_to_load_from_cache(name, weights, revision=revision), weights) for weights in WEIGHTS]
    except ValueError as error:
        raise EncoderError(f"{name}: is neither a folder nor the name of a model on the Hugging Face hub.") from error
    return next((Path(path).parents[weights.count("/")] for path, weights in found if isinstance(path, str)), None)


def _download(name: str, revision: str | None) -> Path:
    from huggingface_hub import model_info, snapshot_download
    from huggingface_hub.errors import RepositoryNotFoundError

    try:
        # A download tries again for minutes where there is no network. This question fails at once.
        listed = model_info(name, revision=revision, timeout=HUB_TIMEOUT_SECONDS).siblings or []
        weights = [each for each in WEIGHTS if each in {file.rfilename for file in listed}][:1]
        # The weights come last, so that they are in the cache only when all else is.
        folders = [
            snapshot_download(name, revision=revision, allow_patterns=[*files]) for files in (CONFIG_FILES, weights)
        ]
    except RepositoryNotFoundError as error:
        raise EncoderError(f"{name}: is neither a folder nor a public model on the Hugging Face hub.") from error
    except Exception as error:  # the hub's HTTP library, and so its errors, change between its releases
        raise EncoderError(f"The encoder {name} cannot be downloaded ({type(error).__name__}).") from error
    if not weights:
        raise EncoderError(f"{name}: has its weights neither as ONNX nor as {TORCH_WEIGHTS}.")
    return Path(folders[-1])
