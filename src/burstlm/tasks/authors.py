"""Who wrote a text: the author whose n-gram models predict it best (Peng et al. 2003).

A model of more text predicts everything better. So each author's score is taken relative to what
that author's models give to passages of all the authors that they were not trained on.
"""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from burstlm.base.arrays import Floats, Ids, Indexes, block_sums, starts_of
from burstlm.base.errors import BurstlmError
from burstlm.base.files import PathLike
from burstlm.base.messages import progress, quietly
from burstlm.model import read_text
from burstlm.ngram.counting import count_ngrams
from burstlm.ngram.scoring import score_tokens
from burstlm.ngram.smoothing.methods import checked_smoothing, smooth
from burstlm.ngram.trie import MAX_ORDER, Trie
from burstlm.predict.folding import codes_of
from burstlm.text.corpus import Corpus
from burstlm.text.markers import END, FIRST_WORD, UNKNOWN
from burstlm.text.reading import DEFAULT_READING, Reading
from burstlm.text.sources import Source
from burstlm.text.tokenizer import Kind, Tokenizer
from burstlm.text.vocabulary import Vocabulary

_WORD_ORDER, _LETTER_ORDER, _LETTER_WEIGHT = 2, 5, 0.5
_PASSAGE, _ONE_PASSAGE_IN = 100, 8  # Tokens, and how often a passage is held out.
_LEAST_TO_HOLD_OUT = 256  # With fewer tokens, the correction would be mostly noise.


class Attribution(NamedTuple):
    document: str
    author: str
    scores: dict[str, float]
    """Best first: log10 for each token, above the mean of the authors."""


class _Symbols(NamedTuple):
    tokens: Ids
    letters: Ids | None = None
    starts: Indexes | None = None
    """Of each token's letters."""


class Authors:
    """`examples` has each author's known writing: paths, or lists of texts. Or it is a folder
    that has a folder for each author.

    Each gets a model of tokens, of `order`, and a model of the letters that spell them.
    """

    def __init__(
        self,
        examples: Mapping[str, Source] | PathLike,
        order: int | None = None,
        *,
        tokens: Kind | Tokenizer = "text",
        reading: Reading = DEFAULT_READING,
    ) -> None:
        if isinstance(examples, str | os.PathLike) and Path(examples).is_dir():
            inside = sorted(Path(examples).iterdir())
            examples = {p.name: p for p in inside if p.is_dir() and not p.name.startswith(".")}
        if not isinstance(examples, Mapping) or len(examples) < 2:
            raise BurstlmError(
                "Give two authors or more, each with some of their writing; "
                "or one folder that has a folder for each."
            )
        if order is not None and not 1 <= order <= MAX_ORDER:
            raise BurstlmError(f"The order is {order}. Give 1 to {MAX_ORDER}.")
        self.names, self._reading = list(examples), reading
        self._tokenizer = Tokenizer(tokens) if isinstance(tokens, str) else tokens
        self._has_words = self._tokenizer.kind != "chars"
        self._order = order or (_WORD_ORDER if self._has_words else _LETTER_ORDER)
        corpora = [
            read_text(source, self._tokenizer, reading, purpose=f"writing of {name}")
            for name, source in examples.items()
        ]
        self._vocabulary = Vocabulary.of(w for each in corpora for w in each.vocabulary.words)
        self._alphabet = np.unique(codes_of(" ".join(["", *self._vocabulary.words[FIRST_WORD:]])))
        self._usual, self._models = np.zeros(len(corpora)), []
        with quietly(), progress("Training", 2 * len(corpora)) as advance:
            if min(len(each.tokens) for each in corpora) >= _LEAST_TO_HOLD_OUT:
                rests, held = zip(*map(_with_passages_held_out, corpora), strict=True)
                texts = [self._symbols(each) for each in held]
                for author, models in enumerate(map(self._trained, rests)):
                    self._usual[author] = np.mean([_logs(models, text).mean() for text in texts])
                    advance(1)
            for corpus in corpora:
                self._models.append(self._trained(corpus))
                advance(1)

    def identify(self, texts: Source) -> list[Attribution]:
        """For each document that has words."""
        corpus = read_text(texts, self._tokenizer, self._reading, purpose="text to identify")
        starts, text = corpus.document_starts, self._symbols(corpus)
        sums = np.array([block_sums(_logs(models, text), starts) for models in self._models])
        scores = sums / np.diff(starts) - self._usual[:, None]
        found = []
        for place, row in enumerate((scores - scores.mean(axis=0)).T.tolist()):
            pairs = sorted(zip(self.names, row, strict=True), key=lambda pair: -pair[1])
            found.append(Attribution(corpus.document_name(place), pairs[0][0], dict(pairs)))
        return found

    def _symbols(self, corpus: Corpus) -> _Symbols:
        tokens = corpus.reindexed(self._vocabulary).tokens
        return _Symbols(tokens, *_spelled(corpus, self._alphabet) if self._has_words else ())

    def _trained(self, corpus: Corpus) -> list[Trie]:
        """All authors share a vocabulary and an alphabet, so that their scores can be compared."""
        text = self._symbols(corpus)
        models = [_kneser_ney(text.tokens, len(self._vocabulary), self._order)]
        if text.letters is not None:
            size = FIRST_WORD + len(self._alphabet)
            models.append(_kneser_ney(text.letters, size, _LETTER_ORDER))
        return models


def _kneser_ney(symbols: Ids, size: int, order: int) -> Trie:
    counts = count_ngrams(symbols, size, order)
    return smooth(counts, checked_smoothing("kneser-ney", order), symbols, None)[0]


def _logs(models: list[Trie], text: _Symbols) -> Floats:
    """Each token's log10 probability, with a share of its letters'."""
    logs = score_tokens(models[0], text.tokens)[0].astype(np.float64)
    if text.letters is not None and text.starts is not None:
        logs += _LETTER_WEIGHT * block_sums(score_tokens(models[1], text.letters)[0], text.starts)
    return logs


def _spelled(corpus: Corpus, alphabet: Ids) -> tuple[Ids, Indexes]:
    """Each word's letters and a space, with END as it is; and where each token starts."""
    words = [" "] * FIRST_WORD + [f"{word} " for word in corpus.vocabulary.words[FIRST_WORD:]]
    codes, sizes = codes_of("".join(words)), np.array([*map(len, words)])
    letters = np.where(np.isin(codes, alphabet), FIRST_WORD + alphabet.searchsorted(codes), UNKNOWN)
    letters[:FIRST_WORD] = range(FIRST_WORD)
    starts = starts_of(sizes[corpus.tokens])
    places = np.repeat(starts_of(sizes)[corpus.tokens] - starts[:-1], np.diff(starts))
    places += np.arange(len(places))
    return letters.astype(np.int32)[places], starts


def _with_passages_held_out(corpus: Corpus) -> tuple[Corpus, Corpus]:
    """The rest, and the passages. Only their vocabulary and tokens have meaning."""
    size = min(_PASSAGE, len(corpus.tokens) // (2 * _ONE_PASSAGE_IN))
    held = np.arange(len(corpus.tokens)) // size % _ONE_PASSAGE_IN == 0
    rest, passages = (np.append(corpus.tokens[each], np.int32(END)) for each in (~held, held))
    return replace(corpus, tokens=rest), replace(corpus, tokens=passages)
