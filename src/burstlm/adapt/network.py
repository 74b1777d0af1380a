"""The small network of rectified linear layers that the gate and the boost each are."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from burstlm.adapt.arithmetic import ZERO, add_scaled, copy, fill, multiply_add, single
from burstlm.adapt.packing import Longs, RealRows, Reals, opener
from burstlm.base.arrays import Floats
from burstlm.base.kernel import inline, kernel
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


@kernel
def run_once(address: Address, layers: Floats) -> None:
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


@kernel
def run_many(address: Address, side_sum: Floats, layers: Floats, spare: Floats, size: int) -> None:
    """Run on `size` columns of `layers`, and leave the outputs there. Widths are multiples of 4."""
    network = open_network(address)
    start = 0
    for layer in range(1, len(network.widths)):
        count, width = network.widths[layer - 1], network.widths[layer]
        for unit in range(width):
            output, weights = spare[unit, :size], network.weights[start + unit :]
            fill(output, weights[count * width] + (side_sum[unit] if layer == 1 else ZERO))
            for index in range(0, count, 4):
                a, b = layers[index], layers[index + 1]
                c, d = layers[index + 2], layers[index + 3]
                for_a, for_b = weights[index * width], weights[(index + 1) * width]
                for_c, for_d = weights[(index + 2) * width], weights[(index + 3) * width]
                for column in range(size):
                    total = multiply_add(for_a, a[column], output[column])
                    total = multiply_add(for_b, b[column], total)
                    total = multiply_add(for_c, c[column], total)
                    output[column] = multiply_add(for_d, d[column], total)
            if layer + 1 < len(network.widths):
                _rectify(output)
        start += (count + 1) * width
        layers, spare = spare, layers
    if len(network.widths) % 2 == 0:
        copy(spare[0], layers[0, :size])


@inline
def _rectify(values: Floats) -> None:
    for index in range(len(values)):
        values[index] = values[index] if values[index] > 0 else single(0)
