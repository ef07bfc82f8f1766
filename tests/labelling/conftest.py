import contextlib
import shutil

import pytest

from tests.labelling.helpers import PAGES, Labeller, write_crawl


@pytest.fixture(scope="package", autouse=True)
def private_tokens(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        yield


@pytest.fixture(scope="package")
def crawl(tmp_path_factory):
    return write_crawl(tmp_path_factory.mktemp("crawl") / "crawl.jsonl", PAGES)


@pytest.fixture
def labels(tmp_path):
    return tmp_path / "labels.csv"


@pytest.fixture
def start(tmp_path, crawl, labels):
    """Starts `webssl label`, which is stopped when the test ends."""
    with contextlib.ExitStack() as stack:

        def start(source=crawl, file=labels, **options):
            return stack.enter_context(Labeller(tmp_path, source, "--labels", file, **options))

        yield start


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    path = shutil.which("chromium") or shutil.which("chromium-browser") or pytest.skip("needs chromium on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path)


@pytest.fixture
def open_tab(browser):
    """Opens the labelling page in a new tab. An error in its scripts fails the test."""
    from tests.labelling.tab import Tab

    errors = []
    with browser.new_context(viewport={"width": 1024, "height": 700}) as context:

        def open_tab(server):
            page = context.new_page()
            page.on("pageerror", lambda error: errors.append(error))
            page.goto(server.address)
            return Tab(page)

        yield open_tab
    assert not errors
