import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from webssl import load_corpus

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

# A run in the background starts with Ctrl-C ignored, and the commands that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

# Tests change folder, so a relative WEBSSL_DATA is pinned first.
if os.environ.get("WEBSSL_DATA"):
    os.environ["WEBSSL_DATA"] = str(Path(os.environ["WEBSSL_DATA"]).resolve())


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["WEBSSL_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def data():
    """The folder of real corpora."""
    folder = Path(os.environ.get("WEBSSL_DATA", "absent"))
    if not folder.is_dir():
        pytest.skip("needs the real corpora: set WEBSSL_DATA to their folder")
    return folder


@pytest.fixture(scope="session")
def sample():
    return load_corpus("sample")


@pytest.fixture(scope="session")
def few_labels(sample):
    return dict(list(sample.labels.items())[::10])


@pytest.fixture
def sample_files(tmp_path, sample, few_labels):
    """crawl.jsonl and labels.csv, in the folder where `webssl` runs."""
    lines = (json.dumps({"url": page.url, "html": page.html}) + "\n" for page in sample.pages)
    (tmp_path / "crawl.jsonl").write_text("".join(lines))
    (tmp_path / "labels.csv").write_text("url,label\n" + "".join(f"{url},{name}\n" for url, name in few_labels.items()))
    return tmp_path


@pytest.fixture
def webssl(tmp_path):
    """Run the command line in an empty folder, as a user does."""

    def run(*arguments, check=True, **options):
        command = [sys.executable, "-m", "webssl", *map(str, arguments)]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8", **options)
        assert "Traceback" not in done.stderr, done.stderr
        assert not check or done.returncode == 0, done.stderr
        return done

    return run
