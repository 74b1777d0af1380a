"""Whole texts through the model, on all cores: for scores, and for examples to learn from.

The text is cut into stretches. Each is read after the tokens that come before it in its document,
as far back as the model looks, so the cuts change nothing.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from burstlm.adapt.adapter import SOURCES
from burstlm.adapt.arithmetic import copy
from burstlm.adapt.boost import (
    BOOST_INPUTS,
    boost_all,
    clear_uses,
    describe_words,
    gate_summary,
    mix_all,
    note_uses,
    open_spread,
)
from burstlm.adapt.layout import PRIOR
from burstlm.adapt.lexicon import known
from burstlm.adapt.mixture import (
    REACH,
    describe,
    give_credit,
    move_on,
    open_mixture,
    outcome,
    weigh,
)
from burstlm.adapt.reader import STRETCH, AdaptiveModel, Workspace
from burstlm.adapt.texts import Text
from burstlm.base import threads
from burstlm.base.arrays import Array, Floats, Ids, Indexes
from burstlm.base.kernel import kernel
from burstlm.base.messages import progress
from burstlm.base.table import Address
from burstlm.text.markers import UNKNOWN

RIVALS = 16


class Trial(NamedTuple):
    """A model, and a text that it was not counted from."""

    model: AdaptiveModel
    text: Text


class Scores(NamedTuple):
    probabilities: Floats
    """An unknown word gets the probability of all unknown words together."""
    terms: Floats
    """By token and source, the source's part in the mixture's probability for the token."""
    weights: Floats
    """By token and source, the source's weight in the mixture."""


class GateExamples(NamedTuple):
    inputs: Floats
    side_rows: Ids
    priors: Floats
    values: Floats


class BoostExamples(NamedTuple):
    inputs: Floats
    """By token, the inputs for the token itself and then for rivals drawn from the mixture."""
    boosted: Floats
    """1 for a candidate, and 0 for a word whose boost is always 1."""
    summaries: Floats


def score_text(model: AdaptiveModel, text: Text) -> Scores:
    count, sources = len(text.tokens), model.adapter.sources
    scores = Scores(np.empty(count), *np.zeros((2, count, len(SOURCES)), np.float32))

    def score(space: Workspace, first: int, rows: slice) -> None:
        _score(space.spread.address, first, sources, *(array[rows] for array in scores))

    _read_all(model, text, score, "Scoring")
    return scores


def gate_examples(trials: Iterable[Trial], count: int) -> GateExamples:
    """An example for each of the `count` tokens that some models read."""
    examples, done = None, 0
    for model, text in trials:
        inputs, *_, components = model.adapter.gate.widths
        examples = examples or GateExamples(
            np.empty((count, inputs), np.float32),
            np.empty((count, len(model.adapter.plan.embedded)), np.int32),
            *np.empty((2, count, components), np.float32),
        )
        work = partial(_gate_stretch, [array[done:] for array in examples])
        _read_all(model, text, work, "Reading held-out text")
        done += len(text.tokens)
    assert examples and done == count
    return examples


def boost_examples(trials: Sequence[Trial], seed: int) -> BoostExamples:
    count, done = sum(len(text.tokens) for _, text in trials), 0
    draws = np.random.default_rng(seed).random(count)
    examples = BoostExamples(
        np.zeros((count, RIVALS, BOOST_INPUTS), np.float32),
        np.zeros((count, RIVALS), np.float32),
        np.zeros((count, trials[0].model.adapter.gate.widths[-2]), np.float32),
    )
    for model, text in trials:
        work = partial(_boost_stretch, [array[done:] for array in (draws, *examples)])
        _read_all(model, text, work, "Reading held-out text")
        done += len(text.tokens)
    return examples


def _gate_stretch(arrays: Sequence[Array], space: Workspace, first: int, rows: slice) -> None:
    _collect_for_gate(space.mixture.address, first, *(array[rows] for array in arrays))


def _boost_stretch(arrays: Sequence[Array], space: Workspace, first: int, rows: slice) -> None:
    words = np.zeros(RIVALS, np.int32)
    _collect_for_boost(space.spread.address, first, words, *(array[rows] for array in arrays))


def _stretches(starts: Indexes, start: int, stop: int) -> Iterator[tuple[int, int, int]]:
    """Cut `start..stop` at documents' ends. Yields where to begin reading, and the stretch."""
    document = int(starts.searchsorted(start, "right")) - 1
    while start < stop:
        past = min(stop, int(starts[document + 1]))
        yield max(int(starts[document]), start - REACH), start, past
        start, document = past, document + 1


def _read_all(
    model: AdaptiveModel, text: Text, work: Callable[[Workspace, int, slice], None], stage: str
) -> None:
    listed = model.vocabulary_size
    idle: list[Workspace] = []

    def read(bounds: tuple[int, int]) -> int:
        try:
            space = idle.pop()
        except IndexError:
            space = model.workspace(listed + spare)
        for begin, start, stop in _stretches(text.document_starts, *bounds):
            tokens = np.array(text.tokens[begin:stop], np.int32)
            # Numbering new words afresh keeps the time per token from growing with the text.
            new = tokens >= listed
            tokens[new] = listed + np.unique(tokens[new], return_inverse=True)[1]
            move_on(space.mixture.address, 0, tokens)
            work(space, start - begin, slice(start, stop))
        idle.append(space)
        return bounds[1] - bounds[0]

    size = STRETCH // 2
    spare = min(max(int(text.tokens.max(initial=0)) + 1 - listed, 0), REACH + size)
    with progress(stage, len(text.tokens)) as advance:
        for done in threads.stream(read, threads.even_ranges(len(text.tokens), size)):
            advance(done)


@kernel
def _score(
    address: Address,
    first: int,
    sources: Indexes,
    probabilities: Floats,
    terms: Floats,
    weights: Floats,
) -> None:
    spread = open_spread(address)
    mixture = open_mixture(spread.mixture)
    for row in range(len(probabilities)):
        describe(spread.mixture, first + row)
        weigh(spread.mixture)
        total, new = boost_all(address, first + row)
        word = known(mixture.lexicon, mixture.tokens[first + row])
        probabilities[row] = (spread.probabilities[word] + new * (word == UNKNOWN)) / total
        give_credit(spread.mixture, first + row)
        for component, source in enumerate(sources):
            weights[row, source] += mixture.weights[component]
            terms[row, source] += mixture.weights[component] * mixture.values[component]


@kernel
def _collect_for_gate(
    address: Address, first: int, inputs: Floats, side_rows: Ids, priors: Floats, values: Floats
) -> None:
    mixture = open_mixture(address)
    for row in range(len(inputs)):
        describe(address, first + row)
        give_credit(address, first + row)
        copy(inputs[row], mixture.layers[0, : inputs.shape[1]])
        copy(side_rows[row], mixture.side_rows)
        copy(values[row], mixture.values)
        for component in range(priors.shape[1]):
            priors[row, component] = mixture.clues[component, PRIOR]


@kernel
def _collect_for_boost(
    address: Address,
    first: int,
    words: Ids,
    draws: Floats,
    inputs: Floats,
    boosted: Floats,
    summaries: Floats,
) -> None:
    """Systematic sampling, with the true token as one of the draws.

    Lay the candidates' probabilities end to end, with all other words last. Take a point within
    the true token's span, and the words at equal steps from it.
    """
    spread = open_spread(address)
    for row in range(len(inputs)):
        position = first + row
        describe(spread.mixture, position)
        weigh(spread.mixture)
        count = note_uses(address, position, mix_all(address))
        candidates, token = spread.candidates[:count], outcome(spread.mixture, position)
        start, span = 0.0, -1.0
        for word in candidates:
            if word == token:
                span = spread.probabilities[word]
                break
            start += spread.probabilities[np.uint32(word)]
        point = start + draws[row] * (span if span >= 0 else 1 - start)
        own_step = min(int(point * RIVALS), RIVALS - 1)
        step, reached = 0, 0.0
        for word in candidates:
            reached += spread.probabilities[np.uint32(word)]
            while step < RIVALS and point + (step - own_step) / RIVALS < reached:
                words[(step - own_step) % RIVALS], boosted[row, (step - own_step) % RIVALS] = (
                    word,
                    1,
                )
                step += 1
        words[0], boosted[row, 0] = token, span >= 0
        describe_words(address, position, words)
        for rival in range(RIVALS):
            for index in range(BOOST_INPUTS):
                inputs[row, rival, index] = spread.layers[index, rival] * boosted[row, rival]
        copy(summaries[row], gate_summary(address))
        clear_uses(address, count)
