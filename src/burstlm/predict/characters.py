"""The next character's probabilities, for keyboards that scan or resize their keys."""

from collections import defaultdict

import numpy as np

from burstlm.base.arrays import Array, Floats, Indexes
from burstlm.base.kernel import kernel
from burstlm.base.table import Address, table_array
from burstlm.predict.folding import codes_of, lowered
from burstlm.predict.forecast import Forecast
from burstlm.predict.index import ORDER, WORD_END, Typed, key_range
from burstlm.predict.speller import Speller

_LEAST_UNKNOWN = 1e-3  # Any word at all must be possible to spell.
_SPACE_ODDS = 19  # After a comma or a stop.


def next_characters(
    forecast: Forecast, speller: Speller, prefix: str, closed: bool
) -> dict[str, float]:
    """Lowered, likeliest first. A space ends the word, or follows a `closed` text."""
    prefix, key = lowered(prefix), Typed.of(prefix).key
    unknown = max(forecast.unknown, _LEAST_UNKNOWN) * max(speller.probability(prefix), 1e-30)
    spelled = unknown * speller.distribution(prefix)
    masses = defaultdict(float, zip(speller.alphabet.tolist(), spelled.tolist(), strict=True))
    for index, first_slot in forecast.candidates.indexes():
        codes, sums = np.empty(len(index), np.int32), np.empty(len(index))
        scores = forecast.scores[first_slot:]
        runs = _sum_runs(index.address, *index.letters, scores, key, codes_of(prefix), codes, sums)
        for code, mass in zip(codes[:runs].tolist(), sums[:runs].tolist(), strict=True):
            masses[code] += mass
    if not prefix:
        del masses[WORD_END]
    if closed:
        masses[WORD_END] = _SPACE_ODDS * sum(masses.values())
    total = sum(masses.values())
    ranked = sorted(masses.items(), key=lambda pair: (-pair[1], pair[0]))
    return {chr(code) if code else " ": mass / total for code, mass in ranked}


@kernel
def _sum_runs(
    index: Address,
    letters: Array,
    starts: Indexes,
    scores: Floats,
    key: Array,
    prefix: Array,
    codes: Array,
    sums: Floats,
) -> int:
    """Sum the scores over each run of matching words that have the same next character."""
    low, high = key_range(index, key)
    runs = 0
    for number in table_array(index, ORDER, np.int32)[low:high]:
        start, size = starts[number], 0
        while size < len(prefix) and letters[start + size] == prefix[size]:
            size += 1
        if size == len(prefix) and scores[number]:
            if not runs or codes[runs - 1] != letters[start + size]:
                codes[runs], sums[runs] = letters[start + size], 0
                runs += 1
            sums[runs - 1] += scores[number]
    return runs
