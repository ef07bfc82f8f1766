"""Time from a key press to the next page on screen in `webssl label`, in headless Chromium.

    python benchmarks/labelling_latency.py [CORPUS] [--presses N] [--encoder NAME]

Each page gets its true label, 0.3 s after it shows. The cache starts empty, so the encoder has the whole crawl to read.
Each press is counted under what the server was doing at the time.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from webssl import load_corpus

PAUSE = 300  # ms; the page takes a key that is repeated much sooner for a slip

# The browser's own clock, from the key event until another page has loaded in the frame and been painted.
STOPWATCH = """() => {
  const shown = () => document.querySelector("iframe.shown.loaded");
  const before = shown();
  window.elapsed = new Promise((resolve) => addEventListener("keydown", (event) => {
    const check = () => {
      if (!shown() || shown() === before) return requestAnimationFrame(check);
      setTimeout(() => resolve(performance.now() - event.timeStamp));
    };
    check();
  }, { once: true, capture: true }));
}"""
STATE = "async () => (await import('/static/server.js')).get('/state')"


@contextmanager
def labelling_page(source: str, encoder: str, window: dict[str, int]) -> Iterator[Page]:
    """A tab that shows the first page of a crawl without labels."""
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as driver:
        options = ["--labels", str(Path(folder, "labels.csv")), "--encoder", encoder, "--no-browser"]
        command = [sys.executable, "-m", "webssl", "label", source, *options]
        environment = os.environ | {"WEBSSL_CACHE": folder, "XDG_STATE_HOME": folder}
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as server:
            try:
                tab = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page(viewport=window)
                tab.goto(server.stdout.readline().split()[-1])
                tab.click("#close-list")
                tab.wait_for_selector("iframe.shown.loaded")
                yield tab
            finally:
                server.terminate()


def show_next(tab: Page, key: str) -> float:
    """Press a key, and give the milliseconds until the next page is on screen."""
    tab.evaluate(STOPWATCH)
    tab.keyboard.press(key)
    return tab.evaluate("window.elapsed")


def measure(tab: Page, truth: dict[str, str], presses: int) -> dict[str, list[float]]:
    classes = sorted(set(truth.values()))
    tab.keyboard.type("n" + "".join(f"{name}\n" for name in classes) + "\n")
    tab.wait_for_selector(f"li[data-name='{classes[-1]}']")
    times = defaultdict(list)
    for _ in range(presses):
        tab.wait_for_timeout(PAUSE)
        state = tab.evaluate(STATE)
        work = ["encoding"] * (state["encoded"] is not None) + ["retraining"] * state["training"]
        key = "1234567890abcdefghijk"[classes.index(truth[state["page"]["url"]])]
        times[" and ".join(work) or "at rest"].append(show_next(tab, key))
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="?", default="webkb")
    parser.add_argument("--presses", type=int, default=100)
    parser.add_argument("--encoder", default="auto")
    options = parser.parse_args()
    truth = load_corpus(options.corpus).labels
    with labelling_page(options.corpus, options.encoder, {"width": 1280, "height": 720}) as tab:
        for work, times in measure(tab, truth, options.presses).items():
            times.sort()
            figures = f"median {statistics.median(times):.0f} ms, 95% {times[int(0.95 * len(times))]:.0f} ms"
            print(f"{work.capitalize()}: {len(times)} presses, {figures}, slowest {times[-1]:.0f} ms")


if __name__ == "__main__":
    main()
