"""A text as ids."""

import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from burstlm.base import memory, spilling, threads
from burstlm.base.arrays import Ids, Indexes, starts_of
from burstlm.text.limits import VocabularyLimits
from burstlm.text.markers import END
from burstlm.text.names import DocumentNames
from burstlm.text.numbering import Numbered, WordTable, merged, numbered, renumber
from burstlm.text.reading import DEFAULT_READING, Reading
from burstlm.text.sources import Origin, RawBlock, Source, raw_blocks, stored_size
from burstlm.text.tokenizer import Tokenizer
from burstlm.text.vocabulary import Vocabulary

__all__ = ["Corpus", "VocabularyLimits", "read_corpus"]


@dataclass(frozen=True)
class Corpus:
    vocabulary: Vocabulary
    tokens: Ids
    """Each sentence's words and then END. BEGIN is implied, at the start and after each END."""
    document_starts: Indexes
    """Where each document starts in `tokens`, and where the last ends. None is empty."""
    paragraph_starts: Indexes
    """The same for paragraphs. Every document starts one."""
    names: DocumentNames | None = field(default=None, repr=False)

    @cached_property
    def sentence_starts(self) -> Indexes:
        """Where each sentence starts in `tokens`, and where the last ends."""
        ends = threads.run(
            lambda start, stop: np.flatnonzero(self.tokens[start:stop] == END) + (start + 1),
            threads.even_ranges(len(self.tokens)),
        )
        return np.concatenate([[0], *ends])

    @property
    def document_count(self) -> int:
        return len(self.document_starts) - 1

    def document_name(self, index: int) -> str:
        """The record's own id, or else its file and its place there."""
        return self.names.name(index) if self.names else f"document {index + 1}"

    def word_counts(self) -> Indexes:
        """How often each id occurs."""
        counts = np.zeros(len(self.vocabulary), np.int64)
        for start, stop in threads.even_ranges(len(self.tokens), max(len(counts), 1 << 20)):
            counts += np.bincount(self.tokens[start:stop], minlength=len(counts))
            memory.relieve()
        return counts

    def reindexed(self, vocabulary: Vocabulary) -> "Corpus":
        """This text in the ids of another vocabulary. Words that it lacks become UNKNOWN."""
        if vocabulary is self.vocabulary:
            return self
        tokens = spilling.tabulated(len(self.tokens), np.int32, self.tokens.__getitem__)
        return _renumbered(replace(self, tokens=tokens), vocabulary)

    def select(self, document_indexes: Sequence[int] | Indexes) -> "Corpus":
        """These documents, in the order given, with the same vocabulary."""
        given = np.asarray(document_indexes)
        chosen = np.arange(self.document_count)[given if given.size else []]
        starts, stops = self.document_starts[chosen], self.document_starts[chosen + 1]
        new_starts = starts_of(stops - starts)
        first, past = (np.searchsorted(self.paragraph_starts, ends) for ends in (starts, stops))
        owner = np.repeat(np.arange(len(chosen)), past - first)
        paragraphs = np.arange(len(owner)) + (first - starts_of(past - first)[:-1])[owner]
        moved = self.paragraph_starts[paragraphs] + (new_starts[:-1] - starts)[owner]
        parts = map(slice, starts.tolist(), stops.tolist())
        return Corpus(
            self.vocabulary,
            np.concatenate([self.tokens[:0], *(self.tokens[part] for part in parts)]),
            new_starts,
            np.append(moved, new_starts[-1]),
            self.names and self.names.select(chosen),
        )


def read_corpus(
    source: Source,
    tokenizer: Tokenizer,
    reading: Reading = DEFAULT_READING,
    vocabulary: Vocabulary | VocabularyLimits | None = None,
    named: bool = True,
) -> Corpus:
    """Read a text in the ids of `vocabulary`, or of a new one made within the limits given.

    Documents that are not `named` take no memory each.
    """
    known = vocabulary if isinstance(vocabulary, Vocabulary) else None
    limits = vocabulary if isinstance(vocabulary, VocabularyLimits) else VocabularyLimits()
    listed = limits.listed(tokenizer, reading.encoding)
    # Each thread numbers words in a table of its own, and the tables are merged at the end.
    tables: dict[int, WordTable] = {}
    blocks = raw_blocks(source, tokenizer, reading, named)

    def number(block: RawBlock) -> tuple[Numbered, list[tuple[int, Origin]], int]:
        thread = threading.get_ident()
        if known is None and thread not in tables:
            tables[thread] = WordTable()
        spaced, origins = block.spaced(tokenizer)
        return numbered(spaced, known or tables[thread]), origins, thread

    text = _Collector(stored_size(source) or 0, named)
    owners: dict[tuple[int, int], int] = {}
    for block, origins, thread in threads.stream(number, blocks):
        if len(block.tokens):
            owners[text.size, text.size + len(block.tokens)] = thread
        text.add(block, origins)
    if known:
        return text.corpus(known)
    words, new_ids = merged(list(tables.values()))
    corpus, ids_of = text.corpus(words), dict(zip(tables, new_ids, strict=True))
    tables.clear()
    threads.run(lambda a, b: renumber(corpus.tokens[a:b], ids_of[owners[a, b]]), owners)
    if listed is None and limits.size is None and limits.min_count == 1:
        return corpus
    return _renumbered(corpus, limits.applied(words, corpus.word_counts(), listed))


def _renumbered(corpus: Corpus, vocabulary: Vocabulary) -> Corpus:
    """Overwrites the tokens of `corpus`."""
    new_ids = corpus.vocabulary.ids_in(vocabulary)
    ranges = threads.even_ranges(len(corpus.tokens))
    threads.run(lambda start, stop: renumber(corpus.tokens[start:stop], new_ids), ranges)
    return replace(corpus, vocabulary=vocabulary)


class _Collector:
    """Joins numbered blocks."""

    def __init__(self, stored_bytes: int, named: bool) -> None:
        self._tokens = spilling.Spool(np.int32, min(stored_bytes // 4, 1 << 28))
        self._paragraphs, self._documents = _Starts(), _Starts()
        self._document_marks = 0
        self._named = named
        self._origins: list[tuple[int, Origin]] = []
        self._filled = [np.zeros(0, np.int64)]

    @property
    def size(self) -> int:
        return self._tokens.size

    def add(self, block: Numbered, origins: Iterable[tuple[int, Origin]]) -> None:
        self._paragraphs.add(self.size + block.marks)
        document_ends = self.size + block.marks[block.ends_document == 1]
        filled = self._documents.add(document_ends)
        if self._named:
            self._origins += [(self._document_marks + marks, origin) for marks, origin in origins]
            self._filled.append(self._document_marks + filled)
        self._document_marks += len(document_ends)
        self._tokens.append(block.tokens)

    def corpus(self, vocabulary: Vocabulary) -> Corpus:
        names = (
            DocumentNames.of(self._origins, np.concatenate(self._filled)) if self._named else None
        )
        starts = self._documents.spool.finish(), self._paragraphs.spool.finish()
        return Corpus(vocabulary, self._tokens.finish(), *starts, names)


class _Starts:
    """Zero, and then the end of each unit that is not empty."""

    def __init__(self) -> None:
        self.spool, self._last = spilling.Spool(np.int64), 0
        self.spool.append(np.zeros(1, np.int64))

    def add(self, ends: Indexes) -> Indexes:
        """Returns which of these units were not empty."""
        filled = np.flatnonzero(np.diff(ends, prepend=self._last))
        self.spool.append(ends[filled])
        self._last = int(ends.max(initial=self._last))
        return filled
