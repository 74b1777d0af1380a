"""Words and their ids."""

from bisect import bisect_left
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from burstlm.base.arrays import Bytes, Ids, Indexes
from burstlm.base.borrowing import inline, kernel
from burstlm.base.machine import prefetch
from burstlm.base.table import Address, ArrayTable, table_array
from burstlm.text.markers import END, FIRST_WORD, MARKERS, UNKNOWN
from burstlm.text.spaced import first_bytes, unsigned, widened

_SLOTS, TEXT, STARTS = range(3)
_MULTIPLIER = 0x2545F4914F6CDD1D
_LOW_HALF = 0xFFFFFFFF


class Vocabulary:
    """The three markers, then the words in the order of their UTF-8 bytes.

    So ids depend on the set of words alone, and the words with a given prefix are one range.
    """

    def __init__(self, text: Bytes) -> None:
        """`text` holds every entry in id order, each followed by a line end."""
        self.text = text
        self.starts: Indexes = np.concatenate([[0], np.flatnonzero(text == ord("\n")) + 1])

    @classmethod
    def of(cls, words: Iterable[str]) -> "Vocabulary":
        entries = [*MARKERS, *sorted(set(words).difference(MARKERS)), ""]
        return cls(np.frombuffer("\n".join(entries).encode(), np.uint8))

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, word_id: int) -> str:
        return self.text[self.starts[word_id] : self.starts[word_id + 1] - 1].tobytes().decode()

    def __reduce__(self) -> tuple[type["Vocabulary"], tuple[Bytes]]:
        return Vocabulary, (self.text,)

    @cached_property
    def words(self) -> list[str]:
        return self.text.tobytes().decode().split("\n")[:-1]

    def find(self, word: str) -> int | None:
        """The id of a word or marker, if it has one."""
        if word in MARKERS:
            return MARKERS.index(word)
        word_id = bisect_left(self, word, FIRST_WORD, len(self))
        return word_id if word_id < len(self) and self[word_id] == word else None

    def with_prefix(self, prefix: str) -> range:
        """The ids of the words, never markers, that start with `prefix`."""
        first = bisect_left(self, prefix, FIRST_WORD, len(self))
        past = bisect_left(
            self, True, first, len(self), key=lambda word: not word.startswith(prefix)
        )
        return range(first, past)

    def ids_in(self, other: "Vocabulary") -> Ids:
        """For each id here, the same word's id in `other`, or UNKNOWN."""
        ids = np.empty(len(self), np.int32)
        _find_words(other.address, self.text.tobytes(), self.starts, ids)
        return ids

    def subset(self, word_ids: Indexes) -> "Vocabulary":
        """A vocabulary of the markers and these words."""
        kept = np.arange(len(self)) < FIRST_WORD
        kept[word_ids] = True
        return Vocabulary(self.text[np.repeat(kept, np.diff(self.starts))])

    @property
    def address(self) -> Address:
        """For `find_word` and `look_up`. Valid while this vocabulary lives."""
        return self._table.address

    @property
    def _table(self) -> ArrayTable:
        # Of tables built at once by several threads, all get the same one.
        known = self.__dict__.get("_built")
        return known or self.__dict__.setdefault(
            "_built", index_words(self.text, self.starts, len(self))
        )


def index_words(text: Bytes, starts: Indexes, count: int) -> ArrayTable:
    """A hash table of the first `count` words, with room for as many as `starts` can hold."""
    # A slot is two cells: a word's first eight bytes, then its size above its id.
    slots = np.zeros(2 << (2 * (len(starts) - 1)).bit_length(), np.int64)
    table = ArrayTable([slots, text, starts])
    _index_words(table.address, text[: starts[count]].tobytes(), count)
    return table


@inline
def _home(slots: Indexes, data: bytes, start: int, stop: int) -> int:
    mixed = first_bytes(data, start, stop) * _MULTIPLIER
    position = start + 8
    while position < stop:
        mixed = ((mixed >> 29) ^ mixed ^ first_bytes(data, position, stop)) * _MULTIPLIER
        position += 8
    return ((mixed ^ (mixed >> 29)) * _MULTIPLIER >> 31) & (len(slots) - 2)


@inline
def _find_slot(vocabulary: Address, data: bytes, start: int, stop: int, slot: int) -> int:
    """From its home slot on, the slot that holds a word, or the empty one where it would go."""
    slots = table_array(vocabulary, _SLOTS, np.int64)
    head, size = first_bytes(data, start, stop), stop - start
    while slots[unsigned(slot + 1)]:
        entry = slots[unsigned(slot + 1)]
        if (slots[unsigned(slot)] ^ head) | ((entry >> 32) ^ size) == 0:
            if size <= 8:
                break
            text = table_array(vocabulary, TEXT, np.uint8)
            stored = table_array(vocabulary, STARTS, np.int64)[entry & _LOW_HALF]
            offset = 8
            while offset < size and first_bytes(data, start + offset, stop) == first_bytes(
                text, stored + offset, stored + size
            ):
                offset += 8
            if offset >= size:
                break
        slot = (slot + 2) & (len(slots) - 2)
    return slot


@inline
def claim_word(vocabulary: Address, data: bytes, start: int, stop: int, new_id: int) -> int:
    """The id of `data[start:stop]`. A word that has none gets `new_id`."""
    slots = table_array(vocabulary, _SLOTS, np.int64)
    slot = _find_slot(vocabulary, data, start, stop, _home(slots, data, start, stop))
    if not slots[slot + 1]:
        slots[slot] = first_bytes(data, start, stop)
        slots[slot + 1] = (stop - start) << 32 | new_id
    return slots[slot + 1] & _LOW_HALF


@kernel
def _index_words(vocabulary: Address, text: bytes, count: int) -> None:
    starts = table_array(vocabulary, STARTS, np.int64)
    for word_id in range(count):
        claim_word(vocabulary, text, starts[word_id], starts[word_id + 1] - 1, word_id)


@kernel
def _find_words(vocabulary: Address, text: bytes, starts: Indexes, ids: Ids) -> None:
    for index in range(len(ids)):
        found = find_word(vocabulary, text, starts[index], starts[index + 1] - 1)
        ids[index] = UNKNOWN if found < 0 else found


@inline
def find_word(vocabulary: Address, data: bytes, start: int, stop: int) -> int:
    """The id of the word or marker `data[start:stop]`, or -1."""
    slots = table_array(vocabulary, _SLOTS, np.int64)
    found = slots[_find_slot(vocabulary, data, start, stop, _home(slots, data, start, stop)) + 1]
    return found & _LOW_HALF if found else -1


@inline
def look_up(vocabulary: Address, data: bytes, spans: Indexes, tokens: Ids) -> None:
    """Fill `tokens` with the ids of `spans`. A marker inside a sentence is an unknown word."""
    slots = table_array(vocabulary, _SLOTS, np.int64)
    for batch in range(0, len(tokens), 128):
        batch_end = min(batch + 128, len(tokens))
        for index in range(batch, batch_end):
            start, stop = _span(spans, index)
            slot = _home(slots, data, start, stop)
            prefetch(slots, slot)
            tokens[unsigned(index)] = slot >> 1
        for index in range(batch, batch_end):
            start, stop = _span(spans, index)
            slot = _find_slot(vocabulary, data, start, stop, 2 * tokens[unsigned(index)])
            word_id = max(slots[unsigned(slot + 1)] & _LOW_HALF, UNKNOWN)
            tokens[unsigned(index)] = END if start == stop else word_id


@inline
def _span(spans: Indexes, index: int) -> tuple[int, int]:
    return widened(spans[unsigned(2 * index)]), widened(spans[unsigned(2 * index + 1)])
