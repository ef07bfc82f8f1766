"""`webssl label` as a real process, for the tests of its server and its page."""

import csv
import json
import os
import random
import string
import subprocess
import sys
import time
import urllib.error
import urllib.request

TOPICS = {"course": "lecture homework exam syllabus", "recipe": "flour butter oven sugar", "job": "salary apply hiring"}


def _page(topic, number):
    """Its topic's words, and some of its own, so that it is no copy of another."""
    letters = random.Random(f"{topic} {number}")
    own = " ".join("".join(letters.choices(string.ascii_lowercase, k=7)) for _ in range(10))
    return f"<title>{topic} {number}</title><p>{TOPICS[topic]} {own}"


PAGES = {f"http://example.edu/{topic}/{number}": _page(topic, number) for topic in TOPICS for number in range(12)}


class Labeller:
    def __init__(self, folder, *arguments, stdin=None, encoder="none", browser=None, setup=""):
        program = f"{setup}\nfrom webssl.cli.main import main\nmain()"
        options = ["--jobs", "1", "--encoder", encoder] + ["--no-browser"] * (browser is None)
        command = [sys.executable, "-c", program, "label", *map(str, arguments), *options]
        pipes = {"stdin": stdin, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        environment = os.environ | {"BROWSER": str(browser)}
        self.process = subprocess.Popen(command, cwd=folder, encoding="utf-8", env=environment, **pipes)
        line = self.process.stdout.readline()
        assert line, self.process.stderr.read()
        self.address = line.split()[-1]
        self.root, self.token = self.address.split("?token=")
        self.port = int(self.root.strip("/").rpartition(":")[2])

    def request(self, path, body=None, token=None, **headers):
        """The status and the text of the answer."""
        headers = {"Content-Type": "application/json"} | {name.replace("_", "-"): headers[name] for name in headers}
        address = f"{self.root}{path}{'&' if '?' in path else '?'}token={self.token if token is None else token}"
        request = urllib.request.Request(address, None if body is None else json.dumps(body).encode(), headers)
        try:
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as answer:
                return answer.status, answer.read().decode()
        except urllib.error.HTTPError as error:
            return error.code, error.read().decode()

    def get(self, path="state"):
        return json.loads(self.request(path)[1])

    def act(self, action, **fields):
        return json.loads(self.request(f"actions/{action}", fields)[1])

    def label(self, url, name, seen=""):
        return self.act("label", pages={url: seen}, name=name)

    def at_rest(self):
        """The state, once the model has learnt all that it has been told."""
        while (state := self.get())["training"] or state["encoded"] is not None:
            time.sleep(0.05)
        return state

    def kill(self):
        """End it with no chance to tidy up, and give what it said."""
        if self.process.stderr.closed:
            return ""
        self.process.kill()
        return self.process.communicate()[1]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        assert "Traceback" not in self.kill()


def write_crawl(path, pages):
    path.write_text("".join(json.dumps({"url": url, "html": html}) + "\n" for url, html in pages.items()))
    return path


def saved_labels(path):
    with open(path, encoding="utf-8", newline="") as file:
        return {row["url"]: row["label"] for row in csv.DictReader(file)}


def write_labels(path, labels):
    path.write_text("url,label\n" + "".join(f"{url},{name}\n" for url, name in labels.items()))
    return path


def some_labels(each):
    """The true labels of the first few of each topic's `PAGES`."""
    return {f"http://example.edu/{topic}/{number}": topic for topic in TOPICS for number in range(each)}
