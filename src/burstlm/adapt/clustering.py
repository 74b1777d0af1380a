"""Word classes by the exchange algorithm of Kneser and Ney (1993).

Each word in turn moves to the class that most raises the likelihood of a class bigram model,
sum f(N(c, d)) - 2 sum f(N(c)), where f(x) = x log x. Adding n to a count N raises f by very nearly
n (1 + log(N + 0.4 n)), which needs one logarithm and loses no precision.
"""

from typing import NamedTuple

import numpy as np

from burstlm.adapt.arithmetic import fill, log2, multiply_add, single
from burstlm.adapt.layout import Clustering
from burstlm.base.arrays import Array, Floats, Ids, Indexes
from burstlm.base.kernel import inline, kernel
from burstlm.text.markers import FIRST_WORD

_MIDPOINT = single(0.4)
_FIRST_PASSES, _LATER_PASSES = 6, 2


class Pairs(NamedTuple):
    """Row 2w lists the words that come before w, and row 2w + 1 those that come after."""

    starts: Indexes
    others: Ids
    counts: Floats


def count_pairs(tokens: Ids, vocabulary_size: int, distance: int) -> Pairs:
    first, second = tokens[:-distance].astype(np.int64), tokens[distance:].astype(np.int64)
    keys, counts = np.unique((first << 32 | second)[first != second], return_counts=True)
    first, second = keys >> 32, keys & 0xFFFFFFFF
    rows = np.concatenate([2 * second, 2 * first + 1])
    order = np.sort(rows << 32 | np.arange(len(rows))) & 0xFFFFFFFF
    return Pairs(
        np.searchsorted(rows[order], np.arange(2 * vocabulary_size + 1)),
        np.concatenate([first, second])[order].astype(np.int32),
        np.tile(counts, 2)[order].astype(np.float32),
    )


def cluster(
    pairs: Pairs, counts: Indexes, settings: Clustering, seed: int, start: Array | None = None
) -> Array:
    """Each word's class. Markers keep their own, and words that never occur share UNKNOWN's.

    `start` is an earlier result on similar text, whose classes then keep their meaning.
    """
    words = FIRST_WORD + np.argsort(-counts[FIRST_WORD:], kind="stable")
    words, absent = np.split(words, [np.count_nonzero(counts[FIRST_WORD:])])
    size = FIRST_WORD + settings.classes
    classes = np.random.default_rng(seed).integers(FIRST_WORD, size, len(counts), np.int32)
    classes[:FIRST_WORD] = range(FIRST_WORD)
    classes[words[: settings.classes]] = FIRST_WORD + np.arange(len(words[: settings.classes]))
    if start is not None:
        classes = np.where(start >= FIRST_WORD, start, classes).astype(np.int32)
    classes[absent] = FIRST_WORD - 1

    rows = np.repeat(np.arange(len(pairs.starts) - 1), np.diff(pairs.starts))
    cells = ((rows & 1) * size + classes[pairs.others]) * size + classes[rows >> 1]
    joint = np.bincount(cells, pairs.counts, 2 * size * size).astype(np.float32)
    totals = np.bincount(classes, counts, size).astype(np.float32)
    sides = np.array([settings.before, settings.after], np.float32)
    scratch = np.zeros((3, size), np.float32), np.zeros((2, size), np.int32)
    for _ in range(_FIRST_PASSES if start is None else _LATER_PASSES):
        _exchange(
            *pairs, words, counts, sides, classes, joint.reshape(2, size, size), totals, *scratch
        )
    return classes.astype(np.uint16)


@inline
def _add_gains(gains: Floats, factor: float, added: float, present: Floats) -> None:
    for target in range(len(gains)):
        gain = log2(present[target] + _MIDPOINT * added)
        gains[target] = multiply_add(factor * added, gain, gains[target])


@inline
def _move(
    joint: Floats, beside: Floats, met: Ids, sizes: tuple[int, int], target: int, sign: int
) -> None:
    for side in range(2):
        for other in met[side, : sizes[side]]:
            joint[side, other, target] += sign * beside[side, other]
            joint[1 - side, target, other] += sign * beside[side, other]


@kernel
def _exchange(
    starts: Indexes,
    others: Ids,
    pair_counts: Floats,
    words: Indexes,
    counts: Indexes,
    sides: Floats,
    classes: Ids,
    joint: Floats,
    totals: Floats,
    beside: Floats,
    met: Ids,
) -> None:
    """One pass. `joint[side, d, c]` counts class d on that side of class c."""
    gains = beside[2]
    for word in words:
        sizes = (0, 0)
        for side in range(2):
            size = 0
            for pair in range(starts[2 * word + side], starts[2 * word + side + 1]):
                other = classes[others[pair]]
                if beside[side, other] == 0:
                    met[side, size] = other
                    size += 1
                beside[side, other] += pair_counts[pair]
            sizes = (sizes[1], size)
        best = classes[word]
        _move(joint, beside, met, sizes, best, -1)
        totals[best] -= counts[word]
        fill(gains, 0)
        for side in range(2):
            if sides[side] > 0:
                total = 0.0
                for other in met[side, : sizes[side]]:
                    _add_gains(gains, sides[side], beside[side, other], joint[side, other])
                    total += beside[side, other]
                _add_gains(gains, -sides[side], single(total), totals)
        for target in range(FIRST_WORD, len(gains)):
            if gains[target] > gains[best]:
                best = target
        classes[word] = best
        _move(joint, beside, met, sizes, best, 1)
        totals[best] += counts[word]
        for side in range(2):
            for other in met[side, : sizes[side]]:
                beside[side, other] = 0
