"""A source as users name it, a path or a corpus, to a stream of pages."""

import os
from collections.abc import Generator, Iterable, Iterator
from pathlib import Path
from typing import Any, cast

from webssl.datasets.corpora import corpus_files, corpus_names, load_corpus
from webssl.errors import SourceError
from webssl.records import Page, SkipLog
from webssl.sources.dataframe import is_dataframe, read_dataframe
from webssl.sources.items import USUAL, Item, Keep, Redirect, with_redirects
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
        Files and folders of any format that the commands read, `-` for standard input, names of corpora, or DataFrames.
    log
        Counts what is left out. Without one, each damaged file and each kind of lost page gives a warning at the end.

    Examples
    --------
    >>> next(read_pages("sample")).url
    'http://www.larkspur.example/pages/101.html'
    """
    listed: list[Any] = []
    for source in cast(Any, sources):
        listed += [source] if isinstance(source, str | os.PathLike) or is_dataframe(source) else source
    check_sources(source for source in listed if not is_dataframe(source))
    return PageStream(listed, log)


class PageStream(Iterator[Page]):
    """The pages of some sources. Until the first is asked for, it can hand the sources over for workers to read."""

    def __init__(self, sources: list[Source], log: SkipLog | None) -> None:
        self.log, self._warns = log or SkipLog(), log is None
        self._sources, self._pages = sources, self._read()

    def __next__(self) -> Page:
        return next(self._pages)

    def hand_over(self) -> list[Source]:
        """The sources, if they are files that are still unread. Whoever reads them is to fill `log`, and `warn`."""
        if any(is_dataframe(source) or is_pipe(source) for source in self._sources):
            return []
        if sources := self._sources:
            self._sources = []
            self.close()
        return sources

    def warn(self) -> None:
        if self._warns:
            self.log.warn()

    def close(self) -> None:
        self._pages.close()

    def _read(self) -> Generator[Page, None, None]:
        sources, self._sources = self._sources, []
        pages = (page for source in sources for page in stream_source(source, self.log))
        yield from with_redirects(_without_repeats(pages, self.log))
        self.warn()


def stream_source(source: Source, log: SkipLog, keep: Keep = USUAL) -> Iterator[Page]:
    """The pages of one source, repeats and all."""
    if is_dataframe(source):
        return read_dataframe(source, keep)
    name = os.fspath(source)
    if is_corpus(name):
        return iter(load_corpus(name).pages)
    check_sources([name])
    return read_path(name, log, keep)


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


def no_pages_in(sources: Iterable[Source]) -> SourceError:
    return SourceError(f"{', '.join(map(str, sources))}: no HTML page was found. Give a source that holds pages.")


def source_files(source: Source) -> list[Path] | None:
    """The files that a source's pages come from, or None for a pipe, which can be read only once."""
    name = os.fspath(source)
    if is_pipe(name):
        return None
    if is_corpus(name):
        return corpus_files(name)
    if os.path.isdir(name):
        log = httrack.log_beside(name)
        return folder_files(name) + ([log] if log else [])
    return [Path(name)]


def is_pipe(source: Source) -> bool:
    """Whether a source can be read only once, and may keep its reader waiting."""
    name = os.fspath(source)
    return name == STANDARD_INPUT or (os.path.exists(name) and not (os.path.isfile(name) or os.path.isdir(name)))


def _without_repeats(pages: Iterable[Page], log: SkipLog) -> Iterator[Item]:
    seen: set[str] = set()
    for page in pages:
        if page.url in seen:
            log.skip(REPEATED)
            yield from map(Redirect._make, page.redirects)
        else:
            seen.add(page.url)
            yield page
