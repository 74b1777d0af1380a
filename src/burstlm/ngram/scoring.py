"""Scoring by the backoff rule: the longest listed n-gram, times the weights of longer contexts."""

from collections.abc import Callable
from functools import partial

import numpy as np

from burstlm.base import threads
from burstlm.base.arrays import Bytes, Floats, Ids
from burstlm.base.kernel import direct, kernel
from burstlm.base.machine import stack_array
from burstlm.base.table import Address
from burstlm.ngram.lookup import BATCH, find_children, find_ngram
from burstlm.ngram.nodes import backoff_of, logprob_of, order_of
from burstlm.ngram.trie import Trie
from burstlm.text.markers import BEGIN, END
from burstlm.text.spaced import most_tokens, split_sentences
from burstlm.text.vocabulary import Vocabulary, look_up

_RANGE_SIZE = 1 << 15


def score_tokens(trie: Trie, tokens: Ids) -> tuple[Floats, Bytes]:
    """Each token's log10 probability, and the length of the n-gram that gave it.

    A model that does not list END does not score it: there both are zero.
    """
    scores, lengths = np.empty(len(tokens), np.float32), np.empty(len(tokens), np.uint8)
    score = partial(score_range, trie.address, tokens, scores, lengths)
    threads.run(score, threads.even_ranges(len(tokens), _RANGE_SIZE))
    return scores, lengths


def score_rows(trie: Trie, rows: Ids) -> Floats:
    """log10 P(last word | the words before it) for each row, listed or not."""
    scores = np.empty(len(rows), np.float32)
    _score_rows(trie.address, np.ascontiguousarray(rows[:, -trie.order :]), scores)
    return scores


def score_texts(trie: Trie, vocabulary: Vocabulary, spaced: bytes, count: int) -> Floats:
    """The log10 probability of each of `count` spaced texts, each ended by a document mark."""
    totals = np.empty(count)
    _score_texts(trie.address, vocabulary.address, spaced, totals)
    return totals


def text_scorer(trie: Trie, vocabulary: Vocabulary) -> Callable[[bytes], float]:
    """The cheapest way to score one spaced text. The caller keeps both arguments alive."""
    return partial(direct(_score_text, 0, 0, b""), trie.address, vocabulary.address)


@kernel
def score_range(
    trie: Address, tokens: Ids, scores: Floats, lengths: Bytes, start: int, stop: int
) -> None:
    """Score `tokens[start:stop]`, one level at a time for a batch, so that the waits overlap."""
    order = order_of(trie)
    places, contexts = stack_array(BATCH, np.int64), stack_array(BATCH, np.int64)
    words, found = stack_array(BATCH, np.int64), stack_array(BATCH, np.int64)
    batch_scores, batch_lengths = stack_array(BATCH, np.float32), stack_array(BATCH, np.uint8)
    choices = stack_array(2, np.float32)
    ends_listed = logprob_of(trie, 0, END) > -np.inf
    while start < stop:
        # A batch starts early enough to rebuild its first token's context.
        first = max(start - max(order - 2, 0), 0)
        size = min(BATCH, stop - first)
        previous = tokens[first - 1] if first else END
        for place in range(size):
            places[place], words[place] = place, tokens[first + place]
            contexts[place] = BEGIN if previous == END else previous
            batch_scores[place], batch_lengths[place] = logprob_of(trie, 0, words[place]), 1
            previous = tokens[first + place]
        active = size
        for level in range(order - 1):
            find_children(trie, level, contexts, words, found, active)
            going_on = 0
            for index in range(active):
                place, node = places[index], found[index]
                # Choosing by index spares the processor a branch that it cannot guess.
                choices[0] = batch_scores[place] + backoff_of(trie, level, contexts[index])
                choices[1] = logprob_of(trie, level + 1, max(node, 0))
                batch_scores[place] = choices[1 + (node >> 63)]
                batch_lengths[place] = max(batch_lengths[place], (level + 2) & ~(node >> 63))
                # The n-gram just found is the next token's context, one level up.
                goes_on = (node >= 0) & (words[index] != END) & (place + 1 < size)
                places[going_on], contexts[going_on] = place + 1, node
                words[going_on] = tokens[first + min(place + 1, size - 1)]
                going_on += goes_on
            active = going_on
        for position in range(start, first + size):
            scores[position] = batch_scores[position - first]
            lengths[position] = batch_lengths[position - first]
            if not ends_listed and tokens[position] == END and lengths[position] == 1:
                scores[position], lengths[position] = 0, 0
        start = first + size


@kernel
def _score_rows(trie: Address, rows: Ids, scores: Floats) -> None:
    for index in range(len(rows)):
        row, weight = rows[index], 0.0
        for first in range(len(row)):
            level = len(row) - first - 1
            node = find_ngram(trie, row[first:])
            if node >= 0:
                scores[index] = weight + logprob_of(trie, level, node)
                break
            context = find_ngram(trie, row[first:-1])
            weight += backoff_of(trie, level - 1, context) if context >= 0 else 0


@kernel
def _score_texts(trie: Address, vocabulary: Address, spaced: bytes, totals: Floats) -> None:
    room = most_tokens(len(spaced)) + 1
    spans = np.empty(2 * room, np.int64)
    tokens, scores = np.empty(room, np.int32), np.empty(room, np.float32)
    lengths = np.empty(room, np.uint8)
    text_ends = stack_array(BATCH, np.int64)
    position = done = 0
    while done < len(totals):
        # A few texts at a time keep the scratch arrays in the processor's cache.
        texts = count = 0
        while done + texts < len(totals) and texts < BATCH and count < 8 * BATCH:
            before = count
            position, count = split_sentences(spaced, position, spans, count)
            position += 1
            if count == before:  # No words: the empty sentence.
                spans[2 * count] = spans[2 * count + 1] = 0
                count += 1
            text_ends[texts] = count
            texts += 1
        look_up(vocabulary, spaced, spans, tokens[:count])
        score_range(trie, tokens, scores, lengths, 0, count)
        token = 0
        for text in range(texts):
            total = 0.0
            while token < text_ends[text]:
                total += scores[token]
                token += 1
            totals[done + text] = total
        done += texts


@kernel
def _score_text(trie: Address, vocabulary: Address, spaced: bytes) -> float:
    total = stack_array(1, np.float64)
    _score_texts(trie, vocabulary, spaced, total)
    return total[0]
