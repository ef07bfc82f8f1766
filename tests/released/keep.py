"""Write a model of each kind, with its predictions, into a folder for the current format version.

Run it once when the version rises. The files of earlier versions, and pages.jsonl, never change.
"""

import json
from pathlib import Path

from webssl import PageClassifier, load_corpus, read_pages
from webssl.model.archive import FORMAT_VERSION

KINDS = [
    "multiview linear full",
    "multiview tree full",
    "tri linear full",
    "tri tree paper",
    "co nb full",
    "co linear paper",
    "self1 mlp paper",
    "self2 nb paper",
    "em nb full",
    "supervised mlp full",
]

folder = Path(__file__).parent / f"format-{FORMAT_VERSION}"
folder.mkdir()
corpus, expected = load_corpus("sample"), {}
new_pages = list(read_pages(folder.parent / "pages.jsonl"))
pages = corpus.pages[:30] + new_pages[-3:]
labels = {page.url: corpus.labels[page.url] for page in pages[:24]}
models = {}
for kind in KINDS:
    algo, learner, features = kind.split()
    models[kind.replace(" ", "-")] = PageClassifier(algo, learner=learner, features=features, encoder="none").fit(
        pages, labels
    )
models["multiview-names"] = PageClassifier(classes=["teaching", "research"]).fit(pages)
is_project = {url: "project" if label == "project" else "other" for url, label in labels.items()}
models["multiview-rare"] = PageClassifier(class_shares={"project": 10}, encoder="none").fit(pages, is_project)
for name, model in models.items():
    model.save(folder / f"{name}.webssl")
    _, predicted, confidence = zip(*model.classify(new_pages), strict=True)
    expected[name] = {"labels": predicted, "confidence": confidence}
(folder / "expected.json").write_text(json.dumps(expected) + "\n")
