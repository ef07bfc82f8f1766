"""The `corpora` commands."""

import click


@click.group()
def corpora() -> None:
    """List and download the named corpora."""


@corpora.command("list")
def list_corpora() -> None:
    """Show the named corpora, and where each is on this machine."""
    from webssl.datasets.corpora import catalogue, whereabouts
    from webssl.output.tables import write_table

    rows = [(name, facts.get("pages"), facts["about"], whereabouts(name)) for name, facts in catalogue().items()]
    write_table(("name", "pages", "about", "folder"), rows, None)


@corpora.command()
@click.argument("name")
def fetch(name: str) -> None:
    """Download a corpus, unless it is on this machine already, and print its folder."""
    from webssl.datasets.corpora import corpus_folder, load_corpus

    folder = corpus_folder(name)
    if name != "uci":
        load_corpus(name)  # checks its count of pages
    print(folder)
