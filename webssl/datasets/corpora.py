"""Named corpora: crawls that come with all their labels. corpora/corpora.toml lists them."""

import os
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from webssl.errors import SourceError
from webssl.output.cache import cache_folder
from webssl.records import Page, SkipLog
from webssl.sources.read import read_path
from webssl.sources.streams.byte_streams import Damage, as_damage


@dataclass(frozen=True)
class Corpus:
    """A crawl and the true label of each page.

    Attributes
    ----------
    pages
        In the order of their URLs, however the files were packed. Only the bundled `sample` keeps its written order.
    context
        Further pages that only lend their links to the anchors of `pages`.

    Examples
    --------
    >>> sorted(set(load_corpus("sample").labels.values()))
    ['course', 'faculty', 'project', 'student']
    """

    name: str
    pages: list[Page] = field(repr=False)
    labels: dict[str, str] = field(repr=False)
    context: list[Page] = field(default_factory=list, repr=False)


@cache
def catalogue() -> dict[str, dict[str, Any]]:
    """What corpora.toml says of each corpus."""
    import tomllib

    return tomllib.loads((_bundled_folder() / "corpora.toml").read_text("utf-8"))


def corpus_names() -> list[str]:
    return list(catalogue())


def is_on_machine(name: str) -> bool:
    return local_folder(name) is not None


def local_folder(name: str) -> Path | None:
    """The first of $WEBSSL_DATA and the user's cache that holds the corpus."""
    if name not in catalogue():
        raise SourceError(f"{name}: no such corpus. Choose one of {', '.join(corpus_names())}.")
    if name == "sample":
        return _bundled_folder()
    return next((folder for folder in places(name) if _holds(folder, name)), None)


def places(name: str) -> list[Path]:
    """The folders where a corpus is looked for, the cache's last."""
    roots = [Path(root) for root in [os.environ.get("WEBSSL_DATA")] if root] + [cache_folder()]
    return [root / catalogue()[name].get("folder", "") for root in roots]


def whereabouts(name: str) -> str:
    """The corpus's folder, or why it has none."""
    return str(local_folder(name) or ("not fetched" if "url" in catalogue()[name] else "absent, and has no download"))


def corpus_folder(name: str) -> Path:
    """The folder of a corpus's files, which are downloaded if they are not on the machine."""
    if folder := local_folder(name):
        return folder
    if "url" not in catalogue()[name]:
        raise SourceError(f"{name}: is not on this machine, and webssl may not pass it on. {_remedy(name)}")

    from webssl.datasets.fetch import fetch

    return fetch(name, catalogue()[name], cache_folder())


def corpus_files(name: str) -> list[Path]:
    return _files(corpus_folder(name), name)


def load_corpus(name: str) -> Corpus:
    """Read a named corpus, downloading it first if need be."""
    if name == "uci":
        raise SourceError("uci: holds tables, not pages. Run `webssl report uci`, or name another corpus.")
    files = corpus_files(name)
    labelled = _read(name, tuple((file, file.stat().st_mtime_ns) for file in files))
    expected = catalogue()[catalogue()[name].get("part_of", name)].get("pages", len(labelled))
    if len(labelled) != expected:
        raise _unsound(name, files, f"has {len(labelled):,} pages, not {expected:,}")
    if name != "sample":
        labelled = sorted(labelled, key=lambda pair: pair[0].url)
    wanted = catalogue()[name].get("classes")
    labels = {page.url: label for page, label in labelled if not wanted or label in wanted}
    pages = [page for page, _ in labelled if page.url in labels]
    return Corpus(name, pages, labels, [page for page, _ in labelled if page.url not in labels])


@lru_cache(maxsize=1)  # one command asks for a corpus's pages, its context and its labels in turn
def _read(name: str, versions: tuple[tuple[Path, int], ...]) -> list[tuple[Page, str]]:
    from webssl.datasets import webkb

    files = [file for file, _ in versions]
    try:
        with as_damage():
            if name == "webkb-course":
                return webkb.read_course(files[0])
            return webkb.read_universities(files[0]) if name.startswith("webkb") else _read_labelled_crawl(files)
    except Damage as damage:
        raise _unsound(name, files, f"cannot be read ({damage})") from damage


def _read_labelled_crawl(files: list[Path]) -> list[tuple[Page, str]]:
    """A corpus kept as users keep theirs: a labels file, and then the crawl."""
    import csv

    with open(files[0], encoding="utf-8", newline="") as table:
        labels = {row["url"]: row["label"] for row in csv.DictReader(table)}
    pages = [page for file in files[1:] for page in read_path(str(file), SkipLog()) if page.url in labels]
    if len(pages) < len(labels):
        raise Damage(f"{len(labels) - len(pages):,} of its labelled pages are missing")
    return [(page, labels[page.url]) for page in pages]


def _unsound(name: str, files: list[Path], fault: str) -> SourceError:
    return SourceError(f"{files[0]}: the corpus {name} {fault}. {_remedy(name)}")


def _remedy(name: str) -> str:
    facts = catalogue()[name]
    if "url" in facts:
        return f"Delete it and run `webssl corpora fetch {name}`."
    files = " and ".join(Path(facts.get("folder", ""), file).as_posix() for file in facts["files"])
    return f"Set WEBSSL_DATA to a folder that holds {files}."


def _holds(folder: Path, name: str) -> bool:
    return all(any(folder.glob(pattern)) for pattern in catalogue()[name]["files"])


def _files(folder: Path, name: str) -> list[Path]:
    return [file for pattern in catalogue()[name]["files"] for file in sorted(folder.glob(pattern))]


def _bundled_folder() -> Path:
    from importlib import import_module

    return Path(import_module("webssl.corpora").__path__[0])
