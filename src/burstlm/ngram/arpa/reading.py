"""From an ARPA file to a vocabulary and a trie. docs/arpa.md says what is accepted."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from burstlm.base import threads
from burstlm.base.arrays import Floats, Ids
from burstlm.base.errors import BurstlmError
from burstlm.base.files import PathLike
from burstlm.base.messages import notify, progress
from burstlm.ngram.arpa.completing import with_orphans
from burstlm.ngram.arpa.growing import Batch, GrowingTrie
from burstlm.ngram.arpa.parsing import BadLine, Lines, parse_ngrams, parse_words
from burstlm.ngram.arpa.sections import ArpaFile
from burstlm.ngram.trie import Trie
from burstlm.text.decoding import byte_chunks, name_of
from burstlm.text.markers import BEGIN, END, FIRST_WORD, MARKERS, UNKNOWN
from burstlm.text.vocabulary import Vocabulary

_BLOCKS_PER_BATCH = 8
_UNLISTED_MARKERS = {
    BEGIN: (-np.inf, "sentences start with no context"),
    END: (-np.inf, "sentence ends are not scored"),
    UNKNOWN: (-100, "unknown words score -100"),  # As in KenLM.
}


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

    def deal(runs: Iterable[Lines]) -> Batch:
        parts = [parse_ngrams(lines, length, spellings) for lines in runs]
        return growing.deal(*map(np.concatenate, zip(*parts, strict=True)))

    growing.expect(file.counts[length - 1])
    section = file.section(length)
    groups = iter(lambda: list(islice(section, _BLOCKS_PER_BATCH)), [])
    batches = list(threads.stream(deal, groups))
    file.require_count(length, sum(map(len, batches)))
    growing.add_level(batches)
    return [(batch.orphans, batch.orphan_weights) for batch in batches if len(batch.orphans)]


def _notify_repeats(file: ArpaFile, count: int, kind: str) -> None:
    if count:
        lines = "1 line repeats" if count == 1 else f"{count:,} lines repeat"
        notify(f"{file.name}: {lines} an earlier {kind}. As in KenLM, the first one counts.")
