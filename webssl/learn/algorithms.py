"""The registry: from the names that users give, such as ``tri`` and ``nb``, to a fitted estimator.

`--help` and `predict` read it, so it imports an estimator only to fit it.
"""

from collections.abc import Sequence
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    import numpy as np

    from webssl.learn.frozen.classifiers import Matrix


class Algorithm(NamedTuple):
    """A way to use the unlabelled rows. Its estimator has ``fit(X, y)`` and ``freeze(round)``."""

    title: str  # in reports
    estimator: str  # module:class
    learner: str | None = None  # for an algorithm that works with one learner only


ALGORITHMS = {
    "multiview": Algorithm("multiview", "webssl.learn.multiview.estimator:MultiViewClassifier"),
    "tri": Algorithm("tri-training", "webssl.learn.papers.tri_training:TriTrainingClassifier"),
    "co": Algorithm("co-training", "webssl.learn.papers.co_training:CoTrainingClassifier"),
    "self1": Algorithm("self-training1", "webssl.learn.papers.self_training:SelfTraining1Classifier"),
    "self2": Algorithm("self-training2", "webssl.learn.papers.self_training:SelfTraining2Classifier"),
    "em": Algorithm("naive Bayes with EM", "webssl.learn.papers.em:EMNaiveBayes", learner="nb"),
    "supervised": Algorithm("the labels alone", "webssl.learn.supervised:SupervisedClassifier"),
}
DEFAULT_ALGORITHM = "multiview"
LEARNERS = ("linear", "nb", "tree", "mlp")


def fit_algorithm(
    algo: str, learner: str, X: "Matrix", y: "np.ndarray", views: Sequence["np.ndarray"], *, binary: bool, seed: int
) -> Any:
    """Fit an algorithm to class codes ``y``, in which -1 is unlabelled.

    Its estimator is given those of ``estimator``, ``views`` and ``random_state`` that it has. One that has ``views``
    (arrays of column numbers) gets a base learner for each. For ``binary``, see `make_learner`.
    """
    estimator = resolve_name(ALGORITHMS[algo].estimator)()
    parameters = estimator.get_params()
    if "views" in parameters:
        base = [make_learner(learner, len(view), binary=binary) for view in views]
    else:
        base = make_learner(learner, X.shape[1], binary=binary)
    offered = {"estimator": base, "views": views, "random_state": seed}
    return estimator.set_params(**{name: offered[name] for name in offered.keys() & parameters}).fit(X, y)


def make_learner(name: str, n_columns: int, *, binary: bool) -> Any:
    """An unfitted base learner that suits the features.

    ``binary`` says that they are the presence of words. Otherwise they are weights of words for naive Bayes, and
    topics for the other learners.
    """
    from sklearn.linear_model import LogisticRegression
    from sklearn.naive_bayes import BernoulliNB, MultinomialNB

    from webssl.learn.learners.c45.classifier import C45Classifier
    from webssl.learn.learners.network import BPNetworkClassifier

    match name:
        case "linear" if binary:
            return LogisticRegression(class_weight="balanced", max_iter=1000)
        case "linear":
            # Topics hold a nearly constant direction, which acts as a penalised intercept. A free one, fitted to a few
            # labels, sides with the largest class. A firm penalty keeps wrong guesses from being learnt by heart.
            penalty = {"alpha": 4.0} if hasattr(LogisticRegression(), "alpha") else {"C": 0.25}  # renamed in 1.10
            return LogisticRegression(**penalty, class_weight="balanced", fit_intercept=False, max_iter=1000)
        case "nb":
            return BernoulliNB(binarize=None) if binary else MultinomialNB(alpha=0.03)
        case "tree":
            return C45Classifier(categorical_features=list(range(n_columns)) if binary else None)
        case "mlp" if binary:
            return BPNetworkClassifier()
        case "mlp":
            # Weka's 150 hidden units for 300 topics all pull one way: the first steps saturate the outputs for good.
            return BPNetworkClassifier(
                hidden_units=32, learning_rate=0.1, epochs=200, scale_inputs=False, loss="log_loss"
            )
    raise ValueError(f"There is no learner {name!r}.")
