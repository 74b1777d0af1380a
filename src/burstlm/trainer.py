"""From text and counts to a model, within the current memory budget."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from burstlm.adapt.texts import Text
from burstlm.base import memory
from burstlm.base.arrays import Ids
from burstlm.base.errors import BurstlmError
from burstlm.base.messages import notify, quietly
from burstlm.model import Model, read_text
from burstlm.ngram import counting
from burstlm.ngram.smoothing.methods import smooth
from burstlm.ngram.smoothing.settings import Smoothing
from burstlm.ngram.trie import Trie
from burstlm.storage import Parts
from burstlm.tally.consistency import require_consistent
from burstlm.tally.counts import Counts, documents_in, in_vocabulary, sum_of, summed
from burstlm.tally.gathering import counts_of, require_words
from burstlm.text.corpus import Corpus, VocabularyLimits, read_corpus
from burstlm.text.parts import spread_sample
from burstlm.text.reading import Reading
from burstlm.text.sources import Source
from burstlm.text.tokenizer import Tokenizer
from burstlm.text.vocabulary import Vocabulary


@dataclass(frozen=True)
class Trainer:
    """`train`'s settings, checked and complete."""

    order: int
    tokenizer: Tokenizer
    method: Smoothing
    static: bool
    dev: Source | None
    seed: int
    limits: VocabularyLimits
    reading: Reading

    def train(
        self, source: Source | None, earlier: Sequence[Counts], counted: bool = False
    ) -> Model:
        """`counted` says that the text is already among the earlier counts."""
        held_out = None
        if self.dev is not None:
            held_out = read_text(self.dev, self.tokenizer, self.reading, purpose="dev text")
        learns_weights = self.method.method == "jelinek-mercer" and self.method.weights is None
        weights_from_text = learns_weights and held_out is None  # By deleted interpolation.
        uses_text = weights_from_text or not self.static  # Once it has been counted.
        if weights_from_text and source is None:
            raise BurstlmError("Jelinek-Mercer's weights need text. Give --dev or --weights.")
        text = None
        if source is not None and (uses_text or not counted):
            limits = None if earlier else self.limits
            text = read_corpus(source, self.tokenizer, self.reading, limits, named=False)
        words, counts, described = self._count(text, earlier, counted)
        text = text.reindexed(words) if text and uses_text else None
        dev = held_out.reindexed(words).tokens if held_out else None
        trie, smoothed = smooth(
            counts, self.method, text.tokens if text else np.zeros(0, np.int32), dev
        )
        del counts
        limits_used = {
            "listed": self.limits.words is not None,
            "size": self.limits.size,
            "min_count": self.limits.min_count,
        }
        settings = {**smoothed, "vocabulary_limits": limits_used, "corpus": described}
        parts = Parts(words, trie, self.tokenizer, settings)
        if self.static:
            return Model(parts)
        return Model(self._adapted(parts, text, held_out))

    def _count(
        self, text: Corpus | None, earlier: Sequence[Counts], counted: bool
    ) -> tuple[Vocabulary, counting.Counts, dict[str, Any]]:
        if text and not earlier:
            size, documents = len(text.tokens), text.document_count
            require_words(size)
            counts = counting.count_ngrams(text.tokens, len(text.vocabulary), self.order)
            return text.vocabulary, counts, {"tokens": size, "documents": documents}
        parts = [*earlier]
        if text and not counted:
            parts.append(counts_of(text, self.order, self.tokenizer))
        require_words(size := sum(part.tokens for part in parts))
        if self.limits == VocabularyLimits():
            words, growth = summed(parts, self.order)
        else:
            whole = sum_of(parts, self.order)
            listed = self.limits.listed(self.tokenizer, self.reading.encoding)
            words = self.limits.applied(whole.words, whole.tree.occurrences[0], listed)
            growth = in_vocabulary(whole, words)
        counts = counting.join_branches(growth)
        if documents_in(parts) is None:  # Some came as SRILM's text, which anyone can write.
            require_consistent(counts, words)
        return words, counts, {"tokens": size, "documents": documents_in(parts)}

    def _adapted(self, parts: Parts, text: Corpus | None, held_out: Corpus | None) -> Parts:
        """The n-gram keeps all the text. The other parts learn from as much as memory allows."""
        from burstlm.adapt.fitting import DEFAULT_BUDGET, fit_adapter
        from burstlm.adapt.rationing import LEAST_SHARE, ration

        words, trie, budget = parts.vocabulary, parts.trie, DEFAULT_BUDGET
        settings = {**parts.settings, "seed": self.seed}
        dev = held_out.reindexed(words).tokens if held_out else None

        def estimate(part: Ids) -> Trie:
            with quietly():
                counts = counting.count_ngrams(part, len(words), self.order)
                return smooth(counts, self.method, part, dev)[0]

        with memory.whole_room() as room:
            rationed = text and ration(len(text.tokens), len(words), self.order, room)
        size = len(text.tokens) if text else 0
        if rationed:
            size, budget = rationed
        dev_text = Text.of(held_out, words) if held_out else None
        if text is None or size < LEAST_SHARE * settings["corpus"]["tokens"]:
            cause = "Too little of the text fits in memory" if rationed else "Counts hold no text"
            notify(f"{cause}, so the model adapts by its caches alone.")
            sample, size = Text(np.zeros(0, np.int32), np.zeros(1, np.int64)), 0
            if rationed or memory.map_of(trie.levels[-1].records):
                dev_text = None  # Reading it with the whole n-gram would page all of that in.
        else:
            text = spread_sample(text, size)
            sample = Text(text.tokens, text.document_starts)
            if rationed:
                notify(f"To fit in memory, the adaptive parts learn from {size:,} tokens.")
        if size < settings["corpus"]["tokens"]:
            settings["adaptive_sample"] = size
        with memory.whole_room():
            if dev_text and rationed:
                trie = estimate(sample.tokens)
            adapter = fit_adapter(sample, words.words, trie, estimate, dev_text, self.seed, budget)
        return replace(parts, settings=settings, adapter=adapter)
