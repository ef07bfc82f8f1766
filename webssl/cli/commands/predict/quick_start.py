"""Start-up on two cores: Typer reads the command line in another process, while this one imports NumPy and the parser.

Either takes about a tenth of a second, in which two cores would classify two thousand small pages.
"""

from collections.abc import Sequence
from typing import Any

from webssl.crawl.processes import can_fork, started_workers
from webssl.crawl.workers import all_cores


def run_quickly(words: Sequence[str]) -> bool:
    """Run `predict` with these words after it. False leaves it to Typer, which has something to say about them."""
    if {"-h", "--help"} & set(words) or all_cores() == 1 or not can_fork():
        return False
    with started_workers(_parameters, 1) as (pipe,):
        pipe.send(words)
        from webssl.cli.commands.predict.run import run
        from webssl.cli.overwriting import guarding_output

        try:
            parameters, _ = pipe.recv()
        except EOFError:
            return False
    if parameters:
        with guarding_output("predict", parameters):
            run(**parameters)
    return bool(parameters)


def _parameters(words: list[str]) -> dict[str, Any] | None:
    import typer

    from webssl.cli.commands.predict.command import predict

    (app := typer.Typer(add_completion=False)).command()(predict)
    try:
        return typer.main.get_command(app).make_context("predict", words).params
    except typer.TyperException:
        return None
