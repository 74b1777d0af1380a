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
    TILT_TERMS,
    boost_all,
    describe_words,
    gate_summary,
    gather_evidence,
    open_booster,
    tilt_terms,
)
from burstlm.adapt.layout import PRIOR
from burstlm.adapt.lexicon import known, open_lexicon
from burstlm.adapt.mixture import (
    REACH,
    describe,
    give_credit,
    move_on,
    open_mixture,
    outcome,
    weigh,
)
from burstlm.adapt.reader import STRETCH, AdaptiveModel
from burstlm.adapt.spread import clear_history, is_candidate, mix_all, open_spread, total_of
from burstlm.adapt.texts import Text
from burstlm.adapt.topics import open_subject
from burstlm.adapt.workspace import Workspace
from burstlm.base import threads
from burstlm.base.arrays import Array, Floats, Ids, Indexes
from burstlm.base.kernel import inline, kernel
from burstlm.base.messages import progress
from burstlm.base.table import Address
from burstlm.text.markers import UNKNOWN

RIVALS = 16
_RUN = 128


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
    """1 for a candidate, and 0 for a word that is tilted."""
    tilt_terms: Floats
    summaries: Floats


def score_text(model: AdaptiveModel, text: Text) -> Scores:
    count, sources = len(text.tokens), model.adapter.sources
    scores = Scores(np.empty(count), *np.zeros((2, count, len(SOURCES)), np.float32))

    def score(space: Workspace, first: int, rows: slice) -> None:
        _score(space.booster.address, first, sources, *(array[rows] for array in scores))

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
    boost = trials[0].model.adapter.boost
    examples = BoostExamples(
        np.zeros((count, RIVALS, boost.widths[0]), np.float32),
        np.zeros((count, RIVALS), np.float32),
        np.zeros((count, RIVALS, TILT_TERMS), np.float32),
        np.zeros((count, len(boost.side)), np.float32),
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
    _collect_for_boost(space.booster.address, first, words, *(array[rows] for array in arrays))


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
    spread = open_spread(open_booster(address).spread)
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


@inline
def _draw_rivals(probabilities: Floats, token: int, draw: float, words: Ids) -> None:
    """Systematic sampling, with the true token as the first of the draws.

    Lay the probabilities end to end. Take a point within the true token's span, and the words at
    equal steps from it.
    """
    point = total_of(probabilities[:token]) + draw * probabilities[token]
    own_step = min(int(point * RIVALS), RIVALS - 1)
    for step in range(RIVALS):
        words[step] = token
    step, target, reached = 0, point - own_step / RIVALS, 0.0
    for first in range(0, len(probabilities), _RUN):
        run = probabilities[first : first + _RUN]
        after = reached + total_of(run)
        for index in range(len(run) if target < after else 0):
            reached += run[index]
            while target < reached and step < RIVALS:
                if step != own_step:
                    words[(step - own_step) % RIVALS] = first + index
                step, target = step + 1, target + 1 / RIVALS
        reached = after


@kernel
def _collect_for_boost(
    address: Address,
    first: int,
    words: Ids,
    draws: Floats,
    inputs: Floats,
    boosted: Floats,
    terms: Floats,
    summaries: Floats,
) -> None:
    booster = open_booster(address)
    spread, closeness = open_spread(booster.spread), open_subject(booster.subject).closeness
    frequency = open_lexicon(open_mixture(spread.mixture).lexicon).frequency
    for row in range(len(inputs)):
        position = first + row
        describe(spread.mixture, position)
        weigh(spread.mixture)
        mix_all(booster.spread, position)
        gather_evidence(address, position)
        _draw_rivals(spread.probabilities, outcome(spread.mixture, position), draws[row], words)
        describe_words(address, position, words)
        for rival in range(RIVALS):
            word = words[rival]
            if is_candidate(booster.spread, word):
                boosted[row, rival] = 1
                for index in range(inputs.shape[2]):
                    inputs[row, rival, index] = booster.layers[index, rival]
            elif word < len(closeness):
                found = tilt_terms(spread.probabilities[word], frequency[word], closeness[word])
                for index in range(TILT_TERMS):
                    terms[row, rival, index] = found[index]
        copy(summaries[row], gate_summary(address))
        clear_history(booster.spread)
