"""Fitting the adaptive parts: count without some of the text, and learn from reading that.

The networks must see the components as they will behave on new text. So each fold is read by a
model counted from the other folds. The finished model is counted from everything.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from burstlm.adapt.adapter import Adapter
from burstlm.adapt.builtin import builtin_adapter
from burstlm.adapt.copies import is_new, without_copies
from burstlm.adapt.counting import count_parts
from burstlm.adapt.layout import WITH_CORPUS, Layout
from burstlm.adapt.learning import Schedule, fit_boost, fit_gate
from burstlm.adapt.lexicon import stem_numbers
from burstlm.adapt.passes import Trial, boost_examples, gate_examples, score_text
from burstlm.adapt.reader import AdaptiveModel
from burstlm.adapt.tables import MOST_WORDS
from burstlm.adapt.texts import Text, shuffled_offsets, with_new_ids
from burstlm.base.arrays import Array, Ids, Indexes
from burstlm.base.errors import BurstlmError
from burstlm.ngram.trie import Trie
from burstlm.text.markers import FIRST_WORD, UNKNOWN

LEAST_CORPUS = 10_000
"""With fewer tokens, the built-in networks mostly predict better than fitted ones."""

_FOLDS = 10
_LONGEST_PIECE = 8192
_GATE = Schedule(epochs=4, batch=256, rate=3e-3, decay=0.1)
_BOOST = Schedule(epochs=4, batch=128, rate=5e-3, decay=0.02)
_TUNING = Schedule(epochs=3, batch=64, rate=1e-3, decay=0)


@dataclass(frozen=True)
class Budget:
    """The most tokens that each step uses. They bound its time and its memory."""

    counted: int = 6_000_000
    """For the classes, the tables and the neighbours. The n-gram itself uses all the text."""
    gate: int = 400_000
    boost: int = 160_000
    spread: int = 8_000_000_000
    """Tokens for the boost times words in the vocabulary, since each token visits them all."""


DEFAULT_BUDGET = Budget()


def fit_adapter(
    text: Text,
    words: Sequence[str],
    trie: Trie,
    estimate: Callable[[Ids], Trie],
    dev: Text | None = None,
    seed: int = 0,
    budget: Budget = DEFAULT_BUDGET,
    layout: Layout = WITH_CORPUS,
) -> Adapter:
    """The adaptive parts for `trie`, which is what `estimate` makes of the text's tokens."""
    if len(words) > MOST_WORDS:
        raise BurstlmError(
            f"An adaptive model can have {MOST_WORDS:,} words, and this has {len(words):,}. "
            "Use --vocabulary-size or --static."
        )
    if len(text.tokens) >= LEAST_CORPUS:
        text = without_copies(text)
    if len(text.tokens) < LEAST_CORPUS:
        adapter = builtin_adapter(trie, words)
        return tune_adapter(AdaptiveModel(trie, adapter), dev, seed, budget) if dev else adapter

    folds = _Folds(text, stem_numbers(words), estimate, layout, seed, budget)
    dev = dev and dev.sample(budget.gate // 2, _LONGEST_PIECE, seed)
    dev = dev if dev and is_new(dev, trie) else None
    examples = gate_examples(folds.trials(trie, dev), folds.size + (len(dev.tokens) if dev else 0))
    assert folds.adapter
    adapter = replace(folds.adapter, gate=fit_gate(folds.adapter.gate, examples, _GATE, seed))
    del examples
    return _with_boost(adapter, folds.latest, _BOOST, seed, budget)


@dataclass
class _Folds:
    """Makes each fold's model in turn, so that few are in memory at once."""

    text: Text
    stems: Indexes
    estimate: Callable[[Ids], Trie]
    layout: Layout
    seed: int
    budget: Budget

    def __post_init__(self) -> None:
        self.adapter: Adapter | None = None
        """The last one counted."""
        self.latest: list[Trial] = []
        """The last trials, newest first, as far as the boost needs them."""
        fold_size = min(len(self.text.tokens) // _FOLDS, self.budget.gate)
        self._pieces = self.text.pieces(min(_LONGEST_PIECE, fold_size // 4))
        offsets = shuffled_offsets(self._pieces, self.seed)
        self._counted, self._folds = offsets < self.budget.counted, offsets // fold_size
        wanted = min(round(self.budget.gate / fold_size), _FOLDS)
        self._used = np.unique(self._folds)[:wanted]
        self.size = int(np.diff(self._pieces)[np.isin(self._folds, self._used)].sum())

    def trials(self, trie: Trie, dev: Text | None) -> Iterator[Trial]:
        """One for each fold, and then the finished model's on `dev`."""
        for fold in self._used:
            out = self._folds == fold
            rest, held = (self.text.select(self._pieces, chosen) for chosen in (~out, out))
            model = AdaptiveModel(self.estimate(rest.tokens), self._count(self._counted & ~out))
            yield self._noted(Trial(model, _as_new_text(held, rest, len(self.stems))))
        finished = self._count(self._counted)
        if dev:
            yield self._noted(Trial(AdaptiveModel(trie, finished), dev))

    def _count(self, chosen: Array) -> Adapter:
        sample = self.text.select(self._pieces, chosen)
        self.adapter = count_parts(self.layout, sample, self.stems, self.seed, self.adapter)
        return self.adapter

    def _noted(self, trial: Trial) -> Trial:
        self.latest.insert(0, trial)
        while sum(len(each.text.tokens) for each in self.latest[:-1]) >= self.budget.boost:
            self.latest.pop()
        return trial


def tune_adapter(
    model: AdaptiveModel, text: Text, seed: int = 0, budget: Budget = DEFAULT_BUDGET
) -> Adapter:
    """Go on fitting the networks to a text, unless that fails to help on a part kept back."""
    text = text.sample(budget.gate, _LONGEST_PIECE, seed)
    pieces = text.pieces(min(_LONGEST_PIECE, len(text.tokens) // 10 + 4))
    kept_back = shuffled_offsets(pieces, seed) < len(text.tokens) // 8 + 1
    if kept_back.all() or not is_new(text, model.trie):
        return model.adapter
    trial, check = Trial(model, text.select(pieces, ~kept_back)), text.select(pieces, kept_back)
    examples = gate_examples([trial], len(trial.text.tokens))
    tuned = replace(model.adapter, gate=fit_gate(model.adapter.gate, examples, _TUNING, seed))
    tuned = _with_boost(tuned, [trial], _TUNING, seed, budget)

    def likelihood(adapter: Adapter) -> float:
        return np.log(score_text(model.with_adapter(adapter), check).probabilities).sum()

    return max(model.adapter, tuned, key=likelihood)


def _as_new_text(held: Text, rest: Text, vocabulary_size: int) -> Text:
    """Words that only the held-out text has must look as such words will in new text."""
    counts: Indexes = np.bincount(rest.tokens, minlength=vocabulary_size)
    ids = np.arange(vocabulary_size, dtype=np.int32)
    ids[FIRST_WORD:][counts[FIRST_WORD:] == 0] = UNKNOWN
    # A corpus whose rare words are already <unk> will be followed by more of the same.
    if counts[UNKNOWN] <= np.count_nonzero(counts == 1):
        ids = with_new_ids(ids, vocabulary_size)
    return Text(ids[held.tokens], held.document_starts)


def _with_boost(
    adapter: Adapter, trials: Sequence[Trial], schedule: Schedule, seed: int, budget: Budget
) -> Adapter:
    left, gated = min(budget.boost, budget.spread // len(adapter.lexicon.frequency)), []
    for model, text in trials:
        if left > 0:
            gated_model = model.with_adapter(replace(model.adapter, gate=adapter.gate))
            gated.append(Trial(gated_model, text.sample(left, _LONGEST_PIECE, seed)))
            left -= len(text.tokens)
    examples = boost_examples(gated, seed)
    boost, tilt = fit_boost(adapter.boost, adapter.tilt, examples, schedule, seed)
    return replace(adapter, boost=boost, tilt=tilt)
