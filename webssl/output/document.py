"""The one writer of reports: Markdown, a self-contained HTML page, and CSV."""

import base64
import html
import io
import os
import platform
import re
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.text import Text

from webssl import __version__
from webssl.errors import OutputError
from webssl.output.files import whole_file
from webssl.output.tables import CONTROL_CODES, printable, write_table

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555")  # safe for the colour-blind
LINE_STYLES = cycler(linestyle=["-", "--", ":", "-."]) * cycler(color=COLOURS)

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_NUMBER = re.compile(r"([-+−]?\.?\d[^A-Za-z]*(to[^A-Za-z]+)?|[-–]?)")


class Bold(str):
    """A table cell that stands out."""


class Document:
    """A report, built from top to bottom. All text is plain, and is escaped for each format.

    In a paragraph or a list, `backticks` mark code.

    Examples
    --------
    >>> report = Document("Errors", seed=0)
    >>> report.table(["Algorithm", "Error"], [["tri", Bold("0.097")], ["co", "0.101"]])
    >>> "| tri | **0.097** |" in report.markdown()
    True
    """

    def __init__(self, title: str, seed: int | None = None) -> None:
        self.title, self.seed = title, seed
        self._markdown: list[str] = []
        self._html: list[str] = []
        self._sections: list[str] = []
        self._pictures: dict[str, str] = {}

    def heading(self, text: str, level: int = 2) -> None:
        anchor = ""
        if level == 2:
            self._sections.append(text)
            anchor = f' id="section-{len(self._sections)}"'
        self._add(f"{'#' * level} {_markdown_text(text)}", f"<h{level}{anchor}>{_html_text(text)}</h{level}>")

    def paragraph(self, text: str) -> None:
        self._add(_markdown_prose(text), f"<p>{_html_prose(text)}</p>")

    def bullets(self, items: Sequence[str]) -> None:
        as_html = "".join(f"<li>{_html_prose(item)}</li>" for item in items)
        self._add("\n".join(f"- {_markdown_prose(item)}" for item in items), f"<ul>{as_html}</ul>")

    def table(self, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        """Add a table. A float is shown to three places and None as empty; columns of numbers align right."""
        body = [[_cell(value) for value in row] for row in rows]
        numeric = [all(_NUMBER.fullmatch(row[column]) for row in body) for column in range(len(header))]
        rule = "| " + " | ".join("--:" if right else "---" for right in numeric) + " |"
        head, lines = _html_row("th", header, numeric), "\n".join(_html_row("td", row, numeric) for row in body)
        self._add(
            "\n".join([_markdown_row(header), rule, *map(_markdown_row, body)]),
            f'<div class="table"><table><thead>{head}</thead><tbody>\n{lines}</tbody></table></div>',
        )

    def figure(self, figure: Figure, name: str, caption: str) -> None:
        """Add a Matplotlib figure. The page embeds it, and the Markdown links to `name`.svg."""
        picture = self._pictures[f"{name}.svg"] = _svg(figure)
        source, words = f"data:image/svg+xml;base64,{base64.b64encode(picture.encode()).decode()}", _html_text(caption)
        self._add(
            f"![{_markdown_text(caption)}]({name}.svg)\n\n{_markdown_text(caption)}",
            f'<figure><img src="{source}" alt="{words}"><figcaption>{words}</figcaption></figure>',
        )

    def markdown(self) -> str:
        return "\n\n".join([f"# {_markdown_text(self.title)}", *self._markdown, "---", self._provenance()]) + "\n"

    def html(self) -> str:
        title, style = _html_text(self.title), files("webssl.output").joinpath("document.css").read_text("utf-8")
        links = [f'<a href="#section-{n}">{_html_text(text)}</a>' for n, text in enumerate(self._sections, 1)]
        body = "\n".join([f"<nav>{''.join(links)}</nav>" if len(links) > 3 else "", *self._html])
        return (
            '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
            '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
            f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n'
            f"<title>{title}</title>\n<style>\n{style}</style>\n</head>\n<body>\n<main>\n<h1>{title}</h1>\n"
            f"{body}\n<footer>{self._provenance()}</footer>\n</main>\n</body>\n</html>\n"
        )

    def write_html(self, path: str | os.PathLike[str]) -> None:
        """Write the HTML page alone."""
        _write(path, self.html())

    def write(self, folder: Path, name: str, rows: Sequence[Mapping[str, object]] = ()) -> Path:
        """Write `name`.md with its pictures, `name`.csv if there are rows, and `name`.html, which is returned."""
        make_folder(folder)
        for file_name, picture in self._pictures.items():
            _write(folder / file_name, picture)
        if rows:
            columns = list(dict.fromkeys(key for row in rows for key in row))
            write_table(columns, ([row.get(column) for column in columns] for row in rows), folder / f"{name}.csv")
        _write(folder / f"{name}.md", self.markdown())
        self.write_html(folder / f"{name}.html")
        return folder / f"{name}.html"

    def _add(self, as_markdown: str, as_html: str) -> None:
        self._markdown.append(as_markdown)
        self._html.append(as_html)

    def _provenance(self) -> str:
        return ("" if self.seed is None else f"Seed {self.seed}. ") + f"Made with {versions()}."


def versions() -> str:
    libraries = [f"{name} {version(name)}" for name in ("NumPy", "SciPy", "scikit-learn", "Matplotlib")]
    return ", ".join([f"webssl {__version__}", f"Python {platform.python_version()}", *libraries])


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise OutputError(f"{folder}: cannot be made a folder ({error.strerror}). Choose another place.") from error


def _write(path: str | os.PathLike[str], text: str) -> None:
    with whole_file(path) as file:
        file.write(text.encode())


def _svg(figure: Figure) -> str:
    """The figure with its text as plain text, and the same bytes every time."""
    for text in figure.findobj(Text):
        text.set_parse_math(False)  # a class may be called "$5 to $10"
    picture = io.BytesIO()
    settings = matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "webssl", "text.parse_math": False})
    with settings, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser draws the text, with its own fonts
        figure.savefig(
            picture, format="svg", bbox_inches="tight", metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"])
        )
    return CONTROL_CODES.sub("\ufffd", picture.getvalue().decode())  # XML cannot hold them


def _cell(value: object) -> str:
    if isinstance(value, str):
        return value
    return "" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)


def _html_text(text: str) -> str:
    return html.escape(printable(text))


def _markdown_text(text: str) -> str:
    return html.escape(re.sub(r"[\\`*_\[\]|]", r"\\\g<0>", printable(text)), quote=False)


def _markdown_row(cells: Sequence[str]) -> str:
    shown = [f"**{_markdown_text(cell)}**" if isinstance(cell, Bold) else _markdown_text(cell) for cell in cells]
    return "| " + " | ".join(shown) + " |"


def _html_row(tag: str, cells: Sequence[str], numeric: Sequence[bool]) -> str:
    shown = [f"<b>{_html_text(cell)}</b>" if isinstance(cell, Bold) else _html_text(cell) for cell in cells]
    starts = [f'<{tag} class="number">' if right else f"<{tag}>" for right in numeric]
    return "<tr>" + "".join(f"{start}{cell}</{tag}>" for start, cell in zip(starts, shown, strict=True)) + "</tr>"


def _markdown_prose(text: str) -> str:
    return _prose(text, _markdown_text, lambda code: f"`{printable(code)}`")


def _html_prose(text: str) -> str:
    return _prose(text, _html_text, lambda code: f"<code>{_html_text(code)}</code>")


def _prose(text: str, plain: Callable[[str], str], code: Callable[[str], str]) -> str:
    parts = re.split("`([^`]+)`", text)  # plain text and code take turns
    return "".join(code(part) if number % 2 else plain(part) for number, part in enumerate(parts))
