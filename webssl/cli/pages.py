"""webssl pages: show what was read."""

from itertools import chain

from webssl.cli import options
from webssl.output.tables import check_table_path, write_table
from webssl.records import ParsedPage


def pages(sources: options.Sources, jobs: options.Jobs = None, output: options.Table = None) -> None:
    """Show each page's URL, title, text and anchors, as read."""
    from webssl.cli.inputs import reading

    check_table_path(output)
    with reading(sources, jobs, keep_navigation=True, may_be_empty=True) as crawl:
        write_table(("url", "title", "text", "anchors"), chain.from_iterable(crawl.map(_rows)), output)


def _rows(pages: list[ParsedPage]) -> list[tuple[object, ...]]:
    return [(page.url, page.title, " ".join(page.text.split()), page.anchors) for page in pages]
