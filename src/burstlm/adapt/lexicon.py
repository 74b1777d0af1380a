"""What the model knows of each word: its frequency, its burstiness and its classes."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from burstlm.adapt.layout import CONTEXT, LENGTH, SKIP, WORD
from burstlm.adapt.packing import Longs, Reals, ShortRows, opener
from burstlm.base.arrays import Array, Floats, Ids, Indexes, starts_of
from burstlm.base.kernel import inline
from burstlm.base.table import Address
from burstlm.text.markers import BEGIN, END, FIRST_WORD, UNKNOWN

_STEM_LETTERS = 5
_MOST_CLASSES = 1 << 16


class Lexicon(NamedTuple):
    frequency: Reals
    """Sums to one. Within a class, words share its probability in this proportion."""
    burstiness: Reals
    """Church's df2 / df1: how often a chunk that has the word has it again. BEGIN's entry
    stands for new words."""
    classes: ShortRows
    """A row for each view after the first."""
    class_starts: Longs
    """Where each view's classes begin when all are laid end to end."""
    class_scales: Reals
    """One over each class's frequency."""


open_lexicon = opener(Lexicon)


def make_lexicon(
    frequency: Floats, burstiness: Floats, classes: Array, sizes: Sequence[int]
) -> Lexicon:
    """Each view has room for as many classes as `sizes` says, even if some are empty."""
    masses = [np.bincount(row, frequency, size) for row, size in zip(classes, sizes, strict=True)]
    scales = (1 / np.maximum(np.concatenate(masses), 1e-30)).astype(np.float32)
    return Lexicon(frequency, burstiness, classes, starts_of(np.array([*map(len, masses)])), scales)


def normalised(weights: Floats) -> Floats:
    """As frequencies: above zero for all but BEGIN."""
    weights = np.maximum(weights, 1e-12 * weights.sum() + 1e-30, dtype=np.float64)
    weights[BEGIN] = 0
    return (weights / weights.sum()).astype(np.float32)


def smoothed_burstiness(df1: Indexes, df2: Indexes) -> Floats:
    """df2 / df1, drawn towards that of the words with a similar df1."""
    bins = np.log2(df1 + 1).astype(np.int64)
    usual = (np.bincount(bins, df2) + 0.2) / (np.bincount(bins, df1) + 1)
    burstiness = ((df2 + 4 * usual[bins]) / (df1 + 4)).astype(np.float32)
    burstiness[BEGIN] = usual[:2][-1]
    return burstiness


def stem_numbers(words: Sequence[str]) -> Indexes:
    """The same number for words that start alike, whatever their case, accents or final s."""
    plain = unicodedata.normalize("NFD", "\n".join(words[FIRST_WORD:]).casefold())
    plain = plain.translate(dict.fromkeys(range(0x300, 0x370)))
    stems = [word.removesuffix("s")[:_STEM_LETTERS] for word in plain.split("\n")]
    numbers = np.unique(stems[: len(words) - FIRST_WORD], return_inverse=True)[1]
    return np.concatenate([np.arange(FIRST_WORD), FIRST_WORD + numbers])


def variant_classes(stems: Indexes, frequency: Floats) -> Array:
    """A class for each stem. If there are too many, the rarest share one."""
    by_frequency = np.argsort(-np.bincount(stems, frequency), kind="stable")
    return np.minimum(np.argsort(by_frequency), _MOST_CLASSES - 1)[stems].astype(np.uint16)


@inline
def known(lexicon: Address, token: int) -> int:
    """Words first met in the document have ids past the vocabulary."""
    return token if token < len(open_lexicon(lexicon).frequency) else UNKNOWN


@inline
def token_before(tokens: Ids, position: int, distance: int) -> int:
    return tokens[position - distance] if position >= distance else END


@inline
def symbol_of(lexicon: Address, view: int, token: int) -> int:
    if view == WORD:
        return token
    return open_lexicon(lexicon).classes[np.uint64(view - 1), np.uint64(known(lexicon, token))]


@inline
def share_of_symbol(lexicon: Address, view: int, token: int) -> float:
    """P(token | its symbol in a view)."""
    words = open_lexicon(lexicon)
    if view == WORD:
        return 1.0
    if token >= len(words.frequency):
        return 0.0
    place = words.class_starts[view - 1] + words.classes[view - 1, token]
    return words.frequency[token] * words.class_scales[place]


@inline
def mass_of_view(lexicon: Address, view: int, by_word: Floats, by_class: Floats) -> Floats:
    """The array in which the symbols of a view collect their probability."""
    return by_word if view == WORD else by_class[open_lexicon(lexicon).class_starts[view - 1] :]


@inline
def mixed_in(key: int, symbol: int) -> int:
    key = (key + symbol + 1) * 0x2545F4914F6CDD1D
    return key ^ (key >> 29 & 0x7FFFFFFFF)


@inline
def context_key(lexicon: Address, pattern: Ids, tokens: Ids, position: int) -> int:
    """A 64-bit hash of the symbols that a pattern looks at before `position`."""
    key = 0
    for back in range(pattern[LENGTH]):
        view = pattern[CONTEXT + back]
        if view != SKIP:
            key = mixed_in(key, symbol_of(lexicon, view, token_before(tokens, position, back + 1)))
    return mixed_in(key, 0)
