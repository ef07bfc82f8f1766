"""selectolax and fastText on the labelled pages: the fastest glue."""

import tempfile

import fasttext
from glue import main, selectolax_text


def to_text(html):
    return selectolax_text(html).lower().replace("\n", " ")


def train(texts, labels, path):
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
        file.writelines(f"__label__{label} {text}\n" for text, label in zip(texts, labels, strict=True) if label)
        file.flush()
        fasttext.train_supervised(file.name, epoch=100, lr=1.0, dim=50, thread=1, verbose=0).save_model(path)


def predict(path, texts):
    labels, confidences = fasttext.load_model(path).predict(texts)
    return [label.removeprefix("__label__") for (label,) in labels], [confidence for (confidence,) in confidences]


if __name__ == "__main__":
    main(to_text, train, predict)
