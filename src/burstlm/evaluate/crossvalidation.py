"""k-fold cross-validation. Every token is tested once, and the log probabilities are pooled."""

from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np

from burstlm.base.messages import progress
from burstlm.evaluate.folds import Split, assign_folds, with_enough_documents
from burstlm.evaluate.recipe import Recipe, digest
from burstlm.ngram.perplexity import Evaluation, ScoredText
from burstlm.text.reading import DEFAULT_READING, Reading
from burstlm.text.sources import Source
from burstlm.text.tokenizer import Kind, Tokenizer


class Fold(NamedTuple):
    fold: int
    documents: int
    tokens: int
    unknown: int
    perplexity: float
    perplexity_known: float
    log10: float


@dataclass(frozen=True)
class CrossValidation:
    pooled: Evaluation
    """Not the mean of the folds' perplexities, which would overstate it."""
    folds: list[Fold]
    assignment: list[int]
    """Each document's fold, from 1."""


def cross_validate(
    corpus: Source,
    folds: int = 10,
    *,
    split: Split = "balanced",
    seed: int = 0,
    unseen_words: int | None = None,
    intervals: bool = False,
    by_document: bool = False,
    tokens: Kind | Tokenizer = "text",
    reading: Reading = DEFAULT_READING,
    **training: Any,
) -> CrossValidation:
    """Test on each fold a model trained on the others, by `train(..., **training)`."""
    recipe = Recipe.of(tokens, reading, {**training, "seed": seed})
    text = with_enough_documents(recipe.read(corpus), folds)
    assigned = assign_folds(text, folds, split, seed)
    token_folds = np.repeat(assigned.astype(np.int32), np.diff(text.document_starts))
    log10, kinds = np.empty(len(text.tokens)), np.empty(len(text.tokens), np.uint8)
    rows, models = [], []
    with progress("Folds", folds) as advance:
        for fold in range(folds):
            rest, held_out = (np.flatnonzero(each) for each in (assigned != fold, assigned == fold))
            scored = recipe.train(text.select(rest)).score_corpus(text.select(held_out))
            log10[token_folds == fold], kinds[token_folds == fold] = scored.log10, scored.kinds
            result = scored.summary(unseen_words)
            rows.append(Fold(fold + 1, *(getattr(result, name) for name in Fold._fields[1:])))
            models.append(scored.settings["model"])
            advance(1)
    pooled = ScoredText(text, log10, kinds, scored.settings).with_settings(
        model=digest(*models),
        vocabulary="by-fold",
        **asdict(reading),
        folds=folds,
        split=split,
        seed=seed,
    )
    summary = pooled.summary(unseen_words, intervals, by_document)
    return CrossValidation(summary, rows, (assigned + 1).tolist())
