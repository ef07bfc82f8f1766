"""webssl predict: classify pages."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from webssl.cli.options import Jobs, ModelFile, Sources, TableFile
from webssl.records import Prediction
from webssl.tables import check_table_path, write_table

MinConfidence = Annotated[
    float, typer.Option(min=0, max=1, metavar="P", help="Leave the label empty where the confidence is below this.")
]


def predict(
    model: ModelFile, sources: Sources, min_confidence: MinConfidence = 0, jobs: Jobs = None, output: TableFile = None
) -> None:
    """Classify pages: one row each, with its URL, label and confidence."""
    from webssl.cli.inputs import protect_inputs, reading
    from webssl.model.classifier import PageClassifier

    check_table_path(output)
    protect_inputs(output, model, *sources)
    classifier = PageClassifier.load(model)
    with reading(sources, jobs) as crawl:
        _write(classifier.classify(crawl), min_confidence, output)


def _write(predictions: Iterable[Prediction], min_confidence: float, output: Path | None) -> None:
    rows = ((url, str(label) if sure >= min_confidence else None, sure) for url, label, sure in predictions)
    write_table(Prediction._fields, rows, output)
