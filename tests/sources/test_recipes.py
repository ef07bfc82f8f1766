"""The manual's commands for wget, run against a site on this machine."""

import csv
import shlex
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.test_manual import ROOT, blocks

LINKS = ["/wiki/Node.js", "/view.php?id=1", "/old", "/gone", "/private/page"]
HOME = '<link rel="stylesheet" href="/a.css"><script src="/a.js"></script><img src="/a.png">'
SITE = {
    "/": "<title>Home</title>" + HOME + " ".join(f'<a href="{link}">to {link}</a>' for link in LINKS),
    "/wiki/Node.js": "<title>Node</title>",
    "/view.php?id=1": "<title>Паром</title>",
    "/new": "<title>New</title>",
    "/private/page": "<title>Private</title>",
    "/robots.txt": "User-agent: *\nDisallow: /private/\n",
}


class Site(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.add(self.path)
        body = SITE.get(self.path, "").encode("koi8-r")
        self.send_response(200 if body else 301 if self.path == "/old" else 404)
        self.send_header("Content-Type", "text/html; charset=koi8-r" if b"<" in body else "text/plain")
        self.send_header("Content-Length", len(body))
        if self.path == "/old":
            self.send_header("Location", "/new")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def site():
    with HTTPServer(("127.0.0.1", 0), Site) as server:
        server.asked = set()
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(("program", "version"), [("wget", "GNU Wget 1"), ("wget2", "GNU Wget2")])
def test_the_recipe_fetches_every_page_and_no_embedded_file(site, webssl, tmp_path, program, version):
    if not shutil.which(program) or version not in subprocess.getoutput(f"{program} --version"):
        pytest.skip(f"needs {version}")
    [recipe] = [block for block in blocks(ROOT / "docs" / "crawling.md", "sh") if block.startswith(f"{program} --rec")]
    recipe = recipe.replace("https://www.example.edu/", f"--wait=0 http://127.0.0.1:{site.server_port}/")
    crawl, show = map(shlex.split, recipe.replace("\\\n", "").splitlines())
    alone = {"HOME": str(tmp_path)}  # no proxy, and none of the user's settings
    assert subprocess.run([shutil.which(program), *crawl[1:]], cwd=tmp_path, env=alone).returncode in (0, 8)
    webssl(*show[1:])
    with open(tmp_path / "pages.csv", encoding="utf-8") as file:
        anchors = {row["title"]: row["anchors"] for row in csv.DictReader(file)}
    assert anchors == {"Home": "", "Node": "to /wiki/Node.js", "Паром": "to /view.php?id=1", "New": "to /old"}
    assert site.asked == {*SITE, "/old", "/gone"} - {"/private/page"}
