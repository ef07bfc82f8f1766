"""The command `webssl label` and its server, without a browser."""

import signal
import socket
import time
from urllib.parse import quote

import pytest

from tests.labelling.helpers import Labeller, saved_labels, write_crawl
from webssl.datasets.corpora import load_corpus

PAGES = {f"http://example.edu/{name}": f"<title>{name}</title><p>All about {name}" for name in ("a", "b", "c")}
A, B, C = PAGES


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
    for path in ("", "state", "pages/0", "search?q=a", "static/app.js"):
        assert server.request(path)[0] == 200
        assert server.request(path, **headers)[0] in (400, 403)
    assert server.request("actions/label", {"url": B, "name": "course"}, **headers)[0] in (400, 403)
    assert saved_labels(folder / "labels.csv") == {A: "course"}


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
        ("label", {"url": "http://elsewhere.example/", "name": "course"}, "no such"),
        ("label", {"url": B, "name": ["course"]}, "no such"),
    ],
)
def test_a_bad_action_gets_a_message(server, action, fields, message):
    assert message in server.act(action, **fields)["error"]


def test_names_and_search_in_other_scripts_and_a_table_too_wide_to_show(tmp_path):
    pages = {A: "<p>İstanbul Işık co&shy;operation", B: "<table><td colspan=1000 rowspan=65534>x<td colspan=2>y"}
    with Labeller(tmp_path, write_crawl(tmp_path / "crawl.jsonl", pages), "--labels", "labels.csv") as server:
        assert [each["name"] for each in server.act("add", name="کتاب\u200cها")["classes"]] == ["کتاب\u200cها"]
        assert A in server.request("search?q=" + quote("istanbul ışık cooperation"))[1]
        assert '<td>x</td><td colspan="2">y</td>' in server.request("pages/1")[1]


def test_a_mistake_is_one_line(webssl, server, tmp_path):
    mistakes = {"--port": server.port, "--strategy": "best", "--labels": tmp_path / "absent" / "labels.csv"}
    for option, value in mistakes.items():
        done = webssl("label", "sample", "--labels", "labels.csv", "--no-browser", option, value, check=False)
        assert done.returncode == (2 if option == "--strategy" else 1)
        assert str(value) in done.stderr and len(done.stderr.splitlines()) == 1
    assert not list(tmp_path.iterdir())


def test_a_piped_crawl_is_labelled_to_its_end(folder, tmp_path):
    (labels := tmp_path / "labels.csv").write_text("url,label\nhttp://gone.example/,course\n")
    with open(folder / "crawl.jsonl") as pipe, Labeller(tmp_path, "-", "--labels", labels, stdin=pipe) as server:
        assert "All about b" in server.request("pages/1")[1]
        assert "line 2 (http://gone.example/)" in server.get()["warning"]
        state = server.act("skip", url=(skipped := server.get()["page"]["url"]))
        for _ in range(2):
            state = server.act("label", url=state["page"]["url"], name="course")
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
        server.act("label", url=A, name="staff")
        server.act("label", url=C, name="staff")
        labels.write_text(labels.read_text().replace(f"{C},staff", f"{C},project"))
        server.act("rename", old="course", name="lecture")
        server.act("undo")
        assert server.act("undo")["page"]["url"] == A
    assert saved_labels(labels) == {A: "lecture", B: "staff", C: "project"}


def test_on_real_pages_the_guesses_become_right(data, tmp_path):
    truth = load_corpus("webkb-course").labels
    with Labeller(tmp_path, "webkb-course", "--labels", "labels.csv") as server:
        for name in sorted(set(truth.values())):
            server.act("add", name=name)
        for _ in range(30):
            url = server.get()["page"]["url"]
            server.act("label", url=url, name=truth[url])
            while (state := server.get())["training"]:
                time.sleep(0.02)
        pages = [server.act("show", url=url)["page"] for url in list(truth)[::10]]
    names = [each["name"] for each in state["classes"]]
    assert len(saved_labels(tmp_path / "labels.csv")) == state["labelled"] == 30
    assert sum(names[page["guess"][0]] == truth[page["url"]] for page in pages) > 0.9 * len(pages)
    assert sum(each["share"] for each in state["classes"]) == pytest.approx(1)
    assert state["warning"] is None and state["changes"][-1][0] == 30
