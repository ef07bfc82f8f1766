"""Inputs of kinds that users have reported against other tools, each run as a user would run it."""

import csv
import io
import json
import os
from pathlib import Path

import pytest
from typer.testing import CliRunner

from webssl import PageClassifier, WebsslError, read_labels
from webssl.cli.app import app

INPUTS = Path(os.environ.get("WEBSSL_DATA", "absent")).parent / "inputs"
REPORTED = INPUTS / "reported"
if not REPORTED.is_dir():
    pytest.skip("needs the folder of real inputs beside WEBSSL_DATA", allow_module_level=True)
CASES = {case["name"]: case for case in json.loads((REPORTED / "cases.json").read_bytes())}

# Where a case allows a refusal or a notice in place of its result, these are the ones that webssl gives.
REFUSALS = {"multi-label": "line 8"}
NOTICES = {"bot-wall-200": "bot walls"}


def webssl(*arguments):
    """In this process, which spares each case the import of scikit-learn. The files are read where they lie."""
    words = [str(REPORTED / word if (REPORTED / word).is_file() else word) for word in arguments]
    done = CliRunner().invoke(app, words, catch_exceptions=False)
    assert done.exit_code == 0, done.stderr
    return done


def rows_of(done):
    return list(csv.DictReader(io.StringIO(done.stdout)))


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", CASES)
def test_reported_case(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    case = CASES[name]
    if "before" in case:
        webssl(*case["before"])
    if name in REFUSALS:
        assert case["or_refusal"]
        with pytest.raises(WebsslError, match=REFUSALS[name]):
            webssl(*case["args"])
        return
    done = webssl(*case["args"])
    if name in NOTICES:
        assert case["or_notice"] and NOTICES[name] in done.stderr
    elif "labels" in case:
        assert read_labels(REPORTED / case["args"][3]) == case["labels"]
        assert set(PageClassifier.load(tmp_path / "m.webssl").classes_) == set(case["labels"].values())
    elif "predicted" in case:
        assert {row["url"]: row["label"] for row in rows_of(done)} == case["predicted"]
    else:
        rows = rows_of(done)
        text = " ".join(row["text"] for row in rows)
        assert "urls" not in case or [row["url"] for row in rows] == case["urls"]
        assert [words for words in case.get("text_has", []) if words not in text] == []
        assert [words for words in case.get("text_lacks", []) if words in text] == []


SPECS = {
    "specs/rendered.wacz": (1, "text", "Rendered syllabus text"),
    "specs/revisit.warc": (2, "anchors", "Intro course"),
    "specs/xhtml.warc": (1, "text", "xhtml body"),
    "specs/dictionary.warc.zst": (200, "url", "http"),
    "public/whirlwind-python/whirlwind.warc.wet.gz": (1, "url", "https://an.wikipedia.org/wiki/Escopete"),
}


@pytest.mark.parametrize("name", SPECS)
def test_what_the_specifications_allow(name):
    count, column, start = SPECS[name]
    rows = rows_of(webssl("pages", INPUTS / name))
    assert len(rows) == count and rows[0][column].startswith(start)
