"""The labelling page in a real browser."""

import shutil
import socketserver
import threading

import pytest

from tests.labelling.helpers import Labeller, saved_labels, write_crawl

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or pytest.skip("needs chromium on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path)


@pytest.fixture
def tab(browser):
    with browser.new_context() as context:
        tab, errors = context.new_page(), []
        tab.on("pageerror", lambda error: errors.append(error))
        yield tab
        assert not errors


def shown_url(tab):
    tab.wait_for_selector("iframe.shown.loaded")
    return tab.inner_text("#url")


def press(tab, key):
    """Press a key that leads to another page, and give the URL that it was pressed on."""
    url = shown_url(tab)
    tab.keyboard.press(key)
    expect(tab.locator("#url")).not_to_have_text(url)
    return url


def add_class(tab, name):
    shown_url(tab)
    tab.keyboard.type(f"n{name}\n")
    expect(tab.locator(".name").last).to_have_text(name)


def test_label_skip_undo_search_and_rename(tab, tmp_path):
    labels = tmp_path / "labels.csv"
    with Labeller(tmp_path, "sample", "--labels", labels) as server:
        tab.goto(server.address)
        add_class(tab, "course")
        add_class(tab, "staff")
        first, second, skipped = press(tab, "1"), press(tab, "2"), press(tab, "s")
        assert saved_labels(labels) == {first: "course", second: "staff"}
        expect(tab.locator("#totals")).to_contain_text("2 of 300 labelled · 1 skipped")

        press(tab, "u")
        assert shown_url(tab) == skipped
        press(tab, "u")
        assert shown_url(tab) == second
        assert saved_labels(labels) == {first: "course"}
        press(tab, "2")

        wanted = "http://www.larkspur.example/pages/101.html"
        tab.keyboard.type("/LARKSPUR pages/101.\n")
        expect(tab.locator("#url")).to_have_text(wanted)
        expect(tab.locator("#guess")).to_contain_text("% sure")
        guess = tab.inner_text("#guess b")
        press(tab, "Enter")
        assert saved_labels(labels)[wanted] == guess

        tab.get_by_label("Rename staff").click()
        tab.keyboard.type("<b>people\n")
        expect(tab.locator(".name")).to_have_text(["course", "<b>people"])
        assert saved_labels(labels)[second] == "<b>people"


def test_a_killed_process_loses_nothing_and_a_restart_resumes(tab, tmp_path):
    (labels := tmp_path / "labels.csv").write_text("note,url,label\nmine,http://gone.example/,course\n")
    with Labeller(tmp_path, "sample", "--labels", labels) as server:
        tab.goto(server.address)
        add_class(tab, "staff")
        given = {press(tab, key): name for key, name in [("1", "course"), ("2", "staff")] * 3}
        server.kill()
        expect(tab.locator("#error")).to_contain_text("has stopped")
    assert saved_labels(labels) == {"http://gone.example/": "course", **given}
    with Labeller(tmp_path, "sample", "--labels", labels, "--port", server.port):
        expect(tab.locator("#error")).to_be_hidden()
        expect(tab.locator(".count")).to_have_text(["3", "3"])
        assert press(tab, "1") not in given
    assert len(saved_labels(labels)) == 8
    assert labels.read_text().startswith("note,url,label\nmine,http://gone.example/,course\n")


@pytest.fixture
def bait():
    """A server that notes every connection, even one that asks for nothing."""

    class Noting(socketserver.BaseRequestHandler):
        def handle(self):
            server.connections.append(self.client_address)

    with socketserver.TCPServer(("127.0.0.1", 0), Noting) as server:
        server.connections, server.address = [], f"http://127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


HOSTILE = """
<title>&lt;img src=BAIT/title onerror="top.ran = 1"></title><base href="BAIT/">
<meta http-equiv=refresh content="0;BAIT/r">
<link rel=preconnect href=BAIT><link rel=prefetch href=BAIT/p><link rel=stylesheet href=BAIT/css>
<style>@import "BAIT/import"; body { background: url(BAIT/background) }</style>
<script>top.ran = 1; fetch("BAIT/fetch"); top.location = "BAIT/top"</script><script src=BAIT/js></script>
<body onload="top.ran = 1" background=BAIT/body><h1>Hostile</h1>
<p><a href=BAIT/link ping=BAIT/ping>link</a> <a href=BAIT/new target=_blank>window</a>
<a href="javascript:top.ran = 1">code</a>
<a href=/1>&lt;img src=BAIT/anchor></a> <a href=/0>&lt;img src=BAIT/anchor></a>
<form action=BAIT/form><input autofocus onfocus="top.ran = 1"><button formaction=BAIT/button>send</button></form>
<img src=BAIT/img srcset="BAIT/set 2x" onerror="top.ran = 1"><input type=image src=BAIT/input>
<p style="background: url(BAIT/style)">styled</p><video poster=BAIT/poster src=BAIT/video autoplay></video>
<iframe src=BAIT/frame></iframe><iframe srcdoc="<link rel=preconnect href=BAIT>"></iframe>
<object data=BAIT/object></object><embed src=BAIT/embed><svg onload="top.ran = 1"><image href=BAIT/svg /></svg>
<noscript><meta http-equiv=refresh content="0;BAIT/noscript"><p title="</noscript><link rel=preconnect href=BAIT>">
</noscript><math><mtext><table><mglyph><style><!--</style><img title="--><link rel=preconnect href=BAIT>">
</table></math>
"""


def test_a_hostile_page_runs_nothing_and_fetches_nothing(tab, tmp_path, bait):
    html = HOSTILE.replace("BAIT", bait.address) + "<p>filler" * 200
    crawl = write_crawl(tmp_path / "crawl.jsonl", {f"{bait.address}/{number}": html for number in range(4)})
    with Labeller(tmp_path, crawl, "--labels", "labels.csv") as server:
        tab.goto(server.address)
        add_class(tab, "spam")
        frame = tab.frame_locator("iframe.shown")
        for text in ("link", "window", "code", "send"):
            frame.get_by_text(text, exact=True).click(force=True)
        expect(frame.locator("h1")).to_have_text("Hostile")
        expect(tab.locator("#title")).to_contain_text("<img src=")

        # The keys still work after clicks and the wheel.
        expect(tab.locator("iframe:focus")).to_have_count(0)
        tab.keyboard.press("PageDown")
        expect(frame.locator("h1")).not_to_be_in_viewport()
        tab.mouse.wheel(0, 300)
        assert {press(tab, "1"): "spam"} == saved_labels(tmp_path / "labels.csv")

        tab.keyboard.type("/hostile")
        expect(tab.locator(".result")).to_have_count(4)
        assert tab.url == server.address and len(tab.context.pages) == 1
        assert tab.evaluate("window.ran") is None
        tab.goto(server.address + "pages/0")  # as after "Open frame in new tab"
        assert tab.evaluate("window.ran") is None
    assert not bait.connections

    # The same page does reach the bait when nothing guards it. Its errors are not ours, so it gets its own tab.
    tab.goto("about:blank")
    tab = tab.context.new_page()
    (tmp_path / "hostile.html").write_text(html)
    tab.goto((tmp_path / "hostile.html").as_uri(), wait_until="commit")
    for _ in range(500):
        if bait.connections:
            break
        tab.wait_for_timeout(20)
    assert bait.connections
