"""What the two reports on the tri-training paper share: its name, and what it compares."""

from webssl.learn.algorithms import ALGORITHMS

CITATION = (
    'Z.-H. Zhou and M. Li, "Tri-training: exploiting unlabeled data using three classifiers", IEEE Transactions on '
    "Knowledge and Data Engineering 17(11), 2005"
)
COMPARED = {name: ALGORITHMS[name].title for name in ("tri", "co", "self1", "self2")}
RIVALS = list(COMPARED)[1:]
PAPER_LEARNERS = {"tree": "J4.8 decision tree", "mlp": "BP neural network", "nb": "Naive Bayes"}
