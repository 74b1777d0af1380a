"""From a vocabulary and a trie to an ARPA file that the strictest readers accept."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from burstlm.base import threads
from burstlm.base.arrays import Bytes, Floats, Ids, Indexes
from burstlm.base.borrowing import kernel
from burstlm.base.compression import compressed_write
from burstlm.base.errors import BurstlmError
from burstlm.base.files import PathLike
from burstlm.base.machine import load_uint64, prefetch
from burstlm.base.messages import progress
from burstlm.ngram.arpa.bytewise import store_eight_bytes
from burstlm.ngram.arpa.completing import with_room_for_kenlm
from burstlm.ngram.arpa.numbers import (
    LARGEST,
    MOST_NUMBER_BYTES,
    format_logarithm,
)
from burstlm.ngram.nodes import BACKOFF, LOGPROB
from burstlm.ngram.trie import Trie
from burstlm.text.spaced import widened
from burstlm.text.vocabulary import Vocabulary

_RANGE_SIZE = 1 << 17
_SPARE = 16  # Words are copied sixteen bytes at a time.
_TAB, _SPACE, _LINE_END = b"\t \n"


def write_arpa(path: PathLike, vocabulary: Vocabulary, trie: Trie) -> None:
    """The extension decides on compression."""
    if not vocabulary.text.all():  # JSON can spell one.
        raise BurstlmError(
            f"{path}: a word has a zero byte in it, which ARPA cannot hold. "
            "Remove it from the corpus, or save the model as .blm."
        )
    with compressed_write(path) as file:
        for text in _arpa_text(vocabulary, with_room_for_kenlm(trie)):
            file.write(text)


def _arpa_text(vocabulary: Vocabulary, trie: Trie) -> Iterator[bytes | memoryview]:
    sizes = trie.sizes if trie.order > 1 else [*trie.sizes, 0]  # KenLM needs two orders.
    counts = "".join(f"ngram {length}={size}\n" for length, size in enumerate(sizes, 1))
    yield f"\\data\\\n{counts}".encode()
    words = np.concatenate([vocabulary.text, np.zeros(_SPARE, np.uint8)])

    def format_range(level: int, bounds: tuple[int, int]) -> tuple[Bytes, int]:
        rows = trie.rows(level, *bounds)
        records = np.asarray(trie.levels[level].records[slice(*bounds)]).view(np.float32)
        records.flags.writeable = False  # One type, so one compilation, for mapped tries too.
        word_bytes = _word_bytes(rows, vocabulary.starts)
        text = np.empty(word_bytes + len(rows) * 2 * (MOST_NUMBER_BYTES + 1) + _SPARE, np.uint8)
        size = _format_lines(rows, records, level + 1 < len(sizes), words, vocabulary.starts, text)
        if size < 0:
            raise BurstlmError("The model has weights that are not numbers. Train it again.")
        return text[:size], len(rows)

    with progress("Writing ARPA", sum(sizes)) as advance:
        for level, size in enumerate(sizes):
            yield f"\n\\{level + 1}-grams:\n".encode()
            ranges = threads.even_ranges(size, _RANGE_SIZE)
            for text, count in threads.stream(partial(format_range, level), ranges):
                yield text.data
                advance(count)
    yield b"\n\\end\\\n"


@kernel
def _word_bytes(rows: Ids, starts: Indexes) -> int:
    total = 0
    for row in range(len(rows)):
        for column in range(rows.shape[1]):
            word = np.uint32(rows[row, column])
            total += starts[word + np.uint32(1)] - starts[word]
    return total


@kernel
def _format_lines(
    rows: Ids, records: Floats, with_backoffs: bool, words: Bytes, starts: Indexes, text: Bytes
) -> int:
    """Returns the size of the text, or -1 if a weight cannot be written."""
    position = widened(0)
    last = rows.shape[1] - 1
    for row in range(len(rows)):
        prefetch(words, starts[rows[min(row + 8, len(rows) - 1), last]])
        logprob = records[row, LOGPROB]
        backoff = records[row, BACKOFF] if records.shape[1] > BACKOFF else np.float32(0)
        if not (logprob < LARGEST and backoff < LARGEST):
            return -1
        # KenLM refuses a probability above one.
        position = format_logarithm(min(logprob, np.float32(0)), text, position)
        text[position] = _TAB
        position += 1
        for column in range(last + 1):
            word = np.uint32(rows[row, column])
            start, size = starts[word], starts[word + np.uint32(1)] - starts[word]
            for done in range(0, size, _SPARE):
                store_eight_bytes(text, position + done, load_uint64(words, start + done))
                store_eight_bytes(text, position + done + 8, load_uint64(words, start + done + 8))
            position += size
            text[position - 1] = _SPACE
        if with_backoffs:
            text[position - 1] = _TAB
            position = format_logarithm(backoff, text, position) + 1
        text[position - 1] = _LINE_END
    return position
