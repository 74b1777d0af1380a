"""The model that users hold."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, replace
from functools import cached_property
from itertools import islice, repeat, starmap
from operator import length_hint
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from burstlm import __version__
from burstlm.adapt.texts import Text, encode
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
from burstlm.text.corpus import Corpus, VocabularyLimits, read_corpus
from burstlm.text.decoding import utf8
from burstlm.text.markers import BEGIN, END, MARKERS, UNKNOWN
from burstlm.text.numbering import numbered
from burstlm.text.reading import DEFAULT_READING, Reading
from burstlm.text.sources import Source
from burstlm.text.tokenizer import Kind, Tokenizer
from burstlm.text.vocabulary import Vocabulary

if TYPE_CHECKING:  # Static models start sooner without these.
    from burstlm.adapt.ablation import Ablation
    from burstlm.adapt.prediction import AdaptiveNextWord
    from burstlm.adapt.reader import AdaptiveModel, Explanation

_TEXTS_PER_JOB = 2048
_CHARACTERS_PER_JOB = 1 << 19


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

    def __repr__(self) -> str:
        return f"<burstlm.Model of order {self.order} with {sum(self.parts.trie.sizes):,} n-grams>"

    def __reduce__(self) -> tuple[Any, ...]:
        # A worker process maps the same file, and so shares its memory.
        return (_reopen, (self._stored,)) if self._stored else (Model, (self.parts,))

    @property
    def is_stored(self) -> bool:
        """Whether it is a `.blm` file's content, and so is pickled as that file's path."""
        return self._stored is not None

    @cached_property
    def vocabulary(self) -> tuple[str, ...]:
        """Everything that can be predicted: `</s>`, `<unk>`, then the words in code-point order."""
        return tuple(self.parts.vocabulary.words[BEGIN + 1 :])

    @cached_property
    def checksum(self) -> str:
        """Equal for models with the same content and settings."""
        return self._stored.checksum if self._stored else self.parts.checksum()

    @cached_property
    def adaptive(self) -> "AdaptiveModel | None":
        """The model that adapts to a document, read as ids. None if this one is static."""
        if not self.parts.adapter:
            return None
        from burstlm.adapt.reader import AdaptiveModel

        return AdaptiveModel(self.parts.trie, self.parts.adapter)

    def adapted(
        self, dev: Source | None = None, *, seed: int = 0, reading: Reading = DEFAULT_READING
    ) -> "Model":
        """Add caches and a boost to a static model. `dev` tunes them, or those it already has."""
        from burstlm.adapt.builtin import builtin_adapter
        from burstlm.adapt.fitting import tune_adapter

        require_at_least(0, seed=seed)
        parts = self.parts
        adapter = parts.adapter or builtin_adapter(parts.trie, parts.vocabulary.words)
        model = Model(replace(parts, adapter=adapter))
        if dev is None:
            return model
        text = Text.of(
            read_text(dev, self.tokenizer, reading, purpose="dev text"), parts.vocabulary
        )
        tuned = tune_adapter(model._require_adaptive("tune"), text, seed)
        return Model(replace(parts, adapter=tuned))

    def without_adaptation(self) -> "Model":
        """The plain n-gram alone."""
        return Model(replace(self.parts, adapter=None)) if self.parts.adapter else self

    def save(self, path: PathLike) -> None:
        """The extension decides the format: `.blm`, or `.arpa`, which may be compressed."""
        if checksum := write_parts(path, self.parts):
            self.checksum = checksum

    def with_tokenizer(self, tokenizer: Tokenizer) -> "Model":
        """The same n-grams, reading text in another way."""
        same = tokenizer == self.tokenizer
        return self if same else Model(replace(self.parts, tokenizer=tokenizer))

    def info(self) -> dict[str, Any]:
        return {
            "order": self.order,
            "vocabulary": len(self.parts.vocabulary) - 1,
            "adaptive": self.parts.adapter is not None,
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

        def batches() -> Iterator[list[str]]:
            while texts := list(islice(remaining, _TEXTS_PER_JOB)):
                # Long texts make smaller batches, or a few of them would use one core.
                length = sum(map(length_hint, texts[::16])) * 16
                size = _CHARACTERS_PER_JOB * len(texts) // (length + 1) + 1
                yield from (texts[start : start + size] for start in range(0, len(texts), size))

        return np.concatenate([np.empty(0), *threads.stream(score_batch, batches())])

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
        known = None if self.parts.adapter and not static else self.parts.vocabulary
        corpus = read_corpus(text, self.tokenizer, reading, known)
        scored = self.score_corpus(corpus, static=static).with_settings(**asdict(reading))
        return scored.summary(unseen_words, intervals, by_document)

    def score_corpus(self, corpus: Corpus, *, static: bool = False) -> ScoredText:
        """Each token's score, for a text in the ids of any vocabulary.

        An adaptive model does best if that is the text's own, which tells unknown words apart.
        """
        if not len(corpus.tokens):
            raise BurstlmError("The text to evaluate has no words. Check its path and its format.")
        tokens = corpus.reindexed(self.parts.vocabulary).tokens
        scores, lengths = score_tokens(self.parts.trie, tokens)
        adaptive = None if static else self.adaptive
        if adaptive:
            from burstlm.adapt.passes import score_text

            adapted = score_text(adaptive, Text.of(corpus, self.parts.vocabulary)).probabilities
            scores = (np.log10(adapted) * (lengths > 0)).astype(np.float32)
        settings = {
            "model": self.checksum,
            "order": self.order,
            "vocabulary": len(self.parts.vocabulary) - 1,
            "tokens": self.tokenizer.kind,
            "lowercase": self.tokenizer.lowercase,
            "punctuation": self.tokenizer.punctuation,
            "adaptive": adaptive is not None,
            "ends": bool(lengths.all()),
            "version": __version__,
        }
        return ScoredText(corpus, scores, token_kinds(tokens, lengths > 0), settings)

    def ablate(self, text: Source, *, reading: Reading = DEFAULT_READING) -> list["Ablation"]:
        """Perplexity over known words as each part of the model is added, or taken away."""
        from burstlm.adapt.ablation import ablate

        adaptive = self._require_adaptive("ablate")
        corpus = read_text(text, self.tokenizer, reading)
        return ablate(adaptive, Text.of(corpus, self.parts.vocabulary))

    def explain(self, text_so_far: str, word: str) -> "Explanation":
        """How much of a next token's probability comes from each part of the model."""
        self._require_adaptive("explain")
        so_far = self.tokenizer.so_far(text_so_far)
        word = word.lower() if self.tokenizer.lowercase else word
        if word == MARKERS[BEGIN] or len(word.encode(errors="replace").split()) != 1:
            raise BurstlmError(f"{word!r} is not a token that can come next. Give one word.")
        tokens, _ = self._read_so_far(text_so_far, typing=False)
        token = self.parts.vocabulary.find(word)
        if token is None:
            token = int(encode(so_far.spaced + b"\n" + utf8(word), self.parts.vocabulary)[-2])
        return self._adaptive_next_word.reader_after(tokens).explain(token)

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
        require_at_least(0, count=count)
        drawn = self.samples(text_so_far, seed=seed, temperature=temperature, max_tokens=max_tokens)
        return [next(drawn) for _ in range(count)]

    def samples(
        self,
        text_so_far: str = "",
        *,
        seed: int | None = None,
        temperature: float = 1.0,
        max_tokens: int = 200,
    ) -> Iterator[str]:
        """As `sample`, one at a time and without end."""
        require_at_least(0, seed=seed or 0, max_tokens=max_tokens)
        require_at_least(0.001, temperature=temperature)
        tokens, _ = self._read_so_far(text_so_far, typing=False)
        random, words = np.random.default_rng(seed), self.parts.vocabulary
        settings = self._next_word.distribution, tokens, random, temperature, max_tokens
        sentences = starmap(sample_sentence, repeat(settings))
        return (self.tokenizer.join([words[token] for token in drawn]) for drawn in sentences)

    @cached_property
    def _score_spaced(self) -> Callable[[bytes], float]:
        return text_scorer(self.parts.trie, self.parts.vocabulary)

    @cached_property
    def _next_word(self) -> "NextWord | AdaptiveNextWord":
        return self._adaptive_next_word if self.parts.adapter else NextWord(self.parts.trie)

    @cached_property
    def _adaptive_next_word(self) -> "AdaptiveNextWord":
        from burstlm.adapt.prediction import AdaptiveNextWord

        return AdaptiveNextWord(self._require_adaptive("adapt"))

    def _require_adaptive(self, purpose: str) -> "AdaptiveModel":
        if not self.adaptive:
            raise BurstlmError(
                f"This model is static, so there is nothing to {purpose}. "
                "Make it adaptive with burstlm adapt, or Model.adapted."
            )
        return self.adaptive

    def _encode(self, spaced: bytes) -> Ids:
        return numbered(spaced, self.parts.vocabulary).tokens

    def _read_so_far(self, text: str, typing: bool) -> tuple[Ids, str]:
        so_far = self.tokenizer.so_far(text, typing)
        adapts = self.parts.adapter is not None
        tokens = (
            encode(so_far.spaced, self.parts.vocabulary) if adapts else self._encode(so_far.spaced)
        )
        return tokens[:-1] if so_far.open_sentence else tokens, so_far.prefix


def load(path: PathLike, tokens: Kind | Tokenizer | None = None) -> Model:
    """Open a `.blm`, an ARPA file or a language's folder.

    `tokens` replaces its tokenizer, which for ARPA is whitespace.
    """
    parts, stored = read_parts(path)
    tokenizer = Tokenizer(tokens) if isinstance(tokens, str) else tokens
    return Model(parts, stored).with_tokenizer(tokenizer or parts.tokenizer)


def read_text(
    source: Source,
    tokenizer: Tokenizer,
    reading: Reading,
    vocabulary: Vocabulary | VocabularyLimits | None = None,
    purpose: str = "text to evaluate",
) -> Corpus:
    """Text to evaluate or tune on."""
    corpus = read_corpus(source, tokenizer, reading, vocabulary)
    if not len(corpus.tokens):
        raise BurstlmError(f"The {purpose} has no words. Check its path and its format.")
    return corpus


def _reopen(stored: Stored) -> Model:
    return Model(reopen_parts(stored), stored)
