"""The chance that a word which nobody knows is right as it stands.

The costs are in log10. They come from logistic regressions that tell typing and spelling mistakes
from the unlisted words and names of news, fiction and Wikipedia.
"""

import math
from typing import NamedTuple

from burstlm.predict.channels.draft import Draft

_SHORT = 5  # Below so many letters, a non-word is ever likelier to be an abbreviation.
_PLURAL_GAIN = 1.5
_WORDS_OF_A_LANGUAGE, _MOST_SCARCITY = 100_000, 100


class Costs(NamedTuple):
    base: float
    strangeness: float
    """Times -log10 P(its letters)."""
    per_letter: float
    shortness: float


ORDINARY = Costs(6.1, 0.21, 0.07, -0.65)
UNCASED = Costs(5.45, 0.12, 0.27, -0.64)
"""In a text with no capitals, where it may be a name or an acronym too."""
NAME = Costs(3.2, 0.74, -0.34, -0.64)
"""With a capital inside a sentence."""


def scarcity(draft: Draft) -> float:
    """The fewer words are known, the less it says that one is not."""
    known = draft.lexicon.size + len(draft.listed)
    return min(max(_WORDS_OF_A_LANGUAGE / known, 1), _MOST_SCARCITY)


def chance_of_new(draft: Draft, word: str, costs: Costs) -> float:
    """The probability of a lowered word."""
    strangeness = -math.log10(draft.language.speller.probability(word + "\0") + 1e-99)
    cost = costs.base + costs.strangeness * strangeness + costs.per_letter * len(word)
    cost += costs.shortness * max(_SHORT - len(word), 0)
    cost -= _PLURAL_GAIN * (len(word) >= _SHORT and draft.knows(word.removesuffix("s")))
    return scarcity(draft) * 10**-cost
