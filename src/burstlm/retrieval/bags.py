"""Stretches of text as bags of words."""

from dataclasses import dataclass

import numpy as np

from burstlm.base import threads
from burstlm.base.arrays import Ids, Indexes, starts_of
from burstlm.base.kernel import kernel
from burstlm.text.markers import FIRST_WORD


@dataclass(frozen=True)
class Bags:
    """Bag i holds `words[starts[i]:starts[i + 1]]`, each once, in order of first use."""

    starts: Indexes
    words: Ids
    counts: Ids
    vocabulary_size: int

    @classmethod
    def of(cls, tokens: Ids, starts: Indexes, stops: Indexes, vocabulary_size: int) -> "Bags":
        """A bag for each `tokens[starts[i]:stops[i]]`. Markers and <unk> are left out."""
        starts, stops = starts.astype(np.int64), stops.astype(np.int64)
        offsets = starts_of(stops - starts)

        def fill(first: int, past: int) -> tuple[Indexes, Ids, Ids]:
            sizes = np.empty(past - first, np.int64)
            words, counts = np.empty((2, offsets[past] - offsets[first]), np.int32)
            places = np.zeros(vocabulary_size, np.int64)
            used = _fill(
                tokens, starts[first:past], stops[first:past], places, sizes, words, counts
            )
            return sizes, words[:used], counts[:used]

        ranges = threads.block_ranges(offsets, max(1 << 20, vocabulary_size)) or [(0, 0)]
        sizes, words, counts = map(np.concatenate, zip(*threads.run(fill, ranges), strict=True))
        return cls(starts_of(sizes), words, counts, vocabulary_size)

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def owners(self) -> Ids:
        """The bag that each entry of `words` is in."""
        return np.repeat(np.arange(len(self), dtype=np.int32), np.diff(self.starts))


def chunk_starts(document_starts: Indexes, size: int) -> Indexes:
    """Cut each document into equal chunks of about `size` tokens: their starts, and the end."""
    lengths = np.diff(document_starts).astype(np.int64)
    pieces = np.maximum((lengths + size // 2) // size, 1)
    documents = np.repeat(np.arange(len(lengths)), pieces)
    numbers = np.arange(len(documents)) - starts_of(pieces)[documents]
    offsets = numbers * lengths[documents] // pieces[documents]
    return np.append(document_starts[documents] + offsets, document_starts[-1])


@kernel
def _fill(
    tokens: Ids,
    starts: Indexes,
    stops: Indexes,
    places: Indexes,
    sizes: Indexes,
    words: Ids,
    counts: Ids,
) -> int:
    """`places` holds one more than each word's latest entry, so it never needs clearing."""
    used = 0
    for bag in range(len(starts)):
        first = used
        for word in tokens[starts[bag] : stops[bag]]:
            if word < FIRST_WORD:
                continue
            if places[word] > first:
                counts[places[word] - 1] += 1
            else:
                words[used], counts[used] = word, 1
                used += 1
                places[word] = used
        sizes[bag] = used - first
    return used
