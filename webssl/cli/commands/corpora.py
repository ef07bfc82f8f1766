"""The `corpora` commands."""

from typing import Annotated

from typer import Argument, Typer

from webssl.cli.options import Command

corpora = Typer(name="corpora", description="List and download the named corpora.", no_args_is_help=True)


@corpora.command("list")
def list_corpora() -> None:
    """Show the named corpora, and where each is on this machine."""
    from webssl.datasets.corpora import catalogue, whereabouts
    from webssl.output.tables import write_table

    rows = [(name, facts.get("pages"), facts["about"], whereabouts(name)) for name, facts in catalogue().items()]
    write_table(("name", "pages", "about", "folder"), rows, None)


@corpora.command(cls=Command)
def fetch(name: Annotated[str, Argument(metavar="NAME", hidden=True)]) -> None:
    """Download a corpus, unless it is on this machine already, and print its folder."""
    from webssl.datasets.corpora import corpus_folder, load_corpus

    folder = corpus_folder(name)
    if name != "uci":
        load_corpus(name)  # checks its count of pages
    print(folder)
