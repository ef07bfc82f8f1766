"""Files as real crawlers wrote them, against the pages that independent readers found in them."""

import json
import tarfile

import pytest

from tests.crawls import read
from webssl import parse_pages


@pytest.fixture(scope="module")
def inputs(data):
    if not (data.parent / "inputs").is_dir():
        pytest.skip("needs the folder of real inputs beside WEBSSL_DATA")
    return data.parent / "inputs"


def found_in(source):
    pages, log = read(source)
    return sorted((page.url, page.title) for page in parse_pages(pages, jobs=1)), bool(log.damage)


def test_each_input_gives_exactly_its_pages(inputs, tmp_path):
    for name, expected in json.loads((inputs / "expected.json").read_bytes()).items():
        pages = sorted((page["url"] or str(inputs / name), page["title"]) for page in expected["pages"])
        assert found_in(inputs / name) == (pages, "error" in expected), name
        if name.endswith(".tar.gz"):
            with tarfile.open(inputs / name) as archive:
                archive.extractall(tmp_path / name, filter="data")
            assert found_in(tmp_path / name) == (pages, False), name
