"""selectolax, a page's first 192 tokens through MiniLM on ONNX Runtime, and logistic regression on the labels."""

import pickle
from functools import cache

import numpy as np
import onnxruntime
from glue import main, selectolax_text
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from sklearn.linear_model import LogisticRegression
from tokenizers import Tokenizer, Truncation

ENCODER, REVISION = "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9"
TOKENS = 192


def to_text(html):
    words = selectolax_text(html, ["script", "style", "nav", "footer", "noscript"]).split(maxsplit=TOKENS)
    return " ".join(words[:TOKENS])  # a word is at least one token, so the rest need not be tokenised


def download(file):
    return try_to_load_from_cache(ENCODER, file, revision=REVISION) or hf_hub_download(ENCODER, file, revision=REVISION)


@cache
def encoder():
    settings = Tokenizer.from_file(download("tokenizer.json"))
    settings.padding, settings.truncation = None, Truncation(max_length=TOKENS)
    return settings.compile(), onnxruntime.InferenceSession(download("onnx/model_quantized.onnx"))  # on all cores


def vector(text):
    tokenizer, session = encoder()
    ids = np.array([tokenizer.encode(text).ids], dtype=np.int64)
    inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
    mean = session.run(None, inputs)[0][0].mean(axis=0)
    return mean / np.linalg.norm(mean)


def train(texts, labels, path):
    X, y = zip(*((vector(text), label) for text, label in zip(texts, labels, strict=True) if label), strict=True)
    with open(path, "wb") as file:
        pickle.dump(LogisticRegression(C=10, max_iter=1000).fit(X, y), file)


def predict(path, texts):
    with open(path, "rb") as file:
        model = pickle.load(file)
    probabilities = model.predict_proba([vector(text) for text in texts])
    return model.classes_[probabilities.argmax(axis=1)].tolist(), probabilities.max(axis=1)


if __name__ == "__main__":
    main(to_text, train, predict)
