"""`webssl label` as a real process, for the tests of its server and its page."""

import csv
import json
import subprocess
import sys
import urllib.error
import urllib.request


class Labeller:
    def __init__(self, folder, *arguments, stdin=None):
        command = [sys.executable, "-m", "webssl", "label", *map(str, arguments), "--no-browser", "--jobs", "1"]
        pipes = {"stdin": stdin, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        self.process = subprocess.Popen(command, cwd=folder, encoding="utf-8", **pipes)
        line = self.process.stdout.readline()
        assert line, self.process.stderr.read()
        self.address = line.split()[-1]
        self.port = int(self.address.strip("/").rpartition(":")[2])

    def request(self, path, body=None, **headers):
        """The status and the text of the answer."""
        headers = {"Content-Type": "application/json"} | {name.replace("_", "-"): headers[name] for name in headers}
        request = urllib.request.Request(
            self.address + path, None if body is None else json.dumps(body).encode(), headers
        )
        try:
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as answer:
                return answer.status, answer.read().decode()
        except urllib.error.HTTPError as error:
            return error.code, error.read().decode()

    def get(self, path="state"):
        return json.loads(self.request(path)[1])

    def act(self, action, **fields):
        return json.loads(self.request(f"actions/{action}", fields)[1])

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
