"""The capitals that a suggestion is shown with."""

import numpy as np

from burstlm.predict.folding import lowered
from burstlm.predict.forecast import Forecast
from burstlm.predict.writing import Case, capitalised, in_capitals

# The model's spelling counts as this many uses, so that a title does not turn "the" into "The".
_RARE_WORD_VOTES, _COMMON_WORD_VOTES = 0.5, 2.5
_COMMON = 20  # Times as frequent as the average word.


class Style:
    """What the typist's shift key, and the place in the sentence, ask of every suggestion."""

    def __init__(self, forecast: Forecast, prefix: str) -> None:
        self._forecast, self._prefix = forecast, prefix
        shifted = prefix != prefix.lower()
        self.all_capitals = not prefix.islower() and _caps_lock_is_on(forecast, prefix)
        self.capital = shifted and not prefix[0].islower()  # "iP" asks for no "Ipods".
        if forecast.opening and not shifted:
            # With no sentence to go by, a small letter that was typed stands.
            habit = forecast.document.writes_capitals()
            self.capital = not prefix if habit is None else habit
        self.is_name = shifted and not forecast.opening and not self.all_capitals

    def of_slot(self, slot: int) -> str:
        forecast = self._forecast
        if self.is_name:
            return self.of(_spelling(forecast, slot, as_name=True))
        if (spelling := forecast.spellings.get(slot)) is None:
            spelling = forecast.spellings[slot] = _spelling(forecast, slot, as_name=False)
        return self.of(spelling) if self.capital or self.all_capitals else spelling

    def of(self, spelling: str) -> str:
        """`spelling` is as inside a sentence."""
        prefix, dotted = self._prefix, self._forecast.lexicon.dotted
        if self.all_capitals:
            as_typed = prefix[1:] and spelling.startswith(prefix)
            return spelling if as_typed else in_capitals(spelling, dotted)
        if not self.capital or spelling[1:2].isupper():  # iPhone stays as it is.
            return spelling
        if prefix[:1].isupper() and spelling.startswith(prefix.lower()):
            spelling = spelling[0] + prefix[1:] + spelling[len(prefix.lower()) :]
        return capitalised(spelling, dotted)


def _caps_lock_is_on(forecast: Forecast, prefix: str) -> bool:
    """One word in capitals may be stressed, and "OK I" or "NASA TV" is always written so."""
    if prefix != prefix.upper():
        return False
    if len(prefix) > 1 and sum(map(str.isupper, prefix)) > 1:
        return True
    words, no_others = forecast.document.words_in_capitals()
    if not words or not (no_others or len(words) > 1):
        return False
    lexicon = forecast.lexicon
    numbers = [lexicon.numbers.get(lowered(word)) for word in words if len(word) > 1]
    usual = (lexicon.spelling(number, None, as_name=False) for number in numbers if number)
    return len(words) > 3 or not all(map(str.isupper, usual))


def _spelling(forecast: Forecast, slot: int, as_name: bool) -> str:
    """The model's, unless this person writes the word with other capitals more often than not."""
    lexicon, document = forecast.lexicon, forecast.document
    if known := slot < lexicon.size:
        number = slot
        spelling = (not as_name and lexicon.only_spellings[slot]) or lexicon.spelling(
            slot, None if forecast.opening else forecast.by_token, as_name
        )
    else:
        number, word = forecast.candidates.number_in_document(slot), forecast.candidates.word(slot)
        spelling = lexicon.given_spelling(word) or word
    here, learned = document.capitals(number), forecast.personal.spellings.get(slot)
    if not here and not learned:
        return spelling

    uses = [*(here or {}).items(), *(learned or {}).items()]
    capitals = _votes(uses, Case.CAPITALS)
    if not capitals and not known and lexicon.is_large:
        # What a large model has never met is most likely a name.
        capitals = _votes(uses, Case.OPENING)
    form = max(capitals, key=capitals.__getitem__) if capitals else spelling
    if as_name or form == spelling:
        return form
    small = np.count_nonzero(document.cases[document.numbers == number] == Case.SMALL)
    small += sum(_votes(uses, Case.SMALL).values())
    common = known and lexicon.frequencies[slot] * lexicon.size > _COMMON
    prior = _COMMON_WORD_VOTES if common else _RARE_WORD_VOTES
    return form if capitals[form] > small + prior else spelling


def _votes(uses: list[tuple[tuple[str, Case], int]], wanted: Case) -> dict[str, int]:
    votes: dict[str, int] = {}
    for (form, case), count in uses:
        if case == wanted:
            votes[form] = votes.get(form, 0) + count
    return votes
