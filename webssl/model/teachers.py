"""The labels decide what teaches the default model: the views on kinds of page, the words, or words and meaning."""

from functools import cache
from typing import NamedTuple

import numpy as np

from webssl.crawl.workers import meanwhile
from webssl.errors import LabelsError
from webssl.features.space import FeatureSpace
from webssl.features.terms.views import ANCHOR_VIEWS, SUBJECT_VIEW
from webssl.features.topics import find_topics, unit_rows
from webssl.learn.multiview.fit import teach_kinds
from webssl.learn.multiview.shares import label_balance
from webssl.learn.multiview.subjects import Vectors, alignment, teach_subjects
from webssl.learn.multiview.validation import Validated
from webssl.learn.multiview.views import centred
from webssl.model.examples import Examples
from webssl.model.supervision import Supervision
from webssl.output.progress import Advance
from webssl.records import ParsedPage


class Choice(NamedTuple):
    """A teacher by name, what it made of some `rows` of the examples, and the features that its student gets."""

    name: str  # "kind", "words" or "meaning"
    taught: Validated
    rows: np.ndarray
    space: FeatureSpace
    meaning: np.ndarray | None = None


def choose_teacher(examples: Examples, given: Supervision, advance: Advance) -> Choice:
    """The teacher that makes hidden labels most probable. The encoder reads the crawl only if it may help."""
    settings, counts = examples.settings, np.bincount(given.y[given.y >= 0], minlength=len(given.shares))
    has_words = examples.features == "full" and bool(examples.vocabularies[SUBJECT_VIEW].terms)
    if not counts.all() and not has_words:
        raise LabelsError(
            "A class without labels needs pages with words, and --features full. Label a few pages of it."
        )
    if (counts == 0).sum() > (examples.counted & (given.y < 0)).sum():
        raise LabelsError("There are too few different pages for each named class to have one. Give a larger crawl.")
    if not has_words:
        return _kinds(examples, given)
    subjects, is_html = cache(lambda: _Subjects(examples, given)), bool(examples.vocabularies["markup"].terms)
    can_hide_labels = counts.max() > 1
    if not counts.all() or (not can_hide_labels and (any(given.descriptions) or not is_html)):
        return subjects().by_meaning(advance) or subjects().by_words()
    if not can_hide_labels:
        return _kinds(examples, given)
    with meanwhile(lambda: subjects().by_words(), examples.jobs) as by_words:
        kinds = _kinds(examples, given)
        head_start = settings.kind_head_start if is_html else -settings.subject_head_start
        to_beat = kinds.taught.log_likelihood + head_start * label_balance(counts) ** 3
        if to_beat >= 0:
            return kinds
        words = by_words()
    lead = to_beat - words.taught.log_likelihood
    if lead > settings.clear_lead:
        return kinds
    may_help = examples.encoder_name != "auto" or subjects().meaning_may_help(kinds if lead > 0 else None)
    best = (may_help and subjects().by_meaning(advance)) or words
    return best if lead < 0 or best.taught.log_likelihood > to_beat else kinds


def _kinds(examples: Examples, given: Supervision) -> Choice:
    """Anchors teach, but the student does without them, so that it can answer for a page alone."""
    rows = examples.rows_to_learn_from(given.y)
    views = [view._replace(topics=view.topics[rows]) for view in examples.teaching_views]
    space = FeatureSpace(tuple(each for each in examples.space.vocabularies if each.view not in ANCHOR_VIEWS))
    return Choice(
        "kind", teach_kinds(views, given.y[rows], given.shares, examples.settings, examples.seed), rows, space
    )


class _Subjects:
    """The two teachers of subjects, which share a sample of the pages and its words' topics."""

    def __init__(self, examples: Examples, given: Supervision) -> None:
        self.examples, self.given, self.settings = examples, given, examples.settings
        self.rows = examples.rows_to_learn_from(given.y, self.settings.subject_sample)
        self.y, self.space = given.y[self.rows], FeatureSpace((examples.vocabularies[SUBJECT_VIEW],))
        terms = examples.matrix(self.space)[self.rows]
        topics = find_topics(terms, self.settings.n_subject_topics, examples.seed)
        described = self.space.terms([ParsedPage("", text=text) for text in given.descriptions])[0]
        self.words = Vectors(
            unit_rows(terms @ topics), self.settings.words_weight, unit_rows(described.tocsr() @ topics)
        )

    def by_words(self) -> Choice:
        for code, description in enumerate(self.given.descriptions):
            if code != self.given.catch_all and code not in self.y and not self.words.descriptions[code].any():
                advice = "Describe the class in the pages' own words, or label a few of them."
                raise LabelsError(f"Too few pages say {description!r}, and no encoder is in use. {advice}")
        return Choice("words", self._taught([self.words]), self.rows, self.space)

    def by_meaning(self, advance: Advance) -> Choice | None:
        if (meaning := self.examples.meaning(self.rows, advance)) is None or not self.examples.encoder:
            return None
        vectors = Vectors(meaning, 1.0, self.examples.encoder.encode_many(self.given.descriptions, threads=1))
        return Choice("meaning", self._taught([vectors, self.words]), self.rows, self.space, meaning)

    def meaning_may_help(self, kinds: Choice | None) -> bool:
        """Try the encoder on the labelled pages alone. It must come near the words, and pass `kinds` if those lead."""
        labelled = np.flatnonzero(self.y >= 0)
        if (meaning := self.examples.meaning(self.rows[labelled])) is None:
            return False
        y = self.y[labelled]
        to_beat = self.settings.least_encoder_alignment * alignment(centred(self.words.pages)[labelled], y)
        if kinds:
            teacher, is_labelled = kinds.taught.teacher, self.given.y[kinds.rows] >= 0
            views = zip(teacher.views, teacher.votes, strict=True)
            points = np.hstack([vote**0.5 * centred(view)[is_labelled] for view, vote in views])
            to_beat = max(to_beat, alignment(unit_rows(points), y))
        else:  # on subjects it mostly helps, so it gets the benefit of the doubt that few labels leave
            to_beat -= self.settings.alignment_deviation / len(y) ** 0.5
        return alignment(centred(meaning), y) > to_beat

    def _taught(self, spaces: list[Vectors]) -> Validated:
        sites = self.examples.sites[self.rows]
        return teach_subjects(
            spaces, sites, self.y, self.given.shares, self.given.catch_all, self.settings, self.examples.seed
        )
