"""Each document's perplexity, and whether it is kept."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from burstlm.base.arrays import Array, Floats
from burstlm.base.errors import BurstlmError, require_at_least
from burstlm.model import Model
from burstlm.ngram.perplexity import perplexity
from burstlm.ngram.scoring import score_range
from burstlm.text.decoding import joined_utf8
from burstlm.text.numbering import numbered
from burstlm.text.sources import RawBlock
from burstlm.text.spaced import DOCUMENT_END, PARAGRAPH_END


class Tally(NamedTuple):
    read: int = 0
    kept: int = 0

    def plus(self, other: "Tally") -> "Tally":
        return Tally(self.read + other.read, self.kept + other.kept)


@dataclass(frozen=True)
class Criteria:
    """Bounds are inclusive. `field` is where the perplexity is written, if anywhere."""

    min_perplexity: float | None = None
    max_perplexity: float | None = None
    field: str | None = "perplexity"

    def __post_init__(self) -> None:
        require_at_least(0, min_perplexity=self.min_perplexity or 0)
        if self.max_perplexity is not None:
            require_at_least(self.min_perplexity or 0, max_perplexity=self.max_perplexity)
        if self.field == "":
            raise BurstlmError("The field for the perplexity has no name. Give it one.")

    def keeps(self, perplexities: Floats) -> Array:
        """A document with no words is within no bound."""
        kept = np.ones(len(perplexities), bool)
        if self.min_perplexity is not None:
            kept &= perplexities >= self.min_perplexity
        if self.max_perplexity is not None:
            kept &= perplexities <= self.max_perplexity
        return kept

    def field_is_taken(self, place: str) -> BurstlmError:
        return BurstlmError(
            f"{place} already has a field {self.field!r}. "
            "Choose another name with --field, or add none with --no-annotate."
        )


def document_perplexities(model: Model, texts: Sequence[str]) -> Floats:
    """As static evaluation gives for each text alone; NaN for one with no words. On one thread."""
    block = RawBlock(joined_utf8(texts, bytes([ord("\n"), DOCUMENT_END])), PARAGRAPH_END, [])
    tokens, marks, ends_document = numbered(
        block.spaced(model.tokenizer)[0], model.parts.vocabulary
    )
    scores, lengths = np.zeros(len(tokens) + 1, np.float32), np.zeros(len(tokens) + 1, np.uint8)
    score_range(model.parts.trie.address, tokens, scores, lengths, 0, len(tokens))
    bounds = np.concatenate([[0], marks[ends_document == 1]])
    counts = np.diff(bounds)
    log10 = np.add.reduceat(scores, bounds[:-1], dtype=np.float64)
    if not lengths[:-1].all():  # The model does not score sentence ends.
        counts -= np.diff(np.flatnonzero(lengths == 0).searchsorted(bounds))
    return np.where(counts > 0, perplexity(log10, counts), np.nan)
