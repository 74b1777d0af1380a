"""Choosing which words a new vocabulary holds."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from burstlm.base.arrays import Indexes
from burstlm.base.errors import BurstlmError
from burstlm.base.files import PathLike
from burstlm.text.decoding import utf8
from burstlm.text.inputs import TextFile
from burstlm.text.markers import FIRST_WORD
from burstlm.text.tokenizer import Tokenizer
from burstlm.text.vocabulary import Vocabulary

# Kaldi's words.txt, a spreadsheet's counts, and the output of `uniq -c`.
_TABLE_ROWS = (rb"(\S+)\s+-?[\d.]+", rb"([^\s,;]+)[,;][\d.]+", rb"\d+\s+(\S+)")
_HEADER = re.compile(rb"\S[\s,;]+\S")


@dataclass(frozen=True)
class VocabularyLimits:
    """A word must pass every limit. Of words with equal counts, those that sort first are kept."""

    words: PathLike | Iterable[str] | None = None
    size: int | None = None
    """The most words, not counting the three markers."""
    min_count: int = 1
    """At 1, listed words are kept even if the corpus lacks them."""

    def __post_init__(self) -> None:
        size = 1 if self.size is None else self.size
        for name, value in ("vocabulary size", size), ("minimum count", self.min_count):
            if not isinstance(value, int | np.integer) or value < 1:
                raise BurstlmError(f"The {name} is {value!r}. Give a whole number, 1 or more.")
        if not isinstance(self.words, str | os.PathLike | None):
            object.__setattr__(self, "words", tuple(self.words))

    def listed(self, tokenizer: Tokenizer, encoding: str | None = None) -> Vocabulary | None:
        """The listed words, spelled as `tokenizer` spells them."""
        if self.words is None:
            return None
        if isinstance(self.words, str | os.PathLike):
            name = str(self.words)
            entries = _words_of(b"".join(TextFile(self.words, "text").blocks(encoding)))
        else:
            name, entries = "The word list", utf8("\n".join(self.words))
        tokens = tokenizer.spaced_utf8(entries).split()
        if not tokens:
            raise BurstlmError(f"{name} has no words. List them one a line.")
        return Vocabulary.of(token.decode() for token in tokens)

    def applied(self, seen: Vocabulary, counts: Indexes, listed: Vocabulary | None) -> Vocabulary:
        """The vocabulary for a corpus that has the words `seen` so many times each."""
        if listed is not None:
            listed_counts = np.zeros(len(listed), np.int64)
            listed_counts[seen.ids_in(listed)] = counts
            seen, counts = listed, listed_counts
        kept = np.arange(FIRST_WORD, len(seen))
        if self.min_count > 1:
            kept = kept[counts[kept] >= self.min_count]
            if not len(kept) and counts[FIRST_WORD:].any():
                raise BurstlmError(
                    f"No word is seen {self.min_count:,} times, so all would be <unk>. "
                    "Give a lower minimum count or unigram cut-off."
                )
        if self.size is not None:
            kept = kept[np.argsort(-counts[kept], kind="stable")[: self.size]]
        return seen.subset(kept)


def _words_of(listing: bytes) -> bytes:
    """Of a table with a number beside every word, and perhaps a header, only the words."""
    lines = list(filter(None, map(bytes.strip, listing.split(b"\n"))))
    for row in map(re.compile, _TABLE_ROWS):
        has_header = len(lines) > 1 and not row.fullmatch(lines[0]) and _HEADER.search(lines[0])
        body = lines[1:] if has_header else lines
        if all(map(row.fullmatch, body)):
            return b"\n".join(found[1] for found in map(row.fullmatch, body) if found)
    return listing
