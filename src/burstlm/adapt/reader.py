"""Reading one document, a token at a time."""

import copy
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from burstlm.adapt.adapter import SOURCES, Adapter
from burstlm.adapt.boost import boost_all
from burstlm.adapt.mixture import REACH, describe, move_on, probe, weigh
from burstlm.adapt.orders import own_shares
from burstlm.adapt.workspace import Workspace, new_workspace
from burstlm.base.arrays import Floats, Ids
from burstlm.base.kernel import kernel
from burstlm.ngram.trie import Trie
from burstlm.text.markers import BEGIN, UNKNOWN

KEPT = REACH + 256  # The margin keeps backspaces cheap just after a restart.
STRETCH = 8192
"""So many tokens can follow those that a restart keeps, before the next restart."""


class Explanation(NamedTuple):
    """probability = (ngram + history + neighbours + classes) * boost."""

    probability: float
    ngram: float
    history: float
    neighbours: float
    classes: float
    boost: float


class AdaptiveModel:
    """A trie with its adaptive parts. Threads can share it, each with a reader of its own."""

    def __init__(self, trie: Trie, adapter: Adapter) -> None:
        self.trie, self.adapter = trie, adapter
        self.vocabulary_size = trie.sizes[0]
        self._shares = own_shares(trie)

    def with_adapter(self, adapter: Adapter) -> "AdaptiveModel":
        other = copy.copy(self)
        other.adapter = adapter
        return other

    def reader(self) -> "Reader":
        return Reader(self)

    def workspace(self, words: int) -> Workspace:
        """All that kernels need to read a text whose ids are below `words`."""
        return new_workspace(self.adapter, self._shares, KEPT + STRETCH, words)


class Reader:
    """One document so far, as token ids with END after each sentence. For one thread at a time.

    Answers depend on the last REACH tokens alone, and not on how they arrived. Changing the text
    is cheap: the work is done when an answer is asked for, and only as far as it is needed.

    A word that the vocabulary lacks can be UNKNOWN, or have an id of its own, counted up from the
    vocabulary's size. Once it has been read, such a new word is predicted like any other, and
    UNKNOWN stands for the words that are not in the recent text either.
    """

    def __init__(self, model: AdaptiveModel) -> None:
        self._model = model
        self._tokens = np.zeros(1024, np.int32)
        self._length = 0
        # The kernels hold `_tokens[_start:_held]`, which is up to date as far as `_agreed`.
        self._start = self._agreed = self._held = 0
        self._words = model.vocabulary_size
        self._allocate()

    def __len__(self) -> int:
        """The number of tokens read: a mark for `rewind`."""
        return self._length

    def push(self, token: int) -> None:
        self.extend([token])

    def extend(self, tokens: Sequence[int] | Ids) -> None:
        added = np.asarray(tokens, np.int32)
        length = self._length + len(added)
        if length > len(self._tokens):
            self._tokens = np.resize(self._tokens, 2 * length)
        self._tokens[self._length : length] = added
        least, greatest = _extremes(self._tokens[self._length : length])
        if least <= BEGIN:
            raise ValueError("BEGIN is implied, and ids are never negative")
        self._length, self._words = length, max(self._words, greatest + 1)

    def rewind(self, length: int) -> None:
        """Drop all but the first `length` tokens."""
        if not 0 <= length <= self._length:
            raise ValueError(f"cannot rewind {self._length} tokens to {length}")
        self._length, self._agreed = length, min(self._agreed, length)

    def read(self, tokens: Sequence[int] | Ids) -> None:
        """Make these the whole text. Work on the start that it shares with the last one is kept."""
        text = np.array(tokens, np.int32)
        self.rewind(_shared_length(text, self._tokens[: self._length]))
        self.extend(text[self._length :])

    def distribution(self, new_words: bool = True) -> Floats:
        """The next token's probabilities by id, as float32. They sum to one.

        The array covers the vocabulary and every greater id that this reader has been given. If
        `new_words` is false it covers the vocabulary alone, and UNKNOWN includes the new words.
        """
        total, new = self._boosted()
        size = self._words if new_words else self._model.vocabulary_size
        probabilities = self._spread.record.probabilities[:size] * np.float32(1 / total)
        if not new_words:
            probabilities[UNKNOWN] += new / total
        return probabilities

    def probability(self, token: int, boost: bool = True) -> float:
        """One entry of `distribution`. A new word that is not in the recent text gets UNKNOWN's.

        Without the boost the model is a little worse, still sums to one, and is several times
        cheaper, because no other word needs to be considered. That suits a beam search.
        """
        token = self._predictable(token)
        if not boost:
            return float(self._terms(token).sum())
        total, _ = self._boosted()
        return float(self._spread.record.probabilities[token] / total)

    def explain(self, token: int) -> Explanation:
        """Where `probability` comes from."""
        token, probability = self._predictable(token), self.probability(token)
        parts = np.bincount(self._model.adapter.sources, self._terms(token), len(SOURCES)).tolist()
        return Explanation._make([probability, *parts, probability / (sum(parts) or 1)])

    def _allocate(self) -> None:
        spare = self._words - self._model.vocabulary_size
        space = self._model.workspace(self._words + spare + 256)
        self._mixture, self._spread, self._booster = space
        self._start = self._agreed = 0
        self._held = -1
        self._sums: tuple[float, float] | None = None

    def _predictable(self, token: int) -> int:
        if token < 0:
            raise ValueError("ids are never negative")
        self._weigh()
        if token < self._model.vocabulary_size:
            return token
        seen = token < self._words and self._terms(token).any()
        return token if seen else UNKNOWN

    def _weigh(self) -> None:
        length = self._length
        if self._agreed == self._held == length:
            return
        if self._words > len(self._spread.record.probabilities):
            self._allocate()
        too_short = self._start and length - self._start < REACH
        if too_short or self._agreed < self._start or length - self._start > KEPT + STRETCH:
            self._start = self._agreed = max(length - KEPT, 0)
        address = self._mixture.address
        move_on(address, self._agreed - self._start, self._tokens[self._agreed : length])
        describe(address, length - self._start)
        weigh(address)
        self._agreed = self._held = length
        self._sums = None

    def _terms(self, token: int) -> Floats:
        probe(self._mixture.address, token)
        return self._mixture.record.weights * self._mixture.record.values

    def _boosted(self) -> tuple[float, float]:
        self._weigh()
        if self._sums is None:
            self._sums = boost_all(self._booster.address, self._length - self._start)
        return self._sums


@kernel
def _extremes(tokens: Ids) -> tuple[int, int]:
    least, greatest = UNKNOWN, UNKNOWN
    for token in tokens:
        least, greatest = min(least, token), max(greatest, token)
    return least, greatest


def _shared_length(left: Ids, right: Ids) -> int:
    length = min(len(left), len(right))
    differs = left[:length] != right[:length]
    return int(differs.argmax()) if differs.any() else length
