"""The command `webssl label` and its server, without a browser."""

import os
import signal
import socket
import time
from pathlib import Path

import pytest

from tests.labelling.helpers import Labeller, saved_labels, write_crawl
from webssl.datasets.corpora import load_corpus

PAGES = {f"http://example.edu/{name}": f"<title>{name}</title><p>All about {name}" for name in ("a", "b", "c")}
A, B, C = PAGES
PRIVATE = ("state", "pages/0", "search?q=a", "lists/kind", "lists/labelled", "lists/like?id=0")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("label")
    write_crawl(folder / "crawl.jsonl", PAGES)
    (folder / "labels.csv").write_text(f"url,label\n{A},course\n")
    return folder


@pytest.fixture(scope="module")
def server(folder):
    with Labeller(folder, "crawl.jsonl", "--labels", "labels.csv") as server:
        yield server


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.example"},
        {"Host": "localhost.rebound.example"},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1"},
        {"Origin": "null"},
        {"Sec_Fetch_Site": "cross-site"},
        {"Sec_Fetch_Site": "same-site"},
    ],
)
def test_other_sites_and_host_names_are_refused(server, folder, headers):
    for path in (*PRIVATE, "static/app.js"):
        assert server.request(path)[0] == 200
        assert server.request(path, **headers)[0] in (400, 403)
    assert server.request("actions/label", {"pages": {B: ""}, "name": "course"}, **headers)[0] in (400, 403)
    assert saved_labels(folder / "labels.csv") == {A: "course"}


@pytest.mark.parametrize("token", ["", "0" * 48, "%C3%A9"])
def test_nobody_gets_in_without_the_token(server, folder, token):
    for path in ("", *PRIVATE):
        status, text = server.request(path, token=token)
        assert status == 403 and "Open the whole address" in text
    assert server.request("actions/label", {"pages": {B: ""}, "name": "course"}, token=token)[0] == 403
    assert saved_labels(folder / "labels.csv") == {A: "course"}


def test_the_token_is_in_no_command_line_and_in_no_file_that_others_can_read(start, open_tab, tmp_path):
    (browser := tmp_path / "browser").write_text('#!/bin/sh\necho "$@" > part && mv part opened\n')
    browser.chmod(0o700)
    server = start(browser=browser)
    while not (tmp_path / "opened").exists():
        time.sleep(0.02)
    server.address = (tmp_path / "opened").read_text().strip()
    assert server.token not in server.address
    open_tab(server)[".row"].first.wait_for()
    files = [path for place in (tmp_path, Path(os.environ["XDG_STATE_HOME"])) for path in place.rglob("*.*")]
    assert [path.stat().st_mode & 0o077 for path in files if server.token in path.read_text()] == [0, 0]


def test_it_listens_on_loopback_and_takes_no_forms(server):
    assert server.address.startswith("http://127.0.0.1:")
    assert server.request("state", Host=f"localhost:{server.port}")[0] == 200
    assert server.request("actions/undo", {}, Content_Type="text/plain")[0] == 415


@pytest.mark.parametrize(
    ("action", "fields", "message"),
    [
        ("add", {"name": " COURSE"}, "already"),
        ("add", {"name": "  "}, "needs a name"),
        ("add", {"name": "bell\a"}, "needs a name"),
        ("label", {"pages": {"http://elsewhere.example/": ""}, "name": "course"}, "no longer"),
        ("label", {"pages": {B: ""}, "name": ["course"]}, "no longer"),
        ("label", {"pages": {A: "staff"}, "name": ""}, "labelled 'course' elsewhere"),
    ],
)
def test_a_bad_action_gets_a_message(server, action, fields, message):
    assert message in server.act(action, **fields)["error"]


def test_a_name_in_another_script_and_a_table_too_wide_to_show(tmp_path):
    pages = {A: "<p>Hello", B: "<table><td colspan=1000 rowspan=65534>x<td colspan=2>y"}
    with Labeller(tmp_path, write_crawl(tmp_path / "crawl.jsonl", pages), "--labels", "labels.csv") as server:
        assert [each["name"] for each in server.act("add", name="کتاب\u200cها")["classes"]] == ["کتاب\u200cها"]
        assert '<td>x</td><td colspan="2">y</td>' in server.request("pages/1")[1]


def test_a_mistake_is_one_line(webssl, server, tmp_path):
    mistakes = {"--port": server.port, "--strategy": "best", "--labels": tmp_path / "absent" / "labels.csv"}
    for option, value in mistakes.items():
        done = webssl("label", "sample", "--labels", "labels.csv", "--no-browser", option, value, check=False)
        assert done.returncode == (2 if option == "--strategy" else 1)
        assert str(value) in done.stderr and len(done.stderr.splitlines()) == 1
    assert not list(tmp_path.iterdir())
    done = webssl("label", "sample", "--labels", "labels.csv", "--no-browser", "--encoder", tmp_path, check=False)
    assert done.returncode == 1 and str(tmp_path) in done.stderr
    (pages := tmp_path / "pages.csv").write_text(table := f"url,text\n{A},Office hours\n")
    assert "also a source" in webssl("label", pages, "--labels", pages, "--no-browser", check=False).stderr
    assert pages.read_text() == table


def test_a_piped_crawl_is_labelled_to_its_end(folder, tmp_path):
    (labels := tmp_path / "labels.csv").write_text("url,label\nhttp://gone.example/,course\n")
    with open(folder / "crawl.jsonl") as pipe, Labeller(tmp_path, "-", "--labels", labels, stdin=pipe) as server:
        assert "All about b" in server.request("pages/1")[1]
        assert "line 2 (http://gone.example/)" in server.get()["warning"]
        state = server.act("skip", url=(skipped := server.get()["page"]["url"]))
        for _ in range(2):
            state = server.label(state["page"]["url"], "course")
        assert state["page"] is None
        assert server.act("revisit")["page"]["url"] == skipped
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(30) == 0
        said = server.kill()
    assert "http://gone.example/" in said and "webssl train" in said and "Traceback" not in said
    assert set(saved_labels(labels)) == {"http://gone.example/", *PAGES} - {skipped}
    socket.create_server(("127.0.0.1", server.port)).close()


def test_undo_restores_an_old_label_and_spares_an_outside_edit(folder, tmp_path):
    (labels := tmp_path / "labels.csv").write_text(f"url,label\n{A},course\n{B},staff\n")
    with Labeller(tmp_path, folder / "crawl.jsonl", "--labels", labels) as server:
        server.label(A, "staff", seen="course")
        server.label(C, "staff")
        labels.write_text(labels.read_text().replace(f"{C},staff", f"{C},project"))
        server.act("undo")
        assert server.act("undo")["page"]["url"] == A
    assert saved_labels(labels) == {A: "course", B: "staff", C: "project"}


def test_on_real_pages_the_guesses_become_right(data, tmp_path):
    truth = load_corpus("webkb-course").labels
    with Labeller(tmp_path, "webkb-course", "--labels", "labels.csv") as server:
        for name in sorted(set(truth.values())):
            server.act("add", name=name)
        for _ in range(30):
            url = server.get()["page"]["url"]
            server.label(url, truth[url])
            state = server.at_rest()
        others = [url for url in truth if url not in saved_labels(tmp_path / "labels.csv")]
        pages = [server.act("show", show=url)["page"] for url in others[::10]]
    assert len(saved_labels(tmp_path / "labels.csv")) == state["labelled"] == 30
    assert sum(page["guess"]["name"] == truth[page["url"]] for page in pages) > 0.9 * len(pages)
    assert sum(each["share"] for each in state["classes"]) == pytest.approx(1)
    assert state["warning"] is None and state["changes"][-1][0] == 30


def test_the_encoder_finds_pages_that_share_no_word(start, tmp_path):
    texts = ["Puppies and dogs bark", "Canine hounds howl", "Mortgage interest rates", "Quantum field theory"]
    texts += ["Baking sourdough bread", "Volcanoes erupt lava", "Violin concerto premiere", "Election poll results"]
    crawl = write_crawl(tmp_path / "crawl.jsonl", {f"http://example.edu/{at}": text for at, text in enumerate(texts)})
    server = start(crawl, encoder="auto")
    assert server.at_rest()["warning"] is None
    assert server.get("lists/like?id=0")["sections"][0]["pages"][0]["snippet"] == texts[1]
