"""From text to a model."""

from collections.abc import Iterable
from typing import Any

from burstlm.adapt.texts import Text
from burstlm.base.arrays import Ids
from burstlm.base.errors import BurstlmError, require_at_least
from burstlm.base.files import PathLike
from burstlm.base.messages import quietly
from burstlm.model import Model, read_text
from burstlm.ngram.counting import count_ngrams
from burstlm.ngram.smoothing.methods import checked_smoothing, smooth
from burstlm.ngram.smoothing.settings import Method, Smoothing
from burstlm.ngram.trie import MAX_ORDER, Trie
from burstlm.storage import Parts
from burstlm.text.corpus import VocabularyLimits, read_corpus
from burstlm.text.reading import DEFAULT_READING, Reading
from burstlm.text.sources import Source
from burstlm.text.tokenizer import Kind, Tokenizer


def train(
    corpus: Source,
    order: int = 5,
    *,
    tokens: Kind | Tokenizer = "text",
    smoothing: Method | Smoothing = "kneser-ney",
    static: bool = False,
    dev: Source | None = None,
    seed: int = 0,
    vocabulary: PathLike | Iterable[str] | None = None,
    vocabulary_size: int | None = None,
    min_count: int = 1,
    reading: Reading = DEFAULT_READING,
) -> Model:
    """Train on a path, on several, or on any iterable of documents. See docs/training.md."""
    if not 1 <= order <= MAX_ORDER:
        raise BurstlmError(f"The order is {order}. Give 1 to {MAX_ORDER}.")
    require_at_least(0, seed=seed)
    method = checked_smoothing(smoothing, order)
    tokenizer = Tokenizer(tokens) if isinstance(tokens, str) else tokens
    min_count = max(min_count, method.cutoff(0) + 1)
    limits = VocabularyLimits(vocabulary, vocabulary_size, min_count)
    held_out = None if dev is None else read_text(dev, tokenizer, reading, purpose="dev text")
    text = read_corpus(corpus, tokenizer, reading, limits)
    if not len(text.tokens):
        raise BurstlmError("The corpus has no words. Check its path and its format.")
    dev_tokens = held_out.reindexed(text.vocabulary).tokens if held_out else None

    def estimate(part: Ids) -> tuple[Trie, dict[str, Any]]:
        return smooth(count_ngrams(part, len(text.vocabulary), order), method, part, dev_tokens)

    trie, smoothed = estimate(text.tokens)
    settings = {
        **smoothed,
        "vocabulary_limits": {
            "listed": vocabulary is not None,
            "size": vocabulary_size,
            "min_count": min_count,
        },
        "corpus": {"tokens": len(text.tokens), "documents": text.document_count},
    }
    if static:
        return Model(Parts(text.vocabulary, trie, tokenizer, settings))
    from burstlm.adapt.fitting import fit_adapter

    def estimate_again(part: Ids) -> Trie:
        with quietly():
            return estimate(part)[0]

    whole = Text(text.tokens, text.document_starts)
    dev_text = Text.of(held_out, text.vocabulary) if held_out else None
    adapter = fit_adapter(whole, text.vocabulary.words, trie, estimate_again, dev_text, seed)
    return Model(Parts(text.vocabulary, trie, tokenizer, {**settings, "seed": seed}, adapter))
