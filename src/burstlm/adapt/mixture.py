"""All the components at one position of a document, and the gate that weighs them.

Every source of components does three things: it looks at a context and leaves clues about what it
found, it probes one word's probability, and it spreads its probability over all words.
"""

import math
from typing import NamedTuple

import numpy as np

from burstlm.adapt.arithmetic import add_scaled, fill, log2, single
from burstlm.adapt.history import (
    WINDOW,
    add_to_bags,
    link_context,
    look_bags,
    look_caches,
    open_caches,
    probe_bags,
    unlink_context,
)
from burstlm.adapt.layout import CLUES, PRIOR
from burstlm.adapt.lexicon import known, open_lexicon, symbol_of, token_before
from burstlm.adapt.linking import stage
from burstlm.adapt.matches import probe_matches
from burstlm.adapt.neighbours import (
    forget_neighbours_after,
    look_neighbours,
    open_neighbourhood,
)
from burstlm.adapt.network import open_network, run_once
from burstlm.adapt.orders import look_orders, probe_orders
from burstlm.adapt.packing import IntRows, Ints, Longs, RealRows, Reals, opener
from burstlm.adapt.tables import look_tables, probe_tables
from burstlm.base.table import Address
from burstlm.ngram.trie import MAX_ORDER
from burstlm.text.markers import END, UNKNOWN

ORDERS, TABLES, CACHES, BAGS, NEIGHBOURS = range(5)

# The gate is told each component's share in predicting the last tokens, at two rates of decay.
_RECENT = 128
_SLOW_DECAY = (0.02 * 0.98 ** np.arange(_RECENT)).astype(np.float32)
_FAST_DECAY = (0.25 * 0.75 ** np.arange(12)).astype(np.float32)
_INPUTS_PER_COMPONENT = CLUES - 1 + 2
_WORDS_DESCRIBED, _INPUTS_PER_WORD = 2, 4
_LONGEST_SENTENCE = 127

REACH = WINDOW + _RECENT + MAX_ORDER
"""A prediction depends on so many tokens before it, and on nothing else."""

LENGTH, _LOOKED_AT = range(2)


class Mixture(NamedTuple):
    lexicon: Address
    orders: Address
    blocks: Address
    caches: Address
    bags: Address
    neighbourhood: Address
    gate: Address
    embedded: IntRows
    """For each symbol that the gate embeds: its distance, its view and its view's first row."""
    firsts: Longs
    """Each source's first component, and the number of them all."""
    tokens: Ints
    status: Longs
    clues: RealRows
    values: Reals
    """Each component's probability for the word last probed."""
    credit: RealRows
    """By position, each component's share of the token's probability at the starting weights."""
    credited: Ints
    """By position, whether `credit` is filled in."""
    side_rows: Ints
    layers: RealRows
    weights: Reals


open_mixture = opener(Mixture)


def gate_inputs(components: int) -> int:
    return _INPUTS_PER_COMPONENT * components + _WORDS_DESCRIBED * _INPUTS_PER_WORD + 2


@stage
def move_on(address: Address, keep: int, tokens: Ints) -> None:
    """Keep the first `keep` tokens, and add these. Nothing is predicted yet."""
    mixture = open_mixture(address)
    for position in range(mixture.status[LENGTH], keep, -1):
        unlink_context(mixture.caches, position)
    forget_neighbours_after(mixture.neighbourhood, keep)
    if mixture.status[_LOOKED_AT] > keep:
        mixture.status[_LOOKED_AT] = -1
    for position in range(keep, keep + len(tokens)):
        mixture.tokens[position], mixture.credited[position] = tokens[position - keep], False
        add_to_bags(mixture.bags, mixture.tokens[position], position)
        link_context(mixture.caches, mixture.tokens, position + 1)
    mixture.status[LENGTH] = keep + len(tokens)


@stage
def _look(address: Address, position: int) -> None:
    mixture = open_mixture(address)
    clues, firsts, tokens = mixture.clues, mixture.firsts, mixture.tokens
    for row in clues:
        fill(row, 0)
    look_tables(mixture.blocks, tokens, position, clues[firsts[TABLES] :])
    look_orders(mixture.orders, tokens, position, clues)
    look_caches(mixture.caches, tokens, position, clues[firsts[CACHES] :])
    look_bags(mixture.bags, position, clues[firsts[BAGS] :])
    if firsts[NEIGHBOURS] < len(clues):
        look_neighbours(mixture.neighbourhood, tokens, position, clues[firsts[NEIGHBOURS] :])
    mixture.status[_LOOKED_AT] = position


@stage
def probe(address: Address, word: int) -> None:
    """Fill `values` for the position last looked at."""
    mixture = open_mixture(address)
    values, firsts = mixture.values, mixture.firsts
    fill(values, 0)
    probe_orders(mixture.orders, word, values)
    probe_tables(mixture.blocks, word, values[firsts[TABLES] :])
    probe_matches(open_caches(mixture.caches).matches, word, values[firsts[CACHES] :])
    probe_bags(mixture.bags, word, values[firsts[BAGS] :])
    if firsts[NEIGHBOURS] < len(values):
        near = open_neighbourhood(mixture.neighbourhood)
        values[firsts[NEIGHBOURS]] = near.unigrams[word]
        probe_matches(near.matches, word, values[firsts[NEIGHBOURS] + 1 :])


@stage
def outcome(address: Address, position: int) -> int:
    """The token at a position, but UNKNOWN for a new word that the caches do not hold yet."""
    mixture = open_mixture(address)
    token = mixture.tokens[position]
    if known(mixture.lexicon, token) == token:
        return token
    for earlier in range(position - 1, max(position - WINDOW, 0) - 1, -1):
        if mixture.tokens[earlier] == token:
            return token
    return UNKNOWN


@stage
def give_credit(address: Address, position: int) -> None:
    """Probe the token at the position last looked at, and note which components foresaw it."""
    mixture = open_mixture(address)
    probe(address, outcome(address, position))
    credit, total = mixture.credit[position], 1e-30
    for component in range(len(credit)):
        credit[component] = mixture.clues[component, PRIOR] * mixture.values[component]
        total += credit[component]
    for component in range(len(credit)):
        credit[component] /= single(total)
    mixture.credited[position] = True


@stage
def _add_credit(credit: RealRows, position: int, slowly: int, shares: Reals) -> None:
    decay = _SLOW_DECAY if slowly else _FAST_DECAY
    for back in range(min(position, len(decay))):
        add_scaled(shares, decay[back], credit[position - 1 - back])
    for component in range(credit.shape[1]):
        shares[component] = math.sqrt(shares[component])


@stage
def describe(address: Address, position: int) -> None:
    """Look at a position, and write the gate's inputs. They say nothing of the token there."""
    mixture = open_mixture(address)
    for earlier in range(max(position - _RECENT, 0), position + 1):
        if earlier == position or not mixture.credited[earlier]:
            if earlier != mixture.status[_LOOKED_AT]:
                _look(address, earlier)
            if earlier < position:
                give_credit(address, earlier)
    inputs, tokens, place = mixture.layers[0], mixture.tokens, 0
    fill(inputs, 0)
    for row in mixture.clues:
        for clue in range(PRIOR + 1, CLUES):
            inputs[place] = row[clue]
            place += 1
    for slowly in (1, 0):
        _add_credit(mixture.credit, position, slowly, inputs[place:])
        place += len(mixture.clues)
    words = open_lexicon(mixture.lexicon)
    for distance in range(1, _WORDS_DESCRIBED + 1):
        word = known(mixture.lexicon, token_before(tokens, position, distance))
        inputs[place], inputs[place + 1] = log2(words.frequency[word] + 1e-8), word == END
        inputs[place + 2], inputs[place + 3] = words.burstiness[word], word == UNKNOWN
        place += _INPUTS_PER_WORD
    to_end = 1
    while to_end <= _LONGEST_SENTENCE and token_before(tokens, position, to_end) != END:
        to_end += 1
    inputs[place], inputs[place + 1] = log2(to_end), log2(1 + min(position, WINDOW))
    for index, row in enumerate(mixture.embedded):
        token = token_before(tokens, position, row[0])
        mixture.side_rows[index] = row[2] + symbol_of(mixture.lexicon, row[1], token)


@stage
def weigh(address: Address) -> None:
    """After `describe`: weights = softmax(log starting weight + the gate's output)."""
    mixture = open_mixture(address)
    gate, layers, weights = open_network(mixture.gate), mixture.layers, mixture.weights
    fill(layers[1], 0)
    for row in mixture.side_rows:
        add_scaled(layers[1], 1, gate.side[row])
    run_once(mixture.gate, layers)
    outputs, largest, total = layers[len(gate.widths) - 1], -np.inf, 0.0
    for component in range(len(weights)):
        if mixture.clues[component, PRIOR] > 0:
            largest = max(largest, outputs[component])
    for component in range(len(weights)):
        # No component is ever shut out, so every word keeps some probability.
        change = max(-25.0, min(outputs[component] - largest, 0.0))
        weights[component] = mixture.clues[component, PRIOR] * math.exp(change)
        total += weights[component]
    for component in range(len(weights)):
        weights[component] /= total
