"""Perplexity: log probabilities are pooled over the whole text, never averaged by sentence."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from burstlm.base.arrays import Array, Floats
from burstlm.text.corpus import Corpus
from burstlm.text.markers import END, UNKNOWN


@dataclass(frozen=True)
class Evaluation:
    perplexity: float
    """Over words, known or not, and one `</s>` a sentence."""
    perplexity_known: float
    """The same without unknown words."""
    log10: float
    tokens: int
    unknown: int
    sentences: int
    documents: int
    signature: str
    """Every setting that affects these numbers."""


def perplexity(log10: float, tokens: int) -> float:
    with np.errstate(all="ignore"):
        return float(np.float64(10) ** (-np.float64(log10) / tokens))


def summarise(
    corpus: Corpus, scores: Floats, scored: Array, settings: Mapping[str, object]
) -> Evaluation:
    """Pool the log10 `scores` of the tokens that `scored` marks."""
    known = scored & (corpus.tokens != UNKNOWN)
    tokens, known_tokens = int(np.count_nonzero(scored)), int(np.count_nonzero(known))
    log10 = float(scores.sum(dtype=np.float64, where=scored))
    return Evaluation(
        perplexity=perplexity(log10, tokens),
        perplexity_known=perplexity(float(scores.sum(dtype=np.float64, where=known)), known_tokens),
        log10=log10,
        tokens=tokens,
        unknown=tokens - known_tokens,
        sentences=int(np.count_nonzero(corpus.tokens == END)),
        documents=len(corpus.document_starts) - 1,
        signature=signature(settings),
    )


def signature(settings: Mapping[str, object]) -> str:
    """`name:value` pairs in the manner of sacreBLEU (Post, 2018)."""
    spelling = {True: "yes", False: "no", None: "auto"}
    return "|".join(
        f"{name}:{spelling[value] if value is None or isinstance(value, bool) else value}"
        for name, value in settings.items()
    )
