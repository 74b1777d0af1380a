"""The list that the typist sees: words that match, then the word list, then words a slip away."""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from burstlm.predict.candidates import empty_ranking, ranked
from burstlm.predict.casing import Style
from burstlm.predict.folding import lowered
from burstlm.predict.forecast import Forecast
from burstlm.predict.index import Typed, has_match, offer_matches
from burstlm.predict.language import Language, WordList
from burstlm.predict.provenance import Source
from burstlm.predict.writing import needs_space

_SHORTEST_MISTYPED = 3  # Nearly every word is one slip from a shorter prefix.
_SLIP = 0.01
_SHORTEST_CUT, _MOST_CUT = 5, 3  # A prefix with two slips is matched without its last letters.
# The last part of "super-happ", or what follows the elision in "l'hipp" and "puisqu'Emm".
_LAST_PART = re.compile(r"(?:.*\w-(?=\w)|(?:\w\w?|\w+qu)['’](?=\w\w))(.+)")
_LEAST_UNKNOWN = 1e-6  # Many models give unknown words next to nothing.


class Suggestion(NamedTuple):
    word: str
    probability: float
    """That this is the next word, before any of it was typed."""
    source: Source
    start: int
    end: int
    """The word replaces `text[start:end]`. Both count characters, as Python does."""

    def apply(self, text: str) -> str:
        """The text once this is taken, with a space after the word, and before it if needed."""
        before = text[: self.start]
        closed = needs_space(before) or (self.start == self.end and before[-1:].isalnum())
        return f"{before}{' ' if closed else ''}{self.word} {text[self.end :]}"


_new = tuple.__new__  # A third of the cost of calling the class.


def suggestions(
    forecast: Forecast,
    language: Language,
    prefix: str,
    span: tuple[int, int],
    k: int,
    passed: Collection[str] = (),
) -> list[Suggestion]:
    """`passed` are lowered words not to offer."""
    typed, style = Typed.of(prefix), Style(forecast, prefix)
    if forecast.lexicon.dotted and "I" in prefix:
        dotless = Typed.of(prefix.replace("I", "ı"))
        typed = dotless if has_match(forecast.lexicon.index.address, *dotless) else typed
    if prefix and not len(typed.key):
        return []
    scores = forecast.name_scores if style.is_name else forecast.scores
    word_at, (start, end) = forecast.candidates.word, span
    found = forecast.best(scores, typed, k + bool(prefix) + len(passed))
    if passed:
        found = [pair for pair in found if word_at(pair[0]) not in passed]
    offered = []
    for slot, score in found:
        word = style.of_slot(slot)
        # What is already typed saves no key, so it only gets a place that no other word wants.
        if word != prefix or len(found) <= k:
            offered.append(_new(Suggestion, (word, score, forecast.sources[slot], start, end)))
            if len(offered) == k:
                return offered

    word_list = language.word_list
    taken = {*passed, *(word_at(slot) for slot, _ in found)}
    rest: list[tuple[str, float, Source]] = []
    if word_list.spellings:
        unknown = max(forecast.unknown, _LEAST_UNKNOWN)
        listed = _listed(word_list, typed, k - len(offered), taken, forecast.personal.blocked)
        rest += [(style.of(word), unknown * share, "word list") for word, share in listed]
    if not offered and not rest and (part := _LAST_PART.fullmatch(prefix)):
        return suggestions(forecast, language, part[1], (end - len(part[1]), end), k, passed)
    # Rare listed words must not crowd out "the" after "teh", so the last place is kept for a slip.
    room = max(k - len(offered) - len(rest), len(rest) > 1)
    if room and len(typed.key) >= _SHORTEST_MISTYPED and "@" not in prefix:
        taken.update(lowered(word) for word, _, _ in rest)
        near = forecast.candidates.nearest(scores, typed, room + len(taken))
        for size in range(len(prefix) - 1, max(len(prefix) - _MOST_CUT, _SHORTEST_CUT) - 1, -1):
            if not (near or offered or rest) and len((cut := Typed.of(prefix[:size])).key):
                near = forecast.candidates.nearest(scores, cut, room + len(taken))
        near = [(slot, score) for slot, score in near if word_at(slot) not in taken][:room]
        del rest[k - len(offered) - len(near) :]
        rest += [(style.of_slot(slot), _SLIP * score, "typo") for slot, score in near]
    for word, probability, source in rest:
        ceiling = offered[-1].probability if offered else 1.0
        offered.append(Suggestion(word, min(probability, ceiling), source, *span))
    return offered


def _listed(
    word_list: WordList, typed: Typed, count: int, taken: set[str], blocked: Collection[str]
) -> list[tuple[str, float]]:
    """The spellings and shares of the best matches in the word list."""
    size = count + len(taken)
    while True:
        ranking = empty_ranking(min(size, len(word_list.shares)))
        offer_matches(word_list.index.address, 0, word_list.shares, *typed, *ranking)
        matches = ranked(*ranking)
        wanted = [
            (word_list.spellings[number], share)
            for number, share in matches
            if (word := word_list.index.words[number]) not in taken and word not in blocked
        ]
        if len(wanted) >= count or len(matches) < size:
            return wanted[:count]
        size *= 2


def cuts_short(offered: Iterable[Suggestion], text: str) -> bool:
    """Whether the list for any smaller k is the start of this one."""
    return not any(
        each.source in ("word list", "typo") or each.word == text[each.start :] for each in offered
    )
