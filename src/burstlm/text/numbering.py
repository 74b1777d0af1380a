"""From spaced text to ids, for words that are known and for words as they come."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from burstlm.base import memory
from burstlm.base.arrays import Bytes, Ids, Indexes
from burstlm.base.borrowing import inline, kernel
from burstlm.base.table import Address, table_array
from burstlm.text.decoding import count_lines
from burstlm.text.markers import FIRST_WORD, UNKNOWN
from burstlm.text.spaced import (
    DOCUMENT_END,
    PARAGRAPH_END,
    first_bytes,
    split_sentences,
    unsigned,
    widened,
)
from burstlm.text.vocabulary import (
    STARTS,
    TEXT,
    Vocabulary,
    claim_word,
    index_words,
    look_up,
)

_LINE_END = ord("\n")
_BYTES_PER_WORD = 80  # In the index and the starts, once a table has grown.


class Numbered(NamedTuple):
    """A block of spaced text as ids."""

    tokens: Ids
    marks: Indexes
    """How many tokens come before each mark."""
    ends_document: Indexes
    """For each mark: 1 if it ends a document, 0 if only a paragraph."""


def numbered(spaced: bytes, vocabulary: "Vocabulary | WordTable") -> Numbered:
    """Words that a `Vocabulary` lacks are unknown; those that a `WordTable` lacks are added."""
    raw = np.frombuffer(spaced, np.uint8)
    marks = np.empty((np.count_nonzero(raw >= PARAGRAPH_END), 2), np.int64)
    # White space follows a word and a line end a sentence; a mark or the end can follow both.
    most = np.count_nonzero(raw <= ord(" ")) + count_lines(spaced) + 2 * len(marks) + 2
    spans = np.empty(2 * most, np.int32)
    tokens = np.empty(_split(spaced, spans, marks), np.int32)
    _look_up(vocabulary.address, spaced, spans, tokens)
    if isinstance(vocabulary, WordTable):
        vocabulary.add_unknown(spaced, spans, tokens)
    return Numbered(tokens, *marks.T)


class WordTable:
    """A vocabulary that grows, with ids in order of arrival. For one thread at a time."""

    def __init__(self) -> None:
        markers = Vocabulary.of([])
        self._text, self._starts, self._count = markers.text, markers.starts, FIRST_WORD
        self._make_room(0)

    def __len__(self) -> int:
        return self._count

    @property
    def address(self) -> Address:
        return self._table.address

    def add_unknown(self, data: bytes, spans: Indexes, tokens: Ids) -> None:
        """Give ids to the tokens that are UNKNOWN."""
        done = 0
        while True:
            done, self._count = _add_words(self.address, self._count, data, spans, tokens, done)
            if done == len(tokens):
                return
            self._make_room(int(spans[2 * done + 1] - spans[2 * done]))

    def ids_of(self, data: bytes, spans: Indexes) -> Ids:
        """For the words from `spans[0]` to `spans[1]`, and so on. Markers are UNKNOWN."""
        tokens = np.empty(len(spans) // 2, np.int32)
        _look_up(self.address, data, spans, tokens)
        self.add_unknown(data, spans, tokens)
        return tokens

    def absorb(self, other: "WordTable | Vocabulary") -> Ids:
        """Add another table's words. Returns the id here of each id there."""
        if other is self:
            return np.arange(len(self), dtype=np.int32)
        ids = np.arange(len(other), dtype=np.int32)
        text, starts = (
            (other.text, other.starts)
            if isinstance(other, Vocabulary)
            else (other._text, other._starts)
        )
        for first in range(FIRST_WORD, len(other), 1 << 16):
            past = min(first + (1 << 16), len(other))
            words = text[starts[first] : starts[past]].tobytes()
            ids[first:past] = numbered(words, self).tokens[::2]
        return ids

    def close(self) -> None:
        """Free the index, which is most of the memory. No word can then be found or added."""
        vars(self).pop("_table", None)

    def sorted(self) -> tuple[Vocabulary, Ids]:
        """These words as a vocabulary, and the id there of each id here. Closes the table."""
        self.close()
        starts = self._starts[: len(self) + 1]
        text = self._text[: starts[-1]].tobytes()
        heads = np.empty(len(self), np.int64)
        _read_heads(text, starts, heads)
        keys = heads.view(">u8").astype(np.uint64)
        order = np.arange(len(self))
        order[FIRST_WORD:] = np.argsort(keys[FIRST_WORD:]) + FIRST_WORD
        ordered = np.empty(starts[-1], np.uint8)
        _order_words(text, starts, heads[order], order, ordered)
        ids = np.empty(len(self), np.int32)
        ids[order] = np.arange(len(self))
        return Vocabulary(ordered), ids

    def _make_room(self, word_size: int) -> None:
        self.close()
        used = int(self._starts[self._count])
        size = used + _BYTES_PER_WORD * self._count
        memory.require(size, f"{self._count:,} different words", "Clean the text of rare tokens")
        text = np.empty(8 * used + word_size + (1 << 16), np.uint8)
        starts = np.empty(max(2 << self._count.bit_length(), 1 << 12), np.int64)
        text[:used], starts[: self._count + 1] = self._text[:used], self._starts[: self._count + 1]
        self._text, self._starts = text, starts
        self._table = index_words(text, starts, self._count)


def merged(tables: Sequence[WordTable]) -> tuple[Vocabulary, list[Ids]]:
    """One vocabulary for several tables, and for each table the new id of each of its ids."""
    largest = max(tables, key=len, default=None) or WordTable()
    for table in tables:
        if table is not largest:
            table.close()
    absorbed = [largest.absorb(table) for table in tables]
    vocabulary, ids = largest.sorted()
    return vocabulary, [ids[table_ids] for table_ids in absorbed]


def joint_vocabulary(vocabularies: Sequence[Vocabulary]) -> Vocabulary:
    table = WordTable()
    for vocabulary in vocabularies:
        table.absorb(vocabulary)
    return table.sorted()[0]


@kernel
def renumber(tokens: Ids, new_ids: Ids) -> None:
    """Replace each token, in place, by its entry in `new_ids`."""
    for index in range(len(tokens)):
        tokens[index] = new_ids[np.uint32(tokens[index])]


@kernel
def _split(data: bytes, spans: Indexes, marks: Indexes) -> int:
    position = count = mark_count = widened(0)
    while position < len(data):
        position, count = split_sentences(data, position, spans, count)
        if position < len(data):
            marks[mark_count, 0], marks[mark_count, 1] = count, data[position] == DOCUMENT_END
            mark_count += 1
            position += 1
    return count


@kernel
def _look_up(vocabulary: Address, data: bytes, spans: Indexes, tokens: Ids) -> None:
    look_up(vocabulary, data, spans, tokens)


@kernel
def _add_words(
    table: Address, count: int, data: bytes, spans: Indexes, tokens: Ids, first: int
) -> tuple[int, int]:
    """Returns the token at which the table was full, or their number, and the count of words."""
    text, starts = table_array(table, TEXT, np.uint8), table_array(table, STARTS, np.int64)
    for index in range(first, len(tokens)):
        if tokens[unsigned(index)] == UNKNOWN:
            start, stop = widened(spans[2 * index]), widened(spans[2 * index + 1])
            end = starts[count] + stop - start
            if count + 1 == len(starts) or end >= len(text):
                return index, count
            word_id = claim_word(table, data, start, stop, count)
            if word_id == count:
                for offset in range(stop - start):
                    text[starts[count] + offset] = data[start + offset]
                text[end] = _LINE_END
                count += 1
                starts[count] = end + 1
            tokens[index] = max(word_id, UNKNOWN)
    return len(tokens), count


@kernel
def _read_heads(text: bytes, starts: Indexes, heads: Indexes) -> None:
    for word_id in range(len(heads)):
        heads[word_id] = first_bytes(text, starts[word_id], starts[word_id + 1] - 1)


@inline
def _follows(text: bytes, starts: Indexes, one: int, other: int) -> bool:
    size, other_size = starts[one + 1] - starts[one], starts[other + 1] - starts[other]
    for offset in range(min(size, other_size) - 1):
        if text[starts[one] + offset] != text[starts[other] + offset]:
            return text[starts[one] + offset] > text[starts[other] + offset]
    return size > other_size


@kernel
def _order_words(text: bytes, starts: Indexes, heads: Indexes, order: Indexes, out: Bytes) -> None:
    """Finish an order by the first eight bytes with Shell's sort, and write the words in it."""
    first = FIRST_WORD
    for past in range(FIRST_WORD + 1, len(order) + 1):
        if past < len(order) and heads[past] == heads[first]:
            continue
        gap = past - first
        while gap > 1:
            gap = max(gap * 4 // 9, 1)
            for index in range(first + gap, past):
                word, place = order[index], index
                while place - gap >= first and _follows(text, starts, order[place - gap], word):
                    order[place] = order[place - gap]
                    place -= gap
                order[place] = word
        first = past
    size = 0
    for word in order:
        for position in range(starts[word], starts[word + 1]):
            out[size] = text[position]
            size += 1
