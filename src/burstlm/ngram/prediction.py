"""What comes next after some tokens: the whole distribution, or only its top."""

from functools import cached_property

import numpy as np

from burstlm.base.arrays import Floats, Ids, Indexes, from_log10
from burstlm.base.kernel import inline, kernel
from burstlm.base.table import Address
from burstlm.ngram.lookup import find_child, find_ngram, first_child_from
from burstlm.ngram.nodes import backoff_of, children_of, logprob_of, word_of
from burstlm.ngram.trie import Trie
from burstlm.text.markers import BEGIN, END

_BLOCK = 64  # Unigrams are passed over in blocks of this many, by the best of each block.


class NextWord:
    """In each method, `tokens` is a text so far, in which END has ended each earlier sentence."""

    def __init__(self, trie: Trie) -> None:
        self._trie = trie

    def contexts(self, tokens: Ids) -> Indexes:
        """For each level below the top, the node that ends these tokens, or -1."""
        nodes = np.empty(self._trie.order - 1, np.int64)
        _find_contexts(self._trie.address, np.ascontiguousarray(tokens, np.int32), nodes)
        return nodes

    def distribution(self, tokens: Ids) -> Floats:
        """The probability of every id. BEGIN has none."""
        probabilities = np.empty(len(self._unigrams))
        _distribute(self._trie.address, self.contexts(tokens), self._unigrams, probabilities)
        probabilities[BEGIN] = 0
        if self._trie.compact:  # Its rounded weights miss one a little.
            probabilities /= probabilities.sum() or 1
        return probabilities

    def top(self, tokens: Ids, candidates: range, k: int) -> tuple[Ids, Floats]:
        """The k likeliest of a range of ids, best first, and their probabilities.

        Ties go to the lower id. A word with no probability is left out.
        """
        size = min(k, len(candidates))
        words, logprobs = np.full(size, -1, np.int32), np.full(size, -np.inf)
        if size:
            search = (self._trie.address, self.contexts(tokens), self._block_bests)
            _keep_best(*search, candidates.start, candidates.stop, words, logprobs)
        ranking = np.lexsort((words, -logprobs))[: np.count_nonzero(words >= 0)]
        return words[ranking], from_log10(logprobs[ranking])

    @cached_property
    def _unigrams(self) -> Floats:
        return from_log10(self._trie.levels[0].logprobs)

    @cached_property
    def _block_bests(self) -> Floats:
        logprobs = self._trie.levels[0].logprobs
        return np.maximum.reduceat(logprobs, np.arange(0, len(logprobs), _BLOCK))


@kernel
def _find_contexts(trie: Address, tokens: Ids, nodes: Indexes) -> None:
    recent = np.empty(len(nodes), np.int32)
    in_sentence = True
    for level in range(len(nodes)):
        nodes[level] = -1
        if in_sentence:
            token = tokens[len(tokens) - 1 - level] if level < len(tokens) else END
            in_sentence = token != END
            recent[len(nodes) - 1 - level] = token if in_sentence else BEGIN
            nodes[level] = find_ngram(trie, recent[len(nodes) - 1 - level :])


@kernel
def _distribute(trie: Address, contexts: Indexes, unigrams: Floats, probabilities: Floats) -> None:
    """Shortest context first, so that the longest to list a word has the last say."""
    weights = np.zeros(len(contexts) + 1)
    for level in range(len(contexts) - 1, -1, -1):
        own = backoff_of(trie, level, contexts[level]) if contexts[level] >= 0 else 0.0
        weights[level] = weights[level + 1] + own
    scale = 10 ** weights[0]
    for word in range(len(unigrams)):
        probabilities[word] = unigrams[word] * scale
    for level in range(len(contexts)):
        if contexts[level] >= 0:
            first, count = children_of(trie, level, contexts[level])
            for child in range(first, first + count):
                logprob = weights[level + 1] + logprob_of(trie, level + 1, child)
                probabilities[word_of(trie, level + 1, child)] = np.exp(logprob * np.log(10))


@kernel
def _keep_best(
    trie: Address,
    contexts: Indexes,
    block_bests: Floats,
    first_word: int,
    past_word: int,
    words: Ids,
    logprobs: Floats,
) -> None:
    """Offer each context's words, longest context first, to a heap with its worst on top."""
    weight = 0.0
    for level in range(len(contexts) - 1, -1, -1):
        context = contexts[level]
        if context >= 0:
            first = first_child_from(trie, level, context, first_word)
            past = first_child_from(trie, level, context, past_word)
            _offer(trie, contexts, level + 1, first, past, weight, words, logprobs)
            weight += backoff_of(trie, level, context)
    for block in range(first_word // _BLOCK, (past_word - 1) // _BLOCK + 1):
        if weight + block_bests[block] >= logprobs[0]:
            first, past = max(block * _BLOCK, first_word), min((block + 1) * _BLOCK, past_word)
            _offer(trie, contexts, np.int64(0).item(), first, past, weight, words, logprobs)


@kernel
def _offer(
    trie: Address,
    contexts: Indexes,
    level: int,
    first: int,
    past: int,
    weight: float,
    words: Ids,
    logprobs: Floats,
) -> None:
    for node in range(first, past):
        word, logprob = np.int64(word_of(trie, level, node)).item(), logprob_of(trie, level, node)
        if _worse(logprobs[0], words[0], weight + logprob, word):
            # A longer context that lists the word has already given its true probability.
            longer = level
            while longer < len(contexts) and find_child(trie, longer, contexts[longer], word) < 0:
                longer += 1
            if longer == len(contexts):
                _replace_worst(words, logprobs, word, weight + logprob)


@inline
def _worse(logprob: float, word: int, other_logprob: float, other_word: int) -> bool:
    return logprob < other_logprob or (logprob == other_logprob and word > other_word)


@inline
def _replace_worst(words: Ids, logprobs: Floats, word: int, logprob: float) -> None:
    place = 0
    while 2 * place + 1 < len(words):
        child = 2 * place + 1
        other = min(child + 1, len(words) - 1)
        if _worse(logprobs[other], words[other], logprobs[child], words[child]):
            child = other
        if not _worse(logprobs[child], words[child], logprob, word):
            break
        words[place], logprobs[place] = words[child], logprobs[child]
        place = child
    words[place], logprobs[place] = word, logprob
