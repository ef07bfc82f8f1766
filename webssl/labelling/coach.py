"""Retrains the model in a thread of its own, so that the person labelling never waits for it."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from webssl.explore.advisor import Advisor

BATCH = 10  # pages chosen together, so that they differ from each other
LABELS_APART = 10  # the two models whose guesses are compared


class Question(NamedTuple):
    """What the model is to learn from, and the pages that it is not to ask about."""

    labels: dict[str, str]
    classes: list[str]
    skip: set[str]


@dataclass(frozen=True)
class Lesson:
    """What one round of training found. Classes go by their place in the question, which renaming leaves alone.

    Attributes
    ----------
    changes
        By number of labels, the share of unlabelled pages whose guess the last `LABELS_APART` labels changed.
    """

    urls: list[str] = field(default_factory=list)
    guesses: dict[str, tuple[int, float]] = field(default_factory=dict)
    shares: dict[int, float] = field(default_factory=dict)
    changes: dict[int, float] = field(default_factory=dict)


class Coach:
    """Answers the latest question, and passes over those that came while it was busy."""

    def __init__(self, advisor: Advisor, strategy: str) -> None:
        self.advisor = advisor
        self.strategy = strategy
        self.busy = False
        self.failure: str | None = None
        self._waiting: Question | None = None
        self._asked = threading.Condition()
        self._earlier: dict[int, dict[str, int]] = {}  # recent guesses, by number of labels
        self._changes: dict[int, float] = {}

    def resume(self, question: Question) -> Lesson:
        """The first lesson. A model without the file's last rows shows whether they still mattered."""
        if earlier := list(question.labels.items())[:-LABELS_APART]:
            self._learn(question._replace(labels=dict(earlier)))
        return self._learn(question)

    def start(self, deliver: Callable[[Lesson], None]) -> None:
        threading.Thread(target=self._work, args=[deliver], daemon=True).start()

    def ask(self, question: Question) -> None:
        with self._asked:
            self._waiting, self.busy = question, True
            self._asked.notify()

    def _work(self, deliver: Callable[[Lesson], None]) -> None:
        while True:
            question = self._next_question()
            try:
                deliver(self._learn(question))
                self.failure = None
            except Exception as error:  # labelling can go on without a model, and the page says why it has none
                self.failure = f"The model could not be retrained: {error}"

    def _next_question(self) -> Question:
        with self._asked:
            while self._waiting is None:
                self.busy = False
                self._asked.wait()
            question, self._waiting = self._waiting, None
            return question

    def _learn(self, question: Question) -> Lesson:
        advice = self.advisor.advise(question.labels, BATCH, strategy=self.strategy, skip=question.skip)
        places = {name: place for place, name in enumerate(question.classes)}
        guesses = {url: (places[guess.label], float(guess.confidence)) for url, guess in advice.guesses.items()}
        shares = {places[name]: float(share) for name, share in advice.shares.items()}
        self._compare(len(question.labels), {url: guesses[url][0] for url in guesses if url not in question.labels})
        return Lesson(list(advice.urls), guesses, shares, dict(self._changes))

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
