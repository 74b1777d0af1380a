"""The list that the typist sees: words that match, then the word list, then words a slip away."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from burstlm.predict.candidates import empty_ranking, ranked
from burstlm.predict.casing import Style
from burstlm.predict.folding import lowered
from burstlm.predict.forecast import Forecast, Source
from burstlm.predict.index import Typed, offer_matches
from burstlm.predict.language import WordList

_SHORTEST_MISTYPED = 3  # Nearly every word is one slip from a shorter prefix.
_SLIP = 0.01
_LEAST_UNKNOWN = 1e-6  # Many models give unknown words next to nothing.
_CLOSING = frozenset(".,;:!?)]}…”»%")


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
        closed = before[-1:] in _CLOSING or (before[-1:] == '"' and before[-2:-1].strip())
        closed = closed or (self.start == self.end and before[-1:].isalnum())
        return f"{before}{' ' if closed else ''}{self.word} {text[self.end :]}"


def suggestions(
    forecast: Forecast,
    word_list: WordList,
    prefix: str,
    span: tuple[int, int],
    k: int,
    passed: Collection[str] = (),
) -> list[Suggestion]:
    """`passed` are lowered words not to offer."""
    typed, style = Typed.of(prefix), Style(forecast, prefix)
    if prefix and not len(typed.key):
        return []
    scores, word_at = (
        forecast.name_scores if style.is_name else forecast.scores,
        forecast.candidates.word,
    )
    found = forecast.best(scores, typed, k + bool(prefix) + len(passed))
    if passed:
        found = [pair for pair in found if word_at(pair[0]) not in passed]
    offered = []
    for slot, score in found:
        word = style.of_slot(slot)
        # What is already typed saves no key, so it only gets a place that no other word wants.
        if word != prefix or len(found) <= k:
            offered.append(Suggestion(word, score, forecast.sources[slot], *span))
            if len(offered) == k:
                return offered

    taken = {*passed, *(word_at(slot) for slot, _ in found)}
    rest: list[tuple[str, float, Source]] = []
    if word_list.spellings:
        unknown = max(forecast.unknown, _LEAST_UNKNOWN)
        unwanted = taken | forecast.personal.blocked if forecast.personal.blocked else taken
        best, shares = empty_ranking(min(k + len(unwanted), len(word_list.shares)))
        offer_matches(word_list.index.address, 0, word_list.shares, *typed, best, shares)
        rest += [
            (style.of(word_list.spellings[number]), unknown * share, "word list")
            for number, share in ranked(best, shares)
            if word_list.index.words[number] not in unwanted
        ][: k - len(offered)]
    # Rare listed words must not crowd out "the" after "teh", so the last place is kept for a slip.
    room = max(k - len(offered) - len(rest), len(rest) > 1)
    if room and len(typed.key) >= _SHORTEST_MISTYPED:
        taken.update(lowered(word) for word, _, _ in rest)
        near = forecast.candidates.nearest(scores, typed, room + len(taken))
        near = [(slot, score) for slot, score in near if word_at(slot) not in taken][:room]
        del rest[k - len(offered) - len(near) :]
        rest += [(style.of_slot(slot), _SLIP * score, "typo") for slot, score in near]
    for word, probability, source in rest:
        ceiling = offered[-1].probability if offered else 1.0
        offered.append(Suggestion(word, min(probability, ceiling), source, *span))
    return offered


def cuts_short(offered: Iterable[Suggestion], text: str) -> bool:
    """Whether the list for any smaller k is the start of this one."""
    return not any(
        each.source in ("word list", "typo") or each.word == text[each.start :] for each in offered
    )
