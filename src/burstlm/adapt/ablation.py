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

    The weight of a source that is left out goes to the static model. Nothing is fitted again, so a
    model trained without that source would do a little better.
    """
    listed = text.listed(model.vocabulary_size)
    static, lengths = score_tokens(model.trie, listed)
    scores, known = score_text(model, text), (listed != UNKNOWN) & (lengths > 0)
    static = static[known].astype(np.float64)
    # What each source adds, beyond what the static model would have done with its weight.
    gains = scores.terms[known] - scores.weights[known] * 10 ** static[:, None]
    present = [source for source in range(len(SOURCES)) if scores.weights[:, source].any()]

    def pooled(logs: Floats) -> float:
        return float(perplexity(logs.sum(dtype=np.float64), len(logs)))

    def mixed(sources: list[int]) -> float:
        with np.errstate(divide="ignore"):
            return pooled(np.log10(np.maximum(10**static + gains[:, sources].sum(axis=1), 0)))

    # The gate weighs the orders to suit the other sources, so they come in after those.
    added = present[1:]
    return [
        Ablation("static", pooled(static)),
        *(Ablation(f"+ {SOURCES[s]}", mixed(added[: n + 1])) for n, s in enumerate(added)),
        Ablation("+ gated orders and skips", mixed(present)),
        Ablation("+ boost", pooled(np.log10(scores.probabilities[known]))),
        *(
            Ablation(f"no boost, no {SOURCES[out]}", mixed([s for s in present if s != out]))
            for out in added
        ),
    ]
