"""An index's keys as a tree of letters, laid out in the order in which a search visits them."""

import numpy as np

from burstlm.base.arrays import Array, Floats
from burstlm.base.kernel import kernel
from burstlm.base.table import Address, ArrayTable, table_array
from burstlm.predict.index import KEYS, ORDER, WORD_END, WordIndex, key_code

LETTERS, DEPTHS, LINKS, BEST_PRIORS = range(4)
"""By node. A letter links to the first node past its branch, and a WORD_END to its word."""


class LetterTree:
    """Of the words that the index has now, with log10 weights. Threads can share it."""

    def __init__(self, index: WordIndex, priors: Floats | None = None) -> None:
        self.words, self.size = index.words, len(index)
        weights = np.zeros(self.size, np.float32) if priors is None else priors.astype(np.float32)
        room = _key_letters(index.address)
        nodes, best = np.empty((3, room), np.int32), np.empty(room, np.float32)
        count = _grow(index.address, weights, nodes, best)
        self._table = ArrayTable([*nodes[:, :count].copy(), best[:count].copy()])
        self.address = self._table.address


@kernel
def _key_letters(index: Address) -> int:
    return len(table_array(index, KEYS, np.int32))


@kernel
def _grow(index: Address, priors: Floats, nodes: Array, best: Floats) -> int:
    order = table_array(index, ORDER, np.int32)
    branch = np.empty(len(best), np.int32)  # The nodes of the last key's letters.
    count = length = np.int64(0).item()
    for place in range(len(order)):
        shared = np.int64(0).item()
        while shared < length and nodes[LETTERS, branch[shared]] == key_code(index, place, shared):
            shared += 1
        length = shared
        while key_code(index, place, length) != WORD_END:
            nodes[LETTERS, count], nodes[DEPTHS, count] = key_code(index, place, length), length
            branch[length], best[count] = count, -np.inf
            count, length = count + 1, length + 1
        nodes[LETTERS, count], nodes[DEPTHS, count] = WORD_END, length
        nodes[LINKS, count], best[count] = order[place], priors[order[place]]
        count += 1
        for node in branch[:length]:
            nodes[LINKS, node], best[node] = count, max(best[node], best[count - 1])
    return count
