"""A MkDocs hook that fills commands.md from the command line's own help."""

from collections.abc import Iterator
from typing import Any

from typer.main import get_command

from webssl.cli.app import app

MARK = "<!-- commands.py puts the help of each command here -->"


def on_page_markdown(markdown: str, **_: Any) -> str:
    if MARK not in markdown:
        return markdown
    webssl = get_command(app)
    root = webssl.context_class(webssl, info_name="webssl", terminal_width=100, **webssl.context_settings)
    return markdown.replace(MARK, "\n\n".join(_sections(root)))


def _sections(context: Any) -> Iterator[str]:
    yield f"## {context.command_path}\n\n```text\n{context.get_help()}\n```"
    for name, command in getattr(context.command, "commands", {}).items():
        yield from _sections(command.context_class(command, info_name=name, parent=context))
