"""The n-grams of the training chunks that are most like the recent text."""

import math
from typing import NamedTuple

import numpy as np

from burstlm.adapt.arithmetic import fill, log2, single
from burstlm.adapt.layout import PRIOR, WORD
from burstlm.adapt.lexicon import Lexicon, known, mixed_in, token_before
from burstlm.adapt.linking import stage
from burstlm.adapt.matches import close_list, open_matches, start_matches
from burstlm.adapt.packing import Ints, Longs, Packed, RealRows, Reals, opener
from burstlm.base.arrays import Ids, Indexes
from burstlm.base.kernel import inline
from burstlm.base.table import Address
from burstlm.retrieval.bags import Bags, chunk_starts
from burstlm.retrieval.index import Index, add_postings, keep_best

NEIGHBOUR_COMPONENTS = 4  # Unigrams, then the contexts of one, two and three words.

_NEIGHBOURS = 80
_QUERY_DECAY = np.exp(-np.arange(400) / 120).astype(np.float32)
_MOST_COMMON_SHARE = 0.2
_USUAL_GAP, _LONGEST_GAP = 12, 40
_MOST_MATCHES = 1024
_PRIOR = 0.05

ANCHOR, _POOLED, SEARCHES = range(3)


class Library(NamedTuple):
    """The training text in chunks, and its inverted index."""

    tokens: Ints
    chunk_starts: Longs
    posting_starts: Longs
    posting_chunks: Ints
    posting_weights: Reals
    idf: Reals


class Neighbourhood(NamedTuple):
    library: Address
    lexicon: Address
    matches: Address
    status: Longs
    """The position at which the neighbours were found, or -1; the pool's size; and how many
    searches there have been."""
    query: Reals
    scores: Reals
    best: Ints
    best_scores: Reals
    pool: Ints
    """The neighbours' tokens, end to end, the worst neighbour first."""
    pool_weights: Reals
    latest: Ints
    """By word, the place in the pool that follows its last use, or zero."""
    earlier: Ints
    unigrams: Reals


_open_library, open_neighbourhood = opener(Library), opener(Neighbourhood)


def build_library(tokens: Ids, document_starts: Indexes, words: int, chunk_size: int) -> Library:
    starts = chunk_starts(document_starts, chunk_size).astype(np.int64)
    bags = Bags.of(tokens, starts[:-1], starts[1:], words)
    index = Index.build(bags, max_share=_MOST_COMMON_SHARE)
    return Library(tokens, starts, index.starts, index.documents, index.weights, index.idf)


def empty_library() -> Library:
    ints, starts, reals = np.zeros(0, np.int32), np.zeros(1, np.int64), np.zeros(0, np.float32)
    return Library(ints, starts, starts, ints, reals, reals)


def start_neighbourhood(
    library: Packed[Library], lexicon: Packed[Lexicon], words: int
) -> Packed[Neighbourhood]:
    sizes = np.diff(library.record.chunk_starts)
    room = _NEIGHBOURS * int(sizes.max(initial=0)) + 1
    views = np.full(NEIGHBOUR_COMPONENTS - 1, WORD, np.int32)
    matches = start_matches(lexicon.address, views, _MOST_MATCHES, words)
    record = Neighbourhood(
        library.address,
        lexicon.address,
        matches.address,
        status=np.array([-1, 0, 0], np.int64),
        query=np.zeros(words, np.float32),
        scores=np.zeros(len(sizes), np.float32),
        best=np.zeros(_NEIGHBOURS + 1, np.int32),
        best_scores=np.zeros(_NEIGHBOURS + 1, np.float32),
        pool=np.zeros(room, np.int32),
        pool_weights=np.zeros(room, np.float32),
        latest=np.zeros(words, np.int32),
        earlier=np.zeros(room, np.int32),
        unigrams=np.zeros(words, np.float32),
    )
    return Packed(record, library, lexicon, matches)


@inline
def forget_neighbours_after(address: Address, position: int) -> None:
    status = open_neighbourhood(address).status
    if status[ANCHOR] > position:
        status[ANCHOR] = -1


@inline
def _anchor(lexicon: Address, tokens: Ids, position: int) -> int:
    """Where neighbours were last looked for. The text decides, not the count of its tokens."""
    for place in range(position, max(position - _LONGEST_GAP, 0), -1):
        key = mixed_in(0, known(lexicon, tokens[place - 1]))
        key = mixed_in(key, known(lexicon, token_before(tokens, place, 2)))
        if key % _USUAL_GAP == 0:
            return place
    return position


@stage
def _find_neighbours(address: Address, tokens: Ints, position: int) -> None:
    near = open_neighbourhood(address)
    library = _open_library(near.library)
    recent = tokens[max(position - len(_QUERY_DECAY), 0) : position]
    for index in range(len(recent)):
        near.query[recent[index]] += _QUERY_DECAY[len(recent) - 1 - index]
    fill(near.scores, 0)
    squares = 1e-9
    for word in recent:
        if word < len(library.idf) and near.query[word] > 0:
            factor = single(log2(1 + near.query[word]) * library.idf[word])
            first, past = library.posting_starts[word], library.posting_starts[word + 1]
            chunks, weights = library.posting_chunks[first:past], library.posting_weights[first:]
            add_postings(chunks, weights, factor, near.scores)
            squares += factor * factor
        near.query[word] = 0
    fill(near.best_scores, 0)
    keep_best(near.scores, near.best, near.best_scores)
    for rank in range(len(near.best)):
        near.best_scores[rank] /= math.sqrt(squares)


@stage
def _pool_neighbours(address: Address) -> None:
    near = open_neighbourhood(address)
    library = _open_library(near.library)
    fill(near.latest, 0)
    fill(near.unigrams, 0)
    total = 0.0
    for rank in range(_NEIGHBOURS):
        chunk, lead = near.best[rank], near.best_scores[rank] - near.best_scores[_NEIGHBOURS]
        if lead > 1e-6:
            total += lead**1.5 * (library.chunk_starts[chunk + 1] - library.chunk_starts[chunk])
    size = 0
    for rank in range(_NEIGHBOURS - 1, -1, -1):
        chunk, lead = near.best[rank], near.best_scores[rank] - near.best_scores[_NEIGHBOURS]
        if lead > 1e-6:
            weight = single(lead**1.5 / total)
            text = library.tokens[library.chunk_starts[chunk] : library.chunk_starts[chunk + 1]]
            pool, weights, earlier = near.pool[size:], near.pool_weights[size:], near.earlier[size:]
            for index in range(len(text)):
                word = np.uint32(text[index])
                pool[index], weights[index] = word, weight
                near.unigrams[word] += weight
                if index + 1 < len(text):
                    earlier[index + 1], near.latest[word] = near.latest[word], size + index + 1
            size += len(text)
    near.status[_POOLED] = size


@stage
def look_neighbours(address: Address, tokens: Ints, position: int, clues: RealRows) -> None:
    near = open_neighbourhood(address)
    anchor = _anchor(near.lexicon, tokens, position)
    if anchor != near.status[ANCHOR]:
        _find_neighbours(address, tokens, anchor)
        _pool_neighbours(address)
        near.status[ANCHOR] = anchor
        near.status[SEARCHES] += 1
    if near.status[_POOLED]:
        clues[0, PRIOR], clues[0, 1] = _PRIOR, log2(1 + position - anchor)
        clues[0, 2], clues[0, 3] = log2(near.best_scores[0]), log2(near.best_scores[4] + 0.01)
        clues[0, 4] = log2(near.best_scores[_NEIGHBOURS] + 0.01)
    matches = open_matches(near.matches)
    fill(matches.sizes, 0)
    place = near.latest[token_before(tokens, position, 1)]
    while place and matches.sizes[0] < _MOST_MATCHES:
        for longer in range(min(len(matches.sizes), place)):
            if near.pool[place - longer - 1] != token_before(tokens, position, longer + 1):
                break
            size = matches.sizes[longer]
            matches.symbols[longer, size] = near.pool[place]
            matches.weights[longer, size] = near.pool_weights[place]
            matches.sizes[longer] = size + 1
        place = near.earlier[place]
    for longer in range(len(matches.sizes)):
        size, row = matches.sizes[longer], clues[1 + longer]
        total, agreement = close_list(near.matches, longer, size)
        if size:
            row[PRIOR] = _PRIOR * total / (total + 1e-4)
            row[1], row[2] = log2(1 + size), log2(total + 1e-7) + 24
            row[3], row[4] = agreement, log2(matches.weights[longer, 0] + 1e-7) + 24
