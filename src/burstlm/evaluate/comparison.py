"""Paired comparison: several models on the same tokens, under the same bootstrap draws."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import NamedTuple

import numpy as np

from burstlm.base.arrays import Array, Floats, block_sums
from burstlm.base.errors import BurstlmError, require_at_least
from burstlm.evaluate.recipe import digest
from burstlm.model import Model, read_text
from burstlm.ngram.bootstrap import Units, central_interval, resampled_sums, resampling_units
from burstlm.ngram.perplexity import UNKNOWN_WORD, UNSCORED, ScoredText, perplexity, signature
from burstlm.text.corpus import Corpus
from burstlm.text.markers import UNKNOWN
from burstlm.text.reading import DEFAULT_READING, Reading
from burstlm.text.sources import Source
from burstlm.text.tokenizer import Tokenizer
from burstlm.text.vocabulary import Vocabulary


class Contrast(NamedTuple):
    """One model beside the reference."""

    model: str
    perplexity: float
    interval: tuple[float, float]
    ratio: float
    """Its perplexity over the reference's: below 1 is better."""
    ratio_interval: tuple[float, float]
    p_value: float
    """Two-sided, for a ratio of 1."""
    wins: int
    losses: int
    """How many of the resampled units it predicts better, and worse."""


class Entrant(NamedTuple):
    """A model's own figures, which depend on its vocabulary."""

    model: str
    perplexity: float
    perplexity_known: float
    unknown: int
    signature: str


@dataclass(frozen=True)
class Comparison:
    reference: str
    known: list[Contrast]
    """Over the tokens that every model knows."""
    known_tokens: int
    all: list[Contrast] | None
    """Over all tokens. None if the vocabularies differ and no number of unseen words is stated."""
    tokens: int
    units: str
    models: list[Entrant]
    signature: str


class Entry(NamedTuple):
    """What a comparison needs of a model, so that the model itself can be let go."""

    scored: ScoredText
    vocabulary: Vocabulary

    @classmethod
    def of(cls, model: Model, text: Corpus, reading: Reading, static: bool = False) -> "Entry":
        scored = model.score_corpus(text, static=static).with_settings(**asdict(reading))
        return cls(scored, model.parts.vocabulary)


def compare(
    models: Mapping[str, Model] | Sequence[Model],
    text: Source,
    *,
    static: bool = False,
    unseen_words: int | None = None,
    reading: Reading = DEFAULT_READING,
) -> Comparison:
    """Compare each model with the first. A mapping gives them names.

    One adaptive model is compared with its own plain n-gram.
    """
    if not isinstance(models, Mapping):
        models = {f"model {number}": model for number, model in enumerate(models, 1)}
    if len(models) == 1 and not static:
        [(name, model)] = models.items()
        if model.parts.adapter:
            models = {f"{name}, static": model.without_adaptation(), name: model}
    if len(models) < 2:
        raise BurstlmError("A comparison needs two different models or more. For one, use eval.")
    require_same_tokens({name: model.tokenizer for name, model in models.items()})
    first = next(iter(models))
    corpus = read_text(text, models[first].tokenizer, reading)
    entries = {name: Entry.of(model, corpus, reading, static) for name, model in models.items()}
    return compare_entries(entries, first, unseen_words)


def require_same_tokens(tokenizers: Mapping[str, Tokenizer]) -> None:
    (first, reference), *others = tokenizers.items()
    for name, tokenizer in others:
        if tokenizer != reference:
            raise BurstlmError(
                f"{name} and {first} cut text differently ({signature(asdict(tokenizer))} and "
                f"{signature(asdict(reference))}), so their perplexities measure different "
                "things. Train them alike, or give both one tokenizer with --tokens, "
                "--lowercase and --punctuation."
            )


def compare_entries(
    entries: Mapping[str, Entry], reference: str, unseen_words: int | None = None
) -> Comparison:
    """All the entries have scored one text."""
    texts = {name: entry.scored for name, entry in entries.items()}
    units = resampling_units(texts[reference].corpus)
    scored = np.all([text.kinds != UNSCORED for text in texts.values()], axis=0)
    known = scored & np.all([text.kinds != UNKNOWN_WORD for text in texts.values()], axis=0)
    log10 = {name: text.log10 for name, text in texts.items()}
    lacking = _words_lacking([entry.vocabulary for entry in entries.values()])
    whole = None if any(lacking) else log10
    settings = {"models": digest(*(dict(text.settings) for text in texts.values()))}
    if unseen_words is not None:
        require_at_least(1, unseen_words=unseen_words)
        settings["unseen"] = str(unseen_words)
        # Each model then gives a distribution over the same words: everyone's, and N0 more.
        whole = {
            name: text.log10 - (text.kinds == UNKNOWN_WORD) * math.log10(unseen_words + more)
            for (name, text), more in zip(texts.items(), lacking, strict=True)
        }
    own = {name: text.summary() for name, text in texts.items()}
    return Comparison(
        reference=reference,
        known=_contrasts(log10, reference, known, units),
        known_tokens=int(known.sum()),
        all=None if whole is None else _contrasts(whole, reference, scored, units),
        tokens=int(scored.sum()),
        units=units.kind,
        models=[
            Entrant(name, *(getattr(result, field) for field in Entrant._fields[1:]))
            for name, result in own.items()
        ],
        signature=signature({**settings, "ends": bool(scored.all()), "bootstrap": units}),
    )


def _words_lacking(vocabularies: Sequence[Vocabulary]) -> list[int]:
    """For each vocabulary, how many words only others have."""
    union = len(vocabularies[0])
    for index, vocabulary in enumerate(vocabularies[1:], 1):
        lacked = [vocabulary.ids_in(earlier) == UNKNOWN for earlier in vocabularies[:index]]
        union += int(np.all(lacked, axis=0).sum()) - 1  # <unk> itself is no new word.
    return [union - len(vocabulary) for vocabulary in vocabularies]


def _contrasts(
    log10: Mapping[str, Floats], reference: str, chosen: Array, units: Units
) -> list[Contrast]:
    columns = [chosen, *(np.where(chosen, scores, 0) for scores in log10.values())]
    rows = np.column_stack([block_sums(column, units.starts) for column in columns])
    sums, samples = rows.sum(axis=0), resampled_sums(rows)
    base = 1 + list(log10).index(reference)

    def contrast(column: int, name: str) -> Contrast:
        with np.errstate(invalid="ignore"):  # Two models may both give a zero probability.
            lead, leads, by_unit = (
                each[..., column] - each[..., base] for each in (sums, samples, rows)
            )
        rarer = min(np.count_nonzero(leads <= 0), np.count_nonzero(leads >= 0))
        wins, losses = int(np.count_nonzero(by_unit > 0)), int(np.count_nonzero(by_unit < 0))
        # Every resample of a few units may agree, but so would coins, this often.
        by_luck = 2.0 ** (1 - wins - losses)
        p_value = min(max(2 * (rarer + 1) / (len(leads) + 1), by_luck), 1.0)
        return Contrast(
            name,
            float(perplexity(sums[column], sums[0])),
            central_interval(perplexity(samples[:, column], samples[:, 0])),
            float(perplexity(lead, sums[0])),
            central_interval(perplexity(leads, samples[:, 0])),
            math.nan if np.isnan(leads).any() else float(p_value),
            wins,
            losses,
        )

    return [contrast(column, name) for column, name in enumerate(log10, 1)]
