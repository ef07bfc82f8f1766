"""webssl groups: what a crawl holds, by kind of page and by subject."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from webssl.cli import options
from webssl.cli.console import progress, say, tell
from webssl.output.files import check_writable
from webssl.output.tables import check_table_path, write_table

if TYPE_CHECKING:
    from webssl.explore.groups import Groupings

TITLE_WIDTH = 50  # in a terminal's cells, of which a Chinese character takes two


def groups(
    sources: options.Sources,
    n: Annotated[int, options.count("-n", description="The most groups in each grouping.")] = 20,
    encoder: options.Encoder = "auto",
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    output: Annotated[
        Path | None, options.output("An .html page with maps, or a table of every page's url, kind and subject.")
    ] = None,
) -> None:
    """Show what a crawl holds, with no labels.

    Its pages are grouped twice: by kind and by subject. Copies and pages without text are set apart.
    """
    from webssl.cli.inputs import reading
    from webssl.explore.groups import TYPICAL_PAGES, group_pages
    from webssl.explore.titles import titles

    page = output if output and output.suffix.lower() in (".html", ".htm") else None
    check_writable(page) if page else check_table_path(output)
    with reading(sources, jobs, cached=True) as crawl:
        with progress("Grouping") as advance:
            groupings = group_pages(crawl, n, encoder=encoder, seed=seed, jobs=jobs, advance=advance)
        typical = {url for group in groupings.kinds + groupings.subjects for url in group.urls[:TYPICAL_PAGES]}
        if page:
            from webssl.explore.overview import overview

            name = sources[0] if len(sources) == 1 else f"the crawl in {sources[0]} and {len(sources) - 1:,} more"
            overview(groupings, titles(crawl, typical), name, seed).write_html(page)
        elif output:
            names = groupings.by_page()
            write_table(("url", "kind", "subject"), ((url, *names[url]) for url, _ in crawl.names()), output)
        else:
            for line in _lines(groupings, titles(crawl, typical), TYPICAL_PAGES):
                tell(line)
    if output:
        say(f"{groupings.summary()} Wrote {output}")


def _lines(groupings: "Groupings", titles: Mapping[str, str], n_typical: int) -> Iterator[str]:
    from rich.cells import set_cell_size

    yield groupings.summary()
    for name, own in groupings.named().items():
        yield from ("", f"By {name}")
        for number, group in enumerate(own, 1):
            yield f"{number:>3} {len(group.urls):>7,} pages  {' '.join(group.words)}"
            for url in group.urls[:n_typical]:
                yield f"{'':8}{set_cell_size(titles[url], TITLE_WIDTH)}  {url}"
    if apart := groupings.apart():
        yield from ("", "Set apart")
        yield from (f"{len(urls):>11,} {what}, such as {urls[0]}" for what, urls in apart)
