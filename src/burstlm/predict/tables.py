"""Adding counts to a profile's tables, and taking words out. Each runs inside a transaction.

A context's followers are one value, so that a key press costs one look-up however common the
context is: pairs of a word's id and its count, in the order of the ids.
"""

import json
import sqlite3
import struct
from collections.abc import Collection, Iterator
from itertools import pairwise

import numpy as np

from burstlm.base.arrays import Array, Ids, Indexes
from burstlm.base.messages import progress
from burstlm.predict.counts import GAP, START, Counts, run_starts, summed

FOLLOWER = np.dtype("<u4")
CONTEXT = np.dtype(">u4")  # So that keys sort as their ids do.
LARGEST_COUNT = 2**31 - 1


def followers_in(value: bytes) -> Array:
    return np.frombuffer(value, FOLLOWER).reshape(-1, 2)


def add_counts(database: sqlite3.Connection, counts: Counts) -> int:
    """Blocked words are left out. Returns the number of words that were added."""
    blocked = {word for (word,) in database.execute("SELECT word FROM blocked")}
    words = {word: count for word, count in counts.words.items() if word not in blocked}
    database.executemany(
        "INSERT INTO words (word, count, revision) VALUES (?, ?, (SELECT revision FROM state))"
        " ON CONFLICT (word) DO UPDATE"
        " SET count = count + excluded.count, revision = excluded.revision",
        words.items(),
    )
    changed = "SELECT word, id FROM words WHERE word IN (SELECT value FROM json_each(?))"
    ids = dict(database.execute(changed, [json.dumps(list(words), ensure_ascii=False)]))
    database.executemany(
        "INSERT INTO spellings VALUES (?, ?, ?, ?)"
        " ON CONFLICT (id, spelling, kind) DO UPDATE SET count = count + excluded.count",
        [
            (ids[word], spelling, int(case), count)
            for (word, spelling, case), count in counts.spellings.items()
            if word in ids
        ],
    )
    stored_ids = np.array([START, *(ids.get(word, GAP) for word in counts.words)], np.int32)
    database.create_function("merged", 2, _merged, deterministic=True)
    with progress("Learning", len(counts.ngrams)) as advance:
        for rows, times in counts.ngrams:
            kept = (stored_ids[rows] != GAP).all(axis=1)
            database.executemany(
                "INSERT INTO contexts VALUES (?, ?) ON CONFLICT (context)"
                " DO UPDATE SET followers = merged(followers, excluded.followers)",
                _by_context(*summed(stored_ids[rows[kept]], times[kept])),
            )
            advance(1)
    return sum(words.values())


def remove_words(database: sqlite3.Connection, ids: Collection[int]) -> None:
    """The words, and every n-gram that has one of them."""
    if ids:
        database.execute("UPDATE state SET last_removal = revision")
    database.create_function("has_id", 2, _has_id, deterministic=True)
    database.create_function("without_id", 2, _without_id, deterministic=True)
    for word_id in ids:
        database.execute("DELETE FROM words WHERE id = ?", [word_id])
        database.execute("DELETE FROM spellings WHERE id = ?", [word_id])
        # `instr` is quick, but it also finds the bytes of an id across the ends of two others.
        in_context, in_followers = (
            np.array(word_id, kind).tobytes() for kind in (CONTEXT, FOLLOWER)
        )
        database.execute(
            "DELETE FROM contexts WHERE instr(context, ?1) AND has_id(context, ?1)"
            " OR length(followers) = 8 AND substr(followers, 1, 4) = ?2",
            [in_context, in_followers],
        )
        database.execute(
            "UPDATE contexts SET followers = without_id(followers, ?) WHERE instr(followers, ?)",
            [word_id, in_followers],
        )


def all_ngrams(database: sqlite3.Connection) -> Iterator[tuple[list[int], int]]:
    """The ids and count of each n-gram."""
    for context, followers in database.execute("SELECT context, followers FROM contexts"):
        ids = np.frombuffer(context, CONTEXT).tolist()
        for word_id, count in followers_in(followers).tolist():
            yield [*ids, word_id], count


def _by_context(rows: Ids, counts: Indexes) -> Iterator[tuple[bytes, bytes]]:
    """`rows` are in order."""
    contexts = rows[:, :-1].astype(CONTEXT, order="C").tobytes()
    followers = np.column_stack([rows[:, -1], counts.clip(0, LARGEST_COUNT)])
    values, width = followers.astype(FOLLOWER, order="C").tobytes(), 4 * (rows.shape[1] - 1)
    for start, stop in pairwise(run_starts(rows[:, :-1]).tolist()):
        yield contexts[width * start : width * (start + 1)], values[8 * start : 8 * stop]


def _merged(old: bytes, new: bytes) -> bytes:
    if len(old) + len(new) > 512:
        both = followers_in(old + new).astype(np.int64)
        ids, counts = summed(both[:, :1].astype(np.int32), both[:, 1])
        return np.column_stack([ids, counts.clip(0, LARGEST_COUNT)]).astype(FOLLOWER).tobytes()
    totals: dict[int, int] = {}  # Most contexts have too few followers to repay NumPy's calls.
    for word_id, count in struct.iter_unpack("<II", old + new):
        totals[word_id] = min(totals.get(word_id, 0) + count, LARGEST_COUNT)
    return b"".join([struct.pack("<II", *pair) for pair in sorted(totals.items())])


def _has_id(context: bytes, word_id: bytes) -> bool:
    return any(context.startswith(word_id, start) for start in range(0, len(context), 4))


def _without_id(value: bytes, word_id: int) -> bytes:
    followers = followers_in(value)
    return followers[followers[:, 0] != word_id].tobytes()
