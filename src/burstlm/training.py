"""From text to a model."""

from collections.abc import Iterable, Sequence

from burstlm.base.errors import BurstlmError
from burstlm.base.files import PathLike
from burstlm.base.messages import notify
from burstlm.model import Model
from burstlm.ngram.counting import count_ngrams
from burstlm.ngram.smoothing.kneser_ney import FALLBACK_DISCOUNTS, checked_discounts, kneser_ney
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
    static: bool = False,
    vocabulary: PathLike | Iterable[str] | None = None,
    vocabulary_size: int | None = None,
    min_count: int = 1,
    discounts: float | Sequence[float] | None = None,
    reading: Reading = DEFAULT_READING,
) -> Model:
    """Train on a path, on several, or on any iterable of documents. See docs/training.md."""
    if not 1 <= order <= MAX_ORDER:
        raise BurstlmError(f"The order is {order}. Give 1 to {MAX_ORDER}.")
    fixed = None if discounts is None else checked_discounts(discounts)
    tokenizer = Tokenizer(tokens) if isinstance(tokens, str) else tokens
    limits = VocabularyLimits(vocabulary, vocabulary_size, min_count)
    text = read_corpus(corpus, tokenizer, reading, limits)
    if not len(text.tokens):
        raise BurstlmError("The corpus has no words. Check its path and its format.")
    counts = count_ngrams(text.tokens, len(text.vocabulary), order)
    used = kneser_ney(counts, fixed)
    sparse = [str(n) for n, each in enumerate(used, 1) if each is FALLBACK_DISCOUNTS]
    if sparse:
        notify(
            f"Too few rare n-grams to estimate discounts at order {', '.join(sparse)}: "
            "using 0.5, 1 and 1.5 there."
        )
    settings = {
        "smoothing": "kneser-ney",
        "discounts": [list(each) for each in used],
        "vocabulary_limits": {
            "listed": vocabulary is not None,
            "size": vocabulary_size,
            "min_count": min_count,
        },
        "corpus": {"tokens": len(text.tokens), "documents": text.document_count},
    }
    return Model(Parts(text.vocabulary, counts.trie, tokenizer, settings))
