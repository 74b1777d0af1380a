"""A profile as JSON, for keeping, reading, or moving to another device."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from burstlm.base.errors import BurstlmError
from burstlm.base.files import PathLike, atomic_write
from burstlm.predict.counts import ORDER, START, Counts
from burstlm.predict.database import OWNER_ONLY
from burstlm.predict.folding import composed, lowered
from burstlm.predict.sensitive import looks_secret, may_be_stored
from burstlm.predict.tables import LARGEST_COUNT, all_ngrams
from burstlm.predict.writing import Case, is_word
from burstlm.text.decoding import utf8, utf8_blocks
from burstlm.text.markers import BEGIN, MARKERS

_VERSION = 1
_FORMAT = {"format": "burstlm profile", "version": _VERSION}


class Exported(NamedTuple):
    counts: Counts
    blocked: list[str]
    abbreviations: dict[str, str]


def content_of(database: sqlite3.Connection) -> dict[str, Any]:
    words = {START: MARKERS[BEGIN], **dict(database.execute("SELECT id, word FROM words"))}
    spellings = database.execute("SELECT spelling, kind, count FROM spellings")
    ngrams = {" ".join([words[each] for each in ids]): n for ids, n in all_ngrams(database)}
    return {
        **_FORMAT,
        "words": dict(database.execute("SELECT word, count FROM words ORDER BY word")),
        "spellings": [[spelling, Case(kind).name.lower(), n] for spelling, kind, n in spellings],
        "ngrams": ngrams,
        "blocked": [word for (word,) in database.execute("SELECT word FROM blocked")],
        "abbreviations": dict(database.execute("SELECT short, expansion FROM abbreviations")),
    }


def write_export(path: PathLike, content: dict[str, Any]) -> None:
    with atomic_write(path) as file:
        Path(file.name).chmod(OWNER_ONLY)
        file.write(json.dumps(content, ensure_ascii=False, indent=0).encode() + b"\n")


def read_export(path: PathLike) -> Exported:
    """An export may have been edited, so it is held to the rules that learning follows."""
    remedy = "Give a file written by `burstlm profile export`, or learn from this one as text."
    if not Path(path).is_file():
        raise BurstlmError(f"{path}: there is no such file. Check the path.")
    try:
        content = json.loads(b"".join(utf8_blocks(path)))
    except json.JSONDecodeError as error:
        raise BurstlmError(f"{path}, line {error.lineno}: this is not JSON. {remedy}") from None
    if not isinstance(content, dict) or content.get("format") != _FORMAT["format"]:
        raise BurstlmError(f"{path} is not an exported profile. {remedy}")
    if isinstance(version := content.get("version"), int) and version > _VERSION:
        raise BurstlmError(f"{path} is from a newer burstlm. Upgrade to import it.")
    exported = Exported(Counts(), [], {})
    for part, (add, form) in _PARTS.items():
        try:
            if not isinstance(content[part], type(form)):
                raise TypeError
            add(exported, content[part])
        except (KeyError, TypeError, ValueError, AttributeError):
            raise BurstlmError(
                f'{path}: "{part}" is missing or malformed. Write it like {json.dumps(form)}, or '
                "export the profile again."
            ) from None
    return exported


def _add_words(exported: Exported, words: dict[str, int]) -> None:
    for word, count in words.items():
        if is_word(word) and word.split() == [word] and _is_harmless(word):
            exported.counts.words[lowered(word)] += _count(count)


def _add_spellings(exported: Exported, spellings: list[tuple[str, str, int]]) -> None:
    counts = exported.counts
    for spelling, case, count in spellings:
        if (word := lowered(spelling)) in counts.words and _is_harmless(spelling):
            counts.spellings[word, composed(spelling), Case[case.upper()]] += _count(count)


def _add_ngrams(exported: Exported, ngrams: dict[str, int]) -> None:
    ids = {word: number for number, word in enumerate([MARKERS[BEGIN], *exported.counts.words])}
    by_length = defaultdict(list)
    for ngram, count in ngrams.items():
        row = [ids.get(word) for word in lowered(ngram).split()]
        if None not in row and START not in row[1:] and 2 <= len(row) <= ORDER:
            by_length[len(row)].append([*row, _count(count)])
    for rows in map(np.array, by_length.values()):
        exported.counts.ngrams.append((rows[:, :-1], rows[:, -1]))


def _add_blocked(exported: Exported, words: list[str]) -> None:
    exported.blocked.extend(utf8(word).decode() for word in words)


def _add_abbreviations(exported: Exported, expansions: dict[str, str]) -> None:
    for short, expansion in expansions.items():
        exported.abbreviations[utf8(short).decode()] = utf8(expansion).decode()


# How each part is read, and an example of it.
_PARTS: dict[str, tuple[Callable[[Exported, Any], None], object]] = {
    "words": (_add_words, {"ann": 2}),
    "spellings": (_add_spellings, [["Ann", "capitals", 2]]),
    "ngrams": (_add_ngrams, {"call ann": 2}),
    "blocked": (_add_blocked, ["wiht"]),
    "abbreviations": (_add_abbreviations, {"brb": "be right back"}),
}


def _is_harmless(word: str) -> bool:
    return utf8(word).decode() == word and may_be_stored(word) and not looks_secret(word)


def _count(value: Any) -> int:
    if not isinstance(value, int) or value < 1:
        raise ValueError
    return min(value, LARGEST_COUNT)
