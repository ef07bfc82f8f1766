"""webssl find: the pages most like a few examples, or about some words."""

from typing import Annotated

from typer import Option

from webssl.cli import options
from webssl.cli.console import progress
from webssl.output.tables import check_table_path, write_table


def find(
    sources: options.Sources,
    like: Annotated[
        tuple[str, ...],
        Option(
            metavar="URL|FILE",
            show_default=False,
            description="An example: a page of the crawl, or a saved page. May be repeated.",
        ),
    ] = (),
    about: Annotated[
        str, Option(metavar="TEXT", show_default=False, description="Words that describe what you want.")
    ] = "",
    labels: options.Labels = (),
    wanted: Annotated[
        str | None, Option("--class", metavar="NAME", description="Which class of the labels to look for.")
    ] = None,
    n: Annotated[int, options.count("-n", description="How many pages.")] = 50,
    encoder: options.Encoder = "auto",
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    output: options.Table = None,
) -> None:
    """List the pages most like a few examples, or about some words.

    For a better list, fill in its label column with your class's name or "other", and pass it as --labels.
    """
    from webssl.cli.inputs import reading
    from webssl.explore.finding import find_pages, require_query
    from webssl.labels.read import label_folders, read_label_rows

    check_table_path(output)
    rows = read_label_rows(labels)
    require_query(like, about, rows)
    with reading([*sources, *label_folders(labels, sources)], jobs, cached=True) as crawl, progress("Ranking") as step:
        matches = find_pages(
            crawl,
            like,
            about=about,
            labels=rows,
            wanted=wanted,
            n=n,
            encoder=encoder,
            seed=seed,
            jobs=jobs,
            advance=step,
        )
    write_table(("url", "score", "title", "label"), ((*match, None) for match in matches), output)
