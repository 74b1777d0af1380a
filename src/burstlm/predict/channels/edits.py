"""How words get misspelled: the cost of an edit is -log10 of its probability, given a mistake.

Besides Damerau's four slips there are edits of several letters (Brill and Moore 2000), between
spellings of one sound in English. The cheapest series of edits stands for their sum.
"""

from functools import cache
from itertools import permutations
from typing import NamedTuple

import numpy as np

from burstlm.base.arrays import Array, Floats
from burstlm.base.kernel import inline, kernel
from burstlm.base.ranking import offer
from burstlm.base.table import Address, ArrayTable, table_array
from burstlm.decode.decoder import Beam
from burstlm.predict.channels.english import KEYBOARD, SOUNDS, VOWELS
from burstlm.predict.channels.letter_tree import BEST_PRIORS, DEPTHS, LETTERS, LINKS, LetterTree
from burstlm.predict.folding import codes_of, decomposed, key_of
from burstlm.predict.index import WORD_END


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


_ASCII, _LONGEST_SOUND = 128, 5
_OTHER = _ASCII - 1  # Stands for every letter outside ASCII.
_E = ord("e")


_COSTS = Costs()
_MISSING, _EXTRA, _WRONG, _SOUNDS = range(4)
_SLACK = 0.5  # Halfway through a swap, or an edit of several letters, the cost looks too high.


def near_words(
    tree: LetterTree, word: str, limit: float, beam: Beam, costs: Costs = _COSTS
) -> dict[str, float]:
    """The likeliest words that could be typed as this lowered one within a cost, and the costs."""
    typed = codes_of(key_of(decomposed(word)))
    found = _search(tree.address, _tables(costs).address, costs, typed, limit, *beam)
    return {tree.words[number]: cost for number, cost in found}


@cache
def _tables(costs: Costs) -> ArrayTable:
    """A rule for a sound has what is typed and what is meant, backwards and padded with zeros."""
    missing, extra = np.full(_ASCII, costs.missing), np.full(_ASCII, costs.extra)
    wrong, vowels = np.full((_ASCII, _ASCII), costs.wrong), codes_of(VOWELS)
    places = {key: (y, x + y / 2) for y, row in enumerate(KEYBOARD) for x, key in enumerate(row)}
    for one, other in permutations(places, 2):
        if np.abs(np.subtract(places[one], places[other])).max() <= 1:
            wrong[ord(one), ord(other)] = costs.wrong_neighbour
    missing[vowels], extra[vowels] = costs.missing_vowel, costs.extra_vowel
    wrong[np.ix_(vowels, vowels)] = costs.wrong_vowel
    pairs = {pair for sound in SOUNDS for pair in permutations(sound, 2)}
    sounds = [
        [codes_of(side[::-1].ljust(_LONGEST_SOUND + 1, "\0")) for side in pair]
        for pair in sorted(pairs)
    ]
    return ArrayTable([missing, extra, wrong, np.array(sounds)])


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
def _extra_costs(typed: Array, costs: Costs, tables: Address) -> Floats:
    """For each typed letter, the cost if it should not be there."""
    extras, by_letter = np.empty(len(typed)), table_array(tables, _EXTRA, np.float64)
    for place, letter in enumerate(typed):
        extras[place] = by_letter[min(letter, _OTHER)] + costs.at_first_letter * (place == 0)
        if place and typed[place - 1] == letter:
            extras[place] = costs.extra_double
        elif place == len(typed) - 1 and letter == _E:
            extras[place] = costs.extra_last_e
    return extras


@inline
def _fitting_rules(typed: Array, sounds: Array) -> tuple[Array, Array]:
    """Rows of (rule, end in `typed`, length there, next row), and each chain's first row.

    They are chained by the last letter of what they stand for.
    """
    fits, chains = np.empty((len(typed) * len(sounds), 4), np.int64), np.full(_ASCII, -1)
    count = 0
    for stop in range(1, len(typed) + 1):
        for rule in range(len(sounds)):
            if sounds[rule, 0, 0] == typed[stop - 1]:
                length, last = _ending(typed, stop, sounds[rule, 0]), sounds[rule, 1, 0]
                if length:
                    fits[count, 0], fits[count, 1], fits[count, 2] = rule, stop, length
                    fits[count, 3], chains[last] = chains[last], count
                    count += 1
    return fits, chains


@kernel
def _search(
    tree: Address,
    tables: Address,
    costs: Costs,
    typed: Array,
    limit: float,
    most: int,
    margin: float,
) -> list[tuple[int, float]]:
    """Branch and bound on prior - cost. `rows[i, j]` is the cost of typing i letters as j."""
    letters, depths = table_array(tree, LETTERS, np.int32), table_array(tree, DEPTHS, np.int32)
    links, priors = table_array(tree, LINKS, np.int32), table_array(tree, BEST_PRIORS, np.float32)
    missing = table_array(tables, _MISSING, np.float64)
    wrong = table_array(tables, _WRONG, np.float64).reshape(_ASCII, _ASCII)
    sounds = table_array(tables, _SOUNDS, np.int32).reshape(-1, 2, _LONGEST_SOUND + 1)
    size, deepest = len(typed), len(typed) + 6
    extras, (fits, chains) = _extra_costs(typed, costs, tables), _fitting_rules(typed, sounds)
    rows, leasts = np.zeros((deepest + 1, size + 1)), np.zeros(deepest + 1)
    meant, is_typed = np.empty(deepest, np.int32), np.zeros(_ASCII, np.bool_)
    for place in range(size):
        rows[0, place + 1] = rows[0, place] + extras[place]
        is_typed[min(typed[place], _OTHER)] = True
    cheapest_wrong = min(costs.wrong, costs.wrong_vowel, costs.wrong_neighbour)
    best, best_scores = np.empty(most, np.int32), np.full(most, -np.inf)

    # The likeliest words start with the typed letter. Found first, they rule out the most.
    start = 0
    while size and start < len(letters) and letters[start] < typed[0]:
        start = start + 1 if letters[start] == WORD_END else links[start]
    for node, stop in ((start, len(letters)), (0, start)):
        while node < stop:
            letter, depth = letters[node], depths[node]
            affordable = priors[node] - max(best_scores[-1], best_scores[0] - margin)
            if letter == WORD_END:
                if rows[depth, size] <= limit and rows[depth, size] < affordable:
                    offer(best, best_scores, node, priors[node] - rows[depth, size])
                node += 1
                continue
            meant[depth], plain, row = letter, min(letter, _OTHER), depth + 1
            first, bound = costs.at_first_letter * (depth == 0), min(limit, affordable + _SLACK)
            doubled = depth > 0 and meant[depth - 1] == letter
            dropped = costs.missing_double if doubled else missing[plain] + first
            must_be_edited = not is_typed[plain] and chains[plain] < 0 and letter != _E
            if must_be_edited and leasts[depth] + min(dropped, cheapest_wrong) > bound:
                node = links[node]
                continue
            for column in range(size + 1):
                rows[row, column] = rows[depth, column] + dropped
            if letter == _E:
                rows[row, size] = rows[depth, size] + min(dropped, costs.missing_last_e)
            fit = chains[plain]
            while fit >= 0:
                length, column = _ending(meant, row, sounds[fits[fit, 0], 1]), fits[fit, 1]
                if length:
                    cost = rows[row - length, column - fits[fit, 2]] + costs.same_sound
                    rows[row, column] = min(rows[row, column], cost)
                fit = fits[fit, 3]
            least = left = rows[row, 0]
            for column in range(size):
                hit = typed[column]
                cost = 0.0 if hit == letter else wrong[plain, min(hit, _OTHER)] + first
                cost = min(rows[depth, column] + cost, rows[row, column + 1])
                if depth and column and typed[column - 1] == letter and hit == meant[depth - 1]:
                    cost = min(cost, rows[depth - 1, column - 1] + costs.swapped)
                rows[row, column + 1] = left = min(cost, left + extras[column])
                least = min(least, left)
            leasts[row] = least
            node = node + 1 if least <= bound and row < deepest else links[node]
    return [
        (links[best[place]], priors[best[place]] - best_scores[place])
        for place in range(most)
        if best_scores[place] > best_scores[0] - margin
    ]
