"""What a text teaches: its words, their spellings and their n-grams."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from burstlm.base.arrays import Array, Ids, Indexes
from burstlm.predict.folding import lowered
from burstlm.predict.sensitive import HIDDEN, may_be_stored, without_secrets
from burstlm.predict.writing import SENTENCE_END, Case, case_of, is_word, tokens_of

ORDER = 4
START = 0
"""The id of the start of a sentence. Words have ids from 1."""
GAP = -1
"""Stands for something that is not stored. No n-gram crosses it."""


@dataclass
class Counts:
    words: Counter[str] = field(default_factory=Counter)
    """Lowered. A word's id is its place here, from 1."""
    spellings: Counter[tuple[str, str, Case]] = field(default_factory=Counter)
    """By word, spelling and case."""
    ngrams: list[tuple[Ids, Indexes]] = field(default_factory=list)
    """For each length from 2: rows of ids, which may repeat, and their counts."""


def count_texts(texts: Iterable[str]) -> Counts:
    """Each text is a document. Secrets, numbers and punctuation are left out."""
    counts = Counts()
    ids: dict[str, int] = {}
    meanings: dict[str, int | None] = {SENTENCE_END: START, HIDDEN: GAP}
    uses: Counter[tuple[str, str]] = Counter()
    parts = [np.empty(0, np.int32)]

    def meaning(token: str) -> int | None:
        if not is_word(token):
            return None
        return ids.setdefault(lowered(token), len(ids) + 1) if may_be_stored(token) else GAP

    for text in texts:
        tokens = [SENTENCE_END, *tokens_of(without_secrets(text))]
        meanings |= {new: meaning(new) for new in dict.fromkeys(tokens) if new not in meanings}
        found = [each for each in map(meanings.__getitem__, tokens) if each is not None]
        parts.append(np.array(found, np.int32))
        # A word's case turns only on the kind of token before it, so few pairs need judging.
        kinds = {token: _kind(token) for token in set(tokens)}
        uses.update(zip(tokens[1:], map(kinds.__getitem__, tokens), strict=False))

    words = ["", *ids]
    counts.words.update(dict.fromkeys(ids, 0))
    for (token, previous), count in uses.items():
        if (number := meanings[token] or GAP) > START:
            counts.words[words[number]] += count
            if case := case_of(token, previous):
                counts.spellings[words[number], token, case] += count
    stream = np.concatenate(parts)
    for length in range(2, min(ORDER, len(stream)) + 1):
        rows = np.lib.stride_tricks.sliding_window_view(stream, length)
        rows = rows[(rows[:, 0] >= START) & (rows[:, 1:] > START).all(axis=1)]
        counts.ngrams.append((rows, np.ones(len(rows), np.int64)))
    return counts


def _kind(token: str) -> str:
    """A token that has the same effect on the Case of the next."""
    return ("A" if token.isupper() else "a") if is_word(token) else token


def summed(rows: Ids, counts: Indexes) -> tuple[Ids, Indexes]:
    """Each row once and in order, with the sum of its counts."""
    order = np.lexsort(rows.T[::-1])
    rows, firsts = rows[order], run_starts(rows[order])[:-1]
    return rows[firsts], np.add.reduceat(counts[order], firsts) if len(rows) else counts


def run_starts(rows: Array) -> Indexes:
    """Where each run of equal rows starts, and where the last ends."""
    changes = np.ones(len(rows) + 1, bool)
    changes[1:-1] = (rows[1:] != rows[:-1]).any(axis=1)
    return np.flatnonzero(changes)


def context_keys(ids: Sequence[int]) -> list[bytes]:
    """The stored key of each context that ends these ids, shortest first."""
    keys = [b""]
    for word_id in ids[:-ORDER:-1]:
        if word_id < START:
            break
        keys.append(word_id.to_bytes(4, "big") + keys[-1])
    return keys[1:]
