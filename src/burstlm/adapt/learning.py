"""Fitting the gate and the boost by gradient descent, with AdamW (Loshchilov and Hutter, 2019)."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from threadpoolctl import threadpool_limits

from burstlm.adapt.arithmetic import ONE, add_scaled, single
from burstlm.adapt.boost import LARGEST_TILT
from burstlm.adapt.network import Network
from burstlm.adapt.passes import BoostExamples, GateExamples
from burstlm.base.arrays import Floats, Ids, Indexes
from burstlm.base.kernel import kernel
from burstlm.base.messages import progress

Step: TypeAlias = Callable[[Indexes], None]


@dataclass(frozen=True)
class Schedule:
    epochs: float
    batch: int
    rate: float
    decay: float


class _Learner:
    """A network while it learns. It sees its inputs centred and scaled."""

    def __init__(self, network: Network, sample: Floats) -> None:
        self._widths = network.widths
        self._values = np.concatenate([network.weights, network.side.ravel()])
        self._gradient = np.zeros_like(self._values)
        self._layers, self.side = self._views(self._values)
        self._layer_gradients, self.side_gradient = self._views(self._gradient)
        self._mean, self._deviation = sample.mean(axis=0), sample.std(axis=0) + single(0.05)
        first, last = self._layers[0], self._layers[-1]
        if last.any():  # It has learned before, on inputs as they come.
            first[-1] += self._mean @ first[:-1]
            first[:-1] *= self._deviation[:, None]
        self._seen: list[Floats] = []
        self._moments = np.zeros((2, len(self._values)), np.float32)

    def _views(self, values: Floats) -> tuple[list[Floats], Floats]:
        sizes = (self._widths[:-1] + 1) * self._widths[1:]
        *layers, side = np.split(values, np.cumsum(sizes))
        shaped = [layer.reshape(-1, n) for layer, n in zip(layers, self._widths[1:], strict=True)]
        return shaped, side.reshape(-1, self._widths[1])

    def forward(self, inputs: Floats, rows: Indexes, side_sums: Floats | float) -> Floats:
        """`inputs` is by example, rival and input, and `side_sums` has a row for each of `rows`."""
        values = np.empty((len(rows) * inputs.shape[1], inputs.shape[2]), np.float32)
        _standardise(inputs, rows, self._mean, 1 / self._deviation, values)
        self._seen = []
        for index, layer in enumerate(self._layers):
            self._seen.append(values)
            values = values @ layer[:-1]
            if index + 1 < len(self._layers):
                _activate(values, layer[-1:] if index else side_sums + layer[-1])
        return values + self._layers[-1][-1]

    def backward(self, slopes: Floats) -> Floats:
        """From the loss's slopes at the outputs, to those at the first hidden layer."""
        for index in reversed(range(len(self._layers))):
            gradient, inputs = self._layer_gradients[index], self._seen[index]
            np.matmul(inputs.T, slopes, out=gradient[:-1])
            np.matmul(np.ones(len(slopes), np.float32), slopes, out=gradient[-1])
            if index:
                slopes = np.dot(slopes, self._layers[index][:-1].T)
                _deactivate(slopes.ravel(), inputs.ravel())
        return slopes

    def update(self, rate: float, decay: float, steps: int) -> None:
        means, squares = self._moments
        _adamw(self._values, self._gradient, means, squares, rate, decay, steps)

    def finish(self) -> Network:
        first = self._layers[0]
        first[:-1] /= self._deviation[:, None]
        first[-1] -= np.einsum("i,ij", self._mean, first[:-1])
        return Network(self._widths, self._values[: len(self._values) - self.side.size], self.side)


def _learn(
    learners: list[_Learner], step: Step, count: int, schedule: Schedule, seed: int, stage: str
) -> list[Network]:
    random = np.random.default_rng(seed)
    orders = [random.permutation(count) for _ in range(math.ceil(schedule.epochs))]
    order = np.concatenate(orders)[: round(schedule.epochs * count)]
    batches = np.array_split(order, max(len(order) // schedule.batch, 1))
    # The batches are too small to share out, and one thread adds in one order.
    with threadpool_limits(1, "blas"), progress(stage, len(batches)) as advance:
        for done, rows in enumerate(batches):
            step(rows)
            rate = schedule.rate * min((done + 1) / 50, 1) * (1 - done / len(batches))
            for learner in learners:
                learner.update(rate, schedule.decay, done + 1)
            advance(1)
    return [learner.finish() for learner in learners]


def fit_gate(gate: Network, examples: GateExamples, schedule: Schedule, seed: int) -> Network:
    """Maximise the mixture's likelihood. Its slope is each weight less that component's credit."""
    learner = _Learner(gate, _sample(examples.inputs))
    inputs = examples.inputs[:, None]

    def step(rows: Indexes) -> None:
        side_rows = examples.side_rows[rows]
        outputs = learner.forward(inputs, rows, learner.side[side_rows].sum(axis=1))
        weights = _softmax(outputs, examples.priors[rows])
        credit = weights * examples.values[rows] + single(1e-12) * weights
        credit /= credit.sum(axis=1, keepdims=True)
        slopes = learner.backward((weights - credit) / single(len(rows)))
        _add_rows(learner.side_gradient, side_rows, slopes)

    return _learn([learner], step, len(inputs), schedule, seed, "Fitting the gate")[0]


def fit_boost(
    boost: Network, tilt: Network, examples: BoostExamples, schedule: Schedule, seed: int
) -> list[Network]:
    """Learn to pick out the true token from the rivals that the mixture drew.

    The best log B for that is the log of the true probability over the mixture's, up to a constant
    (ranking noise-contrastive estimation: Ma and Collins, 2018).
    """
    learner = _Learner(boost, _sample(examples.inputs)[_sample(examples.boosted) > 0])
    tilter = _Learner(tilt, _sample(examples.summaries))

    def step(rows: Indexes) -> None:
        summaries, boosted = examples.summaries[rows], examples.boosted[rows]
        terms = examples.tilt_terms[rows]
        outputs = learner.forward(examples.inputs, rows, summaries @ learner.side)
        tilts = (terms @ tilter.forward(examples.summaries[:, None], rows, 0)[:, :, None])[:, :, 0]
        log_boosts = outputs.reshape(boosted.shape) * boosted + np.minimum(tilts, LARGEST_TILT)
        slopes = _softmax(log_boosts, ONE)
        slopes[:, 0] -= 1
        below_limit = slopes * (tilts < LARGEST_TILT) / single(len(rows))
        tilter.backward((below_limit[:, None] @ terms)[:, 0])
        slopes = learner.backward((slopes * boosted / single(len(rows))).reshape(-1, 1))
        by_example = np.ones(boosted.shape[1], np.float32) @ slopes.reshape(*boosted.shape, -1)
        np.matmul(summaries.T, by_example, out=learner.side_gradient)

    return _learn(
        [learner, tilter], step, len(examples.inputs), schedule, seed, "Fitting the boost"
    )


def _sample(rows: Floats) -> Floats:
    return rows[:: len(rows) // 8192 + 1]


def _softmax(outputs: Floats, priors: Floats | float) -> Floats:
    weights = priors * np.exp(np.maximum(outputs - outputs.max(axis=1, keepdims=True), -40))
    return weights / weights.sum(axis=1, keepdims=True)


@kernel
def _standardise(inputs: Floats, rows: Indexes, mean: Floats, scale: Floats, out: Floats) -> None:
    for place, row in enumerate(rows):
        for rival in range(inputs.shape[1]):
            source, target = inputs[row, rival], out[place * inputs.shape[1] + rival]
            for index in range(len(mean)):
                target[index] = (source[index] - mean[index]) * scale[index]


@kernel
def _activate(values: Floats, biases: Floats) -> None:
    """Each row of `biases` serves an equal run of the rows of `values`."""
    run = len(values) // len(biases)
    for group in range(len(biases)):
        bias = biases[group]
        for row in values[group * run : (group + 1) * run]:
            for index in range(len(bias)):
                value = row[index] + bias[index]
                row[index] = value if value > 0 else single(0)


@kernel
def _deactivate(slopes: Floats, activations: Floats) -> None:
    for index in range(len(slopes)):
        slopes[index] = slopes[index] if activations[index] > 0 else single(0)


@kernel
def _add_rows(table: Floats, rows: Ids, amounts: Floats) -> None:
    for example in range(len(rows)):
        for row in rows[example]:
            add_scaled(table[row], 1, amounts[example])


@kernel
def _adamw(
    values: Floats,
    gradient: Floats,
    means: Floats,
    squares: Floats,
    rate: float,
    decay: float,
    steps: int,
) -> None:
    """Takes one step, and clears the gradient."""
    kept = single(1 - rate * decay)
    size = single(rate * math.sqrt(1 - 0.99 ** float(steps)) / (1 - 0.9 ** float(steps)))
    for index in range(len(values)):
        # The small constant keeps unused weights' moments from becoming slow denormal numbers.
        slope = gradient[index] + single(1e-14)
        means[index] += single(0.1) * (slope - means[index])
        squares[index] += single(0.01) * (slope * slope - squares[index])
        step = size * means[index] / (math.sqrt(squares[index]) + single(1e-7))
        values[index], gradient[index] = kept * values[index] - step, 0
