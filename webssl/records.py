"""The records that flow through webssl."""

import warnings
import zlib
from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple


@dataclass(frozen=True, slots=True)
class Page:
    """A crawled page, as its source gave it.

    Attributes
    ----------
    url
        The page's name: two pages are one only where these strings are equal. A loose file is named by its path.
    html
        Its HTML, as a string or as bytes that the parser will decode. Empty for a page of plain text.
    anchors
        The text of each link to this page. ``None`` means: find them in the other pages of the crawl.
    charset
        The charset of the HTTP header, if there was one.
    path
        The file that held the page, in a folder or an archive of one. Labels may name the page by it.
    redirects
        The ``(from, to)`` URLs of redirects that the crawler recorded beside this page. They may lead to any page,
        and travel here so that a plain list of pages is the whole crawl.
    text
        Plain text, which is never parsed as markup. Beside HTML, it is what a browser showed once scripts had run.
    title
        The title of a page of plain text.
    record
        The WARC record that held the page, byte for byte, where it was asked for.
    columns
        Other cells of the page's row in a table, by column name, where they were asked for.
    """

    url: str
    html: str | bytes = field(default="", repr=False)
    anchors: tuple[str, ...] | None = None
    charset: str | None = None
    path: str | None = None
    redirects: tuple[tuple[str, str], ...] = ()
    text: str | None = field(default=None, repr=False)
    title: str = ""
    record: bytes | None = field(default=None, repr=False)
    columns: dict[str, Any] | None = field(default=None, repr=False, hash=False)


class ParsedPage(NamedTuple):
    """A page reduced to the strings that its views are made of. A form feed ends each block of its `text`."""

    url: str
    title: str = ""
    text: str = ""
    headings: str = ""
    markup: str = ""
    anchors: tuple[str, ...] = ()
    path: str | None = None
    description: str = ""
    kept: Any = None  # what the caller asked to keep of the raw page, such as its HTML

    def checksum(self) -> int:
        """Of the file's name and the text, which stay the same when a page is moved to another folder or host."""
        name = self.url.replace("\\", "/").rpartition("/")[2]
        return zlib.crc32(f"{name} {self.text}".replace("\f", " ").encode(errors="replace"))


class Prediction(NamedTuple):
    """A page's most probable class, and the probability that it is right."""

    url: str
    label: str
    confidence: float


EXAMPLES_A_REASON = 5


@dataclass
class SkipLog:
    """What a run left out, so that nothing is skipped in silence.

    Attributes
    ----------
    counts
        How many records were left out, by reason.
    examples
        The first few names, for the reasons that lose a page and not just an image or a request.
    damage
        One line for each file that could not be read to its end.
    notes
        How many records were read but deserve a look, by reason. They have examples too.
    """

    counts: Counter[str] = field(default_factory=Counter)
    examples: dict[str, list[str]] = field(default_factory=dict)
    damage: list[str] = field(default_factory=list)
    notes: Counter[str] = field(default_factory=Counter)

    def skip(self, reason: str, name: str | None = None) -> None:
        """Count one record. Name it where the user would want to look at it."""
        self.counts[reason] += 1
        if name is not None:
            self._remember(reason, [name])

    def note(self, reason: str, name: str) -> None:
        """Point out a record that is read all the same."""
        self.notes[reason] += 1
        self._remember(reason, [name])

    def merge(self, other: "SkipLog") -> None:
        """Add what another process left out."""
        self.counts.update(other.counts)
        self.notes.update(other.notes)
        self.damage += [line for line in other.damage if line not in self.damage]
        for reason, names in other.examples.items():
            self._remember(reason, names)

    def lines(self) -> list[str]:
        """One line for each damaged file and each reason."""
        skipped = [self._line("Skipped", reason, count) for reason, count in self.counts.most_common()]
        return self.damage + skipped + [self._line("Kept", reason, count) for reason, count in self.notes.items()]

    def losses(self) -> list[str]:
        """The lines that tell of lost pages."""
        named = (reason for reason in self.examples if reason in self.counts)
        return self.damage + [self._line("Skipped", reason, self.counts[reason]) for reason in named]

    def warn(self) -> None:
        """Tell a Python caller of lost pages."""
        for line in self.losses():
            warnings.warn(line, stacklevel=3)

    def _remember(self, reason: str, names: list[str]) -> None:
        self.examples[reason] = (self.examples.get(reason, []) + names)[:EXAMPLES_A_REASON]

    def _line(self, verb: str, reason: str, count: int) -> str:
        names = self.examples.get(reason, [])
        listed = ", ".join(names + ["..."] * (count > len(names)))
        return f"{verb} {count:,}: {reason}" + (f" ({listed})" if names else "")
