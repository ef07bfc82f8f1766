"""The back-propagation network, after Weka's MultilayerPerceptron.

It is written in NumPy because scikit-learn's MLPClassifier has no squared error, and takes no nominal or missing
values. On the 12 UCI data sets this one gives Weka's answer for 94% of the test rows.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from webssl.errors import WebsslError
from webssl.learn.frozen.learners import FrozenNetwork, NetworkInputs, dense, sigmoid
from webssl.learn.learners.paper_learner import Codes, PaperLearner, flat_codes, numeric_columns

MOST_WEIGHTS = 2_000_000  # about 2,000 inputs; the default hidden layer makes the work grow with their square
MOST_BATCHES = 8  # an epoch's cost in NumPy is mostly in the number of its steps
ROWS_A_STEP = 16  # a step is the sum of at most this many rows' steps; more would overshoot

Batch = tuple[np.ndarray, np.ndarray]  # inputs and targets, one column for each training row


class BPNetworkClassifier(PaperLearner[FrozenNetwork]):
    """A network with one hidden layer of sigmoid units, trained by back-propagation of squared error.

    The inputs, the layers and the defaults are Weka's. A nominal column becomes one input a code (one in all for two
    codes), inputs are scaled to [-1, 1], and a missing value is 0. Weka moves the weights after every row, which is
    far too slow in NumPy. Here an epoch has at most 8 batches, and each moves the weights as far as 16 of its rows
    would, so a large training set is fitted less closely than by Weka.

    Parameters
    ----------
    categorical_features : sequence of int, optional
        The columns that hold nominal values, as numeric codes. The others are numeric. NaN is missing in both.
    hidden_units : int, optional
        By default (inputs + classes) / 2. A hidden layer of over 2,000,000 weights is refused.
    learning_rate : float, default=0.3
        The length of one row's step.
    momentum : float, default=0.2
        The share of each step that is repeated in the next.
    epochs : int, default=500
        The number of passes over the rows.
    random_state : int or RandomState, optional
        Seeds the first weights and the order of the rows.
    scale_inputs : bool, default=True
        False suits columns that already share one scale, such as topics: scaling makes the faint ones as loud as
        the strong.
    loss : {"squared_error", "log_loss"}, default="squared_error"
        Under squared error an output that is near 0 hardly moves again, which stalls learning with many classes.

    Attributes
    ----------
    classes_ : ndarray
        The classes, in the order of the columns of `predict_proba`.
    model_ : FrozenNetwork
        The scaling of the inputs, and the weights.

    Examples
    --------
    >>> X = [[0, 1.5], [0, 1.0], [1, 4.0], [1, float("nan")], [0, 4.5]]
    >>> network = BPNetworkClassifier(categorical_features=[0], random_state=0)
    >>> network.fit(X, ["in", "in", "out", "out", "out"]).predict([[0, 1.2], [1, 5.0]]).tolist()
    ['in', 'out']
    """

    def __init__(
        self,
        categorical_features: Sequence[int] | None = None,
        hidden_units: int | None = None,
        learning_rate: float = 0.3,
        momentum: float = 0.2,
        epochs: int = 500,
        random_state: Any = None,
        scale_inputs: bool = True,
        loss: str = "squared_error",
    ) -> None:
        self.categorical_features = categorical_features
        self.hidden_units = hidden_units
        self.learning_rate = learning_rate
        self.momentum = momentum
        self.epochs = epochs
        self.random_state = random_state
        self.scale_inputs = scale_inputs
        self.loss = loss

    def _learn(self, X: Any, y: np.ndarray, codes: Codes) -> FrozenNetwork:
        random = check_random_state(self.random_state)
        column, code = _input_columns(X, codes)
        hidden, output = (random.uniform(-0.05, 0.05, shape).astype(np.float32) for shape in self._shapes(len(column)))
        order = random.permutation(len(y))  # shuffled once, as in Weka
        X = dense(X[order])
        inputs = _scaled_inputs(X, column, code) if self.scale_inputs else _plain_inputs(column, code)
        self._descend(hidden, output, _batches(inputs.of(X), np.eye(len(self.classes_))[y[order]]))
        return FrozenNetwork(inputs, hidden.T.copy(), output.T.copy())

    def _shapes(self, n_inputs: int) -> list[tuple[int, int]]:
        """Each layer's units by its inputs and bias."""
        units = max(1, (n_inputs + len(self.classes_)) // 2) if self.hidden_units is None else self.hidden_units
        if not (units >= 1 and self.epochs >= 1 and self.learning_rate > 0 and 0 <= self.momentum < 1):
            raise ValueError("hidden_units, epochs and learning_rate must be positive, and momentum in [0, 1).")
        if self.loss not in ("squared_error", "log_loss"):
            raise ValueError(f"loss must be 'squared_error' or 'log_loss', not {self.loss!r}.")
        if units * n_inputs > MOST_WEIGHTS:
            raise WebsslError(
                f"A network of {n_inputs:,} inputs and {units:,} hidden units is over the limit of "
                f"{MOST_WEIGHTS:,} weights. Use fewer features or hidden units."
            )
        return [(units, n_inputs + 1), (len(self.classes_), units + 1)]

    def _descend(self, hidden: np.ndarray, output: np.ndarray, batches: list[Batch]) -> None:
        """Gradient descent with momentum, in place."""
        steps = np.zeros_like(hidden), np.zeros_like(output)
        units = np.ones((len(hidden) + 1, batches[0][0].shape[1]), dtype=np.float32)  # the last one is the bias
        rate = self.learning_rate * min(1, ROWS_A_STEP / units.shape[1])
        for inputs, targets in batches * self.epochs:
            pulls = self._pulls(hidden, output, (inputs, targets), units[:, : inputs.shape[1]], rate)
            for layer, step, pull in zip((hidden, output), steps, pulls, strict=True):
                step *= self.momentum
                step += pull
                layer += step

    def _pulls(
        self, hidden: np.ndarray, output: np.ndarray, batch: Batch, units: np.ndarray, rate: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """Back-propagation: the change of each layer that lowers a batch's loss. `units` is working space."""
        inputs, targets = batch
        units[:-1] = active = sigmoid(hidden @ inputs)
        guess = sigmoid(output @ units)
        output_error = rate * (targets - guess)
        if self.loss == "squared_error":
            output_error = output_error * guess * (1 - guess)
        hidden_error = (output[:, :-1].T @ output_error) * active * (1 - active)
        return hidden_error @ inputs.T, output_error @ units.T


def _input_columns(X: Any, codes: Codes) -> tuple[np.ndarray, np.ndarray]:
    """The column that each input reads, and the code that it stands for (NaN for a number)."""
    numeric = numeric_columns(X, codes)
    column, code = flat_codes({column: seen[1:] if len(seen) == 2 else seen for column, seen in codes.items()})
    return np.concatenate([numeric, column]), np.concatenate([np.full(len(numeric), np.nan), code])


def _plain_inputs(column: np.ndarray, code: np.ndarray) -> NetworkInputs:
    return NetworkInputs(column, code, np.zeros(len(column)), np.ones(len(column)))


def _scaled_inputs(X: np.ndarray, column: np.ndarray, code: np.ndarray) -> NetworkInputs:
    """Scale the range of each input to [-1, 1]. One that never varies is always 0."""
    low, high = (np.nan_to_num(extreme.reduce(X)[column]) for extreme in (np.fmin, np.fmax))
    varies = high > low
    low, high = np.where(np.isnan(code), low, 0), np.where(np.isnan(code), high, 1)
    scale = np.divide(2, high - low, out=np.zeros(len(column)), where=varies)
    return NetworkInputs(column, code, (low + high) / 2, scale)


def _batches(inputs: np.ndarray, targets: np.ndarray) -> list[Batch]:
    count = min(MOST_BATCHES, math.ceil(len(inputs) / ROWS_A_STEP))
    with_bias = np.column_stack([inputs, np.ones(len(inputs))])
    parts = zip(np.array_split(with_bias, count), np.array_split(targets, count), strict=True)
    return [(rows.T.astype(np.float32, order="C"), wanted.T.astype(np.float32, order="C")) for rows, wanted in parts]
