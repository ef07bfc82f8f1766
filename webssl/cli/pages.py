"""webssl pages: show what was read."""

from itertools import chain

from webssl.cli.options import Jobs, Sources, TableFile
from webssl.records import ParsedPage
from webssl.tables import check_table_path, write_table


def pages(sources: Sources, jobs: Jobs = None, output: TableFile = None) -> None:
    """Show what is read from a crawl: each page's URL, title, text and anchors."""
    from webssl.cli.inputs import protect_inputs, reading

    check_table_path(output)
    protect_inputs(output, *sources)
    with reading(sources, jobs, keep_navigation=True) as crawl:
        write_table(("url", "title", "text", "anchors"), chain.from_iterable(crawl.map(_rows)), output)


def _rows(pages: list[ParsedPage]) -> list[tuple[object, ...]]:
    return [(page.url, page.title, " ".join(page.text.split()), page.anchors) for page in pages]
