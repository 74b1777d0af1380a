"""The mixture for every word at once, and the candidates among them for the boost."""

from typing import NamedTuple

import numpy as np

from burstlm.adapt.arithmetic import ONE, ZERO, fill, multiply_add
from burstlm.adapt.history import WINDOW, decay, open_caches, spread_bags
from burstlm.adapt.lexicon import open_lexicon
from burstlm.adapt.linking import stage
from burstlm.adapt.matches import spread_matches
from burstlm.adapt.mixture import BAGS, CACHES, NEIGHBOURS, TABLES, open_mixture
from burstlm.adapt.neighbours import open_neighbourhood
from burstlm.adapt.orders import spread_orders
from burstlm.adapt.packing import Ints, Longs, RealRows, Reals, opener
from burstlm.adapt.tables import spread_tables
from burstlm.base.kernel import inline
from burstlm.base.machine import LANES, lanes_at_most, trailing_zeros
from burstlm.base.table import Address

# The columns of `uses`.
COUNT, DECAYED, LATEST, SECOND_LATEST, USES = range(5)

PREDICTED_CLUSTERINGS = 4
SCANNED = 64
"""Arrays by word have a multiple of this length."""

_USE_DECAY = decay(40, 1)


class Spread(NamedTuple):
    mixture: Address
    probabilities: Reals
    ngrams: Reals
    """The orders' part of `probabilities`."""
    history: Reals
    """The caches' part. Like `uses`, it holds zeros between predictions."""
    uses: RealRows
    affinity: Reals
    """The classes' part, divided by the word's frequency."""
    by_class: Reals
    """The same for each class of each view that some component predicts."""
    view_weights: Reals
    """Those views' parts of the mixture."""
    joint_classes: Longs
    """By word, its class in each predicted clustering, in 16 bits. Empty if there are none."""
    likely: Reals
    likely_bits: int
    """Those of the first limit. Positive floats sort as their bits do."""
    used: Ints
    """The history's words, in the order of their first use, and then -1."""
    candidates: Ints


open_spread = opener(Spread)


@stage
def total_of(values: Reals) -> float:
    total = ZERO
    for index in range(len(values)):
        total = multiply_add(ONE, values[index], total)
    return total


@stage
def _share_out_classes(address: Address) -> None:
    """From each class's probability, each word's affinity."""
    spread = open_spread(address)
    words = open_lexicon(open_mixture(spread.mixture).lexicon)
    by_class, affinity, starts = spread.by_class, spread.affinity, words.class_starts
    views, variants = len(spread.view_weights), words.classes[0]
    for view in range(views):
        spread.view_weights[view] = total_of(by_class[starts[view] : starts[view + 1]])
    for place in range(len(by_class)):
        by_class[place] *= words.class_scales[place]
    if not len(spread.joint_classes):
        for word in range(len(affinity)):
            affinity[word] = by_class[variants[word]]
        return
    a, b, c, d = (
        by_class[starts[1] :],
        by_class[starts[2] :],
        by_class[starts[3] :],
        by_class[starts[4] :],
    )
    for word in range(len(affinity)):
        key = spread.joint_classes[word]
        first, second = a[key & 0xFFFF] + b[key >> 16 & 0xFFFF], c[key >> 32 & 0xFFFF]
        affinity[word] = by_class[variants[word]] + first + (second + d[key >> 48 & 0xFFFF])


@stage
def _tally_history(address: Address, recent: Ints) -> None:
    spread = open_spread(address)
    uses, size = spread.uses, 0
    for index in range(len(recent)):
        word, distance = np.uint32(recent[index]), len(recent) - index
        spread.used[np.uint64(size)] = word
        size += uses[word, COUNT] == 0
        uses[word, COUNT] += ONE
        uses[word, DECAYED] += _USE_DECAY[np.uint64(distance - 1)]
        uses[word, SECOND_LATEST], uses[word, LATEST] = uses[word, LATEST], distance
    spread.used[size] = -1


@inline
def is_candidate(address: Address, word: int) -> bool:
    """After `mix_all`. A new word is one for as long as it is in the history."""
    spread = open_spread(address)
    limit = spread.likely[np.uint64(spread.uses[word, COUNT] > 0)]
    return (spread.probabilities[word] > limit) | (word >= len(spread.affinity))


@stage
def _choose_candidates(address: Address) -> int:
    """Adds the history's part to the mixture. Its words come first, in the order of `used`."""
    spread = open_spread(address)
    probabilities, candidates, count = spread.probabilities, spread.candidates, 0
    for place in spread.used:
        if place < 0:
            break
        word = np.uint32(place)
        probabilities[word] += spread.history[word]
        candidates[np.uint64(count)] = word
        count += is_candidate(address, word)  # type: ignore[arg-type]
    for first in range(0, len(probabilities), SCANNED):
        likely = -1
        for lane in range(0, SCANNED, LANES):
            likely ^= lanes_at_most(probabilities, first + lane, 0, spread.likely_bits) << lane
        while likely:
            found = np.uint64(first + trailing_zeros(likely))
            candidates[np.uint64(count)] = found
            count += spread.uses[found, COUNT] == 0
            likely &= likely - 1
    return count


@stage
def mix_all(address: Address, position: int) -> int:
    """After `weigh`: the mixture for every word. Returns the number of candidates."""
    spread = open_spread(address)
    mixture = open_mixture(spread.mixture)
    weights, firsts, near = (
        mixture.weights,
        mixture.firsts,
        open_neighbourhood(mixture.neighbourhood),
    )
    probabilities, ngrams, by_class = spread.probabilities, spread.ngrams, spread.by_class
    fill(by_class, 0)
    if firsts[NEIGHBOURS] < len(weights):
        weight = weights[firsts[NEIGHBOURS]]
        for word in range(len(probabilities)):
            probabilities[word] = weight * near.unigrams[word]
        spread_matches(near.matches, weights[firsts[NEIGHBOURS] + 1 :], probabilities, by_class)
    else:
        fill(probabilities, 0)
    spread_tables(mixture.blocks, weights[firsts[TABLES] :], probabilities, by_class)
    spread_orders(mixture.orders, weights, ngrams)
    matches = open_caches(mixture.caches).matches
    spread_matches(matches, weights[firsts[CACHES] :], spread.history, by_class)
    spread_bags(mixture.bags, weights[firsts[BAGS] :], spread.history, by_class)
    _share_out_classes(address)
    frequency = open_lexicon(mixture.lexicon).frequency
    for word in range(len(frequency)):
        probabilities[word] += ngrams[word] + frequency[word] * spread.affinity[word]
    _tally_history(address, mixture.tokens[max(position - WINDOW, 0) : position])
    return _choose_candidates(address)


@stage
def clear_history(address: Address) -> None:
    """Must follow each `mix_all`, once its results have been used."""
    spread = open_spread(address)
    for place in spread.used:
        if place < 0:
            break
        word = np.uint32(place)
        spread.history[word] = 0
        for column in range(USES):
            spread.uses[word, column] = 0
