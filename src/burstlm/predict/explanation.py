"""Why a word was suggested."""

from typing import NamedTuple

from burstlm.predict.forecast import Forecast
from burstlm.predict.general import General


class Reasons(NamedTuple):
    """A word's probability, and the shares of it, which sum to one if it has any."""

    probability: float = 0.0
    ngram: float = 0.0
    history: float = 0.0
    """The document so far."""
    neighbours: float = 0.0
    """The training documents that are most like this one."""
    classes: float = 0.0
    profile: float = 0.0
    uses_in_document: int = 0
    uses_in_profile: int = 0


def reasons(forecast: Forecast, general: General, word: str) -> Reasons:
    """`word` is lowered."""
    slot = forecast.candidates.slot_of(word)
    if slot is None or not (probability := forecast.scores.item(slot)):
        return Reasons()
    number, known = forecast.candidates.number_in_document(slot), slot < forecast.lexicon.size
    uses = int((forecast.document.numbers == number).sum())
    parts = [float(known), float(not known), 0.0, 0.0]
    if general.reader is not None and (known or uses):
        tokens = forecast.lexicon.variants(slot) if known else [number]
        explained = [general.reader.explain(token) for token in tokens]
        parts = [sum(each[part] * each.boost for each in explained) for part in range(1, 5)]
    profile = forecast.profile_part(slot) / probability
    ngram, history, neighbours, classes = (
        (1 - profile) * each / (sum(parts) or 1) for each in parts
    )
    learned = forecast.personal.uses(slot)
    return Reasons(probability, ngram, history, neighbours, classes, profile, uses, learned)
