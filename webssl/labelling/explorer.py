"""The model's view of the crawl: advice, groups, pages like others, and suspect labels.

The encoder takes minutes on a large crawl. So everything goes by words alone until a thread has encoded the pages.
"""

import threading

from webssl.crawl.workers import all_cores
from webssl.explore.advisor import Advice, Advisor
from webssl.explore.audit import Suspect, rank_suspects
from webssl.explore.groups import Groupings, find_groups
from webssl.explore.ranking import rank_pages
from webssl.model.examples import Examples


class Explorer:
    """Its methods may be called from any thread.

    Attributes
    ----------
    encoded
        The share of the pages that the encoder has read, while it works. Otherwise None.
    """

    def __init__(self, advisor: Advisor, strategy: str) -> None:
        self.advisor, self.strategy = advisor, strategy
        self.encoded: float | None = None
        self.failure: str | None = None
        self._lock = threading.Lock()
        self._groups: Groupings | None = None
        examples = advisor.examples
        # The default is fetched in the thread. Any other is looked for now, so that a wrong name is told at once.
        if examples.encoder_name == "auto" or examples.encoder is not None:
            advisor.examples, self.encoded = examples.without_encoder(), 0.0
            threading.Thread(target=self._encode, args=[examples], daemon=True).start()

    def advise(self, labels: dict[str, str], n: int, skip: set[str]) -> Advice:
        return self.advisor.advise(labels, n, strategy=self.strategy, skip=skip)

    def groups(self) -> Groupings:
        with self._lock:
            self._groups = self._groups or find_groups(self.advisor.atlas)
            return self._groups

    def alike(self, like: list[str], unlike: list[str]) -> list[str]:
        with self._lock:
            return [url for url, _ in rank_pages(self.advisor.atlas, like, unlike)]

    def audit(self, labels: dict[str, str]) -> list[Suspect]:
        with self._lock:
            return rank_suspects(self.advisor.atlas, labels)

    def _encode(self, examples: Examples) -> None:
        def advance(pages: int) -> None:
            self.encoded = (self.encoded or 0) + pages / len(examples.urls)

        try:
            if examples.encoder is not None:
                threads = max(1, (examples.jobs or all_cores()) - 1)  # a core is left for the browser
                examples.encoder.encode_many(examples.passages, threads, advance)  # into the cache
                with self._lock:
                    self.advisor.examples, self._groups = examples, None
        except Exception as error:  # labelling goes on by words alone, and the page says why
            self.failure = f"The encoder failed: {error}"
        self.encoded = None
