"""Variant forms, which adapt together: "hostage" in the history foretells "hostages"."""

from collections.abc import Callable, Sequence
from itertools import product

import numpy as np

from burstlm.base.arrays import Array, Indexes
from burstlm.base.errors import BurstlmError
from burstlm.burstiness import formulas
from burstlm.burstiness.table import Table
from burstlm.burstiness.units import Units
from burstlm.text.markers import FIRST_WORD
from burstlm.text.vocabulary import Vocabulary

ANY_FORM = "(any)"


def stemmer(language: str) -> Callable[[str], str]:
    """A word's Snowball stem, whatever its case."""
    import snowballstemmer

    if language.lower() not in snowballstemmer.algorithms():
        known = ", ".join(sorted(snowballstemmer.algorithms()))
        raise BurstlmError(f"There is no stemmer for {language!r}. Use one of: {known}.")
    stem = snowballstemmer.stemmer(language.lower()).stemWord
    return lambda word: stem(word.lower())


def forms_of(word: str, vocabulary: Vocabulary, language: str) -> list[str]:
    """`word`, and the other words with its stem and its first letter."""
    stem = stemmer(language)
    wanted, initial = stem(word), word[:1]
    ids = sorted(
        {*vocabulary.with_prefix(initial.lower()), *vocabulary.with_prefix(initial.upper())}
    )
    others = (vocabulary.words[word_id] for word_id in ids)
    return [word, *(other for other in others if other != word and stem(other) == wanted)]


def commonest_forms(vocabulary: Vocabulary, counts: Indexes, language: str) -> Indexes:
    """For each id, that of the most frequent word with the same stem."""
    stem = stemmer(language)
    leaders: dict[str, int] = {}
    result = np.arange(len(vocabulary), dtype=np.int32)
    for word_id in (FIRST_WORD + np.argsort(-counts[FIRST_WORD:], kind="stable")).tolist():
        result[word_id] = leaders.setdefault(stem(vocabulary.words[word_id]), word_id)
    return result


def cross_adaptation(units: Units, history: float, terms: Indexes, names: Sequence[str]) -> Table:
    """Method 1 with one form in the history and another in the test, and for all forms as one.

    `alone` is the chance of the test's form where the history has only the other. Forms adapt
    together if it is well above `prior`.
    """
    cuts = units.cuts(history)
    held = np.zeros((len(terms) + 1, 2, len(units)), np.bool_)
    for form, term in enumerate(terms):
        places, owners = units.places(term)
        held[form, (places >= cuts[owners]).astype(np.int64), owners] = True
    held[-1] = held.any(axis=0)
    pairs = [*product(range(len(terms)), repeat=2), (-1, -1)]
    a, b, c, d, alone_in_test, alone = np.array(
        [_cells(held[given, 0], held[wanted, 0], held[wanted, 1]) for given, wanted in pairs]
    ).T
    labels = [*names, ANY_FORM]
    return Table.of(
        history=[labels[given] for given, _ in pairs],
        test=[labels[wanted] for _, wanted in pairs],
        **formulas.contingency(a, b, c, d),
        alone=formulas.ratio(alone_in_test, alone),
    )


def _cells(given: Array, wanted_before: Array, wanted: Array) -> list[int]:
    alone = given & ~wanted_before
    sets = [
        given & wanted,
        given & ~wanted,
        ~given & wanted,
        ~given & ~wanted,
        alone & wanted,
        alone,
    ]
    return [int(np.count_nonzero(documents)) for documents in sets]
