"""What labelling tools export. The shapes follow each tool's documentation and its exporter's source."""

import csv
import io
import json
import zipfile

import pandas as pd
import pytest

from tests.labels.test_labels import LABELS, A, B, C, labels_in
from webssl import read_labels
from webssl.errors import LabelsError

D = "http://a.example/unlabelled"
STUDIO_OWN = {"id": 1, "annotator": 1, "annotation_id": 7, "created_at": "2025-01-02T03:04:05Z", "lead_time": 2.5}


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def table(records):
    text = io.StringIO()
    writer = csv.DictWriter(text, sorted({key for record in records for key in record}), quoting=csv.QUOTE_NONNUMERIC)
    writer.writeheader()
    writer.writerows(records)
    return text.getvalue()


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return data.getvalue()


def annotation(*choices, control="kind", **flags):
    comment = {"from_name": "why", "type": "textarea", "value": {"text": ["Seems so"]}}
    return {"result": [comment, {"from_name": control, "type": "choices", "value": {"choices": choices}}], **flags}


def task(url, *annotations, key="url"):
    data = {key: url, "html": "<p>Hello", "label": "imported", "lang": "en"}
    return {"id": 1, "data": data, "annotations": annotations, "predictions": [annotation("predicted")]}


def each(record):
    return [record(url, label) for url, label in LABELS.items()]


TASKS = [*each(lambda url, label: task(url, annotation(label))), task(D), task(D, annotation("x", was_cancelled=True))]
FLAT = [*each(lambda url, label: {"url": url, "label": "", "title": url[-1], "kind": label, **STUDIO_OWN}), {"url": D}]
DOCCANO = [*each(lambda url, label: {"text": "Hi", "url": url, "label": [label]}), {"url": D, "label": []}]
EXPORTS = {
    "Label Studio": json.dumps(TASKS),
    "Label Studio, indented and saved by PowerShell": json.dumps(TASKS, indent=2).encode("utf-16"),
    "Label Studio, any name for the URL": json.dumps(each(lambda url, label: task(url, annotation(label), key="site"))),
    "Label Studio, agreeing": json.dumps(each(lambda url, label: task(url, annotation(label), annotation(label)))),
    "Label Studio, ground truth": json.dumps(
        each(lambda url, label: task(url, annotation("x"), annotation(label, ground_truth=True)))
    ),
    "JSON-MIN": json.dumps(FLAT),
    "JSON-MIN of imported predictions": json.dumps(
        each(lambda url, label: {"url": url, "label": "course", "lang": "en", "id": 1, "kind": label} | STUDIO_OWN)
    ),
    "Label Studio's CSV with more columns": table(
        each(lambda url, label: {"url": url, "label": label, "lang": "en"} | STUDIO_OWN)
    ),
    "Label Studio's CSV": table(FLAT),
    "Label Studio's CSV with pages": table(
        each(lambda url, label: {"a": "<meta charset=gbk>", "site": url, "choice": label, **STUDIO_OWN})
    ),
    "doccano": lines(DOCCANO),
    "doccano's JSON": json.dumps(DOCCANO),
    "doccano's zip": zipped({"admin.jsonl": lines(DOCCANO[:2]), "ada.jsonl": lines(DOCCANO[2:]), "bob.jsonl": ""}),
    "doccano's CSV of URLs": table(each(lambda url, label: {"id": 1, "text": url, "label": label, "Comments": "[]"})),
    "doccano through pandas' CSV": pd.DataFrame(DOCCANO).to_csv(),
    "doccano through Parquet": pd.DataFrame(DOCCANO).to_parquet(),
    "Prodigy's choice": lines(
        each(lambda url, label: {"meta": {"url": url}, "label": "Kind?", "accept": [label], "answer": "accept"})
    ),
    "NaN": lines([*each(lambda url, label: {"url": url, "label": label}), {"url": D, "label": float("nan")}]),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("form", EXPORTS)
def test_each_export_gives_the_same_labels(tmp_path, form):
    assert labels_in(tmp_path, EXPORTS[form]) == LABELS


def test_prodigys_rejected_labels_are_left_out_and_counted(tmp_path):
    answers = [(A, "other", "reject"), (A, "course", "accept"), (B, "course", "ignore")]
    with pytest.warns(UserWarning, match="left out 2"):
        labels = labels_in(tmp_path, lines({"url": u, "label": label, "answer": a} for u, label, a in answers))
    assert labels == {A: "course"}


def test_a_taxonomys_path_is_one_class(tmp_path):
    chosen = [{"taxonomy": [["news", "sport"]]}]
    full = task(A, {"result": [{"from_name": "kind", "type": "taxonomy", "value": chosen[0]}]})
    flat = {"url": A, **STUDIO_OWN}
    for export in (json.dumps([full]), json.dumps([flat | {"x": chosen}]), table([flat | {"x": json.dumps(chosen)}])):
        assert labels_in(tmp_path, export) == {A: "news > sport"}


@pytest.mark.parametrize("export", ["[]", json.dumps([task(A)])])
def test_an_export_before_any_work_has_no_labels(tmp_path, export):
    assert labels_in(tmp_path, export) == {}


@pytest.mark.parametrize(
    ("export", "message"),
    [
        (lines([*DOCCANO, {"url": C, "label": ["a", "b"]}]), "line 5: .* both 'a' and 'b'"),
        (json.dumps([task(A, annotation("a", "b"))]), "both 'a' and 'b'"),
        (json.dumps([task(A, annotation("a"), annotation("b"))]), "both 'a' and 'b'"),
        (table([{"url": A, "kind": '{"choices": ["a", "b"]}', **STUDIO_OWN}]), "line 2: .* both 'a' and 'b'"),
        (table([{"url": A, "label": "guessed", "choice": "a", **STUDIO_OWN}]), "'label' and 'choice' could each"),
        (table([{"url": A, "kind": "a", "tone": "b", **STUDIO_OWN}]), "'kind' and 'tone' could each"),
        (
            table(each(lambda url, label: {"url": url, "label": "course", "kind": label} | STUDIO_OWN)),
            "'label' and 'kind'",
        ),
        (lines([{"url": A, "label": [[0, 5, "PERSON"]]}]), "line 1: .* no class of a whole page"),
        (lines(DOCCANO)[:-9], "cannot be read .*line 4"),
        (json.dumps(DOCCANO)[:-1], "cut off"),
    ],
    ids=range(10),
)
def test_an_ambiguous_export_is_refused_with_its_cause(tmp_path, export, message):
    with pytest.raises(LabelsError, match=message):
        labels_in(tmp_path, export)


@pytest.mark.filterwarnings("ignore")
def test_the_reported_files(data):
    folder = data.parent / "inputs" / "reported"
    if not folder.is_dir():
        pytest.skip("needs the folder of real inputs beside WEBSSL_DATA")
    cases = {case["name"]: case for case in json.loads((folder / "cases.json").read_bytes()) if "labels" in case}
    with pytest.raises(LabelsError, match=r"line 8: .* both 'recipe' and 'job'"):
        read_labels(folder / cases.pop("multi-label")["args"][3])
    assert cases
    for name, case in cases.items():
        assert read_labels(folder / case["args"][3]) == case["labels"], name
