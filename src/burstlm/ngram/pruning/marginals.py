"""How often each n-gram occurs in the text that a model itself would write.

The chain rule gives that only if the shorter n-grams are frequencies, and Kneser-Ney's are not
(Chelba et al., 2010). So the model is run as a Markov chain, whose state is the longest listed
n-gram that ends the text. Every n-gram's suffix must be listed.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from burstlm.base import threads
from burstlm.base.arrays import Floats, Indexes, from_log10
from burstlm.base.kernel import kernel
from burstlm.base.machine import prefetch
from burstlm.base.messages import progress
from burstlm.ngram.trie import Trie
from burstlm.text.markers import BEGIN, END

_SPARE_STEPS = 6  # Beyond the order. Twice as many gain under 1% of perplexity.
_RESTARTS = 0.05  # The share of sentence starts, for a model that never ends a sentence.


@dataclass(frozen=True)
class Marginals:
    """For each level and node, at a random place in the text."""

    contexts: list[Floats]
    """The chance that the text so far ends in this n-gram. Below the top level only."""
    ngrams: list[Floats]
    """The chance that it does so after one more word."""


def marginals(trie: Trie, links: Sequence[Indexes]) -> Marginals:
    """The two are exactly consistent with the model, though the chain has not quite settled."""
    probabilities = [_linear(level.logprobs) for level in trie.levels]
    for level, listed in zip(trie.levels, probabilities, strict=True):
        listed[level.words == BEGIN] = 0
    weights = [_linear(level.backoffs) for level in trie.levels[:-1]]
    ends = [np.flatnonzero(level.words == END) for level in trie.levels[:-1]]
    emitted: list[Floats] = [probabilities[0].astype(np.float64)]
    steps = trie.order + _SPARE_STEPS
    with progress("Weighing", steps) as advance:
        for step in range(steps):
            states = _next_states(emitted, links, ends)
            if step + 1 == steps:
                contexts = _with_longer([each.copy() for each in states], links)
            emitted = _emit(trie, links, probabilities, weights, states)
            advance(1)
    return Marginals(contexts, _with_longer(emitted, links))


def _linear(logs: Floats) -> Floats:
    values = np.empty(len(logs), np.float32)
    threads.run(
        lambda start, stop: np.copyto(values[start:stop], from_log10(logs[start:stop])),
        threads.even_ranges(len(logs)),
    )
    return values


def _next_states(
    emitted: list[Floats], links: Sequence[Indexes], ends: Sequence[Indexes]
) -> list[Floats]:
    """An n-gram of the top order leads to its suffix, and the end of a sentence to a new one."""
    if len(emitted) == len(links):
        top = emitted.pop()
        add_at(emitted[-1], links[-1], top)
    ended = 0.0
    for masses, nodes in zip(emitted, ends, strict=False):
        ended += masses[nodes].sum()
        masses[nodes] = 0
    emitted[0][BEGIN] = ended or _RESTARTS
    return emitted


def _emit(
    trie: Trie,
    links: Sequence[Indexes],
    probabilities: Sequence[Floats],
    weights: Sequence[Floats],
    states: list[Floats],
) -> list[Floats]:
    """The mass that each n-gram emits as the longest match. Uses `states` up."""
    emitted: list[Floats] = [np.zeros(size) for size in trie.sizes[: len(states) + 1]]
    root = np.zeros(1)
    for level in reversed(range(len(states))):
        arriving = states.pop()
        suffixes = links[level] if level else np.zeros(len(arriving), links[0].dtype)
        for start, stop in threads.even_ranges(len(arriving)):
            _pass_down(
                arriving[start:stop],
                weights[level][start:stop],
                suffixes[start:stop],
                states[-1] if level else root,
                trie.levels[level].child_starts(start, stop),
                probabilities[level + 1],
                links[level + 1],
                emitted[level + 1],
                emitted[level],
            )
    emitted[0] = np.maximum(root - emitted[0], 0) * probabilities[0]
    return emitted


def _with_longer(masses: list[Floats], links: Sequence[Indexes]) -> list[Floats]:
    for level in range(len(masses) - 1, 0, -1):
        add_at(masses[level - 1], links[level], masses[level])
    return masses


@kernel
def add_at(totals: Floats, places: Indexes, values: Floats) -> None:
    for index in range(len(places)):
        prefetch(totals, places[min(index + 48, len(places) - 1)])
        totals[places[index]] += values[index]


@kernel
def _pass_down(
    arriving: Floats,
    weights: Floats,
    suffixes: Indexes,
    arriving_below: Floats,
    starts: Indexes,
    probabilities: Floats,
    links: Indexes,
    emitted: Floats,
    barred_below: Floats,
) -> None:
    """Mass that backs off from a context cannot emit the words which that context lists.

    `emitted` comes holding the mass so barred from each child by longer contexts.
    """
    for context in range(len(arriving)):
        prefetch(arriving_below, suffixes[min(context + 32, len(suffixes) - 1)])
        passed = arriving[context] * weights[context]
        arriving_below[suffixes[context]] += passed
        for child in range(starts[context], starts[context + 1]):
            prefetch(barred_below, links[min(child + 32, len(links) - 1)])
            barred_below[links[child]] += passed
            emitted[child] = max(arriving[context] - emitted[child], 0) * probabilities[child]
