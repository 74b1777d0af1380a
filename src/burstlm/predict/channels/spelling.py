"""Spelling in context: P(typed | words) * P(words | text so far) (Mays, Damerau and Mercer 1991).

Any word may be a mistake, a real one too. A writer whose text has many non-words is taken to make
more of the other mistakes as well, so careful text is changed only on strong evidence.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np

from burstlm.decode.decoder import Beam, Option
from burstlm.predict.channels.draft import LISTED, Change, Draft, Piece
from burstlm.predict.channels.edits import CONFUSED, Costs, near_words
from burstlm.predict.folding import decomposed, key_of, lowered
from burstlm.predict.writing import capitalised


class Settings(NamedTuple):
    """Costs are in log10. Judge a change by `benchmarks/spelling.py --dev`."""

    edits: Costs = Costs()
    weight: float = 0.9
    """Of the language model."""
    real_word: float = 1.5
    """For changing a word that exists, in a text with no sign of carelessness."""
    per_letter: float = 0.1
    carelessness: float = 1.0
    commonness: float = 0.1
    """Takes back a part of what a replacement gains just by being commoner."""
    ending: float = 1.0
    confused: float = 0.3
    apostrophe: float = 0.6
    small_name: float = 0.7
    """Taken off where a name was typed with no capital."""
    unmodelled: float = 1.0
    """Added where the word exists but the model lacks it, so that no context can support it."""
    to_name: float = 0.8
    """Added where a name replaces a word that was typed with no capital."""
    far: float = 1.0
    """Of the part of a cost that is beyond one edit's."""
    unknown: float = 6.2
    """For keeping a word that nobody knows, besides its letters."""
    letters: float = 0.25
    careless_unknown: float = 0.6
    plural: float = 1.5
    """Taken off that, for a known word with an s added."""
    repeated: float = 1.0
    """Taken off too, where the text has it more than once."""
    opening_name: float = 2.0
    """Taken off too, where it has a capital."""
    space: float = 1.5
    real_space: float = 1.5
    """Added where the words exist as they are."""


class _Rival(NamedTuple):
    cost: float
    handicap: float
    """How far it is behind a word that exists, before the context has its say."""


_WORD = r"[^\W\d_]{1,30}(?:['’][^\W\d_]{1,3})?"
_CORE = re.compile(rf"""([("'“‘«¿¡\[*_]*)({_WORD})([.,;:!?…)"'”’»\]*_]*)""")
_PLAIN_WORD = re.compile(_WORD)
_ENDING = re.compile(r"(?<=\w\w\w)e?(?:'?s|d)?$")
# British spellings and their American twins are never corrected to each other.
_DIALECT = re.compile(r"(?<=\wo)u(?=r)|(?<=l)l|[ao](?=e)|(?<=og)ue|(?<=[iyn])[szc](?=[eia])|re|er")
_ISE = re.compile(r"(?<=\w{3}[iy])s(?=e[rd]?s?$|ing$|ations?$)")

_BEAM = Beam(width=6, margin=3.5)
_REAL_WORD_LIMIT, _NON_WORD_LIMIT, _LIMIT_PER_LETTER, _LISTED_LIMIT = 3.05, 3.2, 0.4, 3.05
_ONE_EDIT, _HIGHEST_LIMIT = 3.0, 6.2
_REAL_WORD_RIVALS, _NON_WORD_RIVALS = 10, 24
_CAREFUL_RATE, _CAREFUL_WORDS = 0.01, 25
_WORDS_OF_A_LANGUAGE, _MOST_SCARCITY = 100_000, 100
_MOST_FROM_CONTEXT = 5.0
_RARE = 1e-6
_MOST_REMEMBERED = 20_000


class Corrector:
    """For one thread at a time."""

    def __init__(self, draft: Draft) -> None:
        self.draft, self._settings = draft, Settings()
        self._remembered: dict[tuple[str, bool], dict[str, _Rival]] = {}
        self._alphabet = {*map(chr, draft.language.speller.alphabet.tolist()), *ascii_lowercase}
        # The fewer words are known, the less it says that one is not.
        known = draft.lexicon.size + len(draft.listed)
        self._scarcity = min(max(_WORDS_OF_A_LANGUAGE / known, 1), _MOST_SCARCITY)
        self._names: set[str] = set()
        self._suspects: Counter[str] = Counter()
        self._resegment, self._text = True, ""
        self._all_small = self._curly = False
        self._real_word = self._excess = 0.0
        """The latter is log10 of the text's rate of non-words, over a careful writer's."""

    def changes(self, text: str, before: str, resegment: bool) -> list[Change]:
        draft, settings = self.draft, self._settings
        draft.begin(before)
        words = [match[2] for match in map(_CORE.fullmatch, text.split()) if match]
        small = [word for word in words if word.islower()]
        self._suspects = suspects = Counter(w for w in small if not self._exists(lowered(w)))
        rate = (len(suspects) + _CAREFUL_RATE * _CAREFUL_WORDS) / (len(small) + _CAREFUL_WORDS)
        self._excess = max(math.log10(rate / _CAREFUL_RATE / self._scarcity), 0)
        self._real_word = settings.real_word - settings.carelessness * self._excess
        self._names = set(re.findall(r"(?<=[\w,;] )[^\W\d_a-z]\w+", text))
        self._resegment, self._text = resegment, text
        self._all_small, self._curly = text.islower(), "’" in text
        return draft.decode(text, _CORE, self._readings, _BEAM, settings.weight)

    def _readings(self, sentence: Sequence[Piece], place: int) -> list[Option]:
        draft, piece = self.draft, sentence[place]
        typed, word = piece.core, lowered(piece.core)
        exists = self._exists(word)
        kept = draft.option(typed, 0.0, piece.opens)
        may_change = self._may_change(sentence, place)
        if not draft.frequency(word):
            strange = may_change and not exists
            kept = kept._replace(extras=(self._chance_of_new(typed) if strange else LISTED,))
        options = [kept]
        if not may_change:
            return options
        # A letter by itself is as likely to be an initial or a symbol.
        rivals = self._rivals(word, exists) if len(word) > 1 else {}
        reluctance = self._reluctance(word) if exists else 0
        for other, (cost, handicap) in rivals.items():
            if handicap + reluctance < _MOST_FROM_CONTEXT and other not in draft.personal.blocked:
                written = self._as_typed(other, typed)
                options.append(draft.option(written, -cost - reluctance, piece.opens))
        if self._resegment:
            options += self._respaced(sentence, place)
        return options

    def _chance_of_new(self, typed: str) -> float:
        """The probability of a word that nobody knows."""
        settings, word = self._settings, lowered(typed)
        letters = math.log10(self.draft.language.speller.probability(word + "\0") + 1e-99)
        cost = settings.unknown + settings.careless_unknown * (self._excess - 1)
        cost -= settings.letters * letters + settings.opening_name * typed.istitle()
        cost -= settings.plural * self.draft.knows(word.removesuffix("s"))
        cost -= settings.repeated * (self._suspects[typed] > 1)
        return self._scarcity * 10**-cost

    def _exists(self, word: str) -> bool:
        """Also with 's added, with -ise for -ize, or with accents that the model does without."""
        if self.draft.knows(word):
            return True
        forms = {word.removesuffix("'s"), _ISE.sub("z", word)}
        if not word.isascii():
            forms.add(key_of(decomposed(word)))
        return any(map(self.draft.knows, forms))

    def _is_name(self, word: str) -> bool:
        return self.draft.spelling(word) != word and word.partition("'")[0] != "i"

    def _may_change(self, sentence: Sequence[Piece], place: int) -> bool:
        draft, piece = self.draft, sentence[place]
        typed, word = piece.core, lowered(piece.core)
        foreign = not self._alphabet.issuperset(word) and not self._alphabet.issuperset(
            key_of(decomposed(word))
        )
        if foreign or draft.is_own(word):
            return False
        if typed.islower():
            # The model cannot speak for "café" if it has only "cafe".
            return word.isascii() or word in draft.lexicon.numbers or not self._exists(word)
        if typed.isupper() and len(typed) > 1:  # An acronym, unless caps lock is on.
            others = [each.core for each in sentence[max(place - 2, 0) : place + 3] if each.core]
            return len(others) > 1 and all(map(str.isupper, others))
        if (
            word == "i"
            or not piece.opens
            or typed != capitalised(word).replace("'", "’" if "’" in typed else "'")
        ):
            return False
        following = sentence[place + 1].core if place + 1 < len(sentence) else ""
        in_name = following.istitle() and lowered(following).partition("'")[0] != "i"
        is_name = typed in self._names or self._is_name(word)
        return not (is_name or (in_name and not piece.trail))

    def _reluctance(self, word: str) -> float:
        """To change a word that exists."""
        settings = self._settings
        cost = self._real_word + settings.per_letter * len(word)
        cost += settings.unmodelled * (word not in self.draft.lexicon.numbers)
        return cost - settings.small_name * self._is_name(word)

    def _rivals(self, word: str, exists: bool) -> dict[str, _Rival]:
        """The words that may have been meant."""
        draft, settings = self.draft, self._settings
        limit = _REAL_WORD_LIMIT if exists else _NON_WORD_LIMIT + _LIMIT_PER_LETTER * len(word)
        limit = min(limit, _HIGHEST_LIMIT)
        if (word, exists) not in self._remembered:
            if len(self._remembered) > _MOST_REMEMBERED:
                self._remembered.clear()
            self._remembered[word, exists] = self._general_rivals(word, exists, limit)
        rivals = self._remembered[word, exists]
        for index in draft.indexes()[1:]:
            numbers, costs = near_words(index, word, limit, settings.edits)
            pairs = zip(numbers.tolist(), costs.tolist(), strict=True)
            found = {index.words[number]: cost for number, cost in pairs}
            known = {other: cost for other, cost in found.items() if draft.frequency(other)}
            rivals = self._priced(word, exists, known) | rivals
        return rivals

    def _general_rivals(self, word: str, exists: bool, limit: float) -> dict[str, _Rival]:
        lexicon, listed = self.draft.lexicon, self.draft.language.word_list.index
        numbers, costs = near_words(lexicon.index, word, limit, self._settings.edits)
        # Context may favour a rare word, so frequency counts for less here than it will.
        promise = 0.7 * np.log10(lexicon.frequencies[numbers] + 1e-30) - costs
        best = np.argsort(-promise)[: 1 + (_REAL_WORD_RIVALS if exists else _NON_WORD_RIVALS)]
        found = {lexicon.index.words[numbers[place]]: costs.item(place) for place in best.tolist()}
        if not exists:
            numbers, costs = near_words(listed, word, _LISTED_LIMIT, self._settings.edits)
            found |= {listed.words[numbers[p]]: costs.item(p) for p in np.argsort(costs)[:3]}
        for other in filter(lexicon.numbers.get, CONFUSED.get(word, ())):
            found[other] = min(found.get(other, math.inf), self._settings.confused)
        return self._priced(word, exists, found)

    def _priced(self, word: str, exists: bool, found: dict[str, float]) -> dict[str, _Rival]:
        settings, rivals = self._settings, {}
        stem, neutral = _ENDING.sub("", word), _DIALECT.sub("", word)
        for other, cost in found.items():
            if other == word or not _PLAIN_WORD.fullmatch(other):
                continue
            if exists and len(word) > 4 and _DIALECT.sub("", other) == neutral:
                continue
            cost += settings.far * max(cost - _ONE_EDIT, 0)
            if ("'" in word) != ("'" in other):
                cost += settings.apostrophe
            elif exists and not cost:  # They differ in an accent, and both are right.
                continue
            cost += settings.to_name * self._is_name(other)
            gain = self._log_frequency(other) - self._log_frequency(word)
            if exists:
                cost += settings.ending * (stem == _ENDING.sub("", other))
                cost += settings.commonness * gain
            rivals[other] = _Rival(cost, cost - settings.weight * gain if exists else 0)
        return rivals

    def _log_frequency(self, word: str) -> float:
        lexicon = self.draft.lexicon
        number = lexicon.numbers.get(word)
        return math.log10((lexicon.frequencies.item(number) if number else 0) + LISTED)

    def _as_typed(self, word: str, typed: str) -> str:
        """A lowered word with the capitals and the kind of apostrophe of what it replaces."""
        spelling = self.draft.spelling(word)
        if typed.isupper() and len(typed) > 1:
            spelling = spelling.upper()
        elif not typed.islower():
            spelling = capitalised(spelling)
        elif self._all_small:
            spelling = word
        return spelling.replace("'", "’") if self._curly else spelling

    def _respaced(self, sentence: Sequence[Piece], place: int) -> Iterator[Option]:
        """The same letters, with a space added, taken out or moved."""
        draft, piece = self.draft, sentence[place]
        groups = [[piece.core]]
        for after in sentence[place + 1 : place + 2]:
            touching = after.start == piece.stop + 1 and self._text[piece.stop] == " "
            plain = touching and after.core and not piece.trail and not after.lead
            if plain and self._may_change(sentence, place + 1):
                groups.append([piece.core, after.core])
        for group in groups:
            letters, words = "".join(group), [lowered(each) for each in group]
            cost = self._settings.space
            if all(map(self._exists, words)):
                cost += self._real_word + self._settings.real_space
            cuts = range(1, len(letters))
            if len(group) == 2:
                if self._is_plausible(letters):
                    yield draft.option(letters, -cost, piece.opens, 2)
                cuts = range(max(len(group[0]) - 2, 1), min(len(group[0]) + 3, len(letters)))
            for cut in cuts:
                left, right = letters[:cut], letters[cut:]
                if left != group[0] and self._is_plausible(left) and self._is_plausible(right):
                    far = len(group) == 2 and abs(cut - len(group[0])) > 1
                    yield draft.option(f"{left} {right}", -cost - far, piece.opens, len(group))

    def _is_plausible(self, typed: str) -> bool:
        """Large vocabularies list every letter and most pairs of them, so short words need more."""
        word = lowered(typed)
        least = _RARE * 10.0 ** (4 - len(word)) if len(word) < 4 else 0
        draft = self.draft
        return (
            draft.knows(word)
            and draft.frequency(word) > least
            and word not in draft.personal.blocked
        )
