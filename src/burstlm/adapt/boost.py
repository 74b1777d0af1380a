"""Church's boost: P(w) = B(w) mixture(w) / its sum over all words.

For the candidates, a network gives log B from what each source says of the word. For the many
other words, log B is linear in three numbers: the tilt. Without topics there is no tilt.
"""

from typing import NamedTuple

import numpy as np

from burstlm.adapt.arithmetic import ONE, ZERO, add_scaled, copy, fill, log2, single
from burstlm.adapt.history import WINDOW
from burstlm.adapt.lexicon import known, open_lexicon
from burstlm.adapt.linking import stage
from burstlm.adapt.mixture import open_mixture
from burstlm.adapt.neighbours import ANCHOR, SEARCHES, open_neighbourhood
from burstlm.adapt.network import open_network, run_many, run_once
from burstlm.adapt.packing import Ints, RealRows, Reals, opener
from burstlm.adapt.spread import (
    COUNT,
    DECAYED,
    LATEST,
    SECOND_LATEST,
    clear_history,
    mix_all,
    open_spread,
    total_of,
)
from burstlm.adapt.tables import look_tables, spread_ratios
from burstlm.adapt.topics import LONG, SHORT, follow_subject, open_subject, open_topics
from burstlm.adapt.vectors import COLUMNS, bounded_exp, dot_bytes, rough_log2
from burstlm.base.arrays import Floats
from burstlm.base.kernel import inline
from burstlm.base.table import Address
from burstlm.text.markers import BEGIN, END, UNKNOWN

TILT_TERMS = 3
# Rare words are seldom drawn as rivals, so fitting can hardly tell when a boost is far too large.
LARGEST_TILT, _LARGEST_LOG_BOOST = single(4), single(8)

# The network sees log(input + floor), or the input itself where the floor is zero.
_FLOORS = (1e-9, 1e-9, *[2e-3] * 4, 1e-3, 0.1, 1, 0.02, 1, 1, *[0] * 6, 1e-30, 1e-3)
_COMMON_INPUTS = len(_FLOORS)
_NEW_WORD_FREQUENCY = single(1e-6)
_LONGEST_SENTENCE = 128


class Booster(NamedTuple):
    spread: Address
    boost: Address
    tilt: Address
    subject: Address
    witnesses: Address
    witness_views: Ints
    witness_clues: RealRows
    testimony: RealRows
    """By witness and class, how many times likelier than usual the class is."""
    floors: Reals
    side_sum: Reals
    layers: RealRows
    """A row for each of the boost's inputs and units, and a column for each word."""
    tilt_layers: RealRows
    boosted: Reals
    """By candidate."""


open_booster = opener(Booster)


def input_floors(views: int, witnesses: int, has_topics: bool) -> Floats:
    """One for each of the boost's inputs, given the number of views that components predict."""
    extra = [0.03] * (views - 1 + witnesses) + [0] * (2 * has_topics)
    return np.array([*_FLOORS, *extra], np.float32)


@stage
def gather_evidence(address: Address, position: int) -> None:
    """Find what the witnesses and the topics have to say. Only the boost hears them."""
    booster = open_booster(address)
    mixture = open_mixture(open_spread(booster.spread).mixture)
    look_tables(booster.witnesses, mixture.tokens, position, booster.witness_clues)
    spread_ratios(booster.witnesses, booster.witness_clues, booster.testimony)
    if len(open_subject(booster.subject).closeness):
        status = open_neighbourhood(mixture.neighbourhood).status
        follow_subject(booster.subject, mixture.tokens[:position], status[ANCHOR], status[SEARCHES])


@stage
def _describe_sources(address: Address, position: int, words: Ints) -> None:
    booster = open_booster(address)
    spread, inputs = open_spread(booster.spread), booster.layers
    mixture = open_mixture(spread.mixture)
    lexicon, near = open_lexicon(mixture.lexicon), open_neighbourhood(mixture.neighbourhood)
    length, to_end = single(min(position, WINDOW)), 1
    while to_end < min(position, _LONGEST_SENTENCE) and mixture.tokens[position - to_end] != END:
        to_end += 1
    for column in range(len(words)):
        word = np.uint32(words[column])
        listed = np.uint32(known(mixture.lexicon, words[column]))
        probability, own = spread.probabilities[word], lexicon.frequency[listed]
        frequency = (own if listed == word else _NEW_WORD_FREQUENCY) + single(1e-7)
        per_probability, per_frequency = ONE / (probability + single(1e-9)), ONE / frequency
        own *= single(listed == word)
        ngrams, history, affinity = (
            spread.ngrams[word],
            spread.history[word],
            spread.affinity[listed],
        )
        variants = spread.by_class[lexicon.classes[0, listed]]
        count, latest = spread.uses[word, COUNT], spread.uses[word, LATEST]
        inputs[0, column], inputs[1, column] = probability, frequency
        inputs[2, column] = ngrams * per_probability
        inputs[3, column] = (probability - ngrams - history - own * affinity) * per_probability
        inputs[4, column] = history * per_probability
        inputs[5, column] = own * (affinity - variants) * per_probability
        inputs[6, column], inputs[7, column] = variants, near.unigrams[word] * per_frequency
        inputs[8, column], inputs[9, column] = count, spread.uses[word, DECAYED]
        inputs[10, column], inputs[11, column] = latest, spread.uses[word, SECOND_LATEST]
        inputs[12, column] = lexicon.burstiness[word if listed == word else np.uint32(BEGIN)]
        inputs[13, column], inputs[14, column] = word == END, word == UNKNOWN
        inputs[15, column], inputs[16, column] = count > 0, (count > 0) & (latest < single(to_end))
        inputs[17, column] = min(count, ONE) / max(latest, ONE)
        inputs[18, column] = (count + single(0.3)) / (length * frequency + single(0.3))
        inputs[19, column] = probability * per_frequency


@stage
def _by_class(lexicon: Address, view: int, values: Reals, words: Ints, out: Reals) -> None:
    classes = open_lexicon(lexicon).classes[view - 1]
    for column in range(len(words)):
        out[column] = values[classes[np.uint32(known(lexicon, words[column]))]]


@stage
def describe_words(address: Address, position: int, words: Ints) -> None:
    """After `mix_all` and `gather_evidence`: the boost's inputs, for up to COLUMNS words."""
    booster = open_booster(address)
    spread, inputs, subject = (
        open_spread(booster.spread),
        booster.layers,
        open_subject(booster.subject),
    )
    lexicon, vectors = open_mixture(spread.mixture).lexicon, open_topics(subject.topics).vectors
    _describe_sources(address, position, words)
    views, row = len(spread.view_weights), _COMMON_INPUTS
    for view in range(2, views + 1):
        ratios = spread.by_class[open_lexicon(lexicon).class_starts[view - 1] :]
        _by_class(lexicon, view, ratios, words, inputs[row])
        row += 1
    for witness in range(len(booster.testimony)):
        view = booster.witness_views[witness]
        _by_class(lexicon, view, booster.testimony[witness], words, inputs[row])
        row += 1
    for column in range(len(words) if len(vectors) else 0):
        vector = vectors[np.uint32(known(lexicon, words[column]))]
        inputs[row, column] = dot_bytes(vector, subject.queries[SHORT])
        inputs[row + 1, column] = dot_bytes(vector, subject.queries[LONG])
    for row in range(len(booster.floors)):
        values, floor, scale = inputs[row], booster.floors[row], ONE
        if _COMMON_INPUTS <= row < _COMMON_INPUTS + views - 1:
            # A view's opinion counts even where the gate gives it little weight.
            scale = ONE / (spread.view_weights[row - _COMMON_INPUTS + 1] + single(1e-20))
        for column in range(len(words) if floor else 0):
            values[column] = log2(values[column] * scale + floor)


@inline
def gate_summary(address: Address) -> Floats:
    """The gate's last hidden layer, through which the boost knows the context."""
    mixture = open_mixture(open_spread(open_booster(address).spread).mixture)
    widths = open_network(mixture.gate).widths
    return mixture.layers[len(widths) - 2, : widths[len(widths) - 2]]


@inline
def tilt_terms(probability: float, frequency: float, closeness: float) -> tuple[float, ...]:
    """Scaled to be of about size one for a typical word that is not a candidate."""
    return (
        single(0.25) * rough_log2(probability + single(1e-9)) + single(4),
        single(0.25) * rough_log2(frequency + single(1e-7)) + single(4),
        single(4) * closeness,
    )


@stage
def _tilt(address: Address) -> None:
    booster = open_booster(address)
    spread, closeness = open_spread(booster.spread), open_subject(booster.subject).closeness
    frequency = open_lexicon(open_mixture(spread.mixture).lexicon).frequency
    copy(booster.tilt_layers[0], gate_summary(address))
    slopes = booster.tilt_layers[1]
    fill(slopes, 0)
    run_once(booster.tilt, booster.tilt_layers)
    a, b, c, probabilities = slopes[0], slopes[1], slopes[2], spread.probabilities
    for word in range(len(closeness)):
        x, y, z = tilt_terms(probabilities[word], frequency[word], closeness[word])
        probabilities[word] *= bounded_exp(a * x + b * y + c * z, LARGEST_TILT)


@stage
def boost_all(address: Address, position: int) -> tuple[float, float]:
    """After `weigh`: fill `probabilities`, unscaled. Returns their sum, and the new words'."""
    booster = open_booster(address)
    spread, summary = open_spread(booster.spread), gate_summary(address)
    probabilities, count = spread.probabilities, mix_all(booster.spread, position)
    gather_evidence(address, position)
    fill(booster.side_sum, 0)
    for unit in range(len(summary)):
        if summary[unit] != ZERO:
            add_scaled(booster.side_sum, summary[unit], open_network(booster.boost).side[unit])
    for first in range(0, count, COLUMNS):
        words = spread.candidates[first : min(first + COLUMNS, count)]
        describe_words(address, position, words)
        run_many(booster.boost, booster.side_sum, booster.layers)
        outputs, boosted = booster.layers[len(booster.layers) - 1], booster.boosted[first:]
        for column in range(len(words)):
            boosted[column] = bounded_exp(outputs[column], _LARGEST_LOG_BOOST)
        for column in range(len(words)):
            boosted[column] *= probabilities[np.uint32(words[column])]
    clear_history(booster.spread)
    _tilt(address)
    listed, new = len(spread.affinity), 0.0
    # New words are added in the order of their use, so the ids that they were given do not matter.
    for index in range(count):
        word = np.uint32(spread.candidates[index])
        probabilities[word] = booster.boosted[index]
        new += booster.boosted[index] if word >= listed else ZERO
    return total_of(probabilities[:listed]) + new, new
