"""How often the labelling page's first screen shows a page's main content.

    python benchmarks/previews.py [--sample N] [--pictures FOLDER]

The preview's rules never see the judge, which is Trafilatura. A page passes if 25 words of the main text that
Trafilatura extracts, or half of a shorter one, can be read in a window of 1024 by 768 without scrolling. A word counts
only within a run of four that the main text has too, so stray words of a menu do not.

The pages of `wcxb` are shuffled and cut into samples of 100. The preview's rules were made on samples 1 to 3.
"""

import argparse
import json
import random
import re
import tempfile
from pathlib import Path

import trafilatura
from labelling_latency import labelling_page, show_next

from webssl import load_corpus

PAGES = 100
RUN = 4
ENOUGH_WORDS = 25
WINDOW = {"width": 1024, "height": 768}

# Each word that is the topmost thing at its own place, so neither scrolled away nor clipped.
VISIBLE_WORDS = """() => {
  const page = document.querySelector("iframe.shown").contentDocument;
  const [walker, range, words] = [page.createTreeWalker(page.body, NodeFilter.SHOW_TEXT), page.createRange(), []];
  for (let node; (node = walker.nextNode()); ) {
    range.selectNodeContents(node);
    const whole = range.getBoundingClientRect();
    if (whole.bottom < 0 || whole.top > page.defaultView.innerHeight) continue;
    for (const word of node.data.matchAll(/\\S+/g)) {
      range.setStart(node, word.index);
      range.setEnd(node, word.index + word[0].length);
      const box = range.getBoundingClientRect();
      const top = page.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
      if (box.width && top === node.parentElement) words.push(word[0]);
    }
  }
  return words.join(" ");
}"""


def runs(text: str) -> list[tuple[str, ...]]:
    words = re.findall(r"\w+", text.lower())
    return [tuple(words[start : start + RUN]) for start in range(len(words) - RUN + 1)]


def shows_content(visible: str, main_text: str) -> bool:
    wanted = set(runs(main_text))
    firsts = {run: start for start, run in reversed(list(enumerate(runs(visible)))) if run in wanted}
    words = {start + offset for start in firsts.values() for offset in range(RUN)}
    return bool(words) and len(words) >= min(ENOUGH_WORDS, len(main_text.split()) / 2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sample", type=int, default=0)
    parser.add_argument("--pictures", type=Path, help="Where to keep a picture of each first screen")
    options = parser.parse_args()
    pages = sorted(load_corpus("wcxb").pages, key=lambda page: page.url)
    random.Random(0).shuffle(pages)
    sample = pages[options.sample * PAGES :][:PAGES]
    html = {page.url: page.html.decode(page.charset or "utf-8", "replace") for page in sample}
    passed = 0
    with tempfile.TemporaryDirectory() as folder:
        crawl = Path(folder, "crawl.jsonl")
        crawl.write_text("".join(json.dumps({"url": url, "html": html[url]}) + "\n" for url in html))
        with labelling_page(str(crawl), "none", WINDOW) as tab:
            for number in range(len(html)):
                url = tab.text_content("#url")
                is_shown = shows_content(tab.evaluate(VISIBLE_WORDS), trafilatura.extract(html[url]) or "")
                passed += is_shown
                if not is_shown:
                    print(f"Missed {number}: {url}")
                if options.pictures:
                    options.pictures.mkdir(exist_ok=True)
                    tab.locator("main").screenshot(path=options.pictures / f"{number}-{is_shown}.png".lower())
                if number + 1 < len(html):
                    show_next(tab, "s")
    print(f"The main content is on the first screen for {passed} of {len(html)} pages.")


if __name__ == "__main__":
    main()
