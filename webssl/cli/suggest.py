"""webssl suggest: write a table of the pages to label next."""

from pathlib import Path
from typing import Annotated

import typer

from webssl.cli.console import progress, say
from webssl.cli.options import Jobs, Labels, Seed, Sources, Strategy, TableFile
from webssl.errors import OutputError, WebsslError
from webssl.model.settings import STRATEGIES, require_choice
from webssl.tables import check_table_path, write_table

Count = Annotated[int, typer.Option("-n", min=1, metavar="N", help="How many pages.")]


def suggest(
    sources: Sources,
    labels: Labels = None,
    n: Count = 20,
    strategy: Strategy = "auto",
    seed: Seed = 0,
    jobs: Jobs = None,
    output: TableFile = None,
) -> None:
    """Write a table of the pages whose labels would teach most.

    Fill in its label column with a spreadsheet, and pass it as one more --labels.
    """
    from webssl.cli.inputs import protect_inputs, reading
    from webssl.model.advisor import Advisor
    from webssl.sources.labels import label_folders, read_label_rows
    from webssl.sources.matching import describe_unmatched, match_labels

    require_choice("strategy", strategy, STRATEGIES)
    check_table_path(output)
    protect_inputs(output, *sources, *labels or [])
    _protect_labels(output)
    rows = read_label_rows(labels or [])
    with reading(sources + label_folders(labels or [], sources), jobs, cached=True) as crawl, progress("Choosing"):
        known, unmatched = match_labels(rows, crawl.names())
        advice = Advisor(crawl, known, seed).advise(known, n, strategy)
        wanted = set(advice.urls)
        titles = {page.url: page.title for page in crawl if page.url in wanted}
    if unmatched:
        say(describe_unmatched(unmatched))
    if len(advice.urls) < n:
        say(f"Only {len(advice.urls):,} pages are left to suggest.")
    guesses = {url: str(guess.label) for url, guess in advice.guesses.items()}
    table = [(url, None, titles[url], guesses.get(url)) for url in advice.urls]
    write_table(("url", "label", "title", "guess"), table, output)


def _protect_labels(output: Path | None) -> None:
    """An earlier batch under the same name may have been filled in, and that work is nowhere else."""
    from webssl.sources.labels import read_label_rows

    try:
        is_filled_in = bool(output and output.is_file() and read_label_rows([output]))
    except WebsslError:
        is_filled_in = False
    if is_filled_in:
        raise OutputError(f"{output}: holds labels, which would be lost. Pass it as --labels, and give -o a new name.")
