"""The model that users hold."""

from collections.abc import Callable, Iterable
from dataclasses import asdict, replace
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from burstlm import __version__
from burstlm.base import threads
from burstlm.base.arrays import Floats, Ids
from burstlm.base.errors import BurstlmError, require_at_least
from burstlm.base.files import PathLike
from burstlm.ngram.normalisation import Normalisation, check_sums
from burstlm.ngram.perplexity import Evaluation, ScoredText, token_kinds
from burstlm.ngram.prediction import NextWord
from burstlm.ngram.sampling import sample_sentence
from burstlm.ngram.scoring import score_texts, score_tokens, text_scorer
from burstlm.storage import Parts, Stored, read_parts, reopen_parts, write_parts
from burstlm.text.corpus import Corpus, read_corpus
from burstlm.text.markers import BEGIN, END, MARKERS, UNKNOWN
from burstlm.text.numbering import numbered
from burstlm.text.reading import DEFAULT_READING, Reading
from burstlm.text.sources import Source
from burstlm.text.tokenizer import Kind, Tokenizer

_TEXTS_PER_JOB = 2048


class TokenScore(NamedTuple):
    token: str
    log10: float
    length: int
    """Of the longest listed n-gram that ends in this token."""
    unknown: bool


class Prediction(NamedTuple):
    word: str
    probability: float


class Model:
    """Made by `train` or `load`. It never changes, so threads can share it."""

    def __init__(self, parts: Parts, stored: Stored | None = None) -> None:
        self.parts = parts
        self.order = parts.trie.order
        self.tokenizer = parts.tokenizer
        self._stored = stored
        self._next_word = NextWord(parts.trie)

    def __repr__(self) -> str:
        return f"<burstlm.Model of order {self.order} with {sum(self.parts.trie.sizes):,} n-grams>"

    def __reduce__(self) -> tuple[Any, ...]:
        # A worker process maps the same file, and so shares its memory.
        return (_reopen, (self._stored,)) if self._stored else (Model, (self.parts,))

    @cached_property
    def vocabulary(self) -> tuple[str, ...]:
        """Everything that can be predicted: `</s>`, `<unk>`, then the words in code-point order."""
        return tuple(self.parts.vocabulary.words[BEGIN + 1 :])

    @cached_property
    def checksum(self) -> str:
        """Equal for models with the same content and settings."""
        return self._stored.checksum if self._stored else self.parts.checksum()

    def save(self, path: PathLike) -> None:
        """The extension decides the format: `.blm`, or `.arpa`, which may be compressed."""
        write_parts(path, self.parts)

    def with_tokenizer(self, tokenizer: Tokenizer) -> "Model":
        """The same n-grams, reading text in another way."""
        same = tokenizer == self.tokenizer
        return self if same else Model(replace(self.parts, tokenizer=tokenizer))

    def info(self) -> dict[str, Any]:
        return {
            "order": self.order,
            "vocabulary": len(self.parts.vocabulary) - 1,
            "ngrams": self.parts.trie.sizes,
            "tokenizer": asdict(self.tokenizer),
            **self.parts.settings,
            "bytes": sum(array.nbytes for array in self.parts.sections().values()),
            "checksum": self.checksum,
        }

    def check(self, tolerance: float = 1e-3) -> Normalisation:
        """Verify that every context's probabilities sum to one."""
        require_at_least(0, tolerance=tolerance)
        return check_sums(self.parts.trie, self.parts.vocabulary, tolerance)

    def score(self, sentence: str) -> float:
        """log10 P(sentence), with `<s>` and `</s>`. Several sentences are summed."""
        return self._score_spaced(self.tokenizer.spaced(sentence))

    def score_many(self, sentences: Iterable[str]) -> Floats:
        """`score` for each string, on all cores."""
        if isinstance(sentences, str):
            raise BurstlmError("score_many takes a list of strings. For one string, use score.")
        remaining = iter(sentences)

        def score_batch(texts: list[str]) -> Floats:
            spaced = self.tokenizer.spaced_many(texts)
            return score_texts(self.parts.trie, self.parts.vocabulary, spaced, len(texts))

        batches = iter(lambda: list(islice(remaining, _TEXTS_PER_JOB)), [])
        return np.concatenate([np.empty(0), *threads.stream(score_batch, batches)])

    def score_tokens(self, sentence: str) -> list[TokenScore]:
        """The terms of `score`: one for each token, `</s>` included."""
        sentences = self.tokenizer.sentences(sentence) or [[]]
        spellings = [token for words in sentences for token in (*words, MARKERS[END])]
        tokens = self._encode(self.tokenizer.spaced(sentence).strip() or b"</s>")
        scores, lengths = score_tokens(self.parts.trie, tokens)
        columns = (spellings, scores.tolist(), lengths.tolist(), (tokens == UNKNOWN).tolist())
        return [TokenScore(*row) for row in zip(*columns, strict=True) if row[2]]

    def evaluate(
        self,
        text: Source,
        *,
        static: bool = False,
        unseen_words: int | None = None,
        intervals: bool = False,
        by_document: bool = False,
        reading: Reading = DEFAULT_READING,
    ) -> Evaluation:
        """Perplexity on files or documents, read with this model's tokenizer."""
        corpus = read_corpus(text, self.tokenizer, reading, self.parts.vocabulary)
        scored = self.score_corpus(corpus, static=static).with_settings(**asdict(reading))
        return scored.summary(unseen_words, intervals, by_document)

    def score_corpus(self, corpus: Corpus, *, static: bool = False) -> ScoredText:
        """Each token's score, for a text in the ids of any vocabulary."""
        if not len(corpus.tokens):
            raise BurstlmError("The text to evaluate has no words. Check its path and its format.")
        tokens = corpus.reindexed(self.parts.vocabulary).tokens
        scores, lengths = score_tokens(self.parts.trie, tokens)
        settings = {
            "model": self.checksum,
            "order": self.order,
            "vocabulary": len(self.parts.vocabulary) - 1,
            "tokens": self.tokenizer.kind,
            "lowercase": self.tokenizer.lowercase,
            "punctuation": self.tokenizer.punctuation,
            "ends": bool(lengths.all()),
            "version": __version__,
        }
        return ScoredText(corpus, scores, token_kinds(tokens, lengths > 0), settings)

    def distribution(self, text_so_far: str) -> Floats:
        """The next token's probabilities over `vocabulary`. The text's last word is complete."""
        tokens, _ = self._read_so_far(text_so_far, typing=False)
        return self._next_word.distribution(tokens)[BEGIN + 1 :]

    def predict(self, text_so_far: str, k: int = 5) -> list[Prediction]:
        """The k likeliest words, best first. Letters at the very end are the prefix being typed."""
        require_at_least(0, k=k)
        tokens, prefix = self._read_so_far(text_so_far, typing=True)
        vocabulary = self.parts.vocabulary
        words, probabilities = self._next_word.top(tokens, vocabulary.with_prefix(prefix), k)
        spellings = [vocabulary[word] for word in words.tolist()]
        return list(map(Prediction, spellings, probabilities.tolist()))

    def sample(
        self,
        text_so_far: str = "",
        *,
        count: int = 1,
        seed: int | None = None,
        temperature: float = 1.0,
        max_tokens: int = 200,
    ) -> list[str]:
        """Draw `count` separate ways to finish the sentence that the text so far ends in."""
        require_at_least(0, count=count, seed=seed or 0, max_tokens=max_tokens)
        require_at_least(0.001, temperature=temperature)
        tokens, _ = self._read_so_far(text_so_far, typing=False)
        random, words = np.random.default_rng(seed), self.parts.vocabulary
        sentences = (
            sample_sentence(self._next_word.distribution, tokens, random, temperature, max_tokens)
            for _ in range(count)
        )
        return [self.tokenizer.join([words[token] for token in drawn]) for drawn in sentences]

    @cached_property
    def _score_spaced(self) -> Callable[[bytes], float]:
        return text_scorer(self.parts.trie, self.parts.vocabulary)

    def _encode(self, spaced: bytes) -> Ids:
        return numbered(spaced, self.parts.vocabulary).tokens

    def _read_so_far(self, text: str, typing: bool) -> tuple[Ids, str]:
        so_far = self.tokenizer.so_far(text, typing)
        tokens = self._encode(so_far.spaced)
        return tokens[:-1] if so_far.open_sentence else tokens, so_far.prefix


def load(path: PathLike, tokens: Kind | Tokenizer | None = None) -> Model:
    """Open a `.blm` or ARPA file. `tokens` replaces its tokenizer, which for ARPA is whitespace."""
    parts, stored = read_parts(path)
    tokenizer = Tokenizer(tokens) if isinstance(tokens, str) else tokens
    return Model(parts, stored).with_tokenizer(tokenizer or parts.tokenizer)


def _reopen(stored: Stored) -> Model:
    return Model(reopen_parts(stored), stored)
