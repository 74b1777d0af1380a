"""Spelling in context: P(typed | words) * P(words | text so far) (Mays, Damerau and Mercer 1991).

Any word may be a mistake, a real one too. A writer whose text has many non-words is taken to make
more of the other mistakes as well, so careful text is changed only on strong evidence.

Costs are in log10. Judge a change to one by `benchmarks/spelling.py --dev`.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from string import ascii_lowercase

from burstlm.decode.decoder import Beam, Option
from burstlm.predict.channels.draft import LISTED, Change, Draft
from burstlm.predict.channels.english import ROMAN_NUMERAL, S_OF_ISE, SHORTHAND
from burstlm.predict.channels.new_words import NAME, ORDINARY, UNCASED, chance_of_new, scarcity
from burstlm.predict.channels.pieces import Piece
from burstlm.predict.channels.prose import prose_of
from burstlm.predict.channels.rivals import Rivals
from burstlm.predict.folding import decomposed, key_of, lowered
from burstlm.predict.writing import capitalised, in_capitals, is_english_i, tokens_of

_WORD = r"[^\W\d_]{1,30}(?:['’][^\W\d_]{1,3})?"
_CORE = re.compile(rf"""([("'“‘«¿¡\[*]*_?)({_WORD})([.,;:!?…)"'”’»\]*_]*)""")
_CAPITAL_IN_SENTENCE = re.compile(r"(?<=[\w,;] )[^\W\d_a-z]\w+")

_BEAM, _MODEL_WEIGHT = Beam(width=6, margin=3.5), 0.9
_RARE = 1e-6
_MOST_FROM_CONTEXT = 5.0  # A rival that is further behind without its context is not tried.

# For changing a word that exists.
_REAL_WORD_COST, _COST_PER_LETTER = 1.5, 0.1
_UNMODELLED_COST = 1.0  # The model lacks it, so no context can support it.
_SMALL_NAME_GAIN = 0.7  # It is a name, typed with no capital.
_CAREFUL_RATE, _CAREFUL_WORDS = 0.01, 25  # Of non-words, and how many words that prior is worth.
# For putting a name in the place of an ordinary word, and the reverse.
_TO_NAME_COST, _FROM_NAME_COST = 1.2, 1.9
# For a misplaced space, and more where the words exist as they are.
_SPACE_COST, _REAL_SPACE_COST = 1.5, 1.5
# How much likelier a non-word is to be right.
_PER_REPEAT, _MOST_FOR_REPEATS = 10, 100
_IF_BESIDE_A_NAME = _IF_OPENING_CAPITAL = 100


class Corrector:
    """For one thread at a time."""

    def __init__(self, draft: Draft) -> None:
        self.draft, self._rivals = draft, Rivals(draft)
        self._alphabet = {*map(chr, draft.language.speller.alphabet.tolist()), *ascii_lowercase}

    def changes(self, text: str, before: str, resegment: bool) -> list[Change]:
        self.draft.begin(before)
        channel = _Channel(self.draft, self._rivals, self._alphabet, text, resegment)
        return self.draft.decode(channel.prose, _CORE, channel.readings, _BEAM, _MODEL_WEIGHT)


class _Channel:
    """What the words of one text may stand for, given the habits of that text."""

    def __init__(
        self, draft: Draft, rivals: Rivals, alphabet: set[str], text: str, resegment: bool
    ) -> None:
        self._draft, self._rivals, self._alphabet = draft, rivals, alphabet
        self._text, self._resegment = text, resegment
        self.prose, self._code_words = prose_of(text)
        self._all_small, self._curly = self.prose.islower(), "’" in text
        self._names = set(_CAPITAL_IN_SENTENCE.findall(self.prose))
        self._uses = Counter(each[2] for each in map(_CORE.fullmatch, self.prose.split()) if each)
        self._non_words = {typed for typed in self._uses if not self._exists(lowered(typed))}
        small = sum(count for typed, count in self._uses.items() if typed.islower())
        mistakes = sum(map(str.islower, self._non_words))
        rate = (mistakes + _CAREFUL_RATE * _CAREFUL_WORDS) / (small + _CAREFUL_WORDS)
        carelessness = max(math.log10(rate / _CAREFUL_RATE / scarcity(draft)), 0)
        self._real_word_cost = _REAL_WORD_COST - carelessness

    def readings(self, sentence: Sequence[Piece], place: int) -> list[Option]:
        piece, may_change = sentence[place], self._may_change(sentence, place)
        kept = self._draft.option(piece.core, 0.0, piece.opens)
        if not self._draft.frequency(lowered(piece.core)):
            in_doubt = may_change and piece.core in self._non_words
            chance = self._chance_of_new(sentence, place) if in_doubt else LISTED
            kept = kept._replace(extras=(chance,))
        if not may_change:
            return [kept]
        respaced = self._respaced(sentence, place) if self._resegment else ()
        return [kept, *self._respelled(piece), *respaced]

    def _exists(self, word: str) -> bool:
        """Also with 's added, with -ise for -ize, or with accents that the model does without."""
        if self._draft.knows(word) or word in SHORTHAND or word in self._code_words:
            return True
        forms = {word.removesuffix("'s"), S_OF_ISE.sub("z", word)}
        if not word.isascii():
            forms.add(key_of(decomposed(word)))
        return any(map(self._draft.knows, forms))

    def _is_name(self, word: str) -> bool:
        spelling = self._draft.spelling(word)
        return spelling != word and not is_english_i(spelling)

    def _may_change(self, sentence: Sequence[Piece], place: int) -> bool:
        draft, piece = self._draft, sentence[place]
        typed, word = piece.core, lowered(piece.core)
        if not self._alphabet.issuperset(word.replace("'", "")) or draft.is_own(word):
            return False
        if word in SHORTHAND or ROMAN_NUMERAL.fullmatch(word):
            return False
        exists = typed not in self._non_words
        # No context can speak for "printf", or for "café" in a model that has only "cafe".
        special = word in self._code_words or not word.isascii()
        if exists and word not in draft.lexicon.numbers and special:
            return False
        if piece.trail[:1] == "." and tokens_of(f"{typed}.")[0] != typed:  # As in "Dr."
            return False
        if typed.islower():
            return True
        if typed.isupper() and len(typed) > 1:  # An acronym, unless caps lock is on.
            nearby = [each.core for each in sentence[max(place - 2, 0) : place + 3] if each.core]
            return len(nearby) > 1 and all(map(str.isupper, nearby))
        if word == "i" or typed[1:] != typed[1:].lower():
            return False
        if not piece.opens:
            return not exists and self._uses[typed] == 1
        starts_name = not piece.trail and _is_capitalised(sentence, place + 1)
        return not (starts_name or typed in self._names or self._is_name(word))

    def _chance_of_new(self, sentence: Sequence[Piece], place: int) -> float:
        typed = sentence[place].core
        if _is_capitalised(sentence, place):
            in_name = _is_capitalised(sentence, place - 1) or _is_capitalised(sentence, place + 1)
            return chance_of_new(self._draft, lowered(typed), NAME) * _IF_BESIDE_A_NAME**in_name
        costs = UNCASED if self._all_small else ORDINARY
        odds = min(1 + _PER_REPEAT * (self._uses[typed] - 1), _MOST_FOR_REPEATS)
        odds *= _IF_OPENING_CAPITAL ** typed.istitle()
        return chance_of_new(self._draft, lowered(typed), costs) * odds

    def _respelled(self, piece: Piece) -> Iterator[Option]:
        draft, typed, word = self._draft, piece.core, lowered(piece.core)
        if len(word) == 1:  # It is as likely to be an initial or a symbol.
            return
        exists = typed not in self._non_words
        reluctance = self._reluctance(word) if exists else 0
        as_name = not piece.opens and _has_one_capital(typed)
        for other, (cost, gain) in self._rivals.of(word, exists).items():
            cost += reluctance
            hopeless = exists and cost - _MODEL_WEIGHT * gain >= _MOST_FROM_CONTEXT
            obscure = as_name and draft.frequency(other) < _RARE  # As likely, a name's twin.
            if not (hopeless or obscure) and other not in draft.personal.blocked:
                spelling = draft.spelling(other)
                if (spelling != other and not is_english_i(spelling)) != as_name:
                    cost += _FROM_NAME_COST if as_name else _TO_NAME_COST
                yield draft.option(self._as_typed(spelling, typed), -cost, piece.opens)

    def _reluctance(self, word: str) -> float:
        """To change a word that exists."""
        cost = self._real_word_cost + _COST_PER_LETTER * len(word)
        cost += _UNMODELLED_COST * (word not in self._draft.lexicon.numbers)
        return cost - _SMALL_NAME_GAIN * self._is_name(word)

    def _as_typed(self, spelling: str, typed: str) -> str:
        """With the capitals and the kind of apostrophe of what it replaces."""
        if not typed.islower():
            raised = in_capitals if typed.isupper() else capitalised
            spelling = raised(spelling, self._draft.lexicon.dotted)
        elif self._all_small:
            spelling = spelling.lower()
        return spelling.replace("'", "’") if self._curly else spelling

    def _respaced(self, sentence: Sequence[Piece], place: int) -> Iterator[Option]:
        """The same letters, with a space added, taken out or moved by up to two letters."""
        piece = sentence[place]
        if _is_capitalised(sentence, place):
            return
        typed, size = piece.core, len(piece.core)
        for text in self._split(typed, range(1, size)):
            yield self._draft.option(text, -self._space_cost(typed), piece.opens)
        if not self._may_join(sentence, place):
            return
        following = sentence[place + 1].core
        letters, cost = typed + following, self._space_cost(typed, following)
        if self._is_plausible(lowered(letters)):
            yield self._draft.option(letters, -cost, piece.opens, span=2)
        for text in self._split(letters, (size - 2, size - 1, size + 1, size + 2)):
            further = abs(text.index(" ") - size) - 1
            yield self._draft.option(text, -cost - further, piece.opens, span=2)

    def _may_join(self, sentence: Sequence[Piece], place: int) -> bool:
        piece = sentence[place]
        if place + 1 == len(sentence) or piece.trail or _is_capitalised(sentence, place + 1):
            return False
        after = sentence[place + 1]
        touching = self._text[piece.stop : after.start] == " " and not after.lead
        return touching and self._may_change(sentence, place + 1)

    def _space_cost(self, *typed: str) -> float:
        exist = self._non_words.isdisjoint(typed)
        return _SPACE_COST + exist * (self._real_word_cost + _REAL_SPACE_COST)

    def _split(self, letters: str, cuts: Sequence[int]) -> list[str]:
        """The letters as two plausible words, for each of the cuts that makes them so."""
        knows, plausible, word = self._draft.knows, self._is_plausible, lowered(letters)
        return [
            f"{letters[:cut]} {letters[cut:]}"
            for cut in (cuts if len(word) == len(letters) else ())
            if 0 < cut < len(word)
            and knows(word[cut:] if 2 * cut < len(word) else word[:cut])  # This rules out most.
            and plausible(word[:cut])
            and plausible(word[cut:])
        ]

    def _is_plausible(self, word: str) -> bool:
        """Large vocabularies list every letter and most pairs of them, so short words need more."""
        draft, least = self._draft, _RARE * 10.0 ** (4 - len(word)) if len(word) < 4 else 0
        allowed = draft.knows(word) and word not in draft.personal.blocked
        return allowed and draft.frequency(word) > least


def _has_one_capital(typed: str) -> bool:
    return typed[:1].isupper() and typed[1:].islower()


def _is_capitalised(sentence: Sequence[Piece], place: int) -> bool:
    """Whether there is a word here with a capital that only a name would account for."""
    if not 0 <= place < len(sentence) or sentence[place].opens:
        return False
    typed = sentence[place].core
    return _has_one_capital(typed) and not is_english_i(typed.replace("’", "'"))
