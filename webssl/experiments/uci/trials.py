"""One trial of the paper's section III: a data set, a learner, an unlabel rate and a run, under four algorithms."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.model_selection import train_test_split

from webssl.datasets.uci import DataSet
from webssl.learn.base import UNLABELLED, PseudoLabels, RoundsClassifier
from webssl.learn.learners.c45.classifier import C45Classifier
from webssl.learn.learners.naive_bayes import NaiveBayesClassifier
from webssl.learn.learners.network import BPNetworkClassifier
from webssl.learn.papers.co_training import CoTrainingClassifier
from webssl.learn.papers.self_training import SelfTraining1Classifier, SelfTraining2Classifier
from webssl.learn.papers.table1 import Procedures
from webssl.learn.papers.tri_training import TriTrainingClassifier
from webssl.output.document import versions
from webssl.output.files import whole_file

TEST_SHARE = 0.25
CO_TRAINING_ROUNDS = 10  # its classifiers never stop changing, so it gets more rounds than tri-training takes
OUT_OF_BAG, CO_IN_TABLE_1, ONE_BOOTSTRAP = "tri-training out of bag", "co-training in Table I", "one bootstrap"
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
    """What each algorithm and variant did, and the mistakes of the `single` and `ens-all` baselines."""

    test_size: int
    unlabelled: int
    mistakes: dict[str, list[int]]  # test rows that were wrong after each round
    rows_used: dict[str, int]  # unlabelled rows that any classifier learnt from

    def ends(self, name: str) -> tuple[int, int]:
        return self.mistakes[name][0], self.mistakes[name][-1]


@dataclass
class OutOfBag(Procedures):
    """The pair's error is measured on the labelled rows that are in neither's bootstrap sample."""

    bags: list[np.ndarray] = field(default_factory=list)

    def bootstrap_sample(self, L: PseudoLabels) -> PseudoLabels:
        sample = super().bootstrap_sample(L)
        self.bags.append(sample.rows)
        return sample

    def measure_error(self, opinion: np.ndarray, L: PseudoLabels, i: int) -> Fraction:
        in_bag = np.isin(L.rows, np.concatenate(self.bags[:i] + self.bags[i + 1 :]))
        return super().measure_error(opinion, L[~in_bag], i)


class OutOfBagTriTraining(TriTrainingClassifier):
    procedures = OutOfBag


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

    def mistakes_by_round(model: RoundsClassifier) -> list[int]:
        return [int((model.predict(data.X[test], round) != data.y[test]).sum()) for round in range(len(model.history_))]

    models = {name: model.fit(data.X[pool], known) for name, model in _algorithms(data, trial).items()}
    mistakes = {name: mistakes_by_round(model) for name, model in models.items()}
    mistakes["single"] = mistakes["self2"][:1]  # self-training2 starts as one classifier that learnt from L
    mistakes[ONE_BOOTSTRAP] = [int((models["tri"].predict_components(data.X[test], 0)[0] != data.y[test]).sum())]
    # With nothing unlabelled, tri-training is bagging of three classifiers.
    bagging = TriTrainingClassifier(_learner(data, trial), random_state=trial.seed_for("bagging", trial.run))
    mistakes["ens-all"] = mistakes_by_round(bagging.fit(data.X[pool], data.y[pool]))
    return Outcome(len(test), len(unlabelled), mistakes, {name: _rows_used(model) for name, model in models.items()})


def _rows_used(model: RoundsClassifier) -> int:
    return len({row for record in model.history_ for guessed in record.pseudo_labels for row in guessed.rows.tolist()})


def _algorithms(data: DataSet, trial: Trial) -> dict[str, RoundsClassifier]:
    seed = trial.seed_for("learning", trial.rate, trial.run)  # one seed: the same three initial classifiers
    shuffled = np.random.default_rng(seed).permutation(data.X.shape[1])
    views = [np.sort(half) for half in np.array_split(shuffled, 2)]
    learner, pair = _learner(data, trial), [_learner(data, trial, view) for view in views]
    return {
        "tri": TriTrainingClassifier(learner, random_state=seed),
        "co": CoTrainingClassifier(pair, views=views, n_rounds=CO_TRAINING_ROUNDS, random_state=seed),
        "self1": SelfTraining1Classifier(learner, random_state=seed),
        "self2": SelfTraining2Classifier(learner, random_state=seed),
        OUT_OF_BAG: OutOfBagTriTraining(learner, random_state=seed),
        CO_IN_TABLE_1: CoTrainingClassifier(pair, views=views, stop="table1", random_state=seed),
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
