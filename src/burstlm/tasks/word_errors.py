"""Word errors: the fewest substitutions, deletions and insertions (Levenshtein 1966)."""

from collections.abc import Sequence

from rapidfuzz.distance import Levenshtein

from burstlm.base.errors import BurstlmError


def word_errors(reference: str, hypothesis: str) -> int:
    """Words lie between white space, and are compared as they are written."""
    # RapidFuzz compares words by their hashes, so they are numbered to be sure.
    numbers: dict[str, int] = {}
    numbered = (
        [numbers.setdefault(word, len(numbers)) for word in text.split()]
        for text in (reference, hypothesis)
    )
    return Levenshtein.distance(*numbered)


def word_error_rate(references: Sequence[str], hypotheses: Sequence[str]) -> float:
    """All the errors over all the references' words, which is not a mean of the texts' rates."""
    if isinstance(references, str) or isinstance(hypotheses, str):
        raise BurstlmError("word_error_rate takes two lists of strings.")
    if len(references) != len(hypotheses):
        raise BurstlmError(
            f"There are {len(references):,} references and {len(hypotheses):,} hypotheses. "
            "Give one for each."
        )
    return sum(map(word_errors, references, hypotheses)) / reference_words(references)


def reference_words(references: Sequence[str]) -> int:
    if words := sum(len(reference.split()) for reference in references):
        return words
    raise BurstlmError("The references have no words, so there is no error rate.")
