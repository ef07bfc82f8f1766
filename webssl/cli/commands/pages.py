"""webssl pages: show what was read."""

from functools import partial
from typing import Any

from webssl.cli import options
from webssl.output.tables import TableWriter, check_table_path
from webssl.records import ParsedPage


def pages(sources: options.Sources, jobs: options.Jobs = None, output: options.Table = None) -> None:
    """Show each page's URL, title, text and anchors, as a model reads them."""
    from webssl.cli.inputs import reading

    check_table_path(output)
    table = TableWriter(("url", "title", "text", "anchors"), output)
    with reading(sources, jobs, may_be_empty=True) as crawl:
        table.write(crawl.map(partial(_rows, table)))


def _rows(table: TableWriter, pages: list[ParsedPage]) -> list[Any]:
    return [table.encode((page.url, page.title, " ".join(page.text.split()), page.anchors)) for page in pages]
