"""Suggestions of several words."""

from collections.abc import Callable

from burstlm.predict.suggestions import Suggestion

_LIKELY_NEXT = 0.1  # A phrase goes on only with a word that is at least this likely.
_WORTH_READING = 0.02  # Of the probability of the best single word.


def likely_phrases(
    suggest: Callable[[str, int], list[Suggestion]], text: str, k: int, most_words: int
) -> list[Suggestion]:
    """Follow each likely first word with its likeliest next words, and keep the best length.

    The best is the one that is expected to save the most keys over taking its words one by one.
    """
    phrases = []
    firsts = suggest(text, 2 * k)
    least = _WORTH_READING * max(
        (each.probability for each in firsts if each.source != "abbreviation"), default=0
    )
    for first in firsts:
        if first.source in ("abbreviation", "typo", "word list"):
            continue
        lengths: list[Suggestion] = []
        phrase = first
        while len(lengths) + 1 < most_words:
            following = suggest(phrase.apply(text), 1)
            if not following or following[0].probability < _LIKELY_NEXT:
                break
            word, probability, source = following[0][:3]
            phrase = phrase._replace(
                word=f"{phrase.word} {word}",
                probability=phrase.probability * probability,
                source=source if phrase.source == "model" else phrase.source,
            )
            if phrase.probability < least:
                break
            lengths.append(phrase)
        if lengths:
            phrases.append(max(lengths, key=lambda each: each.probability * each.word.count(" ")))
    return sorted(phrases, key=lambda phrase: -phrase.probability)[:k]
