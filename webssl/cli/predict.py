"""webssl predict: classify pages."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

import typer

from webssl.cli.console import progress, reporting_skips
from webssl.cli.options import Jobs, ModelFile, Sources, TableFile
from webssl.records import Prediction
from webssl.tables import check_table_path, write_table

MinConfidence = Annotated[
    float, typer.Option(min=0, max=1, metavar="P", help="Leave the label empty where the confidence is below this.")
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster, whose workers must see the sources.")
]


def predict(
    model: ModelFile,
    sources: Sources,
    min_confidence: MinConfidence = 0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    output: TableFile = None,
) -> None:
    """Classify pages: one row each, with its URL, label and confidence."""
    from webssl.cli.inputs import protect_inputs, reading
    from webssl.model.classifier import PageClassifier

    check_table_path(output)
    protect_inputs(output, model, *sources)
    classifier = PageClassifier.load(model)
    with reading(sources, jobs) if scheduler is None else _reading_on(scheduler, sources) as crawl:
        _write(chain.from_iterable(crawl.map(classifier.model_.classify)), min_confidence, output)


@contextmanager
def _reading_on(scheduler: str, sources: list[str]) -> Iterator[Any]:
    from webssl.model.cluster import ClusterCrawl
    from webssl.model.cluster_client import connect
    from webssl.model.cluster_pieces import check_shareable
    from webssl.parse.opening import require_pages

    check_shareable(sources)
    with connect(scheduler) as cluster:
        with reporting_skips() as log, progress("Reading pages") as advance:
            crawl = ClusterCrawl(cluster, sources, log, advance)
        require_pages(crawl, sources)
        yield crawl


def _write(predictions: Iterable[Prediction], min_confidence: float, output: Path | None) -> None:
    rows = ((url, str(label) if sure >= min_confidence else None, sure) for url, label, sure in predictions)
    write_table(Prediction._fields, rows, output)
