"""Making models from models, and choosing a smoother."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from burstlm.base.errors import BurstlmError, require_at_least
from burstlm.base.messages import notify
from burstlm.model import Model, read_text
from burstlm.ngram.compact.packing import packed
from burstlm.ngram.counting import count_ngrams
from burstlm.ngram.mixing import Component, best_weights, mixed
from burstlm.ngram.perplexity import ScoredText, token_kinds
from burstlm.ngram.pruning.choosing import pruned
from burstlm.ngram.scoring import score_tokens
from burstlm.ngram.smoothing.methods import checked_smoothing, smooth
from burstlm.ngram.smoothing.settings import FORMS, Form, Method, Smoothing, require_shares_of_one
from burstlm.ngram.trie import MAX_ORDER, Trie
from burstlm.storage import Parts
from burstlm.text.corpus import VocabularyLimits
from burstlm.text.reading import DEFAULT_READING, Reading
from burstlm.text.sources import Source
from burstlm.text.tokenizer import Kind, Tokenizer
from burstlm.text.vocabulary import Vocabulary


class SmootherResult(NamedTuple):
    smoothing: Method
    form: Form
    perplexity_known: float
    perplexity: float
    impossible: int
    """How many test tokens got a probability of zero."""


def prune(
    model: Model,
    *,
    threshold: float | None = None,
    ngrams: float | None = None,
    refit: bool | None = None,
) -> Model:
    """Entropy pruning: by the relative rise in perplexity that an n-gram is worth, or to a size.

    `refit` also re-estimates the n-grams that stay. It is the default for a size. Without it a
    threshold means what it does in SRILM and OpenGrm. See docs/pruning.md.
    """
    _require_models(model)
    trie = model.parts.trie
    if (threshold is None) == (ngrams is None):
        raise BurstlmError("Give either a threshold or a number of n-grams to prune to.")
    require_at_least(0, threshold=threshold or 0)
    if ngrams is not None:
        require_at_least(0, ngrams=ngrams)
        ngrams = int(min(ngrams, sum(trie.sizes)))
        if ngrams < trie.sizes[0]:
            notify(f"Every word stays, so the model keeps its {trie.sizes[0]:,} unigrams.")
            ngrams = trie.sizes[0]
    refit = threshold is None if refit is None else refit
    smaller = pruned(trie, threshold, ngrams, refit)
    if smaller is trie:
        return model
    return _with_trie(
        model, smaller, pruned={"from": sum(trie.sizes), "threshold": threshold, "refit": refit}
    )


def compact(model: Model, bits: int = 8) -> Model:
    """The same n-grams in about a fifth of the space, with each probability in so many bits."""
    _require_models(model)
    if bits not in range(4, 17):
        raise BurstlmError(f"bits is {bits}. Give 4 to 16.")
    if model.order == 1:
        return model  # Unigrams are never quantised.
    return _with_trie(model, packed(model.parts.trie, int(bits)), bits=int(bits))


def mix(
    models: Sequence[Model],
    weights: Sequence[float] | None = None,
    *,
    dev: Source | None = None,
    reading: Reading = DEFAULT_READING,
) -> Model:
    """A weighted sum of models, as one. Give `weights`, or `dev` text on which to tune them."""
    _require_models(*models)
    if not models:
        raise BurstlmError("There are no models to mix. Give two or more.")
    if (weights is None) == (dev is None):
        raise BurstlmError("Give either the weights, or dev text on which to tune them.")
    if weights is not None:
        if len(weights) != len(models):
            raise BurstlmError(
                f"There are {len(weights)} weights for {len(models)} models. Give one for each."
            )
        require_shares_of_one(weights)
    tokenizer = models[0].tokenizer
    for number, model in enumerate(models, 1):
        if model.tokenizer != tokenizer:
            raise BurstlmError(
                f"Models 1 and {number} cut text differently: {tokenizer} and {model.tokenizer}. "
                "Train them alike or, if their tokens do agree, give --tokens."
            )
    if any(model.parts.adapter for model in models):
        notify("A mix holds plain n-grams alone: the adaptive parts are dropped.")
    # The words of a model with no weight would be listed, and impossible.
    parts = [model.parts for index, model in enumerate(models) if weights is None or weights[index]]
    vocabulary = Vocabulary.of(word for each in parts for word in each.vocabulary.words)
    components = [Component(each.trie, each.vocabulary, vocabulary) for each in parts]
    if dev is not None:
        tuning = read_text(dev, tokenizer, reading, vocabulary, "dev text")
        weights = best_weights(components, tuning.tokens)
    assert weights is not None
    shares = [float(weight / sum(weights)) for weight in weights]
    trie = mixed(components, [share for share in shares if share])
    settings = {"source": "mix", "weights": shares, "models": [each.checksum for each in models]}
    return Model(Parts(vocabulary, trie, tokenizer, settings))


def compare_smoothers(
    corpus: Source,
    test: Source,
    order: int = 3,
    *,
    smoothers: Method | Iterable[Method | Smoothing] | None = None,
    dev: Source | None = None,
    tokens: Kind | Tokenizer = "text",
    min_count: int = 1,
    reading: Reading = DEFAULT_READING,
) -> list[SmootherResult]:
    """Count once, then test each smoother: by default, all in every form. The best comes first.

    They are ranked on known words, since they disagree on what `<unk>` stands for.
    """
    if not 1 <= order <= MAX_ORDER:
        raise BurstlmError(f"The order is {order}. Give 1 to {MAX_ORDER}.")
    every = [Smoothing(method, form) for method, forms in FORMS.items() for form in forms]
    named = [smoothers] if isinstance(smoothers, str) else smoothers
    chosen = [checked_smoothing(each, order) for each in named or every]
    if any(each.cutoff(0) >= min_count for each in chosen):
        raise BurstlmError("The smoothers share one vocabulary. For rare words, give min_count.")
    tokenizer = Tokenizer(tokens) if isinstance(tokens, str) else tokens
    text = read_text(corpus, tokenizer, reading, VocabularyLimits(min_count=min_count), "corpus")
    held_out = read_text(test, tokenizer, reading, text.vocabulary, "test text")
    tuning = None
    if dev is not None:
        tuning = read_text(dev, tokenizer, reading, text.vocabulary, "dev text").tokens
    counts = count_ngrams(text.tokens, len(text.vocabulary), order)
    results = []
    for smoothing in chosen:
        trie, _ = smooth(counts, smoothing, text.tokens, tuning)
        scores, lengths = score_tokens(trie, held_out.tokens)
        found = ScoredText(
            held_out, scores, token_kinds(held_out.tokens, lengths > 0), {}
        ).summary()
        figures = found.perplexity_known, found.perplexity, int((scores == -float("inf")).sum())
        results.append(SmootherResult(smoothing.method, smoothing.chosen_form, *figures))
    return sorted(results, key=lambda result: result.perplexity_known)


def _require_models(*models: object) -> None:
    for model in models:
        if not isinstance(model, Model):
            raise BurstlmError(f"{model!r} is not a model. Open it with burstlm.load.")


def _with_trie(model: Model, trie: Trie, **steps: Any) -> Model:
    settings = {name: value for name, value in model.parts.settings.items() if name != "bits"}
    return Model(replace(model.parts, trie=trie, settings=settings | steps))
