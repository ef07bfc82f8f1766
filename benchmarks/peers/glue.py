"""What each peer needs around its model: JSON Lines and labels in, CSV out.

python peers/NAME.py train CRAWL LABELS MODEL
python peers/NAME.py predict MODEL CRAWL OUTPUT
"""

import csv
import pickle
import sys
from html import escape

import orjson


def selectolax_text(html, left_out=("script", "style")):
    from selectolax.lexbor import LexborHTMLParser

    tree = LexborHTMLParser(html)
    tree.strip_tags(list(left_out))
    return tree.text(separator=" ")


def read(path, to_text):
    urls, texts = [], []
    with open(path, "rb") as lines:
        for page in map(orjson.loads, lines):
            urls.append(page["url"])
            texts.append(to_text(page["html"] if "html" in page else escape(page["text"])))
    return urls, texts


def main(to_text, train, predict):
    """`train(texts, labels, model_path)` has None for no label; `predict(model_path, texts)` gives two columns."""
    command, *paths = sys.argv[1:]
    if command == "train":
        urls, texts = read(paths[0], to_text)
        with open(paths[1], newline="") as file:
            labels = {row["url"]: row["label"] for row in csv.DictReader(file)}
        train(texts, [labels.get(url) for url in urls], paths[2])
    else:
        urls, texts = read(paths[1], to_text)
        with open(paths[2], "w", newline="") as file:
            csv.writer(file).writerows(
                [("url", "label", "confidence"), *zip(urls, *predict(paths[0], texts), strict=True)]
            )


def scikit_learn_steps(vectorizer, fit):
    """The `train` and `predict` of a scikit-learn model. `fit(X, y)` gets class codes, with -1 for no label."""

    def train(texts, labels, path):
        import numpy as np

        classes = sorted(set(labels) - {None})
        model = fit(vectorizer.fit_transform(texts), np.array([classes.index(each) if each else -1 for each in labels]))
        with open(path, "wb") as file:
            pickle.dump((vectorizer, model, classes), file)

    def predict(path, texts):
        with open(path, "rb") as file:
            fitted, model, classes = pickle.load(file)
        probabilities = model.predict_proba(fitted.transform(texts))
        return [classes[code] for code in probabilities.argmax(axis=1)], probabilities.max(axis=1)

    return train, predict
