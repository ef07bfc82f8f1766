"""A source as users name it, a path or a corpus, to a stream of pages."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from webssl.datasets.corpora import corpus_files, corpus_names, load_corpus
from webssl.errors import SourceError
from webssl.records import Page, SkipLog
from webssl.sources import parts
from webssl.sources.items import Item, Redirect, with_redirects
from webssl.sources.mirrors import httrack
from webssl.sources.read import STANDARD_INPUT, read_path
from webssl.sources.streams.folder import folder_files

Source = str | os.PathLike[str]

REPEATED = "URL already read"


def read_pages(*sources: Source | Iterable[Source], log: SkipLog | None = None) -> Iterator[Page]:
    """Stream the pages of one or more sources, in order. Of pages with the same URL, the first is kept.

    Parameters
    ----------
    *sources
        HTML files, folders, zip, tar, WARC, ARC, WACZ or JSON Lines files, `-` for standard input, or names of corpora.
    log
        Counts what is left out. Without one, each damaged file and each kind of lost page gives a warning at the end.

    Examples
    --------
    >>> next(read_pages("sample")).url
    'http://www.larkspur.example/pages/101.html'
    """
    listed = [one for source in sources for one in ([source] if isinstance(source, str | os.PathLike) else source)]
    check_sources(listed)
    return _unique_pages(listed, log)


def stream_source(source: Source, log: SkipLog) -> Iterator[Page]:
    """The pages of one source, repeats and all."""
    name = os.fspath(source)
    if is_corpus(name):
        return iter(load_corpus(name).pages)
    check_sources([name])
    return read_path(name, log)


def context_pages(source: Source) -> Iterator[Page]:
    """Pages that are not the source's own, and only lend it their links."""
    return iter(load_corpus(os.fspath(source)).context if is_corpus(source) else [])


def is_corpus(source: Source) -> bool:
    """Whether a source names a corpus. A file or folder of that name comes first."""
    return not os.path.exists(source) and os.fspath(source) in corpus_names()


def check_sources(sources: Iterable[Source]) -> None:
    """Refuse a source that is not there, before any other is read."""
    for source in sources:
        name = os.fspath(source)
        if name == STANDARD_INPUT or is_corpus(name):
            continue
        if name.startswith(("http://", "https://")) and not os.path.exists(name):
            raise SourceError(
                f"{name}: webssl does not crawl. Fetch the site with wget or Scrapy, and name the result."
            )
        if not os.path.exists(name):
            corpora = ", ".join(corpus for corpus in corpus_names() if corpus != "uci")
            raise SourceError(f"{name}: no such file or folder. Check the path, or name a corpus: {corpora}.")
        if not os.access(name, os.R_OK):
            raise SourceError(f"{name}: you may not read it. Check its permissions.")


def source_files(source: Source) -> list[Path] | None:
    """The files that a source's pages come from, or None for a pipe, which can be read only once."""
    name = os.fspath(source)
    if name == STANDARD_INPUT:
        return None
    if is_corpus(name):
        return corpus_files(name)
    if os.path.isdir(name):
        log = httrack.log_beside(name)
        return folder_files(name) + ([log] if log else [])
    return [Path(name)] if os.path.isfile(name) else None


def is_plain_jsonl(source: Source) -> bool:
    """Whether any range of a source's lines can be read without the others."""
    return parts.is_plain_jsonl(os.fspath(source))


def _unique_pages(sources: list[Source], log: SkipLog | None) -> Iterator[Page]:
    used = log or SkipLog()
    pages = (page for source in sources for page in stream_source(source, used))
    yield from with_redirects(_without_repeats(pages, used))
    if log is None:
        used.warn()


def _without_repeats(pages: Iterable[Page], log: SkipLog) -> Iterator[Item]:
    seen: set[str] = set()
    for page in pages:
        if page.url in seen:
            log.skip(REPEATED)
            yield from map(Redirect._make, page.redirects)
        else:
            seen.add(page.url)
            yield page
