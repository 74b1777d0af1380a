"""A profile as a language model, laid over the general one.

First the general model is tilted towards the person's own word frequencies (Kneser, Peters and
Klakow 1997). Then each order n of the profile, shortest first, takes a share:

    own(w) = ceiling * (count(context w) - discount)
             / (count(context) + strength + doubt * followers)
    P(w) <- own(w) + (1 - sum of own) * P(w)

So a context weighs more the more often it has been seen and, as in Witten-Bell smoothing, the fewer
different words have followed it. An unseen one weighs nothing.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from burstlm.adapt.arithmetic import ONE, ZERO, dot, multiply_add
from burstlm.base.arrays import Array, Floats, Ids
from burstlm.base.kernel import kernel
from burstlm.predict.counts import GAP, ORDER, START, context_keys
from burstlm.predict.folding import lowered
from burstlm.predict.index import WordIndex
from burstlm.predict.lexicon import Lexicon
from burstlm.predict.profile import Profile, spellings_since
from burstlm.predict.tables import followers_in
from burstlm.predict.writing import Case

# For each order: the ceiling, the discount, the strength and the doubt. These and the tilt are
# fitted to held-out messages and conversation, with profiles of 1,500 to 300,000 words.
SHARES = (
    (0.05, 0.5, 100.0, 0.0),
    (0.95, 0.6, 2.7, 4.9),
    (0.8, 0.7, 0.5, 1.3),
    (0.7, 0.7, 0.6, 0.8),
)
# The tilt is (the person's frequency / the model's) ** power, starting from this many words that
# agree with the model.
TILT_POWER, TILT_STRENGTH = 0.7, 1850.0

_TINY_MODEL = 100  # Words. A model that knows so few leaves up to half to the profile's unigrams.
_ESTABLISHED = 3  # Uses that make a word one that others may be typos of.
_FOLLOWERS = "SELECT length(context), followers FROM contexts WHERE context IN (?, ?, ?) ORDER BY 1"


class Personal:
    """A word's slot is its number in the lexicon, or else follows those, in `new_words`.

    Words are held in memory, and n-grams are read from the profile as they are needed.
    """

    _revision: int
    _slots: Ids
    _unigrams: Floats
    _tilt: Floats

    def __init__(self, lexicon: Lexicon, profile: Profile | None) -> None:
        self.profile = profile
        self._lexicon = lexicon
        self._version: object = None
        self.withheld = lexicon.withheld
        """The language's withheld words that the person has neither taught nor blocked."""
        self.blocked = self.withheld
        """Those, and the words that the person has blocked."""
        self.abbreviations: dict[str, str] = {}
        self._clear()

    def refresh(self) -> bool:
        """Catch up with the profile, whoever changed it. Returns whether anyone had."""
        if self.profile is None or (version := self.profile.database.version()) == self._version:
            return False
        with self.profile.database.reading() as tables:
            revision, last_removal = tables.execute("SELECT * FROM state").fetchone()
            if last_removal > self._revision:
                self._clear()
            changed = "SELECT id, word, count FROM words WHERE revision > ? ORDER BY id"
            rows = tables.execute(changed, [self._revision]).fetchall()
            spellings = spellings_since(tables, self._revision)
            blocked = self.profile.blocked()
            self.abbreviations = self.profile.abbreviations()
            if rows:
                self._take_in(*zip(*rows, strict=True))
        self.spellings |= {int(self._slots[word_id]): each for word_id, each in spellings.items()}
        self.withheld = self._lexicon.withheld.difference(self._ids).difference(blocked)
        self.blocked = self.withheld.union(blocked)
        self._version, self._revision = version, revision
        return True

    def slot_of(self, word: str) -> int | None:
        return self._lexicon.numbers.get(word) or self._new_slots.get(word)

    def uses(self, slot: int) -> int:
        return int(self.counts[slot]) if slot < len(self.counts) else 0

    def mixed(self, general: Floats, unknown: float, sentence: Sequence[str]) -> "Mixed":
        """`general` has a probability for each slot, and `unknown` is that of all other words."""
        if self.profile is None or not self._ids:
            return Mixed(general, 1.0, self._tilt)
        ids = [START, *(self._ids.get(lowered(word), GAP) for word in sentence)]
        keys = [*context_keys(ids), *[None] * ORDER][: ORDER - 1]
        scores = np.zeros(len(general), np.float32)
        mass, tilted_mass = _masses(general, self._tilt)
        kept = 1.0
        for size, value in reversed(self.profile.database.query(_FOLLOWERS, *keys)):
            weight, shares = kept * (mass + unknown), SHARES[size // 4]
            kept *= 1 - _add_followers(scores, self._slots, followers_in(value), weight, *shares)
        general_weight = kept * (1 - self._unigram_share)
        scale = general_weight * mass / (tilted_mass or 1)
        _add_rest(scores, general, self._tilt, scale, self._unigrams, kept * (mass + unknown))
        return Mixed(scores, scale, self._tilt, general_weight)

    def _clear(self) -> None:
        self.new_words = WordIndex()
        self.spellings: dict[int, Counter[tuple[str, Case]]] = {}
        self.frequencies = self._lexicon.frequencies
        """How common each word is, for the model or for this person."""
        self._revision = 0
        self._ids: dict[str, int] = {}
        self._new_slots: dict[str, int] = {}
        self._slots = np.empty(0, np.int32)
        self._unigrams = self._tilt = self.counts = np.empty(0, np.float32)
        """The uses of each slot's word."""
        self._unigram_share = 0.0

    def _take_in(self, ids: Sequence[int], words: Sequence[str], counts: Sequence[int]) -> None:
        lexicon = self._lexicon
        if new := [word for word in words if self.slot_of(word) is None]:
            first = lexicon.size + len(self.new_words)
            self._new_slots.update(zip(new, range(first, first + len(new)), strict=True))
            self.new_words.extend(new)
        self._ids.update(zip(words, ids, strict=True))
        self._slots = _padded(self._slots, max(ids) + 1, -1)
        self._slots[list(ids)] = slots = np.array(list(map(self.slot_of, words)))
        self.counts = _padded(self.counts, lexicon.size + len(self.new_words))
        self.counts[slots] = counts

        total, (ceiling, discount, strength, _) = float(self.counts.sum()), SHARES[0]
        ceiling = max(ceiling, min(_TINY_MODEL / lexicon.size, 1) / 2)
        self._unigrams = np.maximum(self.counts - discount, 0) * (ceiling / (total + strength))
        self._unigram_share = float(self._unigrams.sum())
        general = _padded(lexicon.frequencies, len(self.counts))
        own = self.counts / np.maximum(general, 1 / lexicon.size)
        self._tilt = ((own + TILT_STRENGTH) / TILT_STRENGTH) ** TILT_POWER
        self._tilt[lexicon.size :] = 1
        self.frequencies = np.maximum(general, (self.counts >= _ESTABLISHED) * self.counts / total)


class Mixed(NamedTuple):
    scores: Floats
    scale: float
    tilt: Floats
    unknown_weight: float = 1.0


def _padded(values: Array, size: int, value: int = 0) -> Array:
    return np.concatenate([values, np.full(max(size - len(values), 0), value, values.dtype)])


@kernel
def _masses(general: Floats, tilt: Floats) -> tuple[float, float]:
    """The sum of the probabilities, and of the same when tilted."""
    mass = rest = ZERO
    for slot in range(len(general)):
        mass = multiply_add(ONE, general[slot], mass)
    for probability in general[len(tilt) :]:
        rest += probability
    return mass, dot(tilt, general) + rest


@kernel
def _add_followers(
    scores: Floats,
    slots: Ids,
    followers: Array,
    weight: float,
    ceiling: float,
    discount: float,
    strength: float,
    doubt: float,
) -> float:
    """Returns the share that they take."""
    total, share = strength + doubt * len(followers), 0.0
    for row in range(len(followers)):
        total += followers[row, 1]
    for row in range(len(followers)):
        # Another process may have just added a word that has no slot yet.
        if followers[row, 0] < len(slots) and slots[followers[row, 0]] >= 0:
            own = ceiling * (followers[row, 1] - discount) / total
            scores[slots[followers[row, 0]]] += weight * own
            share += own
    return share


@kernel
def _add_rest(
    scores: Floats, general: Floats, tilt: Floats, scale: float, unigrams: Floats, weight: float
) -> None:
    general_scale, unigram_weight = np.float32(scale), np.float32(weight)
    for slot in range(len(tilt)):
        scores[slot] += general_scale * tilt[slot] * general[slot] + unigram_weight * unigrams[slot]
    for slot in range(len(tilt), len(scores)):
        scores[slot] += general_scale * general[slot]
