"""webssl suggest: write a table of the pages to label next."""

from typing import Annotated

from webssl.cli import options
from webssl.cli.console import progress, say
from webssl.output.tables import check_table_path, write_table


def suggest(
    sources: options.Sources,
    labels: options.Labels = (),
    n: Annotated[int, options.count("-n", description="How many pages.")] = 20,
    strategy: options.Strategy = "auto",
    encoder: options.Encoder = "auto",
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    output: options.Table = None,
) -> None:
    """Write a table of the pages whose labels would teach most.

    Fill in its label column with a spreadsheet, and pass it as one more --labels.
    """
    from webssl.cli.inputs import reading
    from webssl.explore.advisor import Advisor
    from webssl.explore.titles import titles
    from webssl.labels.matching import describe_unmatched, match_labels
    from webssl.labels.read import label_folders, read_label_rows

    check_table_path(output)
    rows = read_label_rows(labels)
    with (
        reading(list(sources) + label_folders(labels, sources), jobs, cached=True) as crawl,
        progress("Choosing") as step,
    ):
        known, unmatched = match_labels(rows, crawl.names())
        advice = Advisor(crawl, known, seed, jobs, encoder=encoder).advise(known, n, strategy, advance=step)
        title_of = titles(crawl, set(advice.urls))
    if unmatched:
        say(describe_unmatched(unmatched))
    if len(advice.urls) < n:
        say(f"Only {len(advice.urls):,} pages are left to suggest.")
    guesses = {url: str(guess.label) for url, guess in advice.guesses.items()}
    table = [(url, None, title_of[url], guesses.get(url)) for url in advice.urls]
    write_table(("url", "label", "title", "guess"), table, output)
