"""Sort a web crawl into your own classes from a handful of labelled pages."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Names load on first use: scikit-learn alone takes longer to import than most commands take to run.
_HOMES = {
    "Page": "records",
    "ParsedPage": "records",
    "Prediction": "records",
    "SkipLog": "records",
    "WebsslError": "errors",
    "read_pages": "sources.read",
    "read_labels": "sources.labels",
    "load_corpus": "sources.corpora",
    "parse_pages": "parse.opening",
    "PageVectorizer": "model.vectorizer",
    "PageClassifier": "model.classifier",
    "evaluate": "report.evaluation",
    "explain_classes": "model.explanation",
    "explain_pages": "model.explanation",
    "Advisor": "model.advisor",
    "load_task": "report.protocol",
    "split_task": "report.protocol",
    "TriTrainingClassifier": "learn.tri_training",
    "CoTrainingClassifier": "learn.co_training",
    "SelfTraining1Classifier": "learn.self_training",
    "SelfTraining2Classifier": "learn.self_training",
    "MultiViewClassifier": "learn.multiview",
    "EMNaiveBayes": "learn.em",
    "SSLCA": "learn.sslca",
    "C45Classifier": "learn.c45",
    "NaiveBayesClassifier": "learn.naive_bayes",
    "BPNetworkClassifier": "learn.network",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'webssl' has no attribute {name!r}")
    return getattr(import_module(f"webssl.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
