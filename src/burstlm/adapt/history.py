"""Caches: what the document so far says, weighted by how long ago it said it."""

from typing import NamedTuple

import numpy as np

from burstlm.adapt.arithmetic import dot, log2
from burstlm.adapt.layout import OUTPUT, PRIOR
from burstlm.adapt.lexicon import (
    Lexicon,
    context_key,
    known,
    mass_of_view,
    open_lexicon,
    share_of_symbol,
    symbol_of,
)
from burstlm.adapt.linking import stage
from burstlm.adapt.matches import close_list, open_matches, scatter, start_matches, weight_of
from burstlm.adapt.packing import (
    IntRows,
    Ints,
    LongRows,
    Longs,
    Packed,
    RealRows,
    Reals,
    opener,
)
from burstlm.base.arrays import Floats, Ids
from burstlm.base.table import Address
from burstlm.text.markers import BEGIN

WINDOW = 4096

# The columns of a bag's row.
BAG_VIEW, _SCALE, _EXPONENT, _FAVOURS_BURSTY, BAG_COLUMNS = range(5)

_MATCH_DECAY = (40, 1.2)
_MOST_MATCHES = 192
_BUCKETS = 1 << 12
_COMMON_FREQUENCY = 0.0003
_PRIOR = 0.1


class Caches(NamedTuple):
    """Positions whose contexts hash to one bucket form a chain, the latest first."""

    lexicon: Address
    matches: Address
    patterns: IntRows
    decay: Reals
    heads: IntRows
    """The latest position in each bucket, or zero. The first token has no context to match."""
    earlier: IntRows
    keys: LongRows


class Bags(NamedTuple):
    lexicon: Address
    settings: RealRows
    decays: RealRows
    """The oldest token's first."""
    symbols: IntRows
    strengths: RealRows
    weights: RealRows
    """At the current position: strength times decay."""
    scales: Reals
    span: Longs


open_caches, _open_bags = opener(Caches), opener(Bags)


def decay(scale: float, exponent: float) -> Floats:
    """By distance, from 1 to WINDOW."""
    return ((1 + np.arange(1, WINDOW + 1) / scale) ** -exponent).astype(np.float32)


def start_caches(patterns: Ids, lexicon: Packed[Lexicon], room: int, words: int) -> Packed[Caches]:
    count = len(patterns)
    symbols = max(words, np.diff(lexicon.record.class_starts).max())
    matches = start_matches(lexicon.address, patterns[:, OUTPUT], _MOST_MATCHES, symbols)
    chains = np.zeros((count, _BUCKETS), np.int32), np.zeros((count, room + 1), np.int32)
    keys = np.zeros((count, room + 1), np.int64)
    record = Caches(lexicon.address, matches.address, patterns, decay(*_MATCH_DECAY), *chains, keys)
    return Packed(record, lexicon, matches)


def start_bags(settings: Floats, lexicon: Packed[Lexicon], room: int) -> Packed[Bags]:
    count = len(settings)
    decays = np.array([decay(row[_SCALE], row[_EXPONENT])[::-1] for row in settings])
    by_position = np.zeros((count, room), np.int32), np.zeros((count, room), np.float32)
    current = np.zeros_like(decays), np.zeros(count, np.float32), np.zeros(2, np.int64)
    return Packed(Bags(lexicon.address, settings, decays, *by_position, *current), lexicon)


@stage
def link_context(address: Address, tokens: Ints, position: int) -> None:
    """Put the context that ends before `position` at the head of its chains."""
    caches = open_caches(address)
    for cache in range(len(caches.patterns)):
        key = context_key(caches.lexicon, caches.patterns[cache], tokens, position)
        caches.keys[cache, position] = key
        caches.earlier[cache, position] = caches.heads[cache, key & _BUCKETS - 1]
        caches.heads[cache, key & _BUCKETS - 1] = position


@stage
def unlink_context(address: Address, position: int) -> None:
    caches = open_caches(address)
    for cache in range(len(caches.patterns)):
        bucket = caches.keys[cache, position] & _BUCKETS - 1
        caches.heads[cache, bucket] = caches.earlier[cache, position]


@stage
def look_caches(address: Address, tokens: Ints, position: int, clues: RealRows) -> None:
    caches = open_caches(address)
    matches = open_matches(caches.matches)
    oldest = max(position - WINDOW, 1)
    for cache in range(len(caches.patterns)):
        keys, earlier, view = caches.keys[cache], caches.earlier[cache], matches.views[cache]
        symbols, weights = matches.symbols[cache], matches.weights[cache]
        key, size, place = keys[position], 0, earlier[position]
        while place >= oldest and size < _MOST_MATCHES:
            at = np.uint64(place)
            symbols[size] = symbol_of(caches.lexicon, view, tokens[at])
            weights[size] = caches.decay[np.uint64(position - place - 1)]
            size += keys[at] == key
            place = earlier[at]
        total, agreement = close_list(caches.matches, cache, size)
        if size:
            row = clues[cache]
            row[PRIOR] = _PRIOR * total / (total + 0.3)
            row[1], row[2] = log2(1 + size), log2(total) + 9
            row[3], row[4] = agreement, log2(weights[0]) + 9


@stage
def add_to_bags(address: Address, token: int, position: int) -> None:
    bags = _open_bags(address)
    words, word = open_lexicon(bags.lexicon), known(bags.lexicon, token)
    word = word if word == token else BEGIN
    for bag in range(len(bags.settings)):
        view = int(bags.settings[bag, BAG_VIEW])
        bags.symbols[bag, position] = symbol_of(bags.lexicon, view, token)
        bags.strengths[bag, position] = 1
        if bags.settings[bag, _FAVOURS_BURSTY]:
            rarity = 1 / (1 + words.frequency[word] / _COMMON_FREQUENCY)
            bags.strengths[bag, position] = words.burstiness[word] * rarity


@stage
def look_bags(address: Address, position: int, clues: RealRows) -> None:
    bags = _open_bags(address)
    size = min(position, WINDOW)
    bags.span[0], bags.span[1] = position - size, position
    for bag in range(len(bags.settings)):
        strengths, decays = (
            bags.strengths[bag, position - size :],
            bags.decays[bag, WINDOW - size :],
        )
        weights = bags.weights[bag]
        for index in range(size):
            weights[index] = strengths[index] * decays[index]
        total = dot(decays, strengths)
        bags.scales[bag] = 1 / total if size else 0
        if size:
            clues[bag, PRIOR] = _PRIOR * total / (total + 1)
            clues[bag, 1] = log2(total)


@stage
def probe_bags(address: Address, word: int, values: Reals) -> None:
    bags = _open_bags(address)
    for bag in range(len(bags.settings)):
        view, symbols = int(bags.settings[bag, BAG_VIEW]), bags.symbols[bag]
        symbol = symbol_of(bags.lexicon, view, word)
        weight = weight_of(symbol, symbols[bags.span[0] : bags.span[1]], bags.weights[bag])
        values[bag] = weight * bags.scales[bag] * share_of_symbol(bags.lexicon, view, word)


@stage
def spread_bags(address: Address, weights: Reals, by_word: Reals, by_class: Reals) -> None:
    bags = _open_bags(address)
    for bag in range(len(bags.settings)):
        mass = mass_of_view(bags.lexicon, int(bags.settings[bag, BAG_VIEW]), by_word, by_class)
        symbols = bags.symbols[bag, bags.span[0] : bags.span[1]]
        scatter(mass, weights[bag] * bags.scales[bag], symbols, bags.weights[bag])
