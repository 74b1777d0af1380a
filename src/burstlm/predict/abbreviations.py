"""Short forms that a person has chosen for longer texts."""

from collections.abc import Mapping

from burstlm.predict.folding import lowered
from burstlm.predict.suggestions import Suggestion
from burstlm.predict.writing import LONGEST_WORD, capitalised, in_capitals


def expanded(
    text: str, word_start: int, dotted: bool, *tables: Mapping[str, str]
) -> Suggestion | None:
    """For all that follows the last space, as in ";sig" and "w/", or else for the last word."""
    piece = "".join(text[-LONGEST_WORD - 1 :].split()[-1:]) if text[-1:].strip() else ""
    for short in piece, text[word_start:]:
        for table in tables:
            if short and (expansion := table.get(lowered(short))):
                if short.isupper() and sum(map(str.isupper, short)) > 1:
                    expansion = in_capitals(expansion, dotted)
                elif short[0].isupper():
                    expansion = capitalised(expansion, dotted)
                return Suggestion(expansion, 1.0, "abbreviation", len(text) - len(short), len(text))
    return None
