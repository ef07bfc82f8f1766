import io
import json
import pickle
import zipfile
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from webssl import PageClassifier, parse_pages, read_pages
from webssl.errors import ModelFileError
from webssl.learn.algorithms import ALGORITHMS, LEARNERS
from webssl.model import file as model_file
from webssl.model.archive import MOST_DOCUMENT_BYTES
from webssl.model.settings import FEATURES

RELEASED = Path(__file__).parents[1] / "released"


@pytest.fixture(scope="module")
def pages(sample):
    return parse_pages(sample.pages)


@pytest.fixture(scope="module")
def saved(tmp_path_factory, pages, few_labels):
    path = tmp_path_factory.mktemp("model") / "model.webssl"
    PageClassifier().fit(pages, few_labels).save(path)
    return path


def rewritten(saved, changes):
    path = saved.with_name("changed.webssl")
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, changes.get(name, lambda data: data)(old.read(name)))
    return path


@pytest.mark.parametrize(("algo", "learner", "features"), list(product(ALGORITHMS, LEARNERS, FEATURES)))
def test_every_kind_of_model_predicts_identically_once_loaded(tmp_path, pages, few_labels, algo, learner, features):
    pool = [page for at, page in enumerate(pages) if page.url in few_labels or at % 10 == 1]
    model = PageClassifier(algo, learner=learner, features=features).fit(pool, few_labels)
    model.save(tmp_path / "model.webssl")
    loaded = PageClassifier.load(tmp_path / "model.webssl")
    assert (loaded.predict_proba(pages) == model.predict_proba(pages)).all()
    assert (repr(loaded), loaded.class_shares_) == (repr(model), model.class_shares_)
    assert len(set(loaded.predict(pages))) > 1


@pytest.mark.parametrize(
    "path", sorted(RELEASED.glob("*/*.webssl")), ids=lambda path: f"{path.parent.name}/{path.stem}"
)
def test_released_models_still_predict_the_same(path):
    expected = json.loads(path.with_name("expected.json").read_text())[path.stem]
    model = PageClassifier.load(path)
    _, labels, confidence = zip(*model.classify(read_pages(RELEASED / "pages.jsonl")), strict=True)
    assert list(labels) == expected["labels"]
    # A quantised encoder rounds differently on each kind of processor.
    assert confidence == pytest.approx(expected["confidence"], abs=0.05 if model.model_.encoder else 2e-4)


def test_the_released_models_hold_every_stored_type():
    documents = "".join(zipfile.Path(path, "model.json").read_text() for path in RELEASED.glob("*/*.webssl"))
    assert {name for name in model_file.TYPES if f'"type": "{name}"' not in documents} == {
        "FrozenNaiveBayes"  # for tables, not pages
    }


def test_a_newer_file_says_so(saved):
    path = rewritten(saved, {"model.json": lambda data: data.replace(b'"version": 2', b'"version": 3')})
    with pytest.raises(ModelFileError, match=r"newer webssl.*Upgrade"):
        PageClassifier.load(path)


class Bomb:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_loading_runs_no_code(saved, tmp_path):
    array, flag = io.BytesIO(), tmp_path / "ran"
    np.save(array, np.array([Bomb(flag)]), allow_pickle=True)
    (tmp_path / "pickle.webssl").write_bytes(pickle.dumps(Bomb(flag)))
    for make in (
        lambda: tmp_path / "pickle.webssl",
        lambda: rewritten(saved, {"0.npy": lambda _: array.getvalue()}),
        lambda: rewritten(saved, {"model.json": lambda data: data.replace(b'"Linear"', b'"softmax"')}),
    ):
        with pytest.raises(ModelFileError, match="damaged"):
            PageClassifier.load(make())
    assert not flag.exists()


def test_a_file_past_the_limit_is_refused(saved):
    with pytest.raises(ModelFileError, match="limit"):
        PageClassifier.load(rewritten(saved, {"model.json": lambda data: data + b" " * MOST_DOCUMENT_BYTES}))


@settings(max_examples=150)
@given(st.floats(0, 1), st.binary(max_size=4), st.booleans())
def test_a_damaged_file_is_refused_or_unharmed(saved, pages, place, noise, is_cut):
    data = saved.read_bytes()
    at = int(place * len(data))
    path = saved.with_name("damaged.webssl")
    path.write_bytes(data[:at] + noise + (b"" if is_cut else data[at + len(noise) :]))
    try:
        model = PageClassifier.load(path)
    except ModelFileError:
        return
    assert list(model.classify(pages[:5])) == list(PageClassifier.load(saved).classify(pages[:5]))


@settings(max_examples=200)
@given(
    st.sampled_from(sorted(RELEASED.glob("*/*.webssl"))), st.randoms(), st.sampled_from([None, -1, 1e300, "x", [], {}])
)
def test_wrong_values_in_a_sound_zip_give_a_model_or_our_error(saved, pages, path, random, value):
    def change(data):
        holder, key = (document := json.loads(data)), "model"
        while isinstance(holder[key], dict | list) and holder[key] and random.random() < 0.9:
            holder = holder[key]
            key = random.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
        holder[key] = random.choice([value, {"array": f"{random.randrange(9)}.npy"}])
        return json.dumps(document)

    copy = saved.with_name("copy.webssl")
    copy.write_bytes(path.read_bytes())
    try:
        model = PageClassifier.load(rewritten(copy, {"model.json": change}))
    except ModelFileError:
        return
    assert set(model.predict(pages[:5], fast=True)) <= set(model.classes_)
