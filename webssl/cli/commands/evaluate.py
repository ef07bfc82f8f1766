"""webssl evaluate: score a model against labels that it has not learnt from."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from webssl.cli import options
from webssl.cli.console import say, tell
from webssl.errors import LabelsError, OutputError, WebsslError

if TYPE_CHECKING:
    from webssl.evaluation.scoring import Evaluation
    from webssl.evaluation.tables import Table
    from webssl.labels.matching import LabelRow

ERRORS_PRINTED = 10


def evaluate(
    model: options.Model,
    sources: options.Sources = (),
    labels: options.Labels = (),
    fast: options.Fast = False,
    jobs: options.Jobs = None,
    output: Annotated[Path | None, options.output("Also write an .html report.")] = None,
) -> None:
    """Score a model on labelled pages.

    It gives scores by class and by confidence, and the worst errors.
    Pages whose labels trained the model are left out. A named corpus needs no --labels.
    """
    from webssl.cli.inputs import reading
    from webssl.evaluation import scoring as evaluation
    from webssl.labels.read import label_folders, read_label_rows
    from webssl.model.classifier import PageClassifier

    _check_report_path(output)
    classifier = PageClassifier.load(model)
    sources = (*sources, *label_folders(labels, sources))
    if not sources:
        raise WebsslError(f"No pages were given. Name the crawl: webssl evaluate {model} CRAWL --labels FILE")
    rows = read_label_rows(labels) if labels else _corpus_labels(sources)
    if not fast:
        classifier.model_.load_encoder()
    with reading(sources, jobs, cached=True) as crawl:
        result = evaluation.evaluate(classifier, crawl, rows, fast=fast)
    if output:
        from webssl.evaluation.report import evaluation_report

        evaluation_report(result, f"Evaluation of {model.name}", sources, list(map(str, labels))).write_html(output)
    for line in _lines(result):
        tell(line)
    if output:
        say(f"Wrote {output}")


def _check_report_path(output: Path | None) -> None:
    from webssl.output.files import check_writable

    if output:
        check_writable(output)
        if output.suffix.lower() not in (".html", ".htm"):
            raise OutputError(f"{output}: the report is a web page. End its name in .html.")


def _corpus_labels(sources: Sequence[str]) -> list["LabelRow"]:
    from webssl.crawl.sources import check_sources, is_corpus
    from webssl.datasets.corpora import load_corpus
    from webssl.labels.matching import LabelRow

    check_sources(sources)
    for name in sources:
        if not is_corpus(name):
            raise LabelsError(
                f"{name}: no labels were given. Add --labels FILE, with pages that did not train the model."
            )
    return [LabelRow(url, label, name) for name in sources for url, label in load_corpus(name).labels.items()]


def _lines(result: "Evaluation") -> Iterator[str]:
    from webssl.evaluation import tables

    yield from tables.summary(result) + tables.notes(result)
    for make_table in (tables.target_table, tables.class_table, tables.confusion_table):
        yield from _aligned(make_table(result), str.rjust)
    if result.errors:
        yield from _aligned(tables.pair_table(result), str.ljust)
    for make_table in (tables.coverage_table, tables.calibration_table):
        yield from _aligned(make_table(result), str.rjust)
    if result.errors:
        title, header, rows = tables.error_table(result, ERRORS_PRINTED)
        yield from _aligned(
            tables.Table(title, header[:-1], [row[:-1] for row in rows]), str.ljust
        )  # titles would wrap


def _aligned(table: "Table", justify: Callable[[str, int], str]) -> Iterator[str]:
    rows = [table.header, *table.rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    yield from ("", table.title)
    for row in rows:
        yield "  ".join(["", row[0].ljust(widths[0]), *map(justify, row[1:], widths[1:])]).rstrip()
