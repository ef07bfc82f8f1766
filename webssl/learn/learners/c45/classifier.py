"""The C4.5 decision tree, release 8, which Weka calls J4.8.

scikit-learn's tree is CART, which has no gain ratio, no branch for each nominal value and no pessimistic pruning.
On the 12 UCI data sets this one is Weka's J48 tree, node for node.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from webssl.learn.frozen.learners import FrozenTree
from webssl.learn.learners.c45.printing import tree_text
from webssl.learn.learners.c45.pruning import Node, branch_out, breadth_first, collapse, prune
from webssl.learn.learners.c45.splits import SMALL, Cases, TrainingSet
from webssl.learn.learners.paper_learner import Codes, PaperLearner


class C45Classifier(PaperLearner[FrozenTree]):
    """Quinlan's C4.5 decision tree, with the defaults of Weka's J48. Printing a fitted one shows the tree.

    A node tests the column with the best gain ratio among those of at least average gain: a nominal column with one
    branch a code, a numeric one against a threshold. A row whose value is missing goes down every branch with part
    of its weight. The grown tree is pruned by a pessimistic estimate of its errors, with subtree raising.

    Parameters
    ----------
    categorical_features : sequence of int, optional
        The columns that hold nominal values, as numeric codes. The others are numeric. NaN is missing in both.
    confidence : float, default=0.25
        The confidence level of pruning, above 0 and at most 0.5. Less prunes more.
    min_samples_leaf : int, default=2
        A test must send at least this many rows down each of two branches.

    Attributes
    ----------
    classes_ : ndarray
        The classes, in the order of the columns of `predict_proba`.
    model_ : FrozenTree
        The pruned tree.

    References
    ----------
    J. R. Quinlan, C4.5: Programs for Machine Learning, 1993, and "Improved use of continuous attributes in C4.5",
    Journal of Artificial Intelligence Research 4, 1996.

    Examples
    --------
    >>> X = [[0, 1.5], [0, 4.0], [0, 2.5], [0, 3.5], [1, 2.0], [1, 1.0], [1, 3.0], [1, float("nan")]]
    >>> tree = C45Classifier(categorical_features=[0]).fit(X, ["in"] * 4 + ["out"] * 4)
    >>> print(tree.export_text(["sky", "wind"], {0: ["rain", "sun"]}))
    sky = rain: in (4.0)
    sky = sun: out (4.0)
    """

    def __init__(
        self, categorical_features: Sequence[int] | None = None, confidence: float = 0.25, min_samples_leaf: int = 2
    ) -> None:
        self.categorical_features = categorical_features
        self.confidence = confidence
        self.min_samples_leaf = min_samples_leaf

    def _learn(self, X: Any, y: np.ndarray, codes: Codes) -> FrozenTree:
        if not (0 < self.confidence <= 0.5 and self.min_samples_leaf >= 1):
            raise ValueError("confidence must be above 0 and at most 0.5, and min_samples_leaf at least 1.")
        data = TrainingSet(X, y, codes, self.min_samples_leaf)
        root = _grow(data)
        collapse(root)
        prune(root, data, self.confidence)
        return _flatten(root)

    def export_text(
        self, feature_names: Sequence[str] | None = None, value_names: Mapping[int, Sequence[str]] | None = None
    ) -> str:
        """The tree as text. `value_names` gives, for a nominal column, the names of its codes 0, 1, 2 and so on."""
        names = getattr(self, "feature_names_in_", None) if feature_names is None else feature_names
        return tree_text(self.freeze(), self.classes_.tolist(), names, value_names)

    def __str__(self) -> str:
        return self.export_text() if hasattr(self, "model_") else repr(self)


def _grow(data: TrainingSet) -> Node:
    everything = Cases(np.arange(len(data.y)), np.ones(len(data.y)))
    nodes = [Node(everything, data.counts(everything))]
    for node in nodes:
        size = node.counts.sum()
        worth_testing = size > 2 * data.min_leaf - SMALL and size > node.counts.max() + SMALL
        if worth_testing and (test := data.best_test(node.cases)):
            branch_out(node, test, data)
            nodes.extend(node.children)
    return nodes[0]


def _flatten(root: Node) -> FrozenTree:
    nodes = breadth_first(root)
    return FrozenTree(
        n_children=np.array([len(node.children) for node in nodes]),
        feature=np.array([node.test.column if node.test else 0 for node in nodes]),
        nominal=np.array([bool(node.test and node.test.nominal) for node in nodes]),
        value=np.concatenate([[0.0], *(node.test.values for node in nodes if node.test)]),
        counts=np.array([node.counts for node in nodes]),
    )
