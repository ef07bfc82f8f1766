"""The crawled page as the labelling page shows it. In Chromium."""

import json
import socketserver
import threading

import pytest

from tests.labelling.helpers import saved_labels, write_crawl, write_labels
from tests.labelling.tab import expect
from webssl.labelling.preview import preview
from webssl.parse.html import parse_page
from webssl.records import Page, ParsedPage

MENU = "".join(f"<div><a href=/{number}>Department {number}</a></div>" for number in range(300))
STORY = "<p>The keeper climbed the stairs, lit the lamp, and watched the boats come home through the fog.</p>" * 30
PAGES = {
    "menus": f"<title>The old lighthouse | Shore</title><h1>Shore</h1>{MENU}<h2>The old lighthouse</h2>{STORY}",
    "untitled": f"{MENU}<div>{STORY}</div>",
    "spaces": f"<div>{' ' * 400_000}<b>Sale</b></div>{MENU * 40}<h1>Lamp</h1>{STORY * 200}",
    "unclosed": f"<nav>{MENU}<h1>Lamp</h1><div>{STORY}</div>",
    "hidden": f"<h1>Lamp</h1><div hidden>{MENU}</div>{STORY * 9}",
    "revealed": f"<div hidden>{STORY}</div>",
    "shell": "<meta name=description content='The keeper &lt;b> sells lamps'><div id=app></div><script>go()</script>",
    "old": f"<h1>The keeper</h1>{'<br>Office hours' * 60}{STORY.replace('The keeper', 'He')}",
    "bylines": f"<title>Lamp</title><article><h1>Lamp</h1>{MENU[:6000]}</a></div>{STORY * 2}</article>",
    "pictures": f"<ul><li><a><img src=a.png></a><li> <svg></svg><li><img src=b.png alt='A lamp'></ul>{STORY}",
}


def test_it_opens_on_the_content(start, open_tab, labels, tmp_path):
    crawl = write_crawl(tmp_path / "crawl.jsonl", {f"http://example.edu/{name}": PAGES[name] for name in PAGES})
    text = "The keeper: if a<b then <i>x</i>\n  second line"
    crawl.write_text(crawl.read_text() + json.dumps({"url": "http://example.edu/plain", "text": text}) + "\n")
    tab = open_tab(start(crawl))
    for name in [*PAGES, "plain"]:
        tab.search(f"http://example.edu/{name}", f"http://example.edu/{name}")
        expect(tab.frame.get_by_text("The keeper").first, name).to_be_in_viewport()
        if name == "pictures":
            expect(tab.frame.locator("li")).to_have_text(["A lamp"])
            expect(tab.frame.locator("img")).to_have_count(0)
    assert tab.frame.locator("body").inner_text() == text


def test_a_page_without_text_says_so_and_a_long_one_is_cut_around_its_content():
    def shown(html):
        return preview(page := Page("http://example.edu/", html), parse_page(page)[0]).decode()

    assert "little text of its own" in shown(
        "<body>\n <noscript>Please enable JavaScript</noscript> <div id=app> </div>"
    )
    long = shown(PAGES["spaces"])
    assert long.count("a part of it is left out") == 2 and "<h1>Lamp</h1>" in long and len(long) < 300_000
    assert "what scripts gave" in preview(Page("u", "<p>…"), ParsedPage("u", text="This is what scripts gave")).decode()


def test_its_text_can_be_selected_and_copied_and_the_keys_go_on_working(start, open_tab, labels):
    write_labels(labels, {"http://example.edu/job/0": "job"})
    tab = open_tab(start())
    tab.search("recipe 1", "http://example.edu/recipe/1")
    # Playwright's own dragging waits for a timer in every frame, and a frame without scripts has none.
    box, mouse = tab.frame.locator("p").bounding_box(), tab.page.context.new_cdp_session(tab.page)
    for kind, across in [("mousePressed", 0), ("mouseMoved", 100), ("mouseMoved", 200), ("mouseReleased", 200)]:
        place = {"x": box["x"] + across, "y": box["y"] + 8}
        mouse.send("Input.dispatchMouseEvent", {"type": kind, "button": "left", "clickCount": 1} | place)
        tab.page.wait_for_timeout(50)
    tab.page.wait_for_event("response")  # a poll leaves the selection alone
    tab.key("Control+c")
    tab.key("/")
    tab.key("Control+v")
    assert tab["#search"].input_value().startswith("flour butter oven")
    tab.key("Escape")
    tab.frame.get_by_text("flour").dblclick()
    first, second = tab.move_on("1"), tab.move_on("1")
    assert list(saved_labels(labels))[1:] == [first, second]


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


def test_a_hostile_page_runs_nothing_and_fetches_nothing(start, open_tab, labels, tmp_path, bait):
    html = HOSTILE.replace("BAIT", bait.address) + "<p>filler" * 200
    server = start(write_crawl(tmp_path / "crawl.jsonl", {f"{bait.address}/{number}": html for number in range(4)}))
    tab = open_tab(server)
    expect(tab[".row"].first).to_contain_text("<img src=")
    tab.key("Escape")
    tab.add_classes("spam")
    for text in ("link", "window", "code", "send"):
        tab.frame.get_by_text(text, exact=True).click(force=True)
    expect(tab.frame.locator("h1")).to_have_text("Hostile")
    expect(tab["#title"]).to_contain_text("<img src=")

    # The keys still work after clicks and the wheel.
    tab.key("PageDown")
    expect(tab.frame.locator("h1")).not_to_be_in_viewport()
    tab.page.mouse.wheel(0, 300)
    assert {tab.move_on("1"): "spam"} == saved_labels(labels)

    tab.type("/", "hostile")
    expect(tab[".result"]).to_have_count(4)
    tab = tab.page
    assert tab.url == server.address and len(tab.context.pages) == 1
    assert tab.evaluate("window.ran") is None
    tab.goto(f"{server.root}pages/0?token={server.token}")  # as after "Open frame in new tab"
    expect(tab.locator("h1")).to_have_text("Hostile")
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
