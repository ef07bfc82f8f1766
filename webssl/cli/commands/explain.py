"""webssl explain: what marks each class, or why pages got their labels."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from webssl.cli import options
from webssl.cli.console import tell
from webssl.errors import SourceError, WebsslError
from webssl.output.tables import check_table_path, write_table

if TYPE_CHECKING:
    from webssl.crawl.crawl import Crawl
    from webssl.evaluation.explanation import Explanation, Words
    from webssl.evaluation.probes import Prober
    from webssl.model.classifier import PageClassifier
    from webssl.records import ParsedPage

PAGE_COLUMNS = ("url", "label", "confidence", "rival", "view", "weight", "for", "against")


def explain(
    model: options.Model,
    sources: options.Sources = (),
    urls: Annotated[
        tuple[str, ...],
        Option("--page", metavar="URL", show_default=False, description="Explain only this page. May be repeated."),
    ] = (),
    words: Annotated[
        int | None, options.count(le=100, show_default="10 a class, 5 a page", description="Words a view.")
    ] = None,
    fast: options.Fast = False,
    jobs: options.Jobs = None,
    output: options.Table = None,
) -> None:
    """Show what marks each class, or why pages got their labels.

    It does the second when given a SOURCE.
    A view's weight is what it adds to the log-odds of the label against the next most probable class.
    """
    from webssl.cli.inputs import reading
    from webssl.model.classifier import PageClassifier

    check_table_path(output)
    if urls and not sources:
        raise WebsslError(f"--page needs its crawl. Name it too: webssl explain {model} CRAWL --page {urls[0]}")
    classifier = PageClassifier.load(model)
    if not sources:
        _write_classes(classifier, words or 10, output)
        return
    if not fast:
        classifier.model_.load_encoder()
    with reading(sources, jobs, cached=bool(urls)) as crawl:
        _write_pages(_explanations(classifier, crawl, urls, words or 5, fast), output)


def _write_classes(classifier: "PageClassifier", words: int, output: Path | None) -> None:
    from webssl.evaluation.explanation import explain_classes

    marks = explain_classes(classifier, words)
    if output:
        rows = ((str(label), view, *mark) for label in marks for view, own in marks[label].items() for mark in own)
        write_table(("label", "view", "word", "strength"), rows, output)
        return
    for label, views in marks.items():
        tell(f"{label} ({classifier.class_shares_[label]:.0%} of the training crawl)")
        for view, own in views.items():
            tell(f"  {view:<{max(map(len, views))}}  {' '.join(_names(own)) or '-'}")
        tell("")


def _explanations(
    classifier: "PageClassifier", crawl: "Crawl", urls: Sequence[str], words: int, fast: bool
) -> Iterator["Explanation"]:
    from webssl.evaluation.explanation import explain_pages
    from webssl.evaluation.probes import Prober

    if not urls:
        return explain_pages(classifier, crawl, words, fast=fast)
    return chain.from_iterable(
        crawl.map(partial(_explain_only, _find(urls, crawl), Prober(classifier.model_), words, fast))
    )


def _explain_only(
    urls: set[str], prober: "Prober", words: int, fast: bool, pages: list["ParsedPage"]
) -> list["Explanation"]:
    from webssl.evaluation.explanation import explain_batch

    return explain_batch(prober, words, fast, [page for page in pages if page.url in urls])


def _find(urls: Sequence[str], crawl: "Crawl") -> set[str]:
    """The pages that typed URLs mean, found as those of labels are."""
    from webssl.labels.matching import LabelRow, match_labels

    found, missing = match_labels([LabelRow(url, "") for url in urls], crawl.names())
    if missing:
        raise SourceError(f"{missing[0].url}: this page is in no source. `webssl pages` lists the URLs.")
    return set(found)


def _write_pages(explanations: Iterable["Explanation"], output: Path | None) -> None:
    if output:
        write_table(PAGE_COLUMNS, chain.from_iterable(map(_rows, explanations)), output)
        return
    for line in chain.from_iterable(map(_lines, explanations)):
        tell(line)


def _rows(why: "Explanation") -> Iterator[tuple[Any, ...]]:
    page = why.url, str(why.label), why.confidence, str(why.rival)
    for view, weight, words_for, words_against in why.views:
        yield *page, view, round(weight, 4), _names(words_for), _names(words_against)
    yield *page, "baseline", round(why.baseline, 4), [], []


def _lines(why: "Explanation") -> Iterator[str]:
    width = max(len("baseline"), *(len(evidence.view) for evidence in why.views))
    yield why.url
    yield f"{why.label} ({why.confidence:.2f}) rather than {why.rival}" + f": {why.note}" * bool(why.note)
    for view, weight, words_for, words_against in why.views:
        sides = {"for": words_for, "against": words_against}
        listed = "; ".join(f"{side}: {' '.join(_names(own))}" for side, own in sides.items() if own)
        yield f"  {view:<{width}} {weight:+z6.2f}  {listed}".rstrip()
    yield f"  {'baseline':<{width}} {why.baseline:+z6.2f}"
    yield ""


def _names(words: "Words") -> list[str]:
    return [word for word, _ in words]
