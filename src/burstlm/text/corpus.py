"""A text as ids."""

import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from burstlm.base import threads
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
        return np.concatenate([[0], np.flatnonzero(self.tokens == END) + 1])

    @property
    def document_count(self) -> int:
        return len(self.document_starts) - 1

    def document_name(self, index: int) -> str:
        """The record's own id, or else its file and its place there."""
        return self.names.name(index) if self.names else f"document {index + 1}"

    def word_counts(self) -> Indexes:
        """How often each id occurs."""
        counts = np.zeros(len(self.vocabulary), np.int64)
        for start, stop in threads.even_ranges(len(self.tokens), max(len(counts), 1 << 22)):
            counts += np.bincount(self.tokens[start:stop], minlength=len(counts))
        return counts

    def reindexed(self, vocabulary: Vocabulary) -> "Corpus":
        """This text in the ids of another vocabulary. Words that it lacks become UNKNOWN."""
        if vocabulary is self.vocabulary:
            return self
        return _renumbered(replace(self, tokens=self.tokens.astype(np.int32)), vocabulary)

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
) -> Corpus:
    """Read a text in the ids of `vocabulary`, or of a new one made within the limits given."""
    known = vocabulary if isinstance(vocabulary, Vocabulary) else None
    limits = vocabulary if isinstance(vocabulary, VocabularyLimits) else VocabularyLimits()
    listed = limits.listed(tokenizer, reading.encoding)
    # Each thread numbers words in a table of its own, and the tables are merged at the end.
    tables: dict[int, WordTable] = {}

    def number(block: RawBlock) -> tuple[Numbered, list[tuple[int, Origin]], int]:
        thread = threading.get_ident()
        if known is None and thread not in tables:
            tables[thread] = WordTable()
        spaced, origins = block.spaced(tokenizer)
        return numbered(spaced, known or tables[thread]), origins, thread

    text = _Collector(stored_size(source) or 0)
    owners: dict[tuple[int, int], int] = {}
    for block, origins, thread in threads.stream(number, raw_blocks(source, tokenizer, reading)):
        if len(block.tokens):
            owners[text.size, text.size + len(block.tokens)] = thread
        text.add(block, origins)
    if known:
        return text.corpus(known)
    words, new_ids = merged(list(tables.values()))
    corpus, ids_of = text.corpus(words), dict(zip(tables, new_ids, strict=True))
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

    def __init__(self, stored_bytes: int) -> None:
        self.size = 0
        self._tokens = np.empty(min(stored_bytes // 4, 1 << 28), np.int32)
        self._paragraph_ends = [np.zeros(1, np.int64)]
        self._document_ends = [np.zeros(1, np.int64)]
        self._document_marks = 0
        self._origins: list[tuple[int, Origin]] = []

    def add(self, block: Numbered, origins: Iterable[tuple[int, Origin]]) -> None:
        size = self.size + len(block.tokens)
        if size > len(self._tokens):
            self._tokens.resize(size + size // 8, refcheck=False)
        self._tokens[self.size : size] = block.tokens
        self._origins += [(self._document_marks + marks, origin) for marks, origin in origins]
        self._paragraph_ends.append(self.size + block.marks)
        self._document_ends.append(self.size + block.marks[block.ends_document == 1])
        self._document_marks += len(self._document_ends[-1])
        self.size = size

    def corpus(self, vocabulary: Vocabulary) -> Corpus:
        self._tokens.resize(self.size, refcheck=False)
        documents, paragraphs = map(np.concatenate, (self._document_ends, self._paragraph_ends))
        filled = np.flatnonzero(np.diff(documents))
        return Corpus(
            vocabulary,
            self._tokens,
            np.append(documents[filled], self.size),
            np.append(paragraphs[np.flatnonzero(np.diff(paragraphs))], self.size),
            DocumentNames.of(self._origins, filled),
        )
