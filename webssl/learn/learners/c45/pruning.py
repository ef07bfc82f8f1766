"""C4.5's error-based pruning with subtree raising (Quinlan 1993, chapter 4).

Trees can be thousands of nodes deep, so every walk here keeps its own list and none recurses.
"""

import math
from dataclasses import dataclass, field
from functools import cache
from statistics import NormalDist

import numpy as np

from webssl.learn.learners.c45.splits import SMALL, Cases, Test, TrainingSet

SIMPLER_WINS_BY = 0.1  # the smaller tree is kept unless it is expected to make this many more errors


@dataclass(eq=False, repr=False)
class Node:
    cases: Cases
    counts: np.ndarray
    test: Test | None = None
    children: list["Node"] = field(default_factory=list)
    errors: float = 0.0  # of the subtree: counted by `collapse`, then estimated by `prune`

    def make_leaf(self, errors: float) -> None:
        self.test, self.children, self.errors = None, [], errors


def breadth_first(root: Node) -> list[Node]:
    nodes = [root]
    for node in nodes:
        nodes.extend(node.children)
    return nodes


def collapse(root: Node) -> None:
    """Drop the subtrees that get no more training rows right than a leaf would."""
    for node in reversed(breadth_first(root)):
        as_leaf = node.counts.sum() - node.counts.max()
        node.errors = sum(child.errors for child in node.children)
        if not node.children or node.errors >= as_leaf - 1e-3:
            node.make_leaf(as_leaf)


def prune(root: Node, data: TrainingSet, confidence: float) -> None:
    """From the leaves up, put a leaf or the largest branch in a subtree's place if that should err no more."""
    waiting = breadth_first(root)
    while waiting:
        node = waiting.pop()
        as_leaf = expected_errors(node.counts, confidence)
        if not node.children:
            node.errors = as_leaf
            continue
        node.errors = sum(child.errors for child in node.children)
        raised = breadth_first(_regrown(_largest_branch(node), node.cases, data))
        as_branch = sum(expected_errors(each.counts, confidence) for each in raised if not each.children)
        if as_leaf < min(node.errors, as_branch) + SIMPLER_WINS_BY + SMALL:
            node.make_leaf(as_leaf)
        elif as_branch < node.errors + SIMPLER_WINS_BY + SMALL:
            node.test, node.children = raised[0].test, raised[0].children
            waiting += breadth_first(node)  # the branch now holds more cases, so it is pruned afresh


def _largest_branch(node: Node) -> Node:
    sizes = [child.counts.sum() for child in node.children]
    least = max(sizes) - SMALL
    return [child for child, size in zip(node.children, sizes, strict=True) if size > least][-1]


def _regrown(branch: Node, cases: Cases, data: TrainingSet) -> Node:
    """A copy of a branch with the same tests, filled with other cases."""
    root = Node(cases, data.counts(cases))
    pairs = [(branch, root)]
    for original, copy in pairs:
        if original.test is not None:
            branch_out(copy, original.test, data)
            pairs.extend(zip(original.children, copy.children, strict=True))
    return root


def branch_out(node: Node, test: Test, data: TrainingSet) -> None:
    """Give a leaf a test, and a new leaf for each of its branches."""
    node.test = test
    node.children = [Node(part, data.counts(part)) for part in data.divide(node.cases, test)]


def expected_errors(counts: np.ndarray, confidence: float) -> float:
    """How often a leaf with these class weights may be expected to err on as many new cases."""
    weights = counts.tolist()
    total = sum(weights)
    return _upper_limit(total, total - max(weights), confidence) if total > SMALL else 0.0


def _upper_limit(total: float, errors: float, confidence: float) -> float:
    """The upper confidence limit of a binomial count: exact at no errors, Wilson's from one on, a line between."""
    if errors < 1:
        at_none = total * (1 - confidence ** (1 / total))
        return at_none + errors * (_upper_limit(total, 1, confidence) - at_none)
    if errors + 0.5 >= total:
        return max(total, errors)
    z, rate = _deviations(confidence), (errors + 0.5) / total
    margin = z * math.sqrt(rate * (1 - rate) / total + (z / total / 2) ** 2)
    return total * (rate + z * z / total / 2 + margin) / (1 + z * z / total)


@cache
def _deviations(confidence: float) -> float:
    return NormalDist().inv_cdf(1 - confidence)
