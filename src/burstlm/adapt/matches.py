"""Components that are short lists of weighted symbols, made afresh at each position."""

from typing import NamedTuple

import numpy as np

from burstlm.adapt.arithmetic import ZERO, multiply_add, single
from burstlm.adapt.lexicon import mass_of_view, share_of_symbol, symbol_of
from burstlm.adapt.linking import stage
from burstlm.adapt.packing import (
    IntRows,
    Ints,
    Longs,
    Packed,
    RealRows,
    Reals,
    opener,
)
from burstlm.base.arrays import Floats, Ids
from burstlm.base.kernel import inline
from burstlm.base.table import Address


class Matches(NamedTuple):
    lexicon: Address
    views: Ints
    sizes: Longs
    scales: Reals
    symbols: IntRows
    weights: RealRows
    tally: Reals
    """Zeros, by symbol."""


open_matches = opener(Matches)


def start_matches(lexicon: Address, views: Ids, longest: int, symbols: int) -> Packed[Matches]:
    count = len(views)
    sizes, scales = np.zeros(count, np.int64), np.zeros(count, np.float32)
    rows = np.zeros((count, longest), np.int32), np.zeros((count, longest), np.float32)
    views = np.ascontiguousarray(views, np.int32)
    return Packed(Matches(lexicon, views, sizes, scales, *rows, np.zeros(symbols, np.float32)))


@stage
def close_list(address: Address, component: int, size: int) -> tuple[float, float]:
    """End a component's list. Returns its total weight and its likeliest symbol's share."""
    matches = open_matches(address)
    symbols, weights = matches.symbols[component], matches.weights[component]
    total = largest = ZERO
    for index in range(size):
        symbol = np.uint32(symbols[index])
        matches.tally[symbol] += weights[index]
        total, largest = total + weights[index], max(largest, matches.tally[symbol])
    for index in range(size):
        matches.tally[np.uint32(symbols[index])] = 0
    matches.sizes[component], matches.scales[component] = size, 1 / total if size else 0
    return total, largest * matches.scales[component]


@inline
def weight_of(symbol: int, symbols: Ids, weights: Floats) -> float:
    total = ZERO
    for index in range(len(symbols)):
        total = multiply_add(single(symbols[index] == np.int32(symbol)), weights[index], total)
    return total


@inline
def scatter(mass: Floats, factor: float, symbols: Ids, weights: Floats) -> None:
    for index in range(len(symbols)):
        mass[np.uint32(symbols[index])] += factor * weights[index]


@stage
def probe_matches(address: Address, word: int, values: Reals) -> None:
    matches = open_matches(address)
    for component in range(len(matches.views)):
        view, size = matches.views[component], matches.sizes[component]
        symbol = symbol_of(matches.lexicon, view, word)
        weight = weight_of(symbol, matches.symbols[component, :size], matches.weights[component])
        share = share_of_symbol(matches.lexicon, view, word)
        values[component] = weight * matches.scales[component] * share


@stage
def spread_matches(address: Address, weights: Reals, by_word: Reals, by_class: Reals) -> None:
    matches = open_matches(address)
    for component in range(len(matches.views)):
        scatter(
            mass_of_view(matches.lexicon, matches.views[component], by_word, by_class),
            weights[component] * matches.scales[component],
            matches.symbols[component, : matches.sizes[component]],
            matches.weights[component],
        )
