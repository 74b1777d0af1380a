"""`Classics`: one corpus, counted once, from which any of the models is fitted."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from functools import cached_property
from typing import NamedTuple

import numpy as np
import xxhash

from burstlm.base import threads
from burstlm.base.errors import BurstlmError, require_at_least
from burstlm.base.messages import progress
from burstlm.classic.catalogue import build, holds_ngram
from burstlm.classic.evidence import Component, Evidence, of_text
from burstlm.classic.material import Material
from burstlm.classic.model import ClassicModel, read_words
from burstlm.classic.names import NEED_TAGS, TRIED, Part, described, parts_of
from burstlm.classic.weights import best_weights, joined, weighed
from burstlm.evaluate.comparison import Comparison, Entry, compare_entries, require_same_tokens
from burstlm.evaluate.recipe import digest
from burstlm.model import Model
from burstlm.ngram.trie import MAX_ORDER
from burstlm.text.reading import DEFAULT_READING, Reading
from burstlm.text.sources import Source
from burstlm.text.tokenizer import Kind, Tokenizer

_DEV_BATCH, _DEV_BATCHES = 1 << 14, 6  # Weights are fitted on at most so much text.


class _Tuned(NamedTuple):
    description: str
    component: Component
    """Counted on the whole corpus."""
    evidence: list[Evidence]
    """On text that it was not counted on."""


class Classics:
    """Without `dev`, weights are fitted on a held-out part, and the final counts use all the text.

    `tagged` texts, the dev and test text included, hold `word/TAG` between spaces.
    """

    def __init__(
        self,
        corpus: Source,
        order: int = 5,
        *,
        dev: Source | None = None,
        tagged: bool = False,
        tokens: Kind | Tokenizer | None = None,
        seed: int = 0,
        reading: Reading = DEFAULT_READING,
    ) -> None:
        if not 1 <= order <= MAX_ORDER:
            raise BurstlmError(f"The order is {order}. Give 1 to {MAX_ORDER}.")
        require_at_least(0, seed=seed)
        self._tokenizer = _tokenizer_for(tokens, tagged)
        self._tagged, self._reading = tagged, reading
        text, tags = read_words(corpus, self._tokenizer, reading, tagged, "corpus")
        self._whole = self._counted = Material(text, tags, order, seed)
        if dev is None:
            self._counted, self._dev = self._whole.holding_out(_DEV_BATCH * _DEV_BATCHES)
        else:
            own, _ = read_words(dev, self._tokenizer, reading, tagged, "dev text")
            self._dev = own.reindexed(text.vocabulary)
        self._tuned: dict[Part, _Tuned] = {}

    @property
    def names(self) -> list[str]:
        """The models that this corpus can give."""
        return [name for name in TRIED if self._tagged or name not in NEED_TAGS]

    def fit(self, model: str) -> ClassicModel:
        """By name, such as `flat`, `flat:window=300` or `classes+jelinek`. See docs/classics.md."""
        parts = [self._tune(part) for part in parts_of(model, self._tagged)]
        description = "+".join(part.description for part in parts)
        if not any(holds_ngram(part.component) for part in parts):
            parts.insert(0, self._ngram)
        weights = best_weights([each for part in parts for each in part.evidence])
        return ClassicModel(
            description,
            [part.component for part in parts],
            weights,
            self._whole.corpus.vocabulary,
            self._tokenizer,
            self._whole.order,
            digest(self._checksum, description, np.concatenate(weights).tobytes()),
        )

    def compare(
        self,
        test: Source,
        models: Iterable[str] | None = None,
        *,
        beside: Mapping[str, Model] | None = None,
    ) -> Comparison:
        """Each of `models`, by default all, and any trained models, against the plain n-gram."""
        given = [models] if isinstance(models, str) else models or self.names
        names, others = list(dict.fromkeys(["ngram", *given])), beside or {}
        for name in names:
            parts_of(name, self._tagged)  # Refuse a bad one before any is fitted.
        tokenizers = {name: other.tokenizer for name, other in others.items()}
        require_same_tokens({"the corpus": self._tokenizer, **tokenizers})
        text, _ = read_words(test, self._tokenizer, self._reading, self._tagged, "test text")
        entries = {}
        with progress("Models", len(names)) as advance:
            for model in map(self.fit, names):
                scored = model.score_corpus(text).with_settings(**asdict(self._reading))
                entries[model.description] = Entry(scored, model.words)
                advance(1)
        for name, other in others.items():
            entries[f"{name} (given)" if name in entries else name] = Entry.of(
                other, text, self._reading
            )
        return compare_entries(entries, "ngram")

    @property
    def _ngram(self) -> _Tuned:
        return self._tune(Part("ngram", ()))

    @cached_property
    def _checksum(self) -> str:
        whole = self._whole
        tags = b"" if whole.tags is None else whole.tags.data
        arrays = (whole.corpus.vocabulary.text.data, whole.corpus.tokens.data, tags)
        return digest(*map(xxhash.xxh3_64_hexdigest, arrays), whole.order, whole.seed)

    def _tune(self, part: Part) -> _Tuned:
        """Choose the settings with which this part, beside the n-gram, does best."""
        if part not in self._tuned:
            candidates, best, most = list(part.candidates()), None, -np.inf
            for settings in candidates:
                component = build(part.name, settings, self._counted)
                evidence = self._ask(component)
                beside = [] if holds_ngram(component) else self._ngram.evidence
                merit = _likelihood([*beside, *evidence]) if len(candidates) > 1 else 0
                if merit > most:
                    best, most = (settings, component, evidence), merit
            assert best is not None
            settings, component, evidence = best
            if self._counted is not self._whole:
                component = build(part.name, settings, self._whole)
            self._tuned[part] = _Tuned(described(part.name, settings), component, evidence)
        return self._tuned[part]

    def _ask(self, component: Component) -> list[Evidence]:
        """Evidence on an even sample of the dev text, less the words that were never counted."""
        dev = self._dev
        ranges = threads.even_ranges(len(dev.tokens), _DEV_BATCH)
        ranges = ranges[:: -(-len(ranges) // _DEV_BATCHES)]
        batches = [of_text(dev.tokens, dev.document_starts, *bounds) for bounds in ranges]
        kept = self._counted.counts[np.concatenate([batch.words for batch in batches])] > 0
        answers = threads.stream(component.evidence, batches)
        return [joined(each, kept) for each in zip(*answers, strict=True)]


def _likelihood(evidence: Sequence[Evidence]) -> float:
    return float(np.log(weighed(evidence, best_weights(evidence))).sum())


def _tokenizer_for(tokens: Kind | Tokenizer | None, tagged: bool) -> Tokenizer:
    tokens = tokens or ("whitespace" if tagged else "text")
    tokenizer = Tokenizer(tokens) if isinstance(tokens, str) else tokens
    if tagged and (tokenizer.kind != "whitespace" or not tokenizer.punctuation):
        raise BurstlmError(
            "Tagged text is already cut into tokens. Leave out --tokens and --no-punctuation."
        )
    return tokenizer
