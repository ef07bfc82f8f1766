"""The run itself: in one pass or with the link join, on this machine or on a cluster."""

import sys
from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from pathlib import Path
from typing import Any

from webssl.cli.commands.predict.choices import chosen_classes, table_for
from webssl.cli.commands.predict.rows import Answer, Predictor
from webssl.cli.console import progress, reporting_skips, say
from webssl.crawl.sources import check_sources, no_pages_in
from webssl.crawl.stream.rows import OnePass, first_rows
from webssl.model.familiarity import UNFAMILIAR
from webssl.model.file import load_model
from webssl.output.progress import Advance, no_progress
from webssl.output.scratch import remove_abandoned
from webssl.output.tables import TableWriter, check_table_path
from webssl.records import SkipLog

MUCH_UNFAMILIAR = 1 / 3  # of the pages; up to a quarter of the training crawl's own are short


def run(
    model: Path,
    sources: Sequence[str],
    only: Sequence[str],
    more_columns: Sequence[str],
    min_confidence: float,
    fast: bool,
    jobs: int | None,
    scheduler: str | None,
    output: Path | None,
) -> None:
    check_table_path(output, pages=True)
    loaded = load_model(model)
    check_sources(sources)
    table = table_for(more_columns, sources, output)
    predictor = Predictor(loaded, fast, min_confidence, chosen_classes(only, loaded.classes), table)
    notes: Counter[str] = Counter()
    with reporting_skips() as log, _progress(table) as advance:
        if scheduler is None:
            answers = _on_this_machine(predictor, sources, log, advance, jobs)
        else:
            answers = _on_cluster(predictor, sources, log, advance, scheduler)
        with closing(answers):
            table.write(_rows(answers, sources, notes, advance))
    _warn_of_unfamiliar_pages(notes)


def _on_this_machine(
    predictor: Predictor, sources: Sequence[str], log: SkipLog, advance: Advance, jobs: int | None
) -> Generator[list[Answer], None, None]:
    predictor.prepare()
    if predictor.model.needs_links:
        from webssl.crawl.opening import open_sources

        with open_sources(sources, log, jobs, advance, options=predictor.options) as crawl:
            advance(-len(crawl))  # they are counted again as they are classified
            yield from crawl.map(predictor)
    else:
        remove_abandoned()
        yield from first_rows(OnePass(predictor, predictor.options).over_sources(sources, log, jobs), log)


def _on_cluster(
    predictor: Predictor, sources: Sequence[str], log: SkipLog, advance: Advance, scheduler: str
) -> Generator[list[Answer], None, None]:
    from webssl.crawl.cluster.client import connect
    from webssl.crawl.cluster.crawl import ClusterCrawl
    from webssl.crawl.cluster.pieces import check_shareable
    from webssl.crawl.cluster.stream import over_cluster

    check_shareable(sources)
    with connect(scheduler) as cluster:
        cluster.on_every_worker(predictor.prepare)
        if predictor.model.needs_links:
            crawl = ClusterCrawl(cluster, sources, log, advance, predictor.options)
            advance(-len(crawl))
            yield from crawl.map(predictor)
        else:
            yield from first_rows(over_cluster(OnePass(predictor, predictor.options), cluster, sources, log), log)


def _rows(
    batches: Iterable[list[Answer]], sources: Sequence[str], notes: Counter[str], advance: Advance
) -> Iterator[list[Any]]:
    """The rows that are to be written. Every page's note is counted, the empty ones too."""
    for answers in filter(None, batches):
        advance(len(answers))
        notes.update([note for _, note in answers])
        yield [row for row, _ in answers if row is not None]
    if not notes:
        raise no_pages_in(sources)


def _progress(table: TableWriter) -> AbstractContextManager[Advance]:
    """No bar where the rows may reach the same terminal, as they do through `head`."""
    goes_to_a_file = table.path or (not sys.stdout.isatty() and sys.stdout.seekable())
    return progress("Classifying pages") if goes_to_a_file else nullcontext(no_progress)


def _warn_of_unfamiliar_pages(notes: Counter[str]) -> None:
    n_pages = notes.total()
    del notes[""]
    if notes.total() >= MUCH_UNFAMILIAR * n_pages:
        reasons = "; ".join(f"{note}: {count:,}" for note, count in notes.most_common())
        advice = " Train on a crawl with pages like them." if UNFAMILIAR in notes else ""
        say(
            f"{notes.total():,} of {n_pages:,} pages are unfamiliar to this model, and have a low confidence "
            f"({reasons}). `--with note` shows which.{advice}"
        )
