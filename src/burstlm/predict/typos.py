"""The words that are one slip away from what was typed.

A slip is a wrong, missing or extra letter, or two letters swapped (Damerau 1964). Only edits that
lead somewhere in the sorted keys are followed.
"""

import numpy as np

from burstlm.base.arrays import Array, Floats, Ids
from burstlm.base.kernel import kernel
from burstlm.base.ranking import offer
from burstlm.base.table import Address, table_array
from burstlm.predict.index import ORDER, WORD_END, first_from, key_code, narrowed

# Relative weights. There is one way to swap two letters or drop one, and many to add or miss one.
_SWAPPED, _DROPPED, _WRONG, _EXTRA = 1.0, 0.5, 0.1, 0.1
_AT_FIRST_LETTER = 0.3


@kernel
def offer_near_matches(
    index: Address, first_slot: int, scores: Floats, key: Array, best: Ids, best_scores: Floats
) -> None:
    """As `offer_matches`, within one slip. A key that ends in WORD_END matches whole words."""
    low, high = np.int64(0).item(), len(table_array(index, ORDER, np.int32))
    letters = len(key) - (key[-1] == WORD_END)
    ranking = (index, first_slot, scores, best, best_scores)
    for depth in range(len(key)):
        weight = 1.0 if depth else _AT_FIRST_LETTER
        here, rest = key[depth : depth + 1], key[depth + 1 :]
        if depth < letters:
            _offer_range(ranking, narrowed(index, low, high, depth, rest), weight * _EXTRA)
        if depth + 1 < letters:
            start, stop = narrowed(index, low, high, depth, rest[:1])
            start, stop = narrowed(index, start, stop, depth + 1, here)
            found = narrowed(index, start, stop, depth + 2, rest[1:])
            _offer_range(ranking, found, weight * _SWAPPED)
        start = first_from(index, low, high, depth, np.int64(WORD_END + 1).item())
        while start < high:
            stop = first_from(index, start, high, depth, key_code(index, start, depth) + 1)
            found = narrowed(index, start, stop, depth + 1, key[depth:])
            _offer_range(ranking, found, weight * _DROPPED)
            if depth < letters:
                _offer_range(
                    ranking, narrowed(index, start, stop, depth + 1, rest), weight * _WRONG
                )
            start = stop
        low, high = narrowed(index, low, high, depth, here)


@kernel
def _offer_range(
    ranking: tuple[Address, int, Floats, Ids, Floats], places: tuple[int, int], weight: float
) -> None:
    index, first_slot, scores, best, best_scores = ranking
    for number in table_array(index, ORDER, np.int32)[places[0] : places[1]]:
        slot = first_slot + number
        score = np.float32(scores[slot] * weight)
        if score > best_scores[-1]:
            # Another slip may have led to this word already. The likelier one counts.
            place = 0
            while place + 1 < len(best) and best[place] != slot:
                place += 1
            if score > best_scores[place]:
                offer(best[: place + 1], best_scores[: place + 1], slot, score)
