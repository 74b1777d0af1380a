"""Words from keys that hold several letters: P(keys | word) * P(word | text so far)."""

import math
import re
from collections.abc import Sequence
from functools import partial

import numpy as np

from burstlm.base.arrays import Array, Floats, Ids
from burstlm.base.errors import BurstlmError
from burstlm.base.kernel import kernel
from burstlm.decode.decoder import Beam, Option
from burstlm.predict.candidates import empty_ranking, ranked
from burstlm.predict.casing import Style
from burstlm.predict.channels.draft import Draft, applied
from burstlm.predict.channels.layouts import Layout
from burstlm.predict.channels.pieces import Piece
from burstlm.predict.forecast import Forecast, Source
from burstlm.predict.index import offer_matches
from burstlm.predict.language import WordList
from burstlm.predict.suggestions import Suggestion
from burstlm.predict.typos import offer_near_matches
from burstlm.predict.writing import capitalised

_EXACT, _LISTED, _LONGER, _NEAR = range(4)
_RARE_SLIP = 0.01
_SHORTEST_MISTYPED = 3
_WORDS_TRIED = 24
_BEAM = Beam(width=8, margin=4.0)
_MARKS = ".,;:!?\"'()“”‘’…-"


class Keypad:
    """Serves all the key presses of one word."""

    def __init__(self, forecast: Forecast, word_list: WordList, layout: Layout) -> None:
        self.forecast, self.layout, self._word_list = forecast, layout, word_list
        pairs = [*forecast.candidates.indexes(), (word_list.index, 0)]
        indexes = np.array([(layout.index(index).address, first) for index, first in pairs])
        self._rank = partial(_rank, indexes, forecast.scores, word_list.shares)
        # A keypad has no shift key, so a sentence gets a capital only if the text has that habit.
        self._style = Style(forecast, "a")

    def suggestions(self, keys: str, wrong_keys: float, end: int, k: int) -> list[Suggestion]:
        """Words of exactly these keys; then listed words, longer words and words a slip away."""
        forecast, odds, codes = self.forecast, _odds(wrong_keys), self.layout.codes(keys)
        if not k:
            return []
        size = min(k, len(forecast.scores) + len(self._word_list.shares))
        best, scores = np.zeros((4, size), np.int32), np.zeros((4, size), np.float32)
        self._rank(codes, odds > 0, best, scores)
        slots, probabilities = best.tolist(), scores.tolist()

        def row(kind: int, factor: float = 1.0) -> list[tuple[float, int, int]]:
            pairs = zip(probabilities[kind], slots[kind], strict=True)
            return [(factor * score, slot, kind) for score, slot in pairs if score]

        found = row(_EXACT)
        if odds:
            found = sorted(found + row(_NEAR, odds), reverse=True)
        if len(found) < k:
            near = row(_NEAR, _RARE_SLIP)
            # Longer words must not crowd out "water" after 92834, so they leave a slip a place.
            longer = row(_LONGER)[: k - 1 if near and k > 1 and not found else k]
            found += row(_LISTED, max(forecast.unknown, 1e-30)) + longer + near
        return self._spelled(found, end, k)

    def _spelled(self, found: list[tuple[float, int, int]], end: int, k: int) -> list[Suggestion]:
        forecast, style, word_list = self.forecast, self._style, self._word_list
        sources, ceiling = forecast.sources, 1.0
        if new := [slot for _, slot, kind in found if kind != _LISTED and slot not in sources]:
            forecast.attribute(new)
        offered: dict[str, Suggestion] = {}
        for probability, slot, kind in found:
            source: Source = "word list"
            if kind != _LISTED:
                word, source = style.of_slot(slot), "typo" if kind == _NEAR else sources[slot]
            else:
                plain, word = word_list.index.words[slot], style.of(word_list.spellings[slot])
                if plain in forecast.personal.blocked or forecast.candidates.slot_of(plain):
                    continue
            if word not in offered:
                ceiling = probability if probability < ceiling else ceiling
                offered[word] = Suggestion(word, ceiling, source, end, end)
                if len(offered) == k:
                    break
        return [*offered.values()]


@kernel
def _rank(
    indexes: Array,
    scores: Floats,
    shares: Floats,
    codes: Array,
    slips: bool,
    best: Ids,
    best_scores: Floats,
) -> None:
    """Fill as many of the four rankings as the list needs. The last index is the word list's."""
    any_spelling, keys = codes[:0], len(codes) - 1
    for kind in range(len(best)):
        ranking, ranking_scores = best[kind], best_scores[kind]
        short = best_scores[_EXACT, -1] == 0
        for place in range(len(indexes)):
            index, first_slot = indexes[place, 0], indexes[place, 1]
            if (kind == _LISTED) != (place == len(indexes) - 1):
                continue
            if kind == _NEAR:
                room = short and best_scores[_LONGER, -1] == 0
                wanted = keys >= _SHORTEST_MISTYPED and (room or best_scores[_EXACT, 0] == 0)
                if wanted or (slips and keys > 0):
                    offer_near_matches(index, first_slot, scores, codes, ranking, ranking_scores)
            elif short or kind == _EXACT:
                key = codes[: keys + (kind != _LONGER)]
                weights = shares if kind == _LISTED else scores
                offer_matches(
                    index, first_slot, weights, key, any_spelling, ranking, ranking_scores
                )


def _odds(wrong_keys: float) -> float:
    if not 0 <= wrong_keys <= 0.5:
        raise BurstlmError(f"wrong keys is {wrong_keys}. Give a probability from 0 to 0.5.")
    return wrong_keys / (1 - wrong_keys)


def decode_keys(draft: Draft, keys: str, before: str, layout: Layout, wrong_keys: float) -> str:
    """A word for each group of keys. A group that fits no word stays as it is."""
    odds = _odds(wrong_keys)
    if "0" not in layout.keys:
        keys = keys.replace("0", " ")
    marks = "".join(mark for mark in _MARKS if mark not in layout.keys)
    around = f"[ {re.escape(marks)}]*+"
    core = re.compile(f"({around})(.+?)({around})")

    def readings(sentence: Sequence[Piece], place: int) -> list[Option]:
        piece = sentence[place]
        words = _words_for(draft, layout, piece.core, odds)
        capital = piece.opens and draft.document.writes_capitals()
        spelled = ((draft.spelling(word), channel) for word, channel in words.items())
        options = [
            draft.option(
                capitalised(word, draft.lexicon.dotted) if capital else word, channel, piece.opens
            )
            for word, channel in spelled
        ]
        return options or [draft.option(piece.core, 0.0, piece.opens)]

    draft.begin(before)
    return applied(keys, draft.decode(keys, core, readings, _BEAM))


def _words_for(draft: Draft, layout: Layout, keys: str, odds: float) -> dict[str, float]:
    """Each with log10 P(keys | word)."""
    codes, listed = layout.codes(keys), draft.language.word_list
    sources = [(index, np.ones(len(index), np.float32)) for index in draft.indexes()[1:]]
    sources = [(draft.lexicon.index, draft.lexicon.frequencies), *sources]
    words: dict[str, float] = {}
    for index, scores in [*sources, (listed.index, listed.shares)]:
        ranking = empty_ranking(_WORDS_TRIED)
        offer_matches(layout.index(index).address, 0, scores, codes, codes[:0], *ranking)
        words |= {index.words[number]: 0.0 for number, _ in ranked(*ranking)}
    for index, scores in sources if odds or not words else ():
        ranking = empty_ranking(_WORDS_TRIED)
        offer_near_matches(layout.index(index).address, 0, scores, codes, *ranking)
        for number, score in ranked(*ranking):
            slip = (odds or _RARE_SLIP) * score / scores.item(number)
            words.setdefault(index.words[number], math.log10(slip))
    return {word: channel for word, channel in words.items() if word not in draft.personal.blocked}
