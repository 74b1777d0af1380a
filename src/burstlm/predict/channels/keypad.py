"""Words from keys that hold several letters: P(keys | word) * P(word | text so far)."""

import re
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from burstlm.base.arrays import Floats
from burstlm.base.errors import BurstlmError
from burstlm.decode.decoder import Beam, Option
from burstlm.predict.candidates import Ranked, empty_ranking, ranked
from burstlm.predict.casing import Style
from burstlm.predict.channels.draft import Draft, Piece, applied
from burstlm.predict.channels.layouts import Layout
from burstlm.predict.folding import codes_of
from burstlm.predict.forecast import Forecast, Source
from burstlm.predict.index import WordIndex, offer_matches
from burstlm.predict.language import WordList
from burstlm.predict.suggestions import Suggestion
from burstlm.predict.typos import offer_near_matches
from burstlm.predict.writing import capitalised

_RARE_SLIP = 0.01
_SHORTEST_MISTYPED = 3
_WORDS_TRIED = 24
_BEAM = Beam(width=8, margin=4.0)
_MARKS = ".,;:!?\"'()“”‘’…-"


class Presses:
    """Searches by the keys of one word. `indexes` each come with their first slot in `scores`."""

    def __init__(self, layout: Layout, keys: str, wrong_keys: float) -> None:
        if not 0 <= wrong_keys <= 0.5:
            raise BurstlmError(f"wrong keys is {wrong_keys}. Give a probability from 0 to 0.5.")
        self._layout, self._whole = layout, codes_of(layout.codes(keys) + "\0")
        self.count, self.odds = len(keys), wrong_keys / (1 - wrong_keys)

    def exact(self, indexes: Iterable[tuple[WordIndex, int]], scores: Floats, k: int) -> Ranked:
        return self._search(offer_matches, (self._whole, self._whole[:0]), indexes, scores, k)

    def longer(self, indexes: Iterable[tuple[WordIndex, int]], scores: Floats, k: int) -> Ranked:
        return self._search(offer_matches, (self._whole[:-1], self._whole[:0]), indexes, scores, k)

    def near(self, indexes: Iterable[tuple[WordIndex, int]], scores: Floats, k: int) -> Ranked:
        """One slip away. Each score is multiplied by that slip's relative weight."""
        return self._search(offer_near_matches, (self._whole,), indexes, scores, k)

    def _search(
        self,
        offer: Callable[..., None],
        key: tuple[object, ...],
        indexes: Iterable[tuple[WordIndex, int]],
        scores: Floats,
        k: int,
    ) -> Ranked:
        best, best_scores = empty_ranking(min(k, len(scores)))
        for index, first_slot in indexes if len(best) else ():
            offer(self._layout.index(index).address, first_slot, scores, *key, best, best_scores)
        return ranked(best, best_scores)


def keypad_suggestions(
    forecast: Forecast, word_list: WordList, presses: Presses, end: int, k: int
) -> list[Suggestion]:
    """Words of exactly these keys; then listed words, longer words and words a slip away."""
    indexes, scores, keys = forecast.candidates.indexes(), forecast.scores, presses.count
    found = dict(presses.exact(indexes, scores, k))
    slips: dict[int, float] = {}
    if presses.odds and keys:
        near = presses.near(indexes, scores, 2 * k)
        slips = {slot: score * presses.odds for slot, score in near if slot not in found}
        found = dict(sorted((found | slips).items(), key=lambda pair: -pair[1])[:k])
    listed: Ranked = []
    place = len(found)
    if place < k and word_list.spellings:
        blocked, words = forecast.personal.blocked, word_list.index.words
        listed = [
            (number, share)
            for number, share in presses.exact([(word_list.index, 0)], word_list.shares, k)
            if words[number] not in blocked and not forecast.candidates.slot_of(words[number])
        ][: k - place]
    room = k - len(listed)
    if len(found) < room:
        # Longer words must not crowd out "water" after 92834, so they leave a place for a slip.
        mistyped = not found and keys >= _SHORTEST_MISTYPED and room > 1
        found = _filled(found, presses.longer(indexes, scores, room), room - mistyped)
    if len(found) < room and keys >= _SHORTEST_MISTYPED:
        near = [pair for pair in presses.near(indexes, scores, room) if pair[0] not in found]
        slips |= {slot: score * _RARE_SLIP for slot, score in near}
        found = _filled(found, slips.items(), room)

    # A keypad has no shift key, so a sentence gets a capital only if the text shows that style.
    style = Style(forecast, "" if end else "a")
    forecast.attribute([slot for slot in found if slot not in forecast.sources])
    entries: list[tuple[str, float, Source]] = [
        (style.of_slot(slot), score, "typo" if slot in slips else forecast.sources[slot])
        for slot, score in found.items()
    ]
    entries[place:place] = [
        (style.of(word_list.spellings[number]), forecast.unknown * share, "word list")
        for number, share in listed
    ]
    offered, ceiling = [], 1.0
    for word, probability, source in entries:
        ceiling = min(ceiling, probability)
        offered.append(Suggestion(word, ceiling, source, end, end))
    return offered


def decode_keys(draft: Draft, keys: str, before: str, layout: Layout, wrong_keys: float) -> str:
    """A word for each group of keys. A group that fits no word stays as it is."""
    if "0" not in layout.keys:
        keys = keys.replace("0", " ")
    around = f"[ {re.escape(''.join(mark for mark in _MARKS if mark not in layout.keys))}]*+"
    core = re.compile(f"({around})(.+?)({around})")

    def readings(sentence: Sequence[Piece], place: int) -> list[Option]:
        piece = sentence[place]
        words = _words_for(draft, Presses(layout, piece.core, wrong_keys))
        capital = piece.opens and bool(before) and draft.document.writes_capitals()
        spelled = ((draft.spelling(word), channel) for word, channel in words.items())
        options = [
            draft.option(capitalised(word) if capital else word, channel, piece.opens)
            for word, channel in spelled
        ]
        return options or [draft.option(piece.core, 0.0, piece.opens)]

    draft.begin(before)
    return applied(keys, draft.decode(keys, core, readings, _BEAM))


def _words_for(draft: Draft, presses: Presses) -> dict[str, float]:
    """Each with log10 P(keys | word)."""
    word_list = draft.language.word_list
    sources = [(index, np.ones(len(index), np.float32)) for index in draft.indexes()[1:]]
    sources = [(draft.lexicon.index, draft.lexicon.frequencies), *sources]
    words: dict[str, float] = {}
    for index, scores in [*sources, (word_list.index, word_list.shares)]:
        if index is not word_list.index or not words:
            exact = presses.exact([(index, 0)], scores, _WORDS_TRIED)
            words |= {index.words[number]: 0.0 for number, _ in exact}
    for index, scores in sources if presses.odds or not words else ():
        for number, score in presses.near([(index, 0)], scores, _WORDS_TRIED):
            slip = (presses.odds or _RARE_SLIP) * score / scores.item(number)
            words.setdefault(index.words[number], float(np.log10(slip)))
    return {word: channel for word, channel in words.items() if word not in draft.personal.blocked}


def _filled(
    found: dict[int, float], more: Iterable[tuple[int, float]], size: int
) -> dict[int, float]:
    return found | dict([pair for pair in more if pair[0] not in found][: size - len(found)])
