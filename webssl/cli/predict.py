"""webssl predict: classify pages."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from webssl.cli import options
from webssl.cli.console import progress, reporting_skips
from webssl.output.tables import Row, check_table_path, write_table
from webssl.records import ParsedPage, Prediction

Classify = Callable[[list[ParsedPage]], list[Prediction]]


def predict(
    model: options.Model,
    sources: options.Sources,
    min_confidence: Annotated[
        float, Option(ge=0, le=1, metavar="P", description="Leave the label empty where the confidence is below this.")
    ] = 0,
    jobs: options.Jobs = None,
    scheduler: Annotated[
        str | None,
        Option(metavar="ADDRESS", description="Run on this Dask cluster, whose workers must see the sources."),
    ] = None,
    output: options.Table = None,
) -> None:
    """Classify pages: each one's URL, label and confidence."""
    from webssl.cli.inputs import reading
    from webssl.model.archive import check_archive

    check_table_path(output)
    check_archive(model)
    load = cache(partial(_load, model))  # most of this is the import of NumPy, which fits beside the link join
    with reading(sources, jobs, while_joining=load) if scheduler is None else _reading_on(scheduler, sources) as crawl:
        rows = crawl.map(partial(_rows, load(), min_confidence))
        write_table(Prediction._fields, chain.from_iterable(rows), output)


def _load(model: Path) -> Classify:
    from webssl.model.classifier import PageClassifier

    return PageClassifier.load(model).model_.classify


@contextmanager
def _reading_on(scheduler: str, sources: Sequence[str]) -> Iterator[Any]:
    from webssl.crawl.cluster.client import connect
    from webssl.crawl.cluster.crawl import ClusterCrawl
    from webssl.crawl.cluster.pieces import check_shareable
    from webssl.crawl.opening import require_pages

    check_shareable(sources)
    with connect(scheduler) as cluster:
        with reporting_skips() as log, progress("Reading pages") as advance:
            crawl = ClusterCrawl(cluster, sources, log, advance)
        require_pages(crawl, sources)
        yield crawl


def _rows(classify: Classify, min_confidence: float, pages: list[ParsedPage]) -> list[Row]:
    return [(url, str(label) if sure >= min_confidence else None, sure) for url, label, sure in classify(pages)]
