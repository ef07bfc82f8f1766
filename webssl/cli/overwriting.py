"""No command writes over a file that it reads, or over labels. Over its own earlier result, it does."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from webssl.crawl.sources import is_corpus, source_files
from webssl.datasets.corpora import is_on_machine
from webssl.errors import OutputError, WebsslError
from webssl.output.files import remove_abandoned_drafts
from webssl.output.receipts import leave_receipt
from webssl.sources.read import STANDARD_INPUT, holds_pages

Input = str | Path

# A URL, a first line that names a column of them, or a workbook or Parquet file, in which they cannot be seen.
TABLE_OF_URLS = re.compile(rb"://|^.*(?i:\burl\b)|^(PK|PAR1|\xd0\xcf\x11\xe0)")
NO_TABLES = (".html", ".htm", ".webssl")


@contextmanager
def guarding_output(command: str, parameters: dict[str, Any]) -> Iterator[None]:
    """Refuse an `output` whose old content would be missed, and leave a receipt for the new content."""
    output, inputs = parameters.get("output"), list(_inputs(parameters))
    if output is None:
        yield
        return
    output = output / f"{command}.csv" if output.is_dir() else output  # a report fills a folder
    if output.is_file():
        _check(output, inputs)
    remove_abandoned_drafts(output)
    yield
    if output.is_file():
        leave_receipt(output, min(_depths(output, inputs), default=None))


def protect_pages(labels: Path, sources: Sequence[Input]) -> None:
    """For a command that saves labels: in a table of pages, they would take the place of the pages' text."""
    for source in sources if labels.is_file() else ():
        if (not os.path.isdir(source) or holds_pages(labels)) and _is_among(labels, _files(source)):
            raise OutputError(f"{labels}: is also a source of pages. Give --labels a file of their own.")


def _inputs(parameters: dict[str, Any]) -> Iterator[str | Path]:
    """The sources, every path, and any word that names a file, as that of `--like URL|FILE` may."""
    for name, given in parameters.items():
        for value in given if isinstance(given, tuple | list) else [given]:
            is_path = isinstance(value, Path) or (isinstance(value, str) and os.path.isfile(value))
            if name == "sources" or (is_path and name != "output"):
                yield value


def _check(output: Path, inputs: Sequence[Input]) -> None:
    from webssl.cli.own_results import is_own_result

    if _is_among(output, (file for each in inputs if not os.path.isdir(each) for file in _files(each))):
        raise OutputError(f"{output}: is also an input, and would be overwritten. Give -o another name.")
    if not output.stat().st_size:
        return
    is_own = is_own_result(output)
    for folder in filter(os.path.isdir, inputs):
        if (not is_own or holds_pages(output)) and _is_among(output, _files(folder)):
            raise OutputError(f"{output}: is also an input, as a part of {folder}. Give -o another name.")
    if not is_own:
        _check_for_labels(output)


def _check_for_labels(output: Path) -> None:
    from webssl.labels.read import read_label_rows
    from webssl.sources.streams.byte_streams import Damage, unpacked

    rows = []
    with suppress(WebsslError):
        rows = read_label_rows([output])
    if rows:
        raise OutputError(f"{output}: holds labels, which would be lost. Give -o another name.")
    # One faulty row among many good ones, labels in another column, or a crawl that comes through a pipe.
    with suppress(Damage), open(output, "rb") as file:
        head, _ = unpacked(file)
        if TABLE_OF_URLS.search(head.replace(b"\0", b"")) and output.suffix.lower() not in NO_TABLES:
            raise OutputError(f"{output}: exists, and may hold labels or pages. Remove it, or give -o another name.")


def _files(name: Input) -> Sequence[Path | int]:
    if name == STANDARD_INPUT:
        return [0]  # its file descriptor
    if is_corpus(name) and not is_on_machine(str(name)):
        return []
    return source_files(name) or []


def _is_among(output: Path, files: Iterable[Path | int]) -> bool:
    """By what a file is and not by its name, so that links of both kinds count."""
    status = output.stat()
    for file in files:
        with suppress(OSError):
            if os.path.samestat(status, os.stat(file)):
                return True
    return False


def _depths(output: Path, inputs: Sequence[Input]) -> Iterator[int]:
    """How many folders down the output lies in each input that holds it."""
    for folder in filter(os.path.isdir, inputs):
        for locate in (os.path.abspath, os.path.realpath):
            with suppress(ValueError):
                yield len(Path(locate(output)).relative_to(locate(folder)).parts) - 1
