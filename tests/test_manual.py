"""The examples of the manual, the README and the docstrings are run as they are written."""

import csv
import doctest
import pkgutil
import re
import shlex
from importlib import import_module
from pathlib import Path

import pytest

import webssl as package

ROOT = Path(__file__).parent.parent
MODULES = [module.name for module in pkgutil.walk_packages(package.__path__, "webssl.")]


def blocks(path, language):
    return re.findall(rf"^```{language}\n(.*?)^```", path.read_text("utf-8"), re.DOTALL | re.MULTILINE)


# The only Python on the page about crawling is a spider, for Scrapy to run.
PAGES = [page for page in sorted(ROOT.glob("docs/*.md")) if blocks(page, "python") and page.stem != "crawling"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(blocks(page, "python")), {})


def test_the_readmes_python_example_runs(sample_files, monkeypatch, capsys):
    monkeypatch.chdir(sample_files)
    exec(re.sub(r"\w+\.warc\.gz", "crawl.jsonl", blocks(ROOT / "README.md", "python")[0]), {})
    assert len(capsys.readouterr().out.splitlines()) == 300


def test_docstring_examples_hold():
    results = [doctest.testmod(import_module(name)) for name in MODULES if not name.startswith("webssl.corpora")]
    assert sum(result.failed for result in results) == 0
    assert sum(result.attempted for result in results) > 30


def test_the_tutorial_works(webssl, tmp_path, sample):
    for line in "".join(blocks(ROOT / "docs" / "index.md", "sh")).splitlines():
        _, *arguments = shlex.split(line)
        webssl(*arguments)
        if arguments[0] in ("find", "suggest"):
            with open(tmp_path / arguments[-1], encoding="utf-8-sig") as file:
                answers = [f"{row['url']},{sample.labels[row['url']]}\n" for row in csv.DictReader(file)]
            (tmp_path / arguments[-1]).write_text("url,label\n" + "".join(answers))
    with open(tmp_path / "predictions.csv", encoding="utf-8-sig") as file:
        right = [row["label"] == sample.labels[row["url"]] for row in csv.DictReader(file) if row["label"]]
    assert sum(right) > 0.9 * len(right) > 0
    kept = {page.url for page in package.read_pages(tmp_path / "courses.warc.gz")}
    courses = {url for url, label in sample.labels.items() if label == "course"}
    assert len(kept ^ courses) < 0.1 * len(courses)


def test_every_public_name_is_in_the_reference():
    documented = re.findall(r"^::: .*\.(\w+)$", (ROOT / "docs" / "api.md").read_text(), re.MULTILINE)
    assert sorted(documented) == sorted(package.__all__)
