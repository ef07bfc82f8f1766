"""Retrains the model in a thread of its own, so that the person labelling never waits for it."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from webssl.explore.advisor import Advice

BATCH = 10  # pages chosen together, so that they differ from each other
LABELS_APART = 10  # the two models whose guesses are compared


class TrainingSet(NamedTuple):
    """What the model is to learn from, and the pages that it is not to ask about."""

    labels: dict[str, str]
    classes: list[str]
    skip: set[str]


@dataclass(frozen=True)
class Training:
    """What one round of active learning found.

    Attributes
    ----------
    labels
        The labels that it learnt from.
    changes
        By number of labels, the share of unlabelled pages whose guess the last `LABELS_APART` labels changed.
    """

    labels: dict[str, str] = field(default_factory=dict)
    advice: Advice = field(default_factory=lambda: Advice([], {}, {}))
    changes: dict[int, float] = field(default_factory=dict)


class BackgroundTrainer:
    """Trains on the latest labels, and passes over those that came while it was busy."""

    def __init__(self, advise: Callable[[dict[str, str], int, set[str]], Advice]) -> None:
        self.advise = advise
        self.busy = False
        self.failure: str | None = None
        self._waiting: TrainingSet | None = None
        self._changed = threading.Condition()
        self._earlier: dict[int, dict[str, int]] = {}  # recent guesses, by number of labels
        self._changes: dict[int, float] = {}

    def start(self, deliver: Callable[[Training], None]) -> None:
        threading.Thread(target=self._work, args=[deliver], daemon=True).start()

    def retrain(self, training_set: TrainingSet) -> None:
        with self._changed:
            self._waiting, self.busy = training_set, True
            self._changed.notify_all()

    def wait(self, seconds: float) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self.busy, seconds)

    def _work(self, deliver: Callable[[Training], None]) -> None:
        while True:
            latest = self._next()
            try:
                # After a restart, a model without the file's last rows shows whether they still mattered.
                if not self._earlier and (earlier := list(latest.labels.items())[:-LABELS_APART]):
                    self._train(latest._replace(labels=dict(earlier)))
                deliver(self._train(latest))
                self.failure = None
            except Exception as error:  # labelling can go on without a model, and the page says why it has none
                self.failure = f"The model could not be retrained: {error}"

    def _next(self) -> TrainingSet:
        with self._changed:
            while self._waiting is None:
                self.busy = False
                self._changed.notify_all()
                self._changed.wait()
            latest, self._waiting = self._waiting, None
            return latest

    def _train(self, training_set: TrainingSet) -> Training:
        labels, classes, skip = training_set
        advice = self.advise(labels, BATCH, skip)
        places = {name: place for place, name in enumerate(classes)}  # which renaming leaves alone
        guesses = {url: places[guess.label] for url, guess in advice.guesses.items() if url not in labels}
        self._compare(len(labels), guesses)
        return Training(labels, advice, dict(self._changes))

    def _compare(self, labels: int, guesses: dict[str, int]) -> None:
        # After an undo, what was learnt from more labels no longer holds.
        self._changes = {count: change for count, change in self._changes.items() if count < labels}
        counts = [count for count in self._earlier if count < labels]
        before = max((count for count in counts if count <= labels - LABELS_APART), default=0)
        self._earlier = {count: self._earlier[count] for count in counts if count >= before}
        if guesses and before:
            old = self._earlier[before]
            self._changes[labels] = sum(old.get(url, new) != new for url, new in guesses.items()) / len(guesses)
        if guesses:
            self._earlier[labels] = guesses
