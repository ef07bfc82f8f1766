"""What a label's cell names: one class in one spelling, and never junk."""

import ast
import difflib
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from webssl.errors import LabelsError

# #N/A has no closing mark, so it is listed in the commonest of Excel's languages. Err:502 is LibreOffice's.
ERROR_CELL = re.compile(r"#[^\sa-z#]{3,}[!?]|#(N/[ADB]|NV|I/T|Н/Д|Δ/Υ|YOK|PUUTTUU|HIÁNYZIK|NENÍ_K_DISPOZICI)|Err:\d{3}")
WRITTEN_LIST = re.compile(r"""\[\s*['"\[\]{]|\{\s*['"]|\[\d+(,\s*\d+)+\]""")
LIST_MARKS = re.compile(r"[#,;|\n，、；]")
JOINING_MARKS = re.compile(r"[#,;|\n，、；/+&]| and | or ", re.IGNORECASE)
CATCH_ALL = re.compile(r"others?|rest|misc(ellaneous)?|none|irrelevant|unrelated")
NEGATION = re.compile(r"(not?|non)\b.*|n|0|-|false|neg(ative)?|wrong|bad")
LEAST_SIMILARITY = 0.8
MOST_CLASSES_COMPARED = 500  # each is compared with every other


def class_key(label: str) -> str:
    """What the spellings of one class have in common."""
    return unicodedata.normalize("NFKC", _tidy(label)).casefold()


def is_catch_all(name: str, n_classes: int) -> bool:
    """Whether a name says only that its class takes what is left. Among many classes, "non-profit" says more."""
    key = class_key(name).replace("_", " ")
    return bool(CATCH_ALL.fullmatch(key) or (n_classes <= 2 and NEGATION.fullmatch(key)))


def spellings(counts: Counter[str]) -> dict[str, str]:
    """The commonest spelling of each class, and in a tie the one in lower case, whatever the order of the rows."""
    tidy: Counter[str] = Counter()
    for label, count in counts.items():
        tidy[_tidy(label)] += count
    chosen = {class_key(label): label for label in sorted(tidy, key=lambda label: (tidy[label], label))}
    return {label: chosen[class_key(label)] for label in counts}


def _tidy(label: str) -> str:
    return unicodedata.normalize("NFC", " ".join(label.split()))


def classes_in(text: str) -> list[str]:
    """The classes in a cell, which may be a list as JSON or pandas writes it. ValueError if it holds other data."""
    if WRITTEN_LIST.match(text):
        for parse in (json.loads, ast.literal_eval):
            try:
                value = parse(text)
            except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
                continue
            return list(dict.fromkeys(filter(None, _listed(value))))
    return [text] if text else []


def _listed(value: Any) -> list[str]:
    match value:
        case {"choices": list(choices)}:
            return _listed(choices)
        case {"taxonomy": list(paths)} if all(isinstance(path, list) for path in paths):
            return [" > ".join(map(str, path)) for path in paths]
        case [dict(only)]:
            return _listed(only)
        case list() if all(isinstance(name, str | int) for name in value):
            return [str(name).strip() for name in value]
    raise ValueError


def joined_classes(label: str, counts: Mapping[str, int]) -> list[str]:
    """The known classes that a label joins, as `recipe; job` does. `counts` has the labels of each `class_key`.

    A name such as `news/sport` is a class of its own where it has as many labels as one of its parts.
    """
    listed = _known_parts(LIST_MARKS, label, counts)
    if len(listed) > 1:
        return listed
    joined = _known_parts(JOINING_MARKS, label, counts)
    is_rare = all(counts.get(class_key(label), 0) < counts[class_key(part)] for part in joined)
    return joined if len(joined) > 1 and is_rare else []


def is_slip(joining_label: str, counts: Mapping[str, int]) -> bool:
    """Used more than once, a name such as news/sport may well be meant."""
    return bool(LIST_MARKS.search(joining_label)) or counts[class_key(joining_label)] <= 1


def _known_parts(marks: re.Pattern[str], label: str, counts: Mapping[str, int]) -> list[str]:
    parts = {class_key(part): part.strip() for part in marks.split(label)}
    return [part for key, part in parts.items() if key in counts]


def near_misses(counts: Counter[str]) -> Iterator[tuple[str, str]]:
    """Each class with one label whose name nearly equals that of another class, with that other."""
    names = [name for name, _ in counts.most_common()] if len(counts) <= MOST_CLASSES_COMPARED else []
    keys = {name: class_key(name)[:100] for name in names}
    for rank, name in enumerate(names):
        if counts[name] == 1:
            alike = (other for other in names[:rank] if _is_near(keys[name], keys[other]))
            if other := next(alike, None):
                yield name, other


def _is_near(one: str, other: str) -> bool:
    if re.sub(r"\d+|\b\w\b", "", one) == re.sub(r"\d+|\b\w\b", "", other):  # grade 1 and grade 2, or type a and type b
        return False
    parts = [part.strip() for part in LIST_MARKS.split(one) if part]
    if sorted(one) == sorted(other) or (len(parts) > 1 and other in parts):
        return True
    return bool(difflib.get_close_matches(one, [other], cutoff=LEAST_SIMILARITY))


def describe_classes(named: Mapping[str, str] | Iterable[str] | None, labels: Iterable[Any]) -> dict[Any, str]:
    """Each named class, spelt as in the labels if it is there, and its description, which by default is its name."""
    if named is None:
        return {}
    if isinstance(named, str):
        raise LabelsError(f"classes={named!r}: give a list of names, or a mapping from names to descriptions.")
    known, described = {class_key(str(label)): label for label in labels}, {}
    for name, description in named.items() if isinstance(named, Mapping) else ((name, "") for name in named):
        if not (key := class_key(str(name))):
            raise LabelsError("A class has no name. Write it as NAME, or as NAME=DESCRIPTION.")
        label = known.setdefault(key, _tidy(name) if isinstance(name, str) else name)
        if label in described:
            raise LabelsError(f"The class {name!r} is named twice. Give it one description.")
        described[label] = (description or "").strip() or str(name).replace("_", " ")
    return described
