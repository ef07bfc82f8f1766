"""Named corpora, downloaded and built from their upstream layouts. Each file appears whole or not at all."""

import csv
import gzip
import io
import json
import logging
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pooch
from rich.console import Console
from rich.progress import track
from warcio import StatusAndHeaders, WARCWriter

from webssl.datasets.arff_writer import arff_text
from webssl.errors import SourceError
from webssl.output.files import whole_file
from webssl.sources.streams.byte_streams import Damage, as_damage

CONNECTIONS = 8
TIMEOUT_SECONDS = 60


def fetch(name: str, facts: dict[str, Any], cache: Path) -> Path:
    """Build a corpus in the cache from what corpora.toml says of it, and give its folder."""
    folder = cache / facts.get("folder", "")
    downloads = cache / "downloads" / name  # kept until the end, so that an interrupted fetch goes on where it was
    print(f"Downloading {name} from {facts['url']} to {folder}", file=sys.stderr)
    pooch.get_logger().setLevel(logging.WARNING)
    try:
        with as_damage():
            folder.mkdir(parents=True, exist_ok=True)
            {"wcxb": _build_wcxb, "uci": _build_uci}.get(name, _keep_archive)(facts, downloads, folder)
    except Damage as damage:
        if not isinstance(damage.__cause__, OSError):  # what came is wrong, and must not be used again
            shutil.rmtree(downloads, ignore_errors=True)
        cause = " ".join(str(damage).split())
        raise SourceError(
            f"{name}: cannot be fetched from {facts['url']} ({cause}). "
            f"Try again, or set WEBSSL_DATA to a folder that holds {', '.join(facts['files'][:2])}."
        ) from damage
    shutil.rmtree(downloads)
    return folder


def _download(url: str, target: Path, sha256: str | None = None) -> Path:
    downloader = pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS)
    target.parent.mkdir(parents=True, exist_ok=True)
    return Path(pooch.retrieve(url, sha256, target.name, target.parent, downloader=downloader))


def _download_all(base: str, paths: list[str], downloads: Path) -> None:
    with ThreadPoolExecutor(CONNECTIONS) as pool:
        done = pool.map(lambda path: _download(base + path, downloads / path), paths)
        console = Console(stderr=True)
        try:
            list(
                track(done, "Downloading", len(paths), console=console, transient=True, disable=not console.is_terminal)
            )
        finally:
            pool.shutdown(cancel_futures=True)


def _keep_archive(facts: dict[str, Any], downloads: Path, folder: Path) -> None:
    name = facts["files"][0]
    archive = _download(facts["url"], downloads / name, facts.get("sha256"))
    with gzip.open(archive) as content:  # a login page or a cut-off download must not be kept as the corpus
        try:
            content.seek(0, io.SEEK_END)
        except gzip.BadGzipFile as error:
            raise Damage("what came is not the archive") from error
    archive.replace(folder / name)


def _build_uci(facts: dict[str, Any], downloads: Path, folder: Path) -> None:
    tables = facts["tables"]
    _download_all(facts["url"], [path for table in tables.values() for path in table["paths"]], downloads)
    for name, table in tables.items():
        text = "\n".join((downloads / path).read_text("ascii") for path in table["paths"])
        with whole_file(folder / f"{name}.arff") as file:
            file.write(arff_text(name, text, table).encode())


def _build_wcxb(facts: dict[str, Any], downloads: Path, folder: Path) -> None:
    """Only the dev split is fetched: the benchmark keeps its test split for final scores."""
    listed = json.loads(_download(facts["url"] + "metadata.json", downloads / "metadata.json").read_bytes())["files"]
    types = {key: page["page_type"] for key, page in sorted(listed.items()) if page["split"] == "dev" and key.isalnum()}
    paths = [path for key in types for path in (f"dev/html/{key}.html.gz", f"dev/ground-truth/{key}.json")]
    _download_all(facts["url"], paths, downloads)
    keys: dict[str, str] = {}
    for key in types:
        if url := json.loads((downloads / f"dev/ground-truth/{key}.json").read_bytes()).get("url"):
            keys.setdefault(url, key)
    _write_warc({url: downloads / f"dev/html/{key}.html.gz" for url, key in keys.items()}, folder / "wcxb")
    _write_labels({url: types[key] for url, key in keys.items()}, folder / facts["files"][0])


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
    with whole_file(path) as file:
        file.write(text.getvalue().encode())
