"""Perplexity: log probabilities are pooled over the whole text, never averaged by sentence."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from burstlm.base.arrays import Array, Bytes, Floats, Ids, Indexes
from burstlm.base.errors import require_at_least
from burstlm.base.kernel import kernel
from burstlm.ngram.bootstrap import central_interval, resampled_sums, resampling_units
from burstlm.text.corpus import Corpus
from burstlm.text.markers import END, UNKNOWN

# The kinds of token. The last is left out of every figure.
KNOWN_WORD, UNKNOWN_WORD, SENTENCE_END, UNSCORED = range(4)


class DocumentResult(NamedTuple):
    document: str
    perplexity: float
    perplexity_known: float
    log10: float
    tokens: int
    unknown: int


@dataclass(frozen=True)
class Evaluation:
    perplexity: float
    """Over words, known or not, and one `</s>` a sentence."""
    perplexity_known: float
    """The same without unknown words."""
    perplexity_words: float
    """Without sentence ends."""
    perplexity_known_words: float
    """Without either."""
    perplexity_unseen: float | None
    """Over all tokens, with the probability of `<unk>` shared among the stated unseen words."""
    geometric_mean: float
    """Of the tokens' probabilities: one over `perplexity`."""
    log10: float
    tokens: int
    unknown: int
    sentences: int
    documents: int
    signature: str
    """Every setting that affects these numbers."""
    intervals: dict[str, tuple[float, float]] | None = None
    """The 95% bootstrap interval of each perplexity."""
    by_document: list[DocumentResult] | None = None


class Totals(NamedTuple):
    """Sums with a last axis for the three kinds of token that are scored."""

    log10: Floats
    counts: Array

    def pooled(self) -> "Totals":
        return Totals(self.log10.sum(axis=0), self.counts.sum(axis=0))

    def resampled(self) -> "Totals":
        return Totals(*np.hsplit(resampled_sums(np.hstack(self)), 2))

    def perplexities(self, unseen_words: int | None = None) -> dict[str, Floats]:
        def over(*kinds: int) -> Floats:
            return perplexity(self.log10[..., kinds].sum(-1), self.counts[..., kinds].sum(-1))

        found = {
            "perplexity": over(KNOWN_WORD, UNKNOWN_WORD, SENTENCE_END),
            "perplexity_known": over(KNOWN_WORD, SENTENCE_END),
            "perplexity_words": over(KNOWN_WORD, UNKNOWN_WORD),
            "perplexity_known_words": over(KNOWN_WORD),
        }
        if unseen_words is not None:
            log10 = self.log10.sum(-1) - self.counts[..., UNKNOWN_WORD] * math.log10(unseen_words)
            found["perplexity_unseen"] = perplexity(log10, self.counts.sum(-1))
        return found


@dataclass(frozen=True)
class ScoredText:
    """All that evaluation needs from any model: a log10 probability for each token of a text."""

    corpus: Corpus
    log10: Floats
    kinds: Bytes
    settings: Mapping[str, object]

    def with_settings(self, **more: object) -> "ScoredText":
        return replace(self, settings={**self.settings, **more})

    def totals(self, starts: Indexes) -> Totals:
        """A row for each stretch of tokens."""
        shape = (len(starts) - 1, UNSCORED + 1)
        log10, counts = np.zeros(shape), np.zeros(shape, np.int64)
        _add_up(self.log10, self.kinds, starts, log10, counts)
        return Totals(log10[:, :UNSCORED], counts[:, :UNSCORED])

    def summary(
        self, unseen_words: int | None = None, intervals: bool = False, by_document: bool = False
    ) -> Evaluation:
        """`unseen_words` is Trnka's N0: how many different words `<unk>` stands for."""
        settings, bounds = dict(self.settings), None
        if unseen_words is not None:
            require_at_least(1, unseen_words=unseen_words)
            settings["unseen"] = unseen_words
        if intervals:
            settings["bootstrap"] = units = resampling_units(self.corpus)
            samples = self.totals(units.starts).resampled().perplexities(unseen_words)
            bounds = {name: central_interval(values) for name, values in samples.items()}
        documents = self.totals(self.corpus.document_starts)
        whole = documents.pooled()
        figures: dict[str, Any] = {"perplexity_unseen": None}
        figures |= {name: float(each) for name, each in whole.perplexities(unseen_words).items()}
        return Evaluation(
            **figures,
            geometric_mean=float(perplexity(-whole.log10.sum(), whole.counts.sum())),
            log10=float(whole.log10.sum()),
            tokens=int(whole.counts.sum()),
            unknown=int(whole.counts[UNKNOWN_WORD]),
            sentences=int(np.count_nonzero(self.corpus.tokens == END)),
            documents=self.corpus.document_count,
            signature=signature(settings),
            intervals=bounds,
            by_document=self._results(documents) if by_document else None,
        )

    def _results(self, documents: Totals) -> list[DocumentResult]:
        figures = documents.perplexities()
        columns = (
            *(figures["perplexity"], figures["perplexity_known"], documents.log10.sum(axis=1)),
            *(documents.counts.sum(axis=1), documents.counts[:, UNKNOWN_WORD]),
        )
        names = map(self.corpus.document_name, range(self.corpus.document_count))
        return list(map(DocumentResult, names, *(column.tolist() for column in columns)))


def token_kinds(tokens: Ids, scored: Array) -> Bytes:
    """For tokens in a model's own ids, of which it scores those that `scored` marks."""
    kinds = (tokens == UNKNOWN).view(np.uint8) + (tokens == END) * np.uint8(SENTENCE_END)
    kinds[~scored] = UNSCORED
    return kinds


def perplexity(log10: Floats | float, tokens: Array | int) -> Floats:
    with np.errstate(all="ignore"):
        return np.power(10.0, -np.asarray(log10, np.float64) / tokens)


def signature(settings: Mapping[str, object]) -> str:
    """`name:value` pairs in the manner of sacreBLEU (Post, 2018)."""
    spelling = {True: "yes", False: "no", None: "auto"}
    return "|".join(
        f"{name}:{spelling[value] if value is None or isinstance(value, bool) else value}"
        for name, value in settings.items()
    )


@kernel
def _add_up(scores: Floats, kinds: Bytes, starts: Indexes, log10: Floats, counts: Indexes) -> None:
    for row in range(len(log10)):
        for position in range(starts[row], starts[row + 1]):
            log10[row, kinds[position]] += scores[position]
            counts[row, kinds[position]] += 1
