"""The labels and the classes, with what a table cannot hold: each class's key, and the labels that it has lost."""

import json
import re
import shutil
import unicodedata
from contextlib import suppress
from typing import NamedTuple

from webssl.errors import LabelsError, WebsslError
from webssl.labels.classes import WRITTEN_LIST, class_key
from webssl.labels.file import LabelFile, check_class_names
from webssl.labels.saving import version_of
from webssl.model.classes import MOST_CLASSES
from webssl.output.files import whole_file
from webssl.output.tables import UNPRINTABLE

LONGEST_NAME = 100
INVISIBLE = re.compile("[\u00ad\u115f\u1160\u200b\u2060-\u2064\u2800\u3164\ufeff\uffa0]")


class Change(NamedTuple):
    """A name before and after, where "" is none: for the labels of pages, and for places in the list of classes."""

    labels: dict[str, tuple[str, str]]
    classes: dict[int, tuple[str, str]]

    def inverse(self) -> "Change":
        labels = {url: (after, before) for url, (before, after) in self.labels.items()}
        return Change(labels, {place: (after, before) for place, (before, after) in self.classes.items()})


class LabelStore:
    """A labels file, and a hidden file of JSON beside it. Every `webssl label` on that file shares both.

    Attributes
    ----------
    classes
        The names. A class's place gives it its key and its colour, so a removed class leaves a gap, "".
    confirmed
        The labels as they were last seen in the file or put there.
    replaced
        The labels that were changed here. One that turns up again comes from an old copy of the file.
    """

    def __init__(self, file: LabelFile) -> None:
        self.file = file
        self.classes: list[str] = []
        self.confirmed: dict[str, str] = {}
        self.replaced: set[tuple[str, str]] = set()
        self._path = file.beside("json")
        self._version: tuple[int, ...] | None = None
        self._saved = ""
        if file.is_new:
            self._path.unlink(missing_ok=True)
        self.refresh()

    @property
    def labels(self) -> dict[str, str]:
        return self.file.labels

    def lost(self) -> dict[str, str]:
        """The labels that another program has dropped, or has turned back into what they were before."""
        missing = ((url, name) for url, name in self.confirmed.items() if self.labels.get(url) != name)
        return {
            url: name
            for url, name in missing
            if url in self.file and (url not in self.labels or (url, self.labels[url]) in self.replaced)
        }

    def refresh(self) -> None:
        """Take in whatever has changed on disk."""
        if self.file.is_stale() or version_of(self._path) != self._version:
            with self.file.locked():
                self.file.refresh()
                self._load()
                self._follow_file()

    def labelling(self, labels: dict[str, str]) -> Change:
        return Change({url: (self.labels.get(url, ""), name) for url, name in labels.items()}, {})

    def adding(self, typed: str) -> Change:
        name = _class_name(typed)
        if same := self._spelling(name):
            raise LabelsError(f"There is a class named {same!r} already.")
        if sum(map(bool, self.classes)) >= MOST_CLASSES:
            raise LabelsError(f"The limit is {MOST_CLASSES} classes. Remove or merge some.")
        self._check_beside_others(name)
        return Change({}, {self._free_place(): ("", name)})

    def renaming(self, old: str, typed: str) -> Change:
        """To take another class's name is to merge with it."""
        name = _class_name(typed)
        if (same := self._spelling(name)) not in ("", old):
            return Change(self._moving(old, same), self.removing(old).classes)
        self._check_beside_others(name, without=old)
        return Change(self._moving(old, name), {self.classes.index(old): (old, name)})

    def removing(self, name: str) -> Change:
        return Change(self._moving(name, ""), {self.classes.index(name): (name, "")})

    def apply(self, change: Change) -> None:
        """Save a change, but for any part that has been changed again since it was planned."""
        now = self.file.all_labels()
        labels = {url: after for url, (before, after) in change.labels.items() if now.get(url, "") == before != after}
        self.file.update(labels)
        self.replaced |= {(url, now[url]) for url in labels if url in now}
        self.confirmed = {url: name for url, name in self.confirmed.items() if url not in labels}
        for place, (before, after) in change.classes.items():
            self.classes += [""] * (place + 1 - len(self.classes))
            if self.classes[place] == before and self._spelling(after) in ("", before):
                self._rename(place, after)
        self._follow_file()

    def forget_lost(self) -> None:
        lost = self.lost()
        self.confirmed = {url: name for url, name in self.confirmed.items() if url not in lost}
        self._follow_file()

    def _check_beside_others(self, name: str, without: str = "") -> None:
        """Refuse now what the file would refuse at the class's first label."""
        check_class_names(dict.fromkeys(set(self.classes) - {"", without}, 1) | {name: 0})

    def _moving(self, old: str, new: str) -> dict[str, tuple[str, str]]:
        return {url: (old, new) for url, name in self.file.all_labels().items() if name == old}

    def _spelling(self, name: str) -> str:
        return next((other for other in self.classes if class_key(other) == class_key(name)), "")

    def _free_place(self) -> int:
        if "" not in self.classes:
            self.classes.append("")
        return self.classes.index("")

    def _rename(self, place: int, new: str) -> None:
        old, self.classes[place] = self.classes[place], new
        self.confirmed |= {url: new for url, name in self.confirmed.items() if name == old and new}

    def _follow_file(self) -> None:
        lost, names = self.lost(), dict.fromkeys(self.file.all_labels().values())
        kept = {url: name for url, name in self.labels.items() if url not in lost}
        for name in [name for name in names if name not in self.classes]:
            # If the name is another spelling, or its pages had a class that is gone, it takes over that class's key.
            earlier = {self.confirmed.get(url) for url in kept if kept[url] == name} - names.keys()
            old = self._spelling(name) or next((each for each in self.classes if each in earlier), "")
            self._rename(self.classes.index(old) if old else self._free_place(), name)
        self.confirmed |= kept
        self._save()

    def _load(self) -> None:
        with suppress(OSError, ValueError, KeyError, TypeError):  # without it, the classes come from the table
            if (text := self._path.read_text("utf-8")) != self._saved:
                saved = json.loads(text)
                read = list(map(str, saved["classes"])), dict(saved["confirmed"]), set(map(tuple, saved["replaced"]))
                (self.classes, self.confirmed, self.replaced), self._saved = read, text

    def _save(self) -> None:
        text = json.dumps({"classes": self.classes, "confirmed": self.confirmed, "replaced": sorted(self.replaced)})
        # The labels are in the table by now, so a failure here must not be taken for a failure to save them.
        with suppress(WebsslError):
            if text != self._saved:
                with whole_file(self._path) as file:
                    file.write(text.encode())
                    with suppress(OSError):
                        shutil.copymode(self.file.path, file.name)  # as private as the table
                self._saved = text
        self._version = version_of(self._path)


def _class_name(typed: str) -> str:
    name = " ".join(INVISIBLE.sub("", typed).split())
    is_visible = any(unicodedata.category(character)[0] in "LNPS" for character in name)
    if not is_visible or len(name) > LONGEST_NAME or UNPRINTABLE.search(name):
        raise LabelsError(f"A class needs a name of 1 to {LONGEST_NAME} visible characters.")
    if WRITTEN_LIST.match(name):
        raise LabelsError(f"{name!r} would be read back as a list. Choose another name.")
    return name
