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
    from webssl.labelling.library import Library
    from webssl.labelling.session import Session

LABELS_HELP = "The .csv, .tsv or .xlsx table that the labels go to. It is created if it is missing."


def label(
    sources: options.Sources,
    labels: Annotated[Path, options.path(description=LABELS_HELP)],
    strategy: options.Strategy = "auto",
    port: Annotated[int, Option(ge=0, le=65535, metavar="N", show_default="any free one", description="The port.")] = 0,
    no_browser: Annotated[bool, Option("--no-browser", description="Only print the address.")] = False,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
) -> None:
    """Label pages in the browser, one key a page.

    The model learns as you go, and asks about the pages that will teach it most. Each label is saved at once: stop
    with Ctrl-C, and give the same command to go on.
    """
    import threading
    import webbrowser

    from webssl.labelling.library import Library
    from webssl.labelling.server import listen, serve
    from webssl.labels.file import check_label_file

    check_label_file(labels)
    with listen(port) as listener, closing(Library()) as library:
        session = _open_session(sources, labels, library, strategy, seed, jobs)
        address = "http://{}:{}/".format(*listener.getsockname())
        tell(f"Labelling at {address}")
        sys.stdout.flush()
        say(f"Each label is saved to {labels} at once. Stop with Ctrl-C.")
        if not no_browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()  # some browsers block
        serve(session, listener)
        with session.lock:
            _say_what_is_next(sources, labels, len(session.labels))


def _open_session(
    sources: Sequence[str], labels: Path, library: "Library", strategy: str, seed: int, jobs: int | None
) -> "Session":
    from webssl.explore.advisor import Advisor
    from webssl.labelling.coach import Coach
    from webssl.labelling.session import Session
    from webssl.labels.file import LabelFile
    from webssl.labels.matching import describe_unmatched

    with _reading(sources, library, jobs) as crawl, progress("Studying the pages"):
        file = LabelFile(labels, crawl.names())
        advisor = Advisor(crawl, labelled=list(file.labels), seed=seed)
        known = set(advisor.urls)
        library.add_parsed(page for page in crawl if page.url in known)
        if len(known) < len(crawl):
            say(f"Showing and searching a seeded sample: {len(known):,} of the {len(crawl):,} pages.")
    if file.unmatched:
        say(describe_unmatched(file.unmatched))
    return Session(file, library, Coach(advisor, strategy), seed)


@contextmanager
def _reading(sources: Sequence[str], library: "Library", jobs: int | None) -> Iterator["Crawl"]:
    """The parsed crawl. It holds no HTML, so the library gets that from the sources themselves."""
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
                if page.url in library.ids:
                    library.add_html(page)
        return
    # A pipe can be read only once, so its pages are kept as they pass.
    context = (page for source in sources for page in context_pages(source))
    with (
        reporting_skips() as log,
        open_pages(map(library.add_html, read_pages(sources, log=log)), jobs, context) as piped,
    ):
        require_pages(piped, sources)
        yield cast("Crawl", piped)  # pages that are not parsed yet always give one


def _say_what_is_next(sources: Sequence[str], labels: Path, count: int) -> None:
    import shlex

    say(f"Labelled pages in {labels}: {count:,}")
    say("To train on them: " + shlex.join(["webssl", "train", *sources, "--labels", str(labels)]))
