"""webssl suggest: write a table of the pages to label next."""

from pathlib import Path
from typing import Annotated

from webssl.cli import options
from webssl.cli.console import progress, say
from webssl.errors import OutputError, WebsslError
from webssl.output.tables import check_table_path, write_table


def suggest(
    sources: options.Sources,
    labels: options.Labels = (),
    n: Annotated[int, options.count("-n", description="How many pages.")] = 20,
    strategy: options.Strategy = "auto",
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    output: options.Table = None,
) -> None:
    """Write a table of the pages whose labels would teach most.

    Fill in its label column with a spreadsheet, and pass it as one more --labels.
    """
    from webssl.cli.inputs import protect_inputs, reading
    from webssl.explore.advisor import Advisor
    from webssl.labels.matching import describe_unmatched, match_labels
    from webssl.labels.read import label_folders, read_label_rows

    check_table_path(output)
    protect_inputs(output, *sources, *labels)
    _protect_labels(output)
    rows = read_label_rows(labels)
    with reading(list(sources) + label_folders(labels, sources), jobs, cached=True) as crawl, progress("Choosing"):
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
    from webssl.labels.read import read_label_rows

    if not (output and output.is_file() and output.stat().st_size):
        return
    try:
        is_filled_in = bool(read_label_rows([output]))
    except WebsslError as error:  # one faulty row, perhaps, among many good ones
        raise OutputError(f"{output}: exists, and may hold labels. Remove it, or give -o a new name.") from error
    if is_filled_in:
        raise OutputError(f"{output}: holds labels, which would be lost. Pass it as --labels, and give -o a new name.")
