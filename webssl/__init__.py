"""Sort a web crawl into your own classes from a handful of labelled pages."""

from importlib import import_module
from typing import Any

__version__ = "0.2.0"

# Names load on first use: scikit-learn alone takes longer to import than most commands take to run.
# Each is also in __init__.pyi, for type checkers.
_HOMES = {
    "Page": "records",
    "ParsedPage": "records",
    "Prediction": "records",
    "SkipLog": "records",
    "WebsslError": "errors",
    "read_pages": "crawl.sources",
    "read_labels": "labels.read",
    "load_corpus": "datasets.corpora",
    "parse_pages": "crawl.opening",
    "PageVectorizer": "model.vectorizer",
    "PageClassifier": "model.classifier",
    "evaluate": "evaluation.scoring",
    "explain_classes": "evaluation.explanation",
    "explain_pages": "evaluation.explanation",
    "Advisor": "explore.advisor",
    "group_pages": "explore.groups",
    "find_pages": "explore.finding",
    "audit_labels": "explore.audit",
    "load_task": "experiments.protocol",
    "split_task": "experiments.protocol",
    "TriTrainingClassifier": "learn.papers.tri_training",
    "CoTrainingClassifier": "learn.papers.co_training",
    "SelfTraining1Classifier": "learn.papers.self_training",
    "SelfTraining2Classifier": "learn.papers.self_training",
    "MultiViewClassifier": "learn.multiview.estimator",
    "EMNaiveBayes": "learn.papers.em",
    "SSLCA": "learn.papers.sslca",
    "C45Classifier": "learn.learners.c45.classifier",
    "NaiveBayesClassifier": "learn.learners.naive_bayes",
    "BPNetworkClassifier": "learn.learners.network",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'webssl' has no attribute {name!r}")
    return getattr(import_module(f"webssl.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
