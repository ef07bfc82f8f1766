"""webssl label: label pages in the browser, one key a page."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

from typer import Option

from webssl.cli import options
from webssl.cli.console import progress, reporting_skips, say, tell

if TYPE_CHECKING:
    from webssl.crawl.crawl import Crawl
    from webssl.labelling.explorer import Explorer
    from webssl.labelling.pages import PageStore
    from webssl.labelling.session import Session

LABELS_HELP = "The .csv, .tsv or .xlsx table that the labels go to. It is created if it is missing."


def label(
    sources: options.Sources,
    labels: Annotated[Path, options.path(description=LABELS_HELP)],
    strategy: options.Strategy = "auto",
    encoder: options.Encoder = "auto",
    port: Annotated[
        int,
        Option(ge=0, le=65535, metavar="N", show_default="the last run's, or any free one", description="The port."),
    ] = 0,
    no_browser: Annotated[bool, Option("--no-browser", description="Only print the address.")] = False,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
) -> None:
    """Label pages in the browser, one key a page.

    The model learns as you go, and asks about the pages that will teach it most. Each label is saved at once: stop
    with Ctrl-C, and give the same command to go on.
    """
    import threading

    from webssl.cli.overwriting import protect_pages
    from webssl.labelling.access import Access
    from webssl.labelling.pages import PageStore
    from webssl.labelling.server import serve
    from webssl.labels.file import check_label_file

    protect_pages(labels, sources)
    check_label_file(labels)
    with closing(Access(labels, port)) as access, closing(PageStore()) as pages:
        session, explorer = _open_session(sources, labels, pages, strategy, encoder, seed, jobs)
        tell(f"Labelling at {access.address}")
        sys.stdout.flush()
        say(f"Each label is saved to {labels} at once. Stop with Ctrl-C.")
        if not no_browser:
            threading.Thread(target=access.open_browser, daemon=True).start()  # some browsers block
        serve(session, explorer, access)
        with session.lock:
            _say_what_is_next(sources, labels, len(session.store.labels))


def _open_session(
    sources: Sequence[str], labels: Path, pages: "PageStore", strategy: str, encoder: str, seed: int, jobs: int | None
) -> tuple["Session", "Explorer"]:
    from webssl.explore.advisor import Advisor
    from webssl.labelling.explorer import Explorer
    from webssl.labelling.labels import LabelStore
    from webssl.labelling.session import Session
    from webssl.labelling.trainer import BackgroundTrainer
    from webssl.labels.file import LabelFile
    from webssl.labels.matching import describe_unmatched

    with _reading(sources, pages, jobs) as crawl, progress("Studying the pages"):
        store = LabelStore(LabelFile(labels, crawl.names()))
        advisor = Advisor(crawl, labelled=list(store.labels), seed=seed, jobs=jobs, encoder=encoder)
        known = set(advisor.urls)
        pages.add_parsed(page for page in crawl if page.url in known)
        if len(known) < len(crawl):
            say(f"Showing and searching a seeded sample: {len(known):,} of the {len(crawl):,} pages.")
    if store.file.unmatched:
        say(describe_unmatched(store.file.unmatched))
    explorer = Explorer(advisor, strategy)
    return Session(store, pages, BackgroundTrainer(explorer.advise), seed), explorer


@contextmanager
def _reading(sources: Sequence[str], pages: "PageStore", jobs: int | None) -> Iterator["Crawl"]:
    """The parsed crawl. It holds no HTML, so the store gets that from the sources themselves."""
    from webssl.cli.inputs import reading
    from webssl.crawl.opening import open_pages, require_pages
    from webssl.crawl.sources import check_sources, context_pages, read_pages, source_files
    from webssl.records import SkipLog

    check_sources(sources)
    if all(source_files(source) is not None for source in sources):
        with reading(sources, jobs, cached=True) as crawl:
            yield crawl
        with progress("Keeping the pages to show"):
            for page in read_pages(sources, log=SkipLog()):  # what is skipped has been reported
                if page.url in pages.ids:
                    pages.add_raw(page)
        return
    # A pipe can be read only once, so its pages are kept as they pass.
    context = (page for source in sources for page in context_pages(source))
    with (
        reporting_skips() as log,
        open_pages(map(pages.add_raw, read_pages(sources, log=log)), jobs, context) as piped,
    ):
        require_pages(piped, sources)
        yield cast("Crawl", piped)  # pages that are not parsed yet always give one


def _say_what_is_next(sources: Sequence[str], labels: Path, count: int) -> None:
    import shlex

    say(f"Labelled pages in {labels}: {count:,}")
    say("To train on them: " + shlex.join(["webssl", "train", *sources, "--labels", str(labels)]))
