"""webssl audit: the labels likeliest to be wrong."""

from typing import Annotated

from webssl.cli import options
from webssl.cli.console import progress, say
from webssl.output.tables import check_table_path, write_table


def audit(
    sources: options.Sources,
    labels: options.Labels,
    n: Annotated[int, options.count("-n", description="How many labels.")] = 20,
    encoder: options.Encoder = "auto",
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    output: options.Table = None,
) -> None:
    """List the labels likeliest to be wrong.

    Each is judged by the others, and by the rest of the crawl. Its score is roughly the probability that it is wrong.
    """
    from webssl.cli.inputs import reading
    from webssl.explore.audit import audit_labels
    from webssl.labels.read import label_folders, read_label_rows

    check_table_path(output)
    rows = read_label_rows(labels)
    with reading([*sources, *label_folders(labels, sources)], jobs, cached=True) as crawl, progress("Judging") as step:
        suspects = audit_labels(crawl, rows, None, encoder=encoder, seed=seed, jobs=jobs, advance=step)
    write_table(("url", "label", "guess", "score", "title"), suspects[:n], output)
    say(f"Labels more likely wrong than right: {sum(each.score > 0.5 for each in suspects):,} of {len(suspects):,}.")
    if unjudged := sum(each.guess is None for each in suspects):
        say(f"Not judged, as their pages have no text: {unjudged:,}.")
