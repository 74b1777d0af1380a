"""Groups of words that should adapt alike. The built-in ones follow Church's talk."""

import os
from collections.abc import Iterable
from pathlib import Path

from burstlm.base.errors import BurstlmError
from burstlm.base.files import PathLike
from burstlm.burstiness.texts import listed
from burstlm.text.fields import MissingField
from burstlm.text.reading import Reading
from burstlm.text.sources import read_lines
from burstlm.text.vocabulary import Vocabulary

_TABLES = (".csv", ".tsv", ".json", ".jsonl", ".parquet")

GROUPS = {
    "weekdays": "Monday Tuesday Wednesday Thursday Friday Saturday Sunday",
    "months": "January February March April May June July August September October November "
    "December",
    "cities": "Washington London Moscow Tokyo Paris",
    "first-names": "John George Paul",
    "function-words": "about under after before around",
}


def members(
    group: PathLike | Iterable[str], vocabulary: Vocabulary, encoding: str | None = None
) -> list[str]:
    """The words of a built-in group, of a list, or of a file: its lines, or its column `word`."""
    if isinstance(group, str) and group in GROUPS:
        words = GROUPS[group].split()
        lowered = [word.lower() for word in words]
        is_lower = not any(map(vocabulary.find, words)) and any(map(vocabulary.find, lowered))
        return lowered if is_lower else words
    if not isinstance(group, str | os.PathLike):
        return listed(group)
    if not Path(group).is_file():
        raise BurstlmError(
            f"{group} is neither a file nor a built-in group. "
            f"Give a file with a word on each line, or one of: {', '.join(GROUPS)}."
        )
    is_table = Path(group).suffix.lower() in _TABLES
    reading = (
        Reading(text_field="word", encoding=encoding)
        if is_table
        else Reading(encoding=encoding, format="text")
    )
    try:
        batches = list(read_lines(group, reading))
    except MissingField:
        raise BurstlmError(
            f"{group} has no column named word. Give the words that heading, "
            "or list them one a line in a .txt file."
        ) from None
    if words := [line.strip() for lines in batches for line in lines if line.strip()]:
        return listed(words)
    raise BurstlmError(f"{group} has no words. List them one a line.")
