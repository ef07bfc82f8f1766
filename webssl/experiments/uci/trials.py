"""One trial of the paper's section III: a data set, a learner, an unlabel rate and a run, under four algorithms."""

import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.model_selection import train_test_split

from webssl.datasets.uci import DataSet
from webssl.learn.base import UNLABELLED, RoundsClassifier
from webssl.learn.learners.c45.classifier import C45Classifier
from webssl.learn.learners.naive_bayes import NaiveBayesClassifier
from webssl.learn.learners.network import BPNetworkClassifier
from webssl.learn.papers.co_training import CoTrainingClassifier
from webssl.learn.papers.self_training import SelfTraining1Classifier, SelfTraining2Classifier
from webssl.learn.papers.tri_training import TriTrainingClassifier
from webssl.output.document import versions
from webssl.output.files import whole_file

TEST_SHARE = 0.25
BASE_LEARNERS = {"tree": C45Classifier, "mlp": BPNetworkClassifier, "nb": NaiveBayesClassifier}


class Trial(NamedTuple):
    dataset: str
    rate: int  # the percentage of the pool that loses its labels
    learner: str
    run: int
    seed: int

    def seed_for(self, *purpose: object) -> int:
        """A seed that depends on nothing else that is run, so a subset gives the figures of the whole report."""
        return int.from_bytes(hashlib.sha256(repr((self.seed, self.dataset, *purpose)).encode()).digest()[:4])


@dataclass(frozen=True)
class Outcome:
    """How many test rows each algorithm got wrong after each round; also the `single` and `ens-all` baselines."""

    test_size: int
    mistakes: dict[str, list[int]]


def split(y: np.ndarray, trial: Trial) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The labelled, unlabelled and test rows, each with the classes' shares. A data set keeps one test set."""
    pool, test = train_test_split(
        np.arange(len(y)), test_size=TEST_SHARE, stratify=y, random_state=trial.seed_for("test")
    )
    labelled, unlabelled = train_test_split(
        pool, test_size=trial.rate / 100, stratify=y[pool], random_state=trial.seed_for("labels", trial.rate, trial.run)
    )
    return labelled, unlabelled, test


def run_trial(data: DataSet, trial: Trial) -> Outcome:
    labelled, unlabelled, test = split(data.y, trial)
    pool = np.union1d(labelled, unlabelled)
    known = np.where(np.isin(pool, labelled), data.y[pool], UNLABELLED)

    def mistakes_by_round(model: RoundsClassifier, y: np.ndarray) -> list[int]:
        rounds = range(len(model.fit(data.X[pool], y).history_))
        return [int((model.predict(data.X[test], round) != data.y[test]).sum()) for round in rounds]

    mistakes = {name: mistakes_by_round(model, known) for name, model in _algorithms(data, trial).items()}
    mistakes["single"] = mistakes["self2"][:1]  # self-training2 starts as one classifier that learnt from L
    # With nothing unlabelled, tri-training is bagging of three classifiers.
    bagging = TriTrainingClassifier(_learner(data, trial), random_state=trial.seed_for("bagging", trial.run))
    mistakes["ens-all"] = mistakes_by_round(bagging, data.y[pool])
    return Outcome(len(test), mistakes)


def _algorithms(data: DataSet, trial: Trial) -> dict[str, RoundsClassifier]:
    seed = trial.seed_for("learning", trial.rate, trial.run)  # one seed: the same three initial classifiers
    shuffled = np.random.default_rng(seed).permutation(data.X.shape[1])
    views = [np.sort(half) for half in np.array_split(shuffled, 2)]
    learner, pair = _learner(data, trial), [_learner(data, trial, view) for view in views]
    return {
        "tri": TriTrainingClassifier(learner, random_state=seed),
        "co": CoTrainingClassifier(pair, views=views, stop="table1", random_state=seed),
        "self1": SelfTraining1Classifier(learner, random_state=seed),
        "self2": SelfTraining2Classifier(learner, random_state=seed),
    }


def _learner(data: DataSet, trial: Trial, view: np.ndarray | None = None) -> Any:
    columns = range(data.X.shape[1]) if view is None else view
    nominal = [place for place, column in enumerate(columns) if column in data.value_names]
    return BASE_LEARNERS[trial.learner](categorical_features=nominal)


def resume_trial(folder: Path, datasets: dict[str, DataSet], trial: Trial) -> Outcome:
    """The outcome that `folder` holds for this trial, data and software, or else a new one, which it then holds."""
    data, path = datasets[trial.dataset], folder / f"{'_'.join(map(str, trial))}.json"
    stamp = hashlib.sha256(repr((versions(), data.value_names)).encode() + data.X.tobytes() + data.y.tobytes())
    try:
        return Outcome(**json.loads(path.read_bytes())[stamp.hexdigest()])
    except (OSError, ValueError, KeyError, TypeError):  # not run yet, out of date or damaged
        outcome = run_trial(data, trial)
    with whole_file(path) as file:
        file.write(json.dumps({stamp.hexdigest(): asdict(outcome)}).encode())
    return outcome
