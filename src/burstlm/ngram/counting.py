"""Counting n-grams by refining sorted runs of corpus positions.

The positions that follow one n-gram are a run. Sorting each run by its next word splits it into
the runs of the longer n-grams. A range of first words needs nothing from any other range.
A text too large for that is counted in shards, which are then merged.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from burstlm.base import memory, spilling, threads
from burstlm.base.arrays import Ids, Indexes, index_type, starts_of
from burstlm.base.kernel import kernel
from burstlm.base.machine import leading_zeros, prefetch
from burstlm.base.messages import progress
from burstlm.ngram.branches import Branch, Growth, grow
from burstlm.ngram.building import TrieBuilder
from burstlm.ngram.merging import merged, tree_of
from burstlm.ngram.trie import Trie
from burstlm.text.markers import BEGIN, END

_LARGEST_SHARD = 1 << 30  # Sort keys have room for twice as many positions.
_BYTES_TO_SORT = 64  # For each position of the longest run, with the next one under way.
_STEP = 1 << 16


@dataclass(frozen=True)
class Counts:
    trie: Trie
    """The n-grams that occur. A smoother fills in its weights."""
    occurrences: list[Indexes]
    """How often each node occurs, level by level. BEGIN alone counts zero."""


def count_ngrams(tokens: Ids, vocabulary_size: int, order: int) -> Counts:
    """Count a stream of symbols in which END closes every sentence."""
    return join_branches(counted(tokens, vocabulary_size, order))


def counted(tokens: Ids, vocabulary_size: int, order: int) -> Growth:
    shards = [
        _counted_shard(tokens[start:stop], vocabulary_size, order)
        for start, stop in pairwise(_shard_cuts(tokens))
    ]
    return shards[0] if len(shards) == 1 else merged(map(tree_of, shards), vocabulary_size)


def join_branches(growth: Growth) -> Counts:
    """Store a tree as a trie. Room that is never written costs neither memory nor disk."""
    builder = TrieBuilder(growth.most_nodes, upper_bounds=True)
    occurrences = [spilling.zeros(most, growth.width, True) for most in growth.most_nodes]
    sizes, children = [0] * len(occurrences), [0] * len(occurrences)

    def with_starts(branch: Branch) -> tuple[Branch, list[int], list[int]]:
        job = branch, sizes.copy(), children.copy()
        for level, words in enumerate(branch.words, branch.level):
            sizes[level] += len(words)
        for level, child_counts in enumerate(branch.child_counts, branch.level):
            children[level] += int(child_counts.sum(dtype=np.int64))
        return job

    def place(job: tuple[Branch, list[int], list[int]]) -> None:
        branch, starts, first_children = job
        for index, words in enumerate(branch.words):
            level, child_starts = branch.level + index, None
            if level + 1 < len(sizes):
                child_starts = starts_of(branch.child_counts[index]) + first_children[level]
            builder.place(level, starts[level], words, child_starts)
            counts = occurrences[level][: starts[level] + len(words)]
            spilling.claim(counts)
            counts[starts[level] :] = branch.occurrences[index]

    for _ in threads.stream(place, map(with_starts, growth.branches)):
        pass
    builder.trim(sizes)
    filled = [counts[:size] for counts, size in zip(occurrences, sizes, strict=True)]
    return Counts(builder.finish(), filled)


def _shard_cuts(tokens: Ids) -> list[int]:
    """Between sentences. A shard's tokens must fit beside its positions, or its longest run."""
    head = tokens[:_STEP]
    commonest = np.unique(head, return_counts=True)[1].max(initial=0) / max(len(head), 1)
    token_bytes = 4 * bool(memory.map_of(tokens)) + max(4, _BYTES_TO_SORT * commonest)
    count = -(-len(tokens) // min(int(memory.window_bytes() / token_bytes), _LARGEST_SHARD))
    cuts = [0]
    for index in range(1, count):
        cut = len(tokens) * index // count
        while cut < len(tokens) and tokens[cut - 1] != END:
            ends = np.flatnonzero(tokens[cut : cut + _STEP] == END)
            cut += int(ends[0]) + 1 if len(ends) else _STEP
        if cuts[-1] < cut < len(tokens):
            cuts.append(cut)
        memory.relieve()
    return [*cuts, len(tokens)]


def _counted_shard(tokens: Ids, vocabulary_size: int, order: int) -> Growth:
    def branches() -> Iterator[Branch]:
        with memory.keeping(tokens), progress("Counting", len(tokens)) as advance:
            run_sizes, positions = _positions_by_previous_word(tokens, vocabulary_size)
            unigrams = run_sizes.copy()
            unigrams[BEGIN], unigrams[END] = 0, run_sizes[BEGIN]
            words = np.arange(vocabulary_size, dtype=np.int32)
            root = _Runs(tokens, vocabulary_size, words, unigrams, run_sizes, positions)
            yield from grow(root, order, advance)

    most = [min(len(tokens), vocabulary_size**length) for length in range(2, order + 1)]
    return Growth(branches(), [vocabulary_size, *most], index_type(len(tokens)))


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
    positions = spilling.zeros(len(tokens), width)
    with memory.keeping(positions):
        threads.run(lambda a, b: _scatter(tokens, a, b, cursors[a // size], positions), ranges)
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


@dataclass(frozen=True)
class _Runs:
    """A `Frontier` of n-grams in a text, each with the positions that follow it."""

    tokens: Ids
    vocabulary_size: int
    words: Ids
    occurrences: Indexes
    sizes: Indexes
    positions: Indexes

    @cached_property
    def load_starts(self) -> Indexes:
        return starts_of(self.sizes)

    def part(self, start: int, stop: int) -> "_Runs":
        return replace(
            self,
            words=self.words[start:stop],
            occurrences=self.occurrences[start:stop],
            sizes=self.sizes[start:stop],
            positions=self.positions[self.load_starts[start] : self.load_starts[stop]],
        )

    def extended(self) -> tuple[Indexes, "_Runs"]:
        word_bits, positions = self.vocabulary_size.bit_length(), self.positions
        keys = np.empty(len(positions), np.int64)
        _sort_keys(self.tokens, positions, self.sizes, word_bits, keys)
        keys.sort()
        words = np.empty(len(positions), np.int32)
        counts, following = np.empty_like(positions), np.empty_like(positions)
        child_counts = np.empty_like(self.sizes)
        size, alive = _split_runs(
            keys, positions, self.sizes, word_bits, words, counts, child_counts, following
        )
        words, counts = words[:size], counts[:size]
        sizes = counts * (words != END)
        runs = _Runs(self.tokens, self.vocabulary_size, words, counts, sizes, following[:alive])
        return child_counts, runs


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
