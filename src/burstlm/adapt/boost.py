"""The whole distribution, and Church's boost: P(w) = B(w) mixture(w) / its sum over all words.

B is 1 for most words. For the candidates, the words of the history and those that the mixture
finds likely, a network gives log B from what each source says of the word.
"""

import math
from typing import NamedTuple

import numpy as np

from burstlm.adapt.arithmetic import ONE, ZERO, add_scaled, fill, log2, multiply_add, single
from burstlm.adapt.history import WINDOW, decay, open_caches, spread_bags
from burstlm.adapt.lexicon import class_affinity, known, open_lexicon
from burstlm.adapt.matches import spread_matches
from burstlm.adapt.mixture import BAGS, CACHES, NEIGHBOURS, TABLES, open_mixture
from burstlm.adapt.neighbours import neighbour_frequencies, open_neighbourhood
from burstlm.adapt.network import open_network, run_many
from burstlm.adapt.orders import spread_orders
from burstlm.adapt.packing import Ints, RealRows, Reals, opener
from burstlm.adapt.tables import spread_tables
from burstlm.base.arrays import Floats, Ids
from burstlm.base.kernel import inline, kernel
from burstlm.base.table import Address
from burstlm.text.markers import BEGIN, END, UNKNOWN

BOOST_INPUTS = 20
BLOCK = 256

# The rows of `parts`: the mixture by source, then the classes' part divided by frequency.
_NGRAMS, _TABLES, _HISTORY, _NEAR, _AFFINITY, PARTS = range(6)
# The columns of `uses`.
_COUNT, _DECAYED, _LATEST, _SECOND_LATEST, USES = range(5)

_LIKELY = single(1e-4)
_USE_DECAY = decay(40, 1)
_LARGEST_LOG_BOOST = single(15)
_NEW_WORD_FREQUENCY = single(1e-6)
_TINY = single(1e-9)


class Spread(NamedTuple):
    mixture: Address
    boost: Address
    parts: RealRows
    by_class: Reals
    uses: RealRows
    """Zeros between predictions."""
    probabilities: Reals
    candidates: Ints
    side_sum: Reals
    layers: RealRows
    spare: RealRows


open_spread = opener(Spread)


@kernel
def mix_all(address: Address) -> int:
    """After `weigh`: the mixture for every word. Returns the number of candidates."""
    spread = open_spread(address)
    mixture = open_mixture(spread.mixture)
    parts, by_class, weights, firsts = (
        spread.parts,
        spread.by_class,
        mixture.weights,
        mixture.firsts,
    )
    ngrams, tables, history, near = parts[_NGRAMS], parts[_TABLES], parts[_HISTORY], parts[_NEAR]
    for part in range(_AFFINITY):
        fill(parts[part], 0)
    fill(by_class, 0)
    spread_orders(mixture.orders, weights, ngrams)
    spread_tables(mixture.blocks, weights[firsts[TABLES] :], tables, by_class)
    spread_matches(
        open_caches(mixture.caches).matches, weights[firsts[CACHES] :], history, by_class
    )
    spread_bags(mixture.bags, weights[firsts[BAGS] :], history, by_class)
    if firsts[NEIGHBOURS] < len(weights):
        add_scaled(near, weights[firsts[NEIGHBOURS]], neighbour_frequencies(mixture.neighbourhood))
        matches = open_neighbourhood(mixture.neighbourhood).matches
        spread_matches(matches, weights[firsts[NEIGHBOURS] + 1 :], near, by_class)
    affinity, probabilities = parts[_AFFINITY], spread.probabilities
    class_affinity(mixture.lexicon, by_class, affinity)
    frequency = open_lexicon(mixture.lexicon).frequency
    for word in range(len(probabilities)):
        probabilities[word] = ngrams[word] + tables[word] + history[word] + near[word]
    for word in range(len(frequency)):
        probabilities[word] = multiply_add(frequency[word], affinity[word], probabilities[word])
    count = 0
    for word in range(len(frequency)):
        spread.candidates[np.uint64(count)] = word
        count += (history[word] > 0) | (probabilities[word] > _LIKELY)
    return count


@kernel
def note_uses(address: Address, position: int, count: int) -> int:
    """Tally the history, and add its new words to the candidates. Returns their number."""
    spread = open_spread(address)
    mixture = open_mixture(spread.mixture)
    recent = mixture.tokens[max(position - WINDOW, 0) : position]
    vocabulary_size = len(open_lexicon(mixture.lexicon).frequency)
    for index in range(len(recent)):
        word, distance = np.uint32(recent[index]), len(recent) - index
        if word >= vocabulary_size and spread.uses[word, _COUNT] == 0:
            spread.candidates[count] = word
            count += 1
        spread.uses[word, _COUNT] += ONE
        spread.uses[word, _DECAYED] += _USE_DECAY[np.uint64(distance - 1)]
        spread.uses[word, _SECOND_LATEST] = spread.uses[word, _LATEST]
        spread.uses[word, _LATEST] = distance
    return count


@inline
def clear_uses(address: Address, count: int) -> None:
    spread = open_spread(address)
    for word in spread.candidates[:count]:
        for column in range(USES):
            spread.uses[np.uint32(word), column] = 0


@kernel
def describe_words(address: Address, position: int, words: Ids) -> None:
    """The boost's inputs, a column for each of up to BLOCK words. Most are logarithms."""
    spread = open_spread(address)
    mixture = open_mixture(spread.mixture)
    lexicon, inputs, parts = open_lexicon(mixture.lexicon), spread.layers, spread.parts
    near = neighbour_frequencies(mixture.neighbourhood)
    length = single(min(position, WINDOW))
    to_end = 1
    while to_end < min(position, 128) and mixture.tokens[position - to_end] != END:
        to_end += 1
    for column in range(len(words)):
        word = np.uint32(words[column])
        listed = np.uint32(known(mixture.lexicon, words[column]))
        inputs[0, column] = spread.probabilities[word]
        inputs[1, column] = lexicon.frequency[listed] if listed == word else _NEW_WORD_FREQUENCY
        inputs[2, column], inputs[3, column] = parts[_NGRAMS, word], parts[_TABLES, word]
        inputs[4, column], inputs[5, column] = parts[_HISTORY, word], parts[_NEAR, word]
        inputs[6, column], inputs[7, column] = parts[_AFFINITY, listed], near[word]
        for use in range(USES):
            inputs[8 + use, column] = spread.uses[word, use]
        inputs[12, column] = lexicon.burstiness[word if listed == word else np.uint32(BEGIN)]
        inputs[13, column], inputs[14, column] = word == END, word == UNKNOWN
    for column in range(len(words)):
        frequency = inputs[1, column] + single(1e-7)
        count, latest = inputs[8 + _COUNT, column], inputs[8 + _LATEST, column]
        inputs[15, column] = count > 0
        inputs[16, column] = (count > 0) & (latest < to_end)
        inputs[17, column] = ONE / latest if count > 0 else ZERO
        inputs[18, column] = log2((count + single(0.3)) / (length * frequency + single(0.3)))
        inputs[19, column] = log2(inputs[0, column] / frequency + single(1e-3))
        inputs[7, column] = inputs[7, column] / frequency + single(0.1)
        inputs[6, column] += single(1e-3)
        inputs[1, column] = frequency
    for row in range(2, 6):
        shares, totals = inputs[row], inputs[0]
        for column in range(len(words)):
            shares[column] = shares[column] / (totals[column] + _TINY) + single(2e-3)
    for row in range(12):
        values = inputs[row]
        floor = single(0.02 if row == 8 + _DECAYED else 1 if row >= 8 else _TINY)
        for column in range(len(words)):
            values[column] = log2(values[column] + floor)


@inline
def gate_summary(address: Address) -> Floats:
    """The gate's last hidden layer, through which the boost knows the context."""
    mixture = open_mixture(open_spread(address).mixture)
    widths = open_network(mixture.gate).widths
    return mixture.layers[len(widths) - 2, : widths[len(widths) - 2]]


@kernel
def boost_all(address: Address, position: int) -> tuple[float, float]:
    """After `weigh`: fill `probabilities`, unscaled. Returns their sum, and the new words'."""
    spread = open_spread(address)
    count = note_uses(address, position, mix_all(address))
    fill(spread.side_sum, 0)
    for unit, value in enumerate(gate_summary(address)):
        add_scaled(spread.side_sum, value, open_network(spread.boost).side[unit])
    for first in range(0, count, BLOCK):
        words = spread.candidates[first : min(first + BLOCK, count)]
        describe_words(address, position, words)
        # A whole number of vectors leaves no slow remainder.
        run_many(spread.boost, spread.side_sum, spread.layers, spread.spare, len(words) + 63 & -64)
        for column in range(len(words)):
            log_boost = max(-_LARGEST_LOG_BOOST, min(spread.layers[0, column], _LARGEST_LOG_BOOST))
            spread.probabilities[np.uint32(words[column])] *= math.exp(log_boost)
    clear_uses(address, count)
    listed = len(open_lexicon(open_mixture(spread.mixture).lexicon).frequency)
    total, probabilities = ZERO, spread.probabilities
    for word in range(listed):
        total = multiply_add(ONE, probabilities[word], total)
    # New words are added in the order of their use, so the ids that they were given do not matter.
    new = 0.0
    while count and spread.candidates[count - 1] >= listed:
        count -= 1
        new += probabilities[spread.candidates[count]]
    return total + new, new
