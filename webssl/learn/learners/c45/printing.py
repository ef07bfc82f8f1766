"""A decision tree as text, in the layout of J4.8."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from webssl.learn.frozen.learners import FrozenTree


def tree_text(
    tree: FrozenTree,
    class_names: Sequence[object],
    feature_names: Sequence[str] | None = None,
    value_names: Mapping[int, Sequence[str]] | None = None,
) -> str:
    """One line a branch. A leaf ends with its class, the weight of its training rows and of those it gets wrong."""
    words, children = _Words(tree, class_names, feature_names, value_names or {}), tree.children()
    lines = [] if children[0] else [words.leaf(0, 0)]
    waiting = [(0, child, 0) for child in reversed(children[0])]
    while waiting:
        parent, node, depth = waiting.pop()
        condition = words.condition(parent, node, first=node == children[parent][0])
        lines.append("|   " * depth + condition + ("" if children[node] else words.leaf(parent, node)))
        waiting += [(node, child, depth + 1) for child in reversed(children[node])]
    return "\n".join(lines)


@dataclass
class _Words:
    tree: FrozenTree
    classes: Sequence[object]
    features: Sequence[str] | None
    values: Mapping[int, Sequence[str]]

    def condition(self, parent: int, node: int, first: bool) -> str:
        column, value = int(self.tree.feature[parent]), self.tree.value[node]
        name = f"x{column}" if self.features is None else self.features[column]
        sign = "=" if self.tree.nominal[parent] else "<=" if first else ">"
        shown = (
            self.values[column][int(value)] if column in self.values else np.format_float_positional(value, 6, trim="-")
        )
        return f"{name} {sign} {shown}"

    def leaf(self, parent: int, node: int) -> str:
        counts = self.tree.counts[node]
        label = self.classes[int((counts if counts.any() else self.tree.counts[parent]).argmax())]
        total, wrong = float(counts.sum()), float(counts.sum() - counts.max())
        return f": {label} ({round(total, 2)}" + (f"/{round(wrong, 2)})" if wrong > 1e-6 else ")")
