"""A fitted classic model: components and their weights."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property

import numpy as np

from burstlm import __version__
from burstlm.base import threads
from burstlm.base.arrays import Floats, Ids, Indexes
from burstlm.base.messages import progress
from burstlm.classic.evidence import Component, Queries, of_next, of_text
from burstlm.classic.tagged import split_tags
from burstlm.classic.weights import weighed
from burstlm.model import read_text
from burstlm.ngram.perplexity import Evaluation, ScoredText, token_kinds
from burstlm.text.corpus import Corpus
from burstlm.text.markers import BEGIN
from burstlm.text.numbering import numbered
from burstlm.text.reading import DEFAULT_READING, Reading
from burstlm.text.sources import Source
from burstlm.text.tokenizer import Tokenizer
from burstlm.text.vocabulary import Vocabulary

BATCH = 1 << 15


@dataclass(frozen=True, eq=False)
class ClassicModel:
    """Made by `Classics.fit`. It never changes, so threads can share it."""

    description: str
    """Its name with every setting, in the form that `fit` takes."""
    components: Sequence[Component] = field(repr=False)
    weights: Sequence[Floats] = field(repr=False)
    """For each distribution, the n-gram's first: one weight, or one for each cell."""
    words: Vocabulary = field(repr=False)
    tokenizer: Tokenizer = field(repr=False)
    order: int
    checksum: str = field(repr=False)

    @cached_property
    def vocabulary(self) -> tuple[str, ...]:
        """Everything that can be predicted: `</s>`, `<unk>`, then the words in code-point order."""
        return tuple(self.words.words[BEGIN + 1 :])

    def score(self, document: str) -> float:
        """log10 P(document), adapting as it is read. "\\n" ends a sentence."""
        tokens = numbered(self.tokenizer.spaced(document).strip() or b"</s>", self.words).tokens
        return float(self._log10(tokens, np.array([0, len(tokens)])).sum())

    def distribution(self, text_so_far: str) -> Floats:
        """The next token's probabilities over `vocabulary`. The text's last word is complete."""
        so_far = self.tokenizer.so_far(text_so_far)
        tokens = numbered(so_far.spaced, self.words).tokens
        tokens = tokens[:-1] if so_far.open_sentence else tokens
        words = np.arange(BEGIN + 1, len(self.words), dtype=np.int32)

        def some(start: int, stop: int) -> Floats:
            return self._probabilities(of_next(tokens, words[start:stop]))

        return np.concatenate(threads.run(some, threads.even_ranges(len(words), BATCH)))

    def evaluate(
        self,
        text: Source,
        *,
        tagged: bool = False,
        unseen_words: int | None = None,
        intervals: bool = False,
        by_document: bool = False,
        reading: Reading = DEFAULT_READING,
    ) -> Evaluation:
        """As `Model.evaluate`. The tags of `tagged` text are dropped unseen."""
        corpus, _ = read_words(text, self.tokenizer, reading, tagged, "text to evaluate")
        scored = self.score_corpus(corpus).with_settings(**asdict(reading))
        return scored.summary(unseen_words, intervals, by_document)

    def score_corpus(self, corpus: Corpus) -> ScoredText:
        """Each token's score, for a text in the ids of any vocabulary."""
        tokens = corpus.reindexed(self.words).tokens
        settings = {
            "model": self.checksum,
            "classic": self.description,
            "order": self.order,
            "vocabulary": len(self.words) - 1,
            "tokens": self.tokenizer.kind,
            "lowercase": self.tokenizer.lowercase,
            "punctuation": self.tokenizer.punctuation,
            "version": __version__,
        }
        kinds = token_kinds(tokens, np.ones(len(tokens), bool))
        return ScoredText(corpus, self._log10(tokens, corpus.document_starts), kinds, settings)

    def _log10(self, tokens: Ids, document_starts: Indexes) -> Floats:
        def some(start: int, stop: int) -> Floats:
            found = self._probabilities(of_text(tokens, document_starts, start, stop))
            advance(stop - start)
            return np.log10(found)

        with progress("Scoring", len(tokens)) as advance:
            return np.concatenate(threads.run(some, threads.even_ranges(len(tokens), BATCH)))

    def _probabilities(self, queries: Queries) -> Floats:
        evidence = [each for component in self.components for each in component.evidence(queries)]
        return weighed(evidence, self.weights)


def read_words(
    source: Source, tokenizer: Tokenizer, reading: Reading, tagged: bool, purpose: str
) -> tuple[Corpus, Ids | None]:
    """A text and, if it is tagged, its tags."""
    corpus = read_text(source, tokenizer, reading, purpose=purpose)
    return split_tags(corpus, purpose) if tagged else (corpus, None)
