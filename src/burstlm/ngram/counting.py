"""Counting n-grams by refining sorted runs of corpus positions.

The positions that follow one n-gram are a run. Sorting each run by its next word splits it into
the runs of the longer n-grams. A range of first words needs nothing from any other range.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike

from burstlm.base import threads
from burstlm.base.arrays import Ids, Indexes, index_type, starts_of
from burstlm.base.kernel import kernel
from burstlm.base.machine import leading_zeros, prefetch
from burstlm.base.messages import progress
from burstlm.ngram.building import TrieBuilder
from burstlm.ngram.trie import Trie
from burstlm.text.markers import BEGIN, END

_POSITIONS_PER_RANGE = 1 << 16  # A range's working arrays then stay in the processor's cache.


@dataclass(frozen=True)
class Counts:
    trie: Trie
    """The n-grams that occur. A smoother fills in its weights."""
    occurrences: list[Indexes]
    """How often each node occurs, level by level. BEGIN alone counts zero."""


@dataclass(frozen=True)
class Branch:
    """All the n-grams that start with a range of words, level by level."""

    words: list[Ids]
    occurrences: list[Indexes]
    child_counts: list[Indexes]


def count_ngrams(tokens: Ids, vocabulary_size: int, order: int) -> Counts:
    """Count a stream of symbols in which END closes every sentence."""
    run_sizes, positions = _positions_by_previous_word(tokens, vocabulary_size)
    run_starts = starts_of(run_sizes)
    unigrams = run_sizes.copy()
    unigrams[BEGIN], unigrams[END] = 0, run_sizes[BEGIN]

    def count_range(bounds: tuple[int, int]) -> Branch:
        start, stop = bounds
        branch = Branch([np.arange(start, stop, dtype=np.int32)], [unigrams[start:stop]], [])
        runs = positions[run_starts[start] : run_starts[stop]], run_sizes[start:stop]
        for _ in range(order - 1):
            runs = _extend(branch, tokens, vocabulary_size, *runs)
        advance(int(run_starts[stop] - run_starts[start]))
        return branch

    with progress("Counting", len(tokens)) as advance:
        ranges = threads.block_ranges(run_starts, _POSITIONS_PER_RANGE)
        most = [min(len(tokens), vocabulary_size**length) for length in range(2, order + 1)]
        branches = threads.stream(count_range, ranges)
        return join_branches(branches, [vocabulary_size, *most], positions.dtype)


def join_branches(
    branches: Iterable[Branch], most_nodes: Sequence[int], width: DTypeLike
) -> Counts:
    """Make one trie of branches that, in order, cover the vocabulary.

    `most_nodes` bounds each level's size. Room that is never written costs no memory.
    """
    builder = TrieBuilder(most_nodes)
    occurrences = [np.empty(most, width) for most in most_nodes]
    sizes = [0] * len(most_nodes)

    def with_starts(branch: Branch) -> tuple[Branch, list[int]]:
        starts = sizes.copy()
        sizes[:] = [size + len(words) for size, words in zip(sizes, branch.words, strict=True)]
        return branch, starts

    def place(job: tuple[Branch, list[int]]) -> None:
        branch, starts = job
        for level, (start, words) in enumerate(zip(starts, branch.words, strict=True)):
            child_starts = None
            if level + 1 < len(sizes):
                child_starts = starts_of(branch.child_counts[level]) + starts[level + 1]
            builder.place(level, start, words, child_starts)
            occurrences[level][start : start + len(words)] = branch.occurrences[level]

    for _ in threads.stream(place, map(with_starts, branches)):
        pass
    builder.trim(sizes)
    filled = [counts[:size] for counts, size in zip(occurrences, sizes, strict=True)]
    return Counts(builder.finish(), filled)


def _positions_by_previous_word(tokens: Ids, vocabulary_size: int) -> tuple[Indexes, Indexes]:
    """The runs of single words: their sizes, and the positions after a stable counting sort."""
    width = index_type(len(tokens))
    parts = max(1, min(threads.thread_count(), len(tokens) // (8 * vocabulary_size + 100_000)))
    size = max(1, -(-len(tokens) // parts))
    ranges = threads.even_ranges(len(tokens), size)
    tallies = np.zeros((parts, vocabulary_size), width)
    threads.run(lambda start, stop: _tally(tokens, start, stop, tallies[start // size]), ranges)
    contexts = tallies.sum(axis=0, dtype=width)
    cursors = (np.cumsum(tallies, axis=0) - tallies + starts_of(contexts)[:-1]).astype(width)
    positions = np.empty(len(tokens), width)
    threads.run(
        lambda start, stop: _scatter(tokens, start, stop, cursors[start // size], positions), ranges
    )
    return contexts, positions


@kernel
def _tally(tokens: Ids, start: int, stop: int, tallies: Indexes) -> None:
    for position in range(start, stop):
        previous = tokens[position - 1] if position else END
        tallies[BEGIN if previous == END else previous] += 1


@kernel
def _scatter(tokens: Ids, start: int, stop: int, cursors: Indexes, positions: Indexes) -> None:
    for position in range(start, stop):
        prefetch(positions, cursors[tokens[min(position + 24, stop - 1)]])
        previous = tokens[position - 1] if position else END
        previous = BEGIN if previous == END else previous
        positions[cursors[previous]] = position
        cursors[previous] += 1


def _extend(
    branch: Branch, tokens: Ids, vocabulary_size: int, positions: Indexes, run_sizes: Indexes
) -> tuple[Indexes, Indexes]:
    """Add the next level to a branch, and return that level's runs."""
    word_bits = vocabulary_size.bit_length()
    keys = np.empty(len(positions), np.int64)
    _sort_keys(tokens, positions, run_sizes, word_bits, keys)
    keys.sort()
    words = np.empty(len(positions), np.int32)
    counts, following = np.empty_like(positions), np.empty_like(positions)
    child_counts = np.empty_like(run_sizes)
    size, alive = _split_runs(
        keys, positions, run_sizes, word_bits, words, counts, child_counts, following
    )
    words, counts = words[:size], counts[:size]
    branch.words.append(words)
    branch.occurrences.append(counts)
    branch.child_counts.append(child_counts)
    return following[:alive], counts * (words != END)


@kernel
def _sort_keys(
    tokens: Ids, positions: Indexes, run_sizes: Indexes, word_bits: int, keys: Indexes
) -> None:
    """One integer for run, next word and place in the run, so that NumPy's vector sort does it.

    A run gets a span of keys in proportion to its size, so the three always fit in 63 bits.
    """
    run_start = 0
    for size in run_sizes:
        place_bits = 64 - leading_zeros(size - 1)
        for index in range(run_start, run_start + size):
            prefetch(tokens, positions[min(index + 48, len(positions) - 1)])
            within_run = (tokens[positions[index]] << place_bits) + index - run_start
            keys[index] = (run_start << (word_bits + 1)) + within_run
        run_start += size


@kernel
def _split_runs(
    keys: Indexes,
    positions: Indexes,
    run_sizes: Indexes,
    word_bits: int,
    words: Ids,
    counts: Indexes,
    child_counts: Indexes,
    following: Indexes,
) -> tuple[int, int]:
    """Read sorted keys back as n-grams. Returns their number, and how many positions go on."""
    run_start = ngrams = alive = 0
    for run, size in enumerate(run_sizes):
        place_bits = 64 - leading_zeros(size - 1)
        before, previous, count = ngrams, -1, 0
        for index in range(run_start, run_start + size):
            within_run = keys[index] - (run_start << (word_bits + 1))
            word = within_run >> place_bits
            ngrams += word != previous
            count = count * (word == previous) + 1
            words[ngrams - 1], counts[ngrams - 1] = word, count
            following[alive] = positions[run_start + within_run - (word << place_bits)] + 1
            alive += word != END
            previous = word
        child_counts[run] = ngrams - before
        run_start += size
    return ngrams, alive
