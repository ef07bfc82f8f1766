"""Time from a key press to the next page on screen in `webssl label`, in headless Chromium.

    python benchmarks/labelling_latency.py [CORPUS] [--presses N]

Each page gets its true label. "At rest" waits for the model before each press. "Retraining" presses as soon as the
page shows, and counts the presses that were made while the model was being retrained.
"""

import argparse
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from webssl.datasets.corpora import load_corpus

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
IS_TRAINING = "async () => (await (await fetch('/state')).json()).training"


def press(tab: Page, keys: dict[str, str], wait_for_model: bool) -> tuple[float, bool]:
    """The milliseconds that one label took, and whether the model was being retrained."""
    while (training := tab.evaluate(IS_TRAINING)) and wait_for_model:
        tab.wait_for_timeout(100)
    tab.evaluate(STOPWATCH)
    tab.keyboard.press(keys[tab.text_content("#url")])
    return tab.evaluate("window.elapsed"), training


def measure(address: str, truth: dict[str, str], presses: int) -> None:
    classes = sorted(set(truth.values()))
    keys = {url: str(classes.index(name) + 1) for url, name in truth.items()}
    with sync_playwright() as driver:
        tab = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        tab.goto(address)
        tab.wait_for_selector("iframe.shown.loaded")
        for name in classes:
            tab.keyboard.type(f"n{name}\n")
            tab.wait_for_selector(f"li[data-name='{name}']")
        for name, wait in (("At rest", True), ("Retraining", False)):
            results = [press(tab, keys, wait) for _ in range(presses)]
            report(name, sorted(time for time, training in results if training != wait))


def report(name: str, times: list[float]) -> None:
    if not times:
        print(f"{name}: no presses")
        return
    figures = f"median {statistics.median(times):.0f} ms, 95% {times[int(0.95 * len(times))]:.0f} ms"
    print(f"{name}: {len(times)} presses, {figures}, slowest {times[-1]:.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="?", default="webkb")
    parser.add_argument("--presses", type=int, default=100)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        command = ["label", options.corpus, "--labels", str(Path(folder, "labels.csv")), "--no-browser"]
        with subprocess.Popen([sys.executable, "-m", "webssl", *command], stdout=subprocess.PIPE, text=True) as server:
            try:
                measure(server.stdout.readline().split()[-1], load_corpus(options.corpus).labels, options.presses)
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
