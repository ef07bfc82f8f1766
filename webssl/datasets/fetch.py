"""Named corpora, downloaded and built from their upstream layouts. Each file appears whole or not at all."""

import csv
import gzip
import hashlib
import io
import json
import shutil
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import track
from warcio import StatusAndHeaders, WARCWriter

from webssl.datasets.arff_writer import arff_text
from webssl.datasets.download import Downloader, DownloadError
from webssl.errors import SourceError
from webssl.output.files import whole_file

CONNECTIONS = 8


def fetch(name: str, facts: dict[str, Any], cache: Path) -> Path:
    """Build a corpus in the cache from what corpora.toml says of it, and give its folder."""
    folder = cache / facts.get("folder", "")
    if name == "uci":
        _fetch_tables(facts, folder)
    else:
        with _fetching(name, facts["url"], folder, facts["files"]) as downloader:
            (_build_wcxb if name == "wcxb" else _keep_archive)(downloader, facts, folder)
    return folder


def fetch_table(name: str, facts: dict[str, Any], folder: Path) -> Path:
    """Build one table of `uci` as an ARFF file."""
    table, file = facts["tables"][name], folder / f"{name}.arff"
    base = table.get("url", facts["url"])
    with _fetching(name, base, folder, [f"uci/{file.name}"]) as downloader:
        text = "\n".join(downloader.get(base + path).decode("latin-1") for path in table["paths"])
        _keep(arff_text(name, text, table).encode(), file)
    return file


def _fetch_tables(facts: dict[str, Any], folder: Path) -> None:
    """A table that fails does not stop the others."""
    failures = {}
    for name in facts["tables"]:
        try:
            if not (folder / f"{name}.arff").exists():
                fetch_table(name, facts, folder)
        except SourceError as error:
            failures[name] = error
    if failures:
        counts = f"{len(facts['tables']) - len(failures)} of {len(facts['tables'])} tables"
        raise SourceError(f"uci: has {counts}, and lacks {', '.join(failures)}. {next(iter(failures.values()))}")


@contextmanager
def _fetching(name: str, url: str, folder: Path, files: list[str]) -> Iterator[Downloader]:
    print(f"Downloading {name} from {url} to {folder}", file=sys.stderr)
    downloader = Downloader()
    try:
        yield downloader
    except (DownloadError, OSError) as error:
        remedy = f"Try again, or set WEBSSL_DATA to a folder that holds {' and '.join(files)}."
        raise SourceError(f"{name}: cannot be fetched ({error}). {remedy}") from error
    finally:
        downloader.stop()


def _keep(content: bytes, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with whole_file(path) as file:
        file.write(content)


def _keep_archive(downloader: Downloader, facts: dict[str, Any], folder: Path) -> None:
    archive = downloader.get(facts["url"])
    if "sha256" in facts and hashlib.sha256(archive).hexdigest() != facts["sha256"]:
        raise DownloadError(f"{facts['url']}: what came has another SHA256 checksum")
    _keep(archive, folder / facts["files"][0])


def _build_wcxb(downloader: Downloader, facts: dict[str, Any], folder: Path) -> None:
    """Only the dev split is fetched: the benchmark keeps its test split for final scores."""
    downloads = folder / "downloads" / "wcxb"  # kept until the end, so that an interrupted fetch goes on where it was
    listed = json.loads(downloader.get(facts["url"] + "metadata.json"))["files"]
    types = {key: page["page_type"] for key, page in sorted(listed.items()) if page["split"] == "dev" and key.isalnum()}
    paths = [path for key in types for path in (f"dev/html/{key}.html.gz", f"dev/ground-truth/{key}.json")]
    _download_all(downloader, facts["url"], [path for path in paths if not (downloads / path).exists()], downloads)
    keys: dict[str, str] = {}
    for key in types:
        if url := json.loads((downloads / f"dev/ground-truth/{key}.json").read_bytes()).get("url"):
            keys.setdefault(url, key)
    _write_warc({url: downloads / f"dev/html/{key}.html.gz" for url, key in keys.items()}, folder / "wcxb")
    _write_labels({url: types[key] for url, key in keys.items()}, folder / facts["files"][0])
    shutil.rmtree(downloads)


def _download_all(downloader: Downloader, base: str, paths: list[str], downloads: Path) -> None:
    console = Console(stderr=True)
    with ThreadPoolExecutor(CONNECTIONS) as pool:
        try:
            done = pool.map(lambda path: _keep(downloader.get(base + path), downloads / path), paths)
            list(
                track(done, "Downloading", len(paths), console=console, transient=True, disable=not console.is_terminal)
            )
        finally:
            downloader.stop()
            pool.shutdown(cancel_futures=True)


def _write_warc(pages: dict[str, Path], folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    with whole_file(folder / "pages.warc.gz") as file:
        writer = WARCWriter(file, gzip=True)
        for url, path in pages.items():
            head = StatusAndHeaders("200 OK", [("Content-Type", "text/html; charset=utf-8")], "HTTP/1.1")
            html = gzip.decompress(path.read_bytes())
            writer.write_record(
                writer.create_warc_record(url, "response", io.BytesIO(html), len(html), http_headers=head)
            )


def _write_labels(labels: dict[str, str], path: Path) -> None:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([("url", "label"), *labels.items()])
    _keep(text.getvalue().encode(), path)
