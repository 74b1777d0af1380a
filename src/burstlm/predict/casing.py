"""The capitals that a suggestion is shown with."""

from collections import Counter

import numpy as np

from burstlm.predict.forecast import Forecast
from burstlm.predict.writing import Case, capitalised, caps_lock_is_on

# The model's spelling counts as this many uses, so that a title does not turn "the" into "The".
_RARE_WORD_VOTES, _COMMON_WORD_VOTES = 0.5, 2.5
_COMMON = 20  # Times as frequent as the average word.


class Style:
    """What the typist's shift key, and the place in the sentence, ask of every suggestion."""

    def __init__(self, forecast: Forecast, prefix: str) -> None:
        self._forecast, self._prefix = forecast, prefix
        self.opening = not forecast.sentence
        self.all_capitals = self.capital = False
        if not prefix.islower():
            document = forecast.document
            self.all_capitals = caps_lock_is_on(document.last_words(), prefix)
            typed = prefix != prefix.lower()
            self.capital = typed or (not prefix and self.opening and document.writes_capitals())
        self.is_name = self.capital and not self.opening and not self.all_capitals

    def of_slot(self, slot: int) -> str:
        forecast = self._forecast
        if self.is_name:
            return self.of(_spelling(forecast, slot, as_name=True))
        if (spelling := forecast.spellings.get(slot)) is None:
            spelling = forecast.spellings[slot] = _spelling(forecast, slot, as_name=False)
        return self.of(spelling) if self.capital or self.all_capitals else spelling

    def of(self, spelling: str) -> str:
        """`spelling` is as inside a sentence."""
        prefix = self._prefix
        if self.all_capitals:
            return spelling if prefix[1:] and spelling.startswith(prefix) else spelling.upper()
        if not self.capital or spelling[1:2].isupper():  # iPhone stays as it is.
            return spelling
        if prefix and spelling.startswith(prefix.lower()):
            return prefix + spelling[len(prefix.lower()) :]
        return capitalised(spelling)


def _spelling(forecast: Forecast, slot: int, as_name: bool) -> str:
    """The model's, unless this person writes the word with other capitals more often than not."""
    lexicon, document = forecast.lexicon, forecast.document
    known = slot < lexicon.size
    if known:
        spelling = lexicon.spelling(slot, forecast.by_token if forecast.sentence else None, as_name)
    else:
        word = forecast.candidates.word(slot)
        spelling = lexicon.given_spelling(word) or word
    number = forecast.candidates.number_in_document(slot)
    here, learned = document.capitals(number), forecast.personal.spellings.get(slot)
    if not here and not learned:
        return spelling

    votes: dict[Case, Counter[str]] = {case: Counter() for case in Case}
    for (form, case), count in [*(here or {}).items(), *(learned or {}).items()]:
        votes[case][form] += count
    capitals = votes[Case.CAPITALS]
    if not capitals and not known and lexicon.is_large:
        capitals = votes[Case.OPENING]  # What a large model has never met is most likely a name.
    if not capitals:
        return spelling
    form = max(capitals, key=capitals.__getitem__)
    if as_name:
        return form
    small = np.count_nonzero(document.cases[document.numbers == number] == Case.SMALL)
    common = known and lexicon.frequencies[slot] * lexicon.size > _COMMON
    prior = _COMMON_WORD_VOTES if common else _RARE_WORD_VOTES
    return form if capitals[form] > small + votes[Case.SMALL].total() + prior else spelling
