"""A model's classes: their order, their codes, and how few or many there may be."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

import numpy as np

from webssl.errors import LabelsError

MOST_CLASSES = 200


def class_codes(
    urls: Iterable[str], labels: Mapping[str, Any], named: Iterable[Any] = ()
) -> tuple[tuple[Any, ...], np.ndarray]:
    """The classes, labelled or only `named`, in order, and each page's place among them, or -1 if it has no label."""
    classes = tuple(sorted({*labels.values(), *named}, key=lambda label: (isinstance(label, str), label)))
    codes = {label: code for code, label in enumerate(classes)}
    return classes, np.array([codes[labels[url]] if url in labels else -1 for url in urls], dtype=int)


def require_classes(labels: Collection[Any], origin: str = "labels") -> None:
    classes = set(labels)
    if not classes:
        advice = "Label a few pages of each class (`webssl label` helps), or name the classes with --class."
        raise LabelsError(f"{origin}: no page has a label. {advice}")
    if len(classes) == 1:
        advice = "Label pages of another class too, or list more pages like these with `webssl find`."
        raise LabelsError(f"{origin}: there is only one class, {classes.pop()!r}. {advice}")
    limit_classes(classes, origin)


def limit_classes(classes: Collection[Any], origin: str) -> None:
    if len(classes) > MOST_CLASSES:
        raise LabelsError(
            f"{origin}: {len(classes):,} classes, past the limit of {MOST_CLASSES}. Check the label column."
        )
