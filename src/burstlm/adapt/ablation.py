"""What each part of the model is worth on a text."""

from typing import NamedTuple

import numpy as np

from burstlm.adapt.adapter import SOURCES
from burstlm.adapt.passes import score_text
from burstlm.adapt.reader import AdaptiveModel
from burstlm.adapt.texts import Text
from burstlm.base.arrays import Floats
from burstlm.ngram.perplexity import perplexity
from burstlm.ngram.scoring import score_tokens
from burstlm.text.markers import UNKNOWN


class Ablation(NamedTuple):
    model: str
    perplexity_known: float


def ablate(model: AdaptiveModel, text: Text) -> list[Ablation]:
    """Build the model up a source at a time, then take each source away from the mixture.

    A source is left out by sharing its weight among the others. Nothing is fitted again, so a
    model trained without it would do a little better.
    """
    listed = np.where(text.tokens < model.vocabulary_size, text.tokens, np.int32(UNKNOWN))
    static, lengths = score_tokens(model.trie, listed)
    scores, known = score_text(model, text), (listed != UNKNOWN) & (lengths > 0)
    terms, weights = scores.terms[known], scores.weights[known]
    present = [source for source in range(len(SOURCES)) if source < 2 or weights[:, source].any()]

    def pooled(logs: Floats) -> float:
        return float(perplexity(logs.sum(dtype=np.float64), len(logs)))

    def mixed(sources: list[int]) -> float:
        with np.errstate(divide="ignore"):
            return pooled(np.log10(terms[:, sources].sum(axis=1) / weights[:, sources].sum(axis=1)))

    return [
        Ablation("static", pooled(static[known])),
        Ablation("gated n-grams", mixed(present[:1])),
        *(Ablation(f"+ {SOURCES[s]}", mixed(present[: n + 1])) for n, s in enumerate(present) if n),
        Ablation("+ boost", pooled(np.log10(scores.probabilities[known]))),
        *(
            Ablation(
                f"no boost, no {SOURCES[left_out]}", mixed([s for s in present if s != left_out])
            )
            for left_out in present[1:]
        ),
    ]
