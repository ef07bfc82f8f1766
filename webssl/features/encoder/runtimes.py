"""One text to one vector, by ONNX Runtime or by sentence-transformers.

Texts go in one at a time. A quantised network takes its scales from all that it is given at once, so in a batch a
page's vector would depend on its neighbours. One at a time needs no padding either, and is no slower on a CPU.
"""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from webssl.features.encoder.files import TORCH_WEIGHTS, EncoderError, weights_in

MOST_TOKENS = 192

Runtime = Callable[[str], np.ndarray]


def open_runtime(folder: Path) -> Runtime:
    try:
        runtime = _with_torch(folder) if weights_in(folder) == folder / TORCH_WEIGHTS else _with_onnx(folder)
        runtime("a trial")
    except ModuleNotFoundError as error:
        advice = 'In your clone of webssl, run: pip install ".[sentence-transformers]"'
        raise EncoderError(f"{folder}: this encoder needs {error.name}. {advice}.") from error
    except Exception as error:  # ONNX Runtime's errors have no common base
        raise EncoderError(f"{folder}: the encoder cannot be run ({str(error).strip()[:200]}).") from error
    return runtime


def _with_onnx(folder: Path) -> Runtime:
    import onnxruntime

    tokenizer = _tokenizer(folder)
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # pages are shared out over the cores, and a pool would not survive a fork
    session = onnxruntime.InferenceSession(weights_in(folder), options, providers=["CPUExecutionProvider"])
    wanted, pooled = [each.name for each in session.get_inputs()], _pooled_tokens(folder)

    def run(text: str) -> np.ndarray:
        ids = np.array([tokenizer.encode(text).ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return session.run(None, {name: inputs[name] for name in wanted})[0][0, pooled].mean(axis=0)

    return run


def _tokenizer(folder: Path) -> Any:
    import tokenizers

    tokenizer: Any = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
    if tokenizers.__version__.startswith("0."):  # which sentence-transformers still requires
        tokenizer.no_padding()
        tokenizer.enable_truncation(MOST_TOKENS)
        return tokenizer
    tokenizer.padding, tokenizer.truncation = None, tokenizers.Truncation(max_length=MOST_TOKENS)
    return tokenizer.compile()


def _pooled_tokens(folder: Path) -> slice:
    """Most encoders take the mean of all tokens. Some say that they were trained on the first alone."""
    file = folder / "1_Pooling" / "config.json"
    return slice(1) if file.exists() and json.loads(file.read_bytes()).get("pooling_mode_cls_token") else slice(None)


def _with_torch(folder: Path) -> Runtime:
    import torch
    from sentence_transformers import SentenceTransformer

    torch.set_num_threads(1)
    network = SentenceTransformer(str(folder), device="cpu", local_files_only=True)
    network.max_seq_length = MOST_TOKENS
    return lambda text: network.encode(text, show_progress_bar=False)
