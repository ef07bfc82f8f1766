"""From examples and labels to a model, by the names that users give algorithms and learners."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from webssl.errors import SourceError
from webssl.features.terms.views import SUBJECT_VIEW
from webssl.learn.algorithms import DEFAULT_ALGORITHM, fit_algorithm
from webssl.learn.calibration import PlattScaling, fit_platt_scaling
from webssl.learn.frozen.classifiers import Frozen, Linear
from webssl.learn.multiview.fit import check
from webssl.learn.multiview.validation import assign_folds
from webssl.model.classes import class_codes
from webssl.model.examples import Examples
from webssl.model.familiarity import learn_familiarity
from webssl.model.model import EncoderStage, Model
from webssl.model.supervision import Supervision, supervision
from webssl.model.teachers import choose_teacher
from webssl.output.progress import Advance, no_progress


class Trained(NamedTuple):
    """A model, the same before it learnt from any guess, and the default's teacher: kind, words or meaning."""

    model: Model
    initial: Model | None
    teacher: str | None


@threadpool_limits.wrap(1)  # on matrices this small, more BLAS threads only wait for each other
def train(
    examples: Examples,
    labels: Mapping[str, Any],
    algo: str = DEFAULT_ALGORITHM,
    learner: str = "linear",
    class_shares: Mapping[Any, float] | None = None,
    descriptions: Mapping[Any, str] | None = None,
    advance: Advance = no_progress,
) -> Trained:
    """`labels` are by URL, and `descriptions` by class. `advance` hears of the pages that the encoder reads."""
    if not any(vocabulary.terms for vocabulary in examples.space.vocabularies):
        raise SourceError("The pages have no words to learn from. `webssl pages` shows what was read.")
    if examples.encoder_name != "auto" and examples.encoder:
        examples.encoder.load()  # one that the user named is refused now, even if the labels have no use for it
    classes, y = class_codes(examples.urls, labels, descriptions or ())
    given = supervision(examples, classes, y, class_shares or {}, descriptions or {})
    # The papers' algorithms need the default only to calibrate their confidence, which is not worth a download.
    teaching = examples if algo == DEFAULT_ALGORITHM else examples.without_encoder()
    trained = _train_default(teaching, given, classes, labels, advance)
    is_default = (algo, learner) == (DEFAULT_ALGORITHM, "linear")
    return trained if is_default else train_beside(trained, examples, labels, algo, learner)


def _train_default(
    examples: Examples, given: Supervision, classes: tuple[Any, ...], labels: Mapping[str, Any], advance: Advance
) -> Trained:
    choice = choose_teacher(examples, given, advance)
    X, y = examples.matrix(choice.space)[choice.rows], given.y[choice.rows]
    checked, stage = check(choice.taught, X, y, examples.seed), None
    if choice.meaning is not None and examples.encoder:
        both = checked.student(sparse.hstack([X, sparse.csr_matrix(choice.meaning)], format="csr"))
        on_terms, on_meaning = np.split(both.weights, [X.shape[1]])
        stage = EncoderStage(examples.encoder, Linear(on_terms, both.bias), on_meaning, examples.settings.unsure_margin)
    student = checked.student(X)
    model = Model(
        algo=DEFAULT_ALGORITHM,
        learner="linear",
        features=examples.features,
        seed=examples.seed,
        classes=classes,
        shares=checked.calibration.shares,
        labelled_urls=tuple(sorted(labels)),
        labelled_checksums=tuple(examples.checksums[url] for url in sorted(labels)),
        space=choice.space,
        classifier=student,
        smoothing=checked.calibration.smoothing,
        encoder_stage=stage,
        scaling=checked.tempering(student.predict_proba(X)),
    )
    initial = None
    if len(set(labels.values())) == len(classes):
        own = class_codes(examples.urls, labels)[1][choice.rows]
        initial = replace(model, classifier=checked.plain(X, own), encoder_stage=None)
    return Trained(_with_familiarity(model, examples, given.y), initial, choice.name)


@threadpool_limits.wrap(1)
def train_beside(default: Trained, examples: Examples, labels: Mapping[str, Any], algo: str, learner: str) -> Trained:
    """A paper's algorithm, which the default calibrates, or under `multiview` another learner, which it teaches."""
    y = class_codes(examples.urls, labels, default.model.classes)[1]
    rows, is_pupil = examples.rows_to_learn_from(y), algo == DEFAULT_ALGORITHM
    beliefs = replace(default.model, familiarity=None).answer_read(examples.readings).probabilities[rows]
    space, X = examples.suited_to(learner, default.model.space if is_pupil else examples.space)
    model, X, y = _with_familiarity(replace(default.model, space=space), examples, y), X[rows], y[rows]

    def fit(y: np.ndarray) -> Any:
        name, is_binary = "supervised" if is_pupil else algo, examples.features == "paper"
        return fit_algorithm(name, learner, X, y, space.page_and_links(), binary=is_binary, seed=examples.seed)

    targets = _with_guesses(y, beliefs) if is_pupil else y
    estimator = fit(targets)
    final = estimator.freeze()
    beliefs[y >= 0] = np.eye(beliefs.shape[1])[y[y >= 0]]
    guessed = np.bincount(final.predict_proba(X).argmax(axis=1), minlength=beliefs.shape[1]) / len(y)
    model = replace(
        model,
        algo=algo,
        learner=learner,
        shares=default.model.shares if is_pupil else guessed,
        classifier=final,
        smoothing=0.0,
        encoder_stage=None,
        scaling=_scaling(fit, final, X, targets, beliefs),
    )
    initial = default.initial and replace(model, classifier=(fit(y) if is_pupil else estimator).freeze(0), scaling=None)
    return Trained(model, initial, default.teacher if is_pupil else None)


def _with_guesses(y: np.ndarray, beliefs: np.ndarray) -> np.ndarray:
    """A label for every page, and a page for every class."""
    targets = np.where(y >= 0, y, beliefs.argmax(axis=1))
    for code in np.setdiff1d(np.arange(beliefs.shape[1]), targets):
        is_spare = (y < 0) & (np.bincount(targets)[targets] > 1)
        targets[np.argmax(is_spare * beliefs[:, code])] = code
    return targets


def _scaling(fit: Any, final: Frozen, X: Any, targets: np.ndarray, beliefs: np.ndarray) -> PlattScaling | None:
    """Calibrate on pages that the classifier has no label of. Where those are the fewer, hide some labels and refit."""
    if (is_unlabelled := targets < 0).mean() > 0.5:
        return fit_platt_scaling(final.predict_proba(X[is_unlabelled]), beliefs[is_unlabelled])
    folds = assign_folds(targets, n_folds=5)
    hidden = [folds == fold for fold in range(min(folds.max() + 1, 1 + 1000 // len(targets)))]
    if not hidden:
        return None
    probabilities = [fit(np.where(own, -1, targets)).freeze().predict_proba(X[own]) for own in hidden]
    return fit_platt_scaling(np.vstack(probabilities), np.vstack([beliefs[own] for own in hidden]))


def _with_familiarity(model: Model, examples: Examples, y: np.ndarray) -> Model:
    """By the text and the markup, for a model that reads those, and else by the prose."""
    own = model.space.views()
    views = ("text", "markup") if "text" in own else (SUBJECT_VIEW,)
    readings = {view: examples.readings[view] for view in views}
    return replace(
        model,
        familiarity=learn_familiarity(
            readings, examples.rows_to_learn_from(y), examples.sites, model.shares.max() > 0.85
        ),
        other_vocabularies=tuple(examples.vocabularies[view] for view in views if view not in own),
    )
