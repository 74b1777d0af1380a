"""Scoring one word at a time: a state and a word in, a score and a state out."""

import weakref
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np

from burstlm.base.arrays import Indexes
from burstlm.base.kernel import inline
from burstlm.base.machine import stack_array
from burstlm.base.table import Address
from burstlm.compat import builtin as python
from burstlm.compat.builtin import TYPE_CELL, address_of, array_at
from burstlm.ngram.arpa.numbers import LOG_ZERO
from burstlm.ngram.lookup import find_child
from burstlm.ngram.nodes import backoff_of, children_of, logprob_of, order_of
from burstlm.ngram.trie import MAX_ORDER, Trie
from burstlm.text.markers import END, UNKNOWN
from burstlm.text.spaced import widened
from burstlm.text.vocabulary import Vocabulary, find_word

_TRIE, _VOCABULARY, _FULL, _STATE, _STR, _BYTES, _BY_KEYWORD, _REFUSE, _SIZES = range(9)


class State(bytearray):
    """A context, cut to the words that can still affect a score. A new one is empty.

    Its bytes are an int64 for each level: the node that ends the context there, or -1.
    """

    __slots__ = ()

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(bytes(self))

    def __bool__(self) -> bool:
        return True

    def __repr__(self) -> str:
        return f"<State of {len(self) // 8} words>"

    __str__ = __repr__


def stepper(trie: Trie, vocabulary: Vocabulary, full: bool) -> Callable[..., Any]:
    """A function of (in_state, word, out_state), which may be the same state.

    It returns the log10 probability or, if `full`, that, the n-gram's length and whether the word
    is unknown. Zero is -99, as KenLM reads it from ARPA.
    """

    def by_keyword(in_state: State, word: str, out_state: State) -> Any:
        return itself()(in_state, word, out_state)  # type: ignore[misc]

    objects = (State, str, bytes, by_keyword, _refuse)
    settings = [trie.address, vocabulary.address, full, *map(id, objects), *trie.sizes]
    step = python.builtin(_step, settings, (trie, vocabulary, objects))
    itself = weakref.ref(step)  # A cycle would keep the model's file open after its last use.
    return step


def _refuse(in_state: Any, word: Any, out_state: Any) -> NoReturn:
    found = [type(argument) for argument in (in_state, word, out_state)]
    if all(map(issubclass, found, (State, str | bytes, State))):
        raise ValueError("This state was not written by this model. Start from a new State().")
    names = ", ".join(f"{kind.__module__}.{kind.__name__}" for kind in found)
    raise TypeError(f"Expected a State of burstlm's, a word and another such State, not: {names}.")


def _step(bound: int, arguments: int, count: int, keyword_names: int) -> int:
    settings = array_at(python.bytes_data(bound), _SIZES + MAX_ORDER, np.int64)
    if keyword_names or count != 3:
        return python.call(settings[_BY_KEYWORD], arguments, count, keyword_names)
    given = array_at(arguments, 3, np.int64)
    in_state, word, out_state = given[0], given[1], given[2]
    size = stack_array(1, np.int64)
    if _is_a(word, settings[_STR]):
        data = python.str_data(word, address_of(size))
        if not data:
            return 0
    elif _is_a(word, settings[_BYTES]):
        data, size[0] = python.bytes_data(word), python.bytes_size(word)
    else:
        return python.call(settings[_REFUSE], arguments, count, 0)
    if not (_is_a(in_state, settings[_STATE]) and _is_a(out_state, settings[_STATE])):
        return python.call(settings[_REFUSE], arguments, count, 0)

    trie = settings[_TRIE]
    depth = python.bytearray_size(in_state) >> 3
    contexts = array_at(python.bytearray_data(in_state), depth, np.int64)
    for level in range(depth):
        if depth >= order_of(trie) or contexts[level] >= settings[_SIZES + level]:
            return python.call(settings[_REFUSE], arguments, count, 0)

    nodes = stack_array(MAX_ORDER, np.int64)
    spelling = array_at(data, size[0], np.uint8)
    found = find_word(settings[_VOCABULARY], spelling, widened(0), size[0]) if size[0] else -1
    nodes[0] = UNKNOWN if found < 0 else found
    score, length, kept = _advance(trie, contexts, nodes)
    if python.resize_bytearray(out_state, 8 * kept):
        return 0
    written = array_at(python.bytearray_data(out_state), kept, np.int64)
    for level in range(kept):
        written[level] = nodes[level]

    if not settings[_FULL]:
        return python.new_float(score)
    result = python.new_tuple(3)
    if result:
        python.set_tuple_item(result, 0, python.new_float(score))
        python.set_tuple_item(result, 1, python.new_int(length))
        python.set_tuple_item(result, 2, python.new_bool(nodes[0] == UNKNOWN))
    return result


@inline
def _is_a(instance: int, kind: int) -> bool:
    own = array_at(instance, TYPE_CELL + 1, np.int64)[TYPE_CELL]
    return own == kind or python.is_subtype(own, kind) != 0


@inline
def _advance(trie: Address, contexts: Indexes, nodes: Indexes) -> tuple[float, int, int]:
    """From a word in `nodes[0]`: its score, its n-gram's length, and how many nodes to keep."""
    for level in range(len(contexts)):
        nodes[level + 1] = find_child(trie, level, contexts[level], nodes[0])
    score, longest = np.float32(0), len(contexts)
    while nodes[longest] < 0:
        longest -= 1
        if contexts[longest] >= 0:
            score += _finite(backoff_of(trie, longest, contexts[longest]))
    logprob = logprob_of(trie, longest, nodes[longest])
    kept = min(longest + 1, order_of(trie) - 1)
    while kept and not _affects_scores(trie, kept - 1, nodes[kept - 1]):
        kept -= 1
    if nodes[0] == END and longest == 0 and logprob == -np.inf:  # The model does not list it.
        return 0.0, 0, kept
    return float(score + _finite(logprob)), longest + 1, kept


@inline
def _affects_scores(trie: Address, level: int, node: int) -> bool:
    if node < 0:
        return False
    return backoff_of(trie, level, node) != 0 or children_of(trie, level, node)[1] > 0


@inline
def _finite(logarithm: float) -> np.float32:
    return np.float32(LOG_ZERO if logarithm == -np.inf else logarithm)
