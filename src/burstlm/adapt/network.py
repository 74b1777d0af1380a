"""The small network of rectified linear layers that the gate and the boost each are."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from burstlm.adapt.arithmetic import ZERO, add_scaled, fill, single
from burstlm.adapt.linking import stage
from burstlm.adapt.packing import Longs, RealRows, Reals, opener
from burstlm.adapt.vectors import combine_rows
from burstlm.base.arrays import Floats
from burstlm.base.kernel import inline
from burstlm.base.table import Address


class Network(NamedTuple):
    widths: Longs
    """Of the input, each hidden layer and the output."""
    weights: Reals
    """For each layer, a row for each of its inputs and then its biases."""
    side: RealRows
    """Rows that the caller adds to the first hidden layer, in amounts of its choosing."""


open_network = opener(Network)


def new_network(widths: Sequence[int], side_rows: int, seed: int) -> Network:
    """Its output is zero, which leaves the starting weights, or the mixture, as they are."""
    random = np.random.default_rng(seed)
    layers = [np.zeros((count + 1, width)) for count, width in pairwise(widths)]
    for layer in layers[:-1]:
        layer[:-1] = random.normal(0, len(layer) ** -0.5, layer[:-1].shape)
    weights = np.concatenate([layer.ravel() for layer in layers]).astype(np.float32)
    return Network(
        np.array(widths, np.int64), weights, np.zeros((side_rows, widths[1]), np.float32)
    )


@stage
def run_once(address: Address, layers: RealRows) -> None:
    """Row 0 of `layers` holds the input and row 1 the side rows' sum. Fills the rest."""
    network = open_network(address)
    start = 0
    for layer in range(1, len(network.widths)):
        inputs, width = layers[layer - 1], network.widths[layer]
        outputs = layers[layer, :width]
        if layer > 1:
            fill(outputs, 0)
        for index in range(network.widths[layer - 1]):
            if inputs[index] != 0:
                add_scaled(outputs, inputs[index], network.weights[start : start + width])
            start += width
        add_scaled(outputs, 1, network.weights[start : start + width])
        start += width
        if layer + 1 < len(network.widths):
            _rectify(outputs)


@stage
def run_many(address: Address, side_sum: Reals, layers: RealRows) -> None:
    """Run on COLUMNS inputs at once. `layers` has a row for each input, and then for each unit."""
    network = open_network(address)
    start = first = 0
    for layer in range(1, len(network.widths)):
        count, width = network.widths[layer - 1], network.widths[layer]
        inputs = layers[first : first + count]
        floor = 0.0 if layer + 1 < len(network.widths) else -np.inf
        for unit in range(width):
            weights = network.weights[start + unit :]
            bias = weights[count * width] + (side_sum[unit] if layer == 1 else ZERO)
            combine_rows(layers[first + count + unit], inputs, weights, width, bias, floor)
        start, first = start + (count + 1) * width, first + count


@inline
def _rectify(values: Floats) -> None:
    for index in range(len(values)):
        values[index] = values[index] if values[index] > 0 else single(0)
