"""How words get misspelled: the cost of an edit is -log10 of its probability, given a mistake.

Besides Damerau's four slips there are edits of several letters (Brill and Moore 2000), between
spellings of one sound in English. The cheapest series of edits stands for their sum.
"""

from functools import cache
from itertools import permutations
from typing import NamedTuple

import numpy as np

from burstlm.base.arrays import Array, Floats, Ids
from burstlm.base.kernel import inline, kernel
from burstlm.base.table import Address, table_array
from burstlm.predict.folding import codes_of, decomposed, key_of
from burstlm.predict.index import ORDER, WORD_END, WordIndex, first_from, key_code


class Costs(NamedTuple):
    missing: float = 1.7
    missing_vowel: float = 1.4
    missing_double: float = 0.8
    missing_last_e: float = 1.0
    extra: float = 2.7
    extra_vowel: float = 2.3
    extra_double: float = 1.4
    extra_last_e: float = 1.4
    wrong: float = 3.0
    wrong_vowel: float = 2.1
    wrong_neighbour: float = 2.4
    same_sound: float = 1.5
    swapped: float = 1.5
    at_first_letter: float = 0.6


_SOUNDS = """
f ph gh ff, k c ck ch, s c z sc, j g dg, n kn gn, r wr, w wh, m mb, sh ti ci ch, ch tch, x ks cks,
ee ea ie ei e, y ey ie ee i, ai ay a ei eigh, i igh, ite ight, o oa ow oe, oo u ew ue ou, ow ou,
er ur ir or ar, er re a, or aw au ore oor our, ort ought aught, oi oy, ed d t, le el al l, th f,
ere eir ear air are eyre, b d, m n, qu kw, ce se s, o u, o a
"""
# Whole words that English writers mix up, however many edits apart they are.
_CONFUSED = """
to too two, no know, one won, there their they're, your you're, its it's, of off, then than,
were where we're wear, here hear, for four, by buy, new knew, whole hole, our are hour, sure shore,
whose who's, accept except, affect effect, lose loose, passed past, right write, through threw,
weather whether, which witch, would wood, ate eight, quite quiet, peace piece, allowed aloud,
his he's, break brake, see sea, son sun, been bean, week weak, meet meat, road rode, heard herd
"""
CONFUSED = {word: group.split() for group in _CONFUSED.split(",") for word in group.split()}
_KEYBOARD = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_VOWELS = "aeiouy"
_ASCII, _LONGEST_SOUND, _MOST_FOUND = 128, 5, 4096
_OTHER = _ASCII - 1  # Stands for every letter outside ASCII.
_E = ord("e")


class _Tables(NamedTuple):
    missing: Floats
    extra: Floats
    wrong: Floats
    sounds: Array
    """For each rule, what is typed and what is meant, backwards and padded with zeros."""


def near_words(index: WordIndex, word: str, limit: float, costs: Costs) -> tuple[Ids, Floats]:
    """The words that could be typed as this lowered one at a cost within the limit."""
    numbers, found = np.empty(_MOST_FOUND, np.int32), np.empty(_MOST_FOUND)
    typed = codes_of(key_of(decomposed(word)))
    count = _search(index.address, typed, limit, costs, _tables(costs), numbers, found)
    return numbers[:count], found[:count]


@cache
def _tables(costs: Costs) -> _Tables:
    missing, extra = np.full(_ASCII, costs.missing), np.full(_ASCII, costs.extra)
    wrong, vowels = np.full((_ASCII, _ASCII), costs.wrong), codes_of(_VOWELS)
    places = {key: (y, x + y / 2) for y, row in enumerate(_KEYBOARD) for x, key in enumerate(row)}
    for one, other in permutations(places, 2):
        if np.abs(np.subtract(places[one], places[other])).max() <= 1:
            wrong[ord(one), ord(other)] = costs.wrong_neighbour
    missing[vowels], extra[vowels] = costs.missing_vowel, costs.extra_vowel
    wrong[np.ix_(vowels, vowels)] = costs.wrong_vowel
    pairs = {pair for sound in _SOUNDS.split(",") for pair in permutations(sound.split(), 2)}
    sounds = [
        [codes_of(side[::-1].ljust(_LONGEST_SOUND + 1, "\0")) for side in pair]
        for pair in sorted(pairs)
    ]
    return _Tables(missing, extra, wrong, np.array(sounds))


@inline
def _ending(letters: Array, stop: int, backwards: Array) -> int:
    """The length of one side of a rule if `letters[:stop]` ends with it, or else zero."""
    size = 0
    while backwards[size]:
        if size == stop or letters[stop - 1 - size] != backwards[size]:
            return 0
        size += 1
    return size


@inline
def _extra_cost(typed: Array, place: int, costs: Costs, tables: _Tables) -> float:
    if place and typed[place - 1] == typed[place]:
        return costs.extra_double
    if place == len(typed) - 1 and typed[place] == _E:
        return costs.extra_last_e
    return tables.extra[min(typed[place], _OTHER)] + costs.at_first_letter * (place == 0)


@kernel
def _search(
    index: Address,
    typed: Array,
    limit: float,
    costs: Costs,
    tables: _Tables,
    numbers: Ids,
    found: Floats,
) -> int:
    """Walk the sorted keys as a tree. `rows[i, j]` is the cost of typing i letters as j."""
    size, order = len(typed), table_array(index, ORDER, np.int32)
    deepest, sounds, missing, wrong = size + 6, tables.sounds, tables.missing, tables.wrong
    rows, extras = np.zeros((deepest + 1, size + 1)), np.empty(size)
    # The rules that fit what was typed, chained by the last letter of what they stand for.
    uses, latest = np.empty((size * len(sounds), 4), np.int64), np.full(_ASCII, -1)
    used = 0
    for place in range(size):
        extras[place] = _extra_cost(typed, place, costs, tables)
        rows[0, place + 1] = rows[0, place] + extras[place]
        for rule in range(len(sounds)):
            if sounds[rule, 0, 0] == typed[place]:
                length, last = _ending(typed, place + 1, sounds[rule, 0]), sounds[rule, 1, 0]
                if length:
                    uses[used, 0], uses[used, 1], uses[used, 2] = rule, place + 1, length
                    uses[used, 3], latest[last] = latest[last], used
                    used += 1

    meant, stops = np.empty(deepest, np.int32), np.empty(deepest + 1, np.int64)
    depth = place = count = np.int64(0).item()
    stops[0] = len(order)
    while depth >= 0 and count < len(numbers):
        if place == stops[depth]:
            depth -= 1
            continue
        letter = key_code(index, place, depth)
        if letter == WORD_END:
            numbers[count], found[count] = order[place], rows[depth, size]
            count += rows[depth, size] <= limit
            place += 1
            continue
        stop = first_from(index, place, stops[depth], depth, letter + 1)
        meant[depth], plain, row = letter, min(letter, _OTHER), depth + 1
        first = costs.at_first_letter * (depth == 0)
        doubled = depth > 0 and meant[depth - 1] == letter
        dropped = costs.missing_double if doubled else missing[plain] + first
        for column in range(size + 1):
            rows[row, column] = rows[depth, column] + dropped
        if letter == _E:
            rows[row, size] = rows[depth, size] + min(dropped, costs.missing_last_e)
        use = latest[plain]
        while use >= 0:
            length, column = _ending(meant, row, sounds[uses[use, 0], 1]), uses[use, 1]
            if length:
                cost = rows[row - length, column - uses[use, 2]] + costs.same_sound
                rows[row, column] = min(rows[row, column], cost)
            use = uses[use, 3]
        least = rows[row, 0]
        for column in range(size):
            hit = typed[column]
            cost = 0.0 if hit == letter else wrong[plain, min(hit, _OTHER)] + first
            cost = min(rows[depth, column] + cost, rows[row, column] + extras[column])
            if depth and column and typed[column - 1] == letter and hit == meant[depth - 1]:
                cost = min(cost, rows[depth - 1, column - 1] + costs.swapped)
            rows[row, column + 1] = min(rows[row, column + 1], cost)
            least = min(least, rows[row, column + 1])
        if least <= limit and row < deepest:
            depth, stops[row] = row, stop
        else:
            place = stop
    return count
