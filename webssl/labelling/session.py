"""One sitting of labelling: the page in view, the pages to come, the classes, and what can be undone."""

import random
import threading
from typing import NamedTuple

from webssl.errors import LabelsError
from webssl.labelling.coach import Coach, Lesson, Question
from webssl.labelling.library import Library
from webssl.labels.file import LabelFile
from webssl.labels.read import class_key
from webssl.model.examples import MOST_CLASSES
from webssl.output.tables import UNPRINTABLE

LONGEST_NAME = 100
REFILL_AT = 3  # pages left in the queue


class Step(NamedTuple):
    """A page's class before and after, as places in the list of classes. A skip has no `after`."""

    url: str
    before: int | None
    after: int | None


class Session:
    """The state behind the labelling page. Hold `lock` to use it: requests and lessons arrive in threads."""

    def __init__(self, file: LabelFile, library: Library, coach: Coach, seed: int) -> None:
        self.file, self.library, self.coach = file, library, coach
        self.lock = threading.Lock()
        self.classes: list[str] = []  # only ever added to, so each keeps its key
        self.labels: dict[str, int] = {}
        self.skipped: set[str] = set()
        self.steps: list[Step] = []
        self.current: str | None = None
        self._queue: list[str] = []
        self._spares = random.Random(seed).sample(library.urls, len(library.urls))  # for when the queue runs dry
        self._read_labels()
        self.lesson = coach.resume(self._question())
        self._receive(self.lesson)
        self._advance()
        coach.start(self._receive)

    def refresh(self) -> None:
        """Take in whatever has changed in the file."""
        self.file.refresh()
        if self._read_labels():
            self.coach.ask(self._question())

    def label(self, url: str, place: int) -> None:
        step = Step(url, self.labels.get(url), place)
        self.file.set(url, self.classes[place])
        self.steps.append(step)
        self._advance()

    def skip(self, url: str) -> None:
        self.skipped.add(url)
        self.steps.append(Step(url, self.labels.get(url), None))
        self._advance()

    def undo(self) -> None:
        """Take back the last label or skip, and show its page again."""
        if not self.steps:
            return
        url, before, after = self.steps[-1]
        if after is not None and self.labels.get(url) == after:  # else it has been edited since, and that stands
            self.file.set(url, "" if before is None else self.classes[before])
        self.steps.pop()
        self.skipped.discard(url)
        self.show(url)
        self.refresh()

    def show(self, url: str) -> None:
        """Put a page in view. The one that was there comes next."""
        if self.current is not None:
            self._queue.insert(0, self.current)
        self.current = url

    def revisit_skipped(self) -> None:
        self.skipped.clear()
        self._advance()

    def add_class(self, name: str) -> None:
        if len(self.classes) >= MOST_CLASSES:
            raise LabelsError(f"The limit is {MOST_CLASSES} classes. Rename one that you do not use.")
        self.classes.append(self._new_name(name, self.classes))

    def rename_class(self, place: int, name: str) -> None:
        name = self._new_name(name, self.classes[:place] + self.classes[place + 1 :])
        self.file.rename(self.classes[place], name)
        self.classes[place] = name
        self.refresh()

    def upcoming(self) -> str | None:
        """The page that will follow the one in view."""
        return next((url for urls in (self._queue, self._spares) for url in urls if self._is_open(url)), None)

    def _is_open(self, url: str) -> bool:
        return url != self.current and url not in self.labels and url not in self.skipped

    def _advance(self) -> None:
        self._read_labels()
        self.current = None
        self.current = self.upcoming()
        self._queue = list(filter(self._is_open, self._queue))
        self.coach.ask(self._question())

    def _read_labels(self) -> bool:
        """Give each class in the file a place, and say whether any label is new."""
        names = dict.fromkeys([*self.file.labels.values(), *(row.label for row in self.file.unmatched)])
        keys = list(map(class_key, self.classes))
        self.classes += [name for name in names if class_key(name) not in keys]
        places = {class_key(name): place for place, name in enumerate(self.classes)}
        place_of = {name: places[class_key(name)] for name in names}
        old, self.labels = self.labels, {url: place_of[name] for url, name in self.file.labels.items()}
        return self.labels != old

    def _question(self) -> Question:
        labels = {url: self.classes[place] for url, place in self.labels.items() if url in self.library.ids}
        return Question(labels, list(self.classes), self.skipped | set(filter(None, [self.current])))

    def _receive(self, lesson: Lesson) -> None:
        """A batch is worked through, since its pages were chosen to differ, unless a new class has outdated it."""
        with self.lock:
            if lesson.shares.keys() != self.lesson.shares.keys():
                del self._queue[1:]
            if len(self._queue) <= REFILL_AT:
                self._queue += [url for url in lesson.urls if url not in self._queue]
            self.lesson = lesson

    @staticmethod
    def _new_name(typed: str, others: list[str]) -> str:
        name = " ".join(typed.split())
        if not 0 < len(name) <= LONGEST_NAME or UNPRINTABLE.search(name):
            raise LabelsError(f"A class needs a name of 1 to {LONGEST_NAME} printable characters.")
        if class_key(name) in map(class_key, others):
            raise LabelsError(f"There is a class named {name!r} already. Choose another name.")
        return name
