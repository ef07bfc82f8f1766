"""The labelling page in Firefox, and beside LibreOffice."""

import json
import re
import shutil
import subprocess
import time

import openpyxl
import pytest

from tests.labelling.helpers import saved_labels, some_labels, write_labels
from tests.labelling.tab import PAUSE, expect
from webssl import read_labels

# Remote control turns off updates and telemetry. These turn off the rest, and leave it no way to look up a host.
PREFERENCES = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.trr.mode": 5,
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "browser.region.update.enabled": False,
    "browser.newtabpage.enabled": False,
    "dom.push.connection.enabled": False,
    "services.settings.server": "data:,",
    "dom.ipc.processPrelaunch.enabled": False,
}
ENTER, CONTROL, ESCAPE = "\ue007", "\ue009", "\ue00c"  # as WebDriver writes them
FRAME = "document.querySelector('iframe.shown.loaded')"


class Firefox:
    """Just enough of WebDriver BiDi. Playwright drives only a Firefox of its own make."""

    def __init__(self, socket):
        self.socket, self.context = socket, {}
        self.call("session.new", capabilities={})
        self.context = {"context": self.call("browsingContext.create", type="tab")["context"]}

    def call(self, method, **parameters):
        self.socket.send(json.dumps({"id": 1, "method": method, "params": self.context | parameters}))
        answer = json.loads(self.socket.recv(60))
        assert answer["type"] == "success", answer
        return answer["result"]

    def wait_for(self, expression):
        for _ in range(400):
            answer = self.call("script.evaluate", expression=expression, target=self.context, awaitPromise=True)
            if value := answer.get("result", {}).get("value"):
                return value
            time.sleep(0.05)
        pytest.fail(f"{expression} stays false: {answer}")

    def perform(self, source, actions):
        time.sleep(PAUSE / 1000)
        self.call("input.performActions", actions=[{"type": source, "id": source, "actions": actions}])

    def type(self, text, held=""):
        events = [("keyDown", key) for key in held] + [(kind, key) for key in text for kind in ("keyDown", "keyUp")]
        self.perform("key", [{"type": kind, "value": key} for kind, key in events + [("keyUp", key) for key in held]])

    def move_on(self, key):
        url = self.wait_for(f"{FRAME} && document.querySelector('#url').textContent")
        self.type(key)
        self.wait_for(f"{FRAME} && document.querySelector('#url').textContent != {json.dumps(url)}")
        return url


@pytest.fixture
def firefox(tmp_path):
    client = pytest.importorskip("websockets.sync.client")
    path = shutil.which("firefox-esr") or shutil.which("firefox") or pytest.skip("needs firefox on PATH")
    (profile := tmp_path / "profile").mkdir()
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in PREFERENCES.items())
    (profile / "user.js").write_text("".join(lines))
    command = [path, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0", "about:blank"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(found[0] for line in process.stderr if (found := re.search(r"ws://\S+", line)))
            with client.connect(f"{address}/session", proxy=None) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()


def test_in_firefox(start, firefox, labels):
    write_labels(labels, given := some_labels(2))
    firefox.call("browsingContext.navigate", url=start().address, wait="complete")
    firefox.call("browsingContext.activate")
    firefox.wait_for(f"{FRAME} && document.hasFocus()")
    firefox.type(f"nnews{ENTER}{ESCAPE}")
    firefox.wait_for("document.querySelectorAll('.name').length == 4")
    given[firefox.move_on("4")] = "news"
    skipped = firefox.move_on("s")
    given[skipped] = "course"
    firefox.move_on("u")
    assert firefox.move_on("1") == skipped
    assert saved_labels(labels) == given

    # Select with the mouse, copy, and paste into the search.
    firefox.type(f"/recipe 9{ENTER}")
    firefox.wait_for(f"{FRAME} && document.querySelector('#title').textContent == 'recipe 9'")
    corner = f"[{FRAME}, {FRAME}.contentDocument.querySelector('p')].map(each => each.getBoundingClientRect())"
    x, y = (firefox.wait_for(f"{corner}.reduce((sum, box) => Math.ceil(sum + box.{axis}), 0)") for axis in "xy")
    moves = [{"type": "pointerMove", "x": x + across, "y": y + 8} for across in (0, 100, 200)]
    down, up = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
    firefox.perform("pointer", [moves[0], down, {"type": "pause", "duration": 100}, *moves[1:], up])
    firefox.type("c", held=CONTROL)
    firefox.type("/")
    firefox.type("v", held=CONTROL)
    assert firefox.wait_for("document.querySelector('#search').value").startswith("flour butter oven")
    firefox.type(ESCAPE)

    firefox.perform("pointer", [moves[1], down, up])
    given |= {firefox.move_on("2"): "recipe", firefox.move_on("3"): "job"}
    assert saved_labels(labels) == given
    firefox.type("l")
    firefox.wait_for(f"document.querySelectorAll('.row .tag').length == {len(given)}")


def test_a_workbook_that_libreoffice_saves_meanwhile(start, open_tab, tmp_path):
    soffice = shutil.which("soffice") or pytest.skip("needs LibreOffice on PATH")
    book, given = openpyxl.Workbook(), some_labels(1)
    for row in [("url", "label", "note"), *((url, name, "=1+1") for url, name in given.items())]:
        book.active.append(row)
    book.save(path := tmp_path / "labels.xlsx")
    tab = open_tab(start(file=path))
    given[tab.move_on("1")] = "course"

    # LibreOffice has the file as it is now, and saves it after two more labels.
    (opened := tmp_path / "opened").mkdir()
    shutil.copy(path, opened)
    given |= {tab.move_on("2"): "recipe", tab.move_on("3"): "job"}
    command = [
        soffice,
        f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}",
        "--headless",
        "--convert-to",
        "xlsx",
    ]
    subprocess.run([*command, "--outdir", tmp_path, opened / path.name], check=True, capture_output=True)
    assert len(read_labels(path)) == 4

    expect(tab["#lost"]).to_contain_text("without 2 labels")
    given[tab.move_on("1")] = "course"
    tab["#restore"].click()
    expect(tab["#lost"]).to_be_hidden()
    assert read_labels(path) == given
    assert openpyxl.load_workbook(path).active["C2"].value == "=1+1"
