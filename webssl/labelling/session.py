"""One sitting of labelling: which page each tab shows, which come next, and what each tab can undo."""

import random
import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import NamedTuple

from webssl.errors import LabelsError
from webssl.labelling.labels import Change, LabelStore
from webssl.labelling.pages import PageStore
from webssl.labelling.trainer import BackgroundTrainer, Training, TrainingSet
from webssl.records import Prediction

REFILL_AT = 2  # pages left in the queue
FIRST_ROUND_WAIT = 3  # seconds; after that, labelling starts on a random page


class Step(NamedTuple):
    """Something that can be undone: what it did, the class that it gave, and the page that it was about."""

    change: Change
    text: str = ""
    label: str = ""
    url: str | None = None
    is_skip: bool = False


@dataclass
class Tab:
    """A browser tab. It shows the page that the user `opened`, or else the first that it was `offered`."""

    offered: list[str] = field(default_factory=list)
    opened: str | None = None
    steps: list[Step] = field(default_factory=list)
    last_action: str | None = None  # its id, by which the tab tells a lost answer from a failed action

    @property
    def pages(self) -> list[str]:
        """The one in view, and those that follow."""
        return list(dict.fromkeys(self.offered if self.opened is None else [self.opened, *self.offered]))


class Session:
    """The state behind the labelling page. Hold `lock` to use it: requests and rounds arrive in threads."""

    def __init__(self, store: LabelStore, pages: PageStore, trainer: BackgroundTrainer, seed: int) -> None:
        self.store, self.pages, self.trainer = store, pages, trainer
        self.lock = threading.Lock()
        self.round = Training()
        self._tabs: dict[str, Tab] = {}
        self._skipped: set[str] = set()
        self._queue: list[str] = []
        self._spares = random.Random(seed).sample(pages.urls, len(pages.urls))  # for when the queue runs dry
        self.retrain()
        trainer.start(self._receive)
        if store.labels:  # else the page opens on the groups
            trainer.wait(FIRST_ROUND_WAIT)

    @property
    def skipped(self) -> set[str]:
        return self._skipped - self.store.labels.keys()

    def known_labels(self) -> dict[str, str]:
        """Those of the pages that are studied, which of a large crawl are not all."""
        return {url: name for url, name in self.store.labels.items() if url in self.pages.ids}

    def tab(self, id: str, showing: str | None = None) -> Tab:
        """A tab that outlived an earlier run goes on with the page that it is `showing`."""
        if id not in self._tabs:
            self._tabs[id] = Tab([showing] if showing in self.pages.ids else [])
        self._offer(self._tabs[id])
        return self._tabs[id]

    def guess(self, url: str) -> Prediction | None:
        """None from a model that has learnt the page's own label, or any label that has since been taken back."""
        is_sound = url not in self.store.labels and self.round.labels.items() <= self.store.labels.items()
        return self.round.advice.guesses.get(url) if is_sound else None

    def refresh(self) -> None:
        """Take in whatever has changed in the file."""
        before = self.store.labels
        self.store.refresh()
        if self.store.labels != before:
            if (self.store.labels.keys() - before.keys()) & self._held():
                self._queue.reverse()  # another `webssl label` works through the same pages
            self.retrain()

    @contextmanager
    def acting(self) -> Iterator[None]:
        with self.store.file.locked():
            self.refresh()
            yield

    def label(self, tab: Tab, seen: dict[str, str], name: str) -> None:
        """Give pages a class, or none. `seen` has the label of each as the user saw it."""
        change = self.store.labelling(dict.fromkeys(seen, name))
        for url, (before, _) in change.labels.items():
            if before not in ("", name, seen[url]):
                raise LabelsError(f"It was labelled {before!r} elsewhere just now. To change that, choose again.")
        text, page = ("", next(iter(seen))) if len(seen) == 1 else (f"{len(seen)} pages", None)
        self._leave(tab, seen if name else (), Step(change, text if name else f"Unlabelled {text}", name, page))

    def skip(self, tab: Tab, url: str) -> None:
        self._skipped.add(url)
        self._leave(tab, [url], Step(Change({}, {}), "Skipped ", url=url, is_skip=True))

    def do(self, tab: Tab, step: Step) -> None:
        self._leave(tab, (), step)

    def undo(self, tab: Tab) -> None:
        """Take back the tab's last step, and show its page again. What has been edited since stands."""
        if not tab.steps:
            return
        self.store.apply(tab.steps[-1].change.inverse())
        step = tab.steps.pop()
        if step.url is not None:
            if step.is_skip:
                self._skipped.discard(step.url)
            tab.opened, tab.offered = None, list(dict.fromkeys([step.url, *tab.offered]))
        self.retrain()

    def revisit_skipped(self) -> None:
        self._skipped.clear()
        self.retrain()

    def retrain(self) -> None:
        self.trainer.retrain(TrainingSet(self.known_labels(), list(self.store.classes), self._skipped | self._held()))

    def _leave(self, tab: Tab, urls: Collection[str], step: Step) -> None:
        self.store.apply(step.change)
        tab.steps.append(step)
        tab.offered = [url for url in tab.offered if url not in urls]
        if tab.opened in urls:
            tab.opened = None
        self._offer(tab)
        self.retrain()

    def _offer(self, tab: Tab) -> None:
        """Give a tab a page to show and one to load ahead. It gets another tab's only when no other is left."""
        tab.offered[1:] = filter(self._is_open, tab.offered[1:])
        held = self._held()
        while len(tab.offered) < 2:
            free = (url for url in chain(self._queue, self._spares) if url not in held)
            found = list(islice(filter(self._is_open, chain(free, [] if tab.offered else sorted(held))), 1))
            if not found:
                break
            tab.offered += found
            held.update(found)
        self._queue = [url for url in self._queue if url not in held and self._is_open(url)]

    def _held(self) -> set[str]:
        return {url for tab in self._tabs.values() for url in tab.pages}

    def _is_open(self, url: str) -> bool:
        return url not in self.store.labels and url not in self._skipped

    def _receive(self, round: Training) -> None:
        """A batch is worked through, since its pages were chosen to differ, unless a new class has outdated it."""
        with self.lock:
            if round.advice.shares.keys() != self.round.advice.shares.keys():
                self._queue.clear()
            if len(self._queue) <= REFILL_AT:
                self._queue += [url for url in round.advice.urls if url not in self._queue]
            self.round = round
