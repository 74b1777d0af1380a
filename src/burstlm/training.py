"""From text to a model."""

from collections.abc import Iterable

from burstlm.base.errors import BurstlmError
from burstlm.base.files import PathLike
from burstlm.model import Model
from burstlm.ngram.counting import count_ngrams
from burstlm.ngram.smoothing.methods import checked_smoothing, smooth
from burstlm.ngram.smoothing.settings import Method, Smoothing
from burstlm.ngram.trie import MAX_ORDER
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
    vocabulary: PathLike | Iterable[str] | None = None,
    vocabulary_size: int | None = None,
    min_count: int = 1,
    reading: Reading = DEFAULT_READING,
) -> Model:
    """Train on a path, on several, or on any iterable of documents. See docs/training.md."""
    if not 1 <= order <= MAX_ORDER:
        raise BurstlmError(f"The order is {order}. Give 1 to {MAX_ORDER}.")
    smoothing = checked_smoothing(smoothing, order)
    tokenizer = Tokenizer(tokens) if isinstance(tokens, str) else tokens
    min_count = max(min_count, smoothing.cutoff(0) + 1)
    limits = VocabularyLimits(vocabulary, vocabulary_size, min_count)
    text = read_corpus(corpus, tokenizer, reading, limits)
    if not len(text.tokens):
        raise BurstlmError("The corpus has no words. Check its path and its format.")
    held_out = None if dev is None else read_corpus(dev, tokenizer, reading, text.vocabulary)
    if held_out is not None and not len(held_out.tokens):
        raise BurstlmError("The dev text has no words. Check its path and its format.")
    counts = count_ngrams(text.tokens, len(text.vocabulary), order)
    trie, smoothed = smooth(counts, smoothing, text.tokens, held_out.tokens if held_out else None)
    settings = {
        **smoothed,
        "vocabulary_limits": {
            "listed": vocabulary is not None,
            "size": vocabulary_size,
            "min_count": min_count,
        },
        "corpus": {"tokens": len(text.tokens), "documents": text.document_count},
    }
    return Model(Parts(text.vocabulary, trie, tokenizer, settings))
