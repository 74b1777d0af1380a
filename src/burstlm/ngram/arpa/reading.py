"""From an ARPA file to a vocabulary and a trie. docs/arpa.md says what is accepted."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from burstlm.base import memory, spilling, threads
from burstlm.base.arrays import Array, Floats, Ids, starts_of
from burstlm.base.errors import BurstlmError
from burstlm.base.files import PathLike
from burstlm.base.messages import notify, progress
from burstlm.ngram.arpa.completing import with_orphans
from burstlm.ngram.arpa.growing import Batch, GrowingTrie
from burstlm.ngram.arpa.parsing import BadLine, Lines, parse_ngrams, parse_words
from burstlm.ngram.arpa.sections import ArpaFile
from burstlm.ngram.subtrees import Subtrees
from burstlm.ngram.trie import Trie
from burstlm.text.decoding import byte_chunks, name_of
from burstlm.text.markers import BEGIN, END, FIRST_WORD, MARKERS, UNKNOWN
from burstlm.text.vocabulary import Vocabulary

_BLOCKS_PER_BATCH = 8
_ROOM_PER_BLOCK = 96 << 20  # For all the batches under way.
_UNLISTED_MARKERS = {
    BEGIN: (-np.inf, "sentences start with no context"),
    END: (-np.inf, "sentence ends are not scored"),
    UNKNOWN: (-100, "unknown words score -100"),  # As in KenLM.
}
_Waiting: TypeAlias = tuple[Array | spilling.Shelved, Array | spilling.Shelved]


def read_arpa(path: PathLike) -> tuple[Vocabulary, Trie]:
    """Read a file, compressed or not, or a pipe. "-" is standard input."""
    size = Path(path).stat().st_size if Path(path).is_file() else None
    with progress("Reading ARPA", size) as advance:
        chunks: Any = byte_chunks(path, advance)
        with closing(chunks):
            return parse_arpa(chunks, name_of(path))


def parse_arpa(chunks: Iterator[bytes], name: str) -> tuple[Vocabulary, Trie]:
    """`read_arpa` of bytes from anywhere."""
    file = ArpaFile(chunks, name)
    orphans: list[tuple[Ids, Floats]] = []
    try:
        spellings, weights = _read_unigrams(file)
        growing = GrowingTrie(weights, len(file.counts))
        for length in range(2, growing.order + 1):
            orphans += _read_level(file, length, spellings, growing)
    except BadLine as bad:
        raise file.explain(bad) from None
    file.require_end()
    trie = growing.trie
    repeats = sum(file.counts[1:]) - sum(trie.sizes[1:]) - sum(len(rows) for rows, _ in orphans)
    _notify_repeats(file, repeats, "n-gram")
    if orphans:
        trie = with_orphans(trie, orphans)
    if trie.sizes[1:] == [0] and not weights[:, 1].any():  # How a unigram model is exported.
        trie = GrowingTrie(weights, 1).trie
    words = spellings.text[spellings.starts[FIRST_WORD] :]
    return Vocabulary(np.concatenate([Vocabulary.of([]).text, words])), trie


def _read_unigrams(file: ArpaFile) -> tuple[Vocabulary, Floats]:
    """The vocabulary, with its markers spelled as in the file, and each word's weights."""
    parts = [parse_words(lines) for lines in file.section(1)]
    listed = [word for words, _ in parts for word in words]
    file.require_count(1, len(listed))
    if not listed:
        raise BurstlmError(f"{file.name} lists no words. Export the model again.")
    places = dict(zip(reversed(listed), reversed(range(len(listed))), strict=True))
    _notify_repeats(file, len(listed) - len(places), "word")
    markers = [
        marker.upper() if marker not in places and marker.upper() in places else marker
        for marker in map(str.encode, MARKERS)
    ]
    entries = [*markers, *sorted(places.keys() - markers)]
    weights = np.concatenate([part for _, part in parts])[[places.get(e, 0) for e in entries]]
    for marker, (logprob, consequence) in _UNLISTED_MARKERS.items():
        if markers[marker] not in places:
            weights[marker] = logprob, 0
            notify(f"{file.name} does not list {MARKERS[marker]}, so {consequence}.")
    return Vocabulary(np.frombuffer(b"\n".join([*entries, b""]), np.uint8)), weights


def _read_level(
    file: ArpaFile, length: int, spellings: Vocabulary, growing: GrowingTrie
) -> list[tuple[Ids, Floats]]:
    """Add a section to the trie, and return its n-grams whose context is not listed."""

    def parse(runs: Iterable[Lines]) -> tuple[Ids, Floats]:
        return _joined(parse_ngrams(lines, length, spellings) for lines in runs)

    growing.expect(file.counts[length - 1])
    section, subtrees = file.section(length), Subtrees(growing.trie, length - 1)
    blocks = min(memory.window_bytes() // _ROOM_PER_BLOCK + 1, _BLOCKS_PER_BATCH)
    groups = iter(lambda: list(islice(section, blocks)), [])
    batches: list[Batch] = []
    if len(subtrees) == 1:
        for _ in subtrees:
            batches += threads.stream(lambda runs: growing.deal(*parse(runs)), groups)
    else:
        # The contexts do not fit in memory, so the n-grams wait on a shelf for their window.
        shelf = spilling.Shelf()

        def shelve(runs: Iterable[Lines]) -> list[_Waiting]:
            rows, weights = parse(runs)
            return [
                (shelf.keep(rows[own]), shelf.keep(weights[own])) for own in subtrees.members(rows)
            ]

        def deal(parts: list[_Waiting]) -> Batch:
            return growing.deal(*_joined((rows[:], weights[:]) for rows, weights in parts))

        waiting = list(threads.stream(shelve, groups))
        for window in subtrees:
            batches += threads.stream(deal, _regrouped([parts[window] for parts in waiting]))
    file.require_count(length, sum(map(len, batches)))
    growing.add_level(batches)
    return [(batch.orphans, batch.orphan_weights) for batch in batches if len(batch.orphans)]


def _joined(parts: Iterable[tuple[Ids, Floats]]) -> tuple[Ids, Floats]:
    rows, weights = map(np.concatenate, zip(*parts, strict=True))
    return rows, weights


def _regrouped(parts: list[_Waiting]) -> Iterator[list[_Waiting]]:
    sizes = starts_of(np.array([len(rows) for rows, _ in parts], np.int64))
    return (parts[a:b] for a, b in threads.block_ranges(sizes, threads.RANGE_SIZE // 2))


def _notify_repeats(file: ArpaFile, count: int, kind: str) -> None:
    if count:
        lines = "1 line repeats" if count == 1 else f"{count:,} lines repeat"
        notify(f"{file.name}: {lines} an earlier {kind}. As in KenLM, the first one counts.")
