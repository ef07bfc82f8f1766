"""What the commands do with the files that they are given, with progress shown and nothing skipped in silence."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

from webssl.cli.console import progress, reporting_skips
from webssl.crawl.crawl import Crawl
from webssl.crawl.opening import open_sources, require_pages


@contextmanager
def reading(
    sources: Sequence[str],
    jobs: int | None,
    *,
    cached: bool = False,
    may_be_empty: bool = False,
) -> Iterator[Crawl]:
    """The sources as one parsed crawl. `cached` is for the commands that come back to it."""
    with ExitStack() as stack:
        with reporting_skips() as log, progress("Reading pages") as advance:
            if cached:
                from webssl.crawl.cache import open_cached

                opening = open_cached(sources, log, jobs, advance)
            else:
                opening = open_sources(sources, log, jobs, advance)
            crawl = stack.enter_context(opening)
        if log.damage or not may_be_empty:
            require_pages(crawl, sources)
        yield crawl
