"""Counting text, and adding it to what was counted before."""

import os
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

from burstlm.base.errors import BurstlmError
from burstlm.base.files import PathLike
from burstlm.base.urls import as_path, location
from burstlm.ngram.counting import counted
from burstlm.ngram.merging import tree_of
from burstlm.ngram.trie import MAX_ORDER
from burstlm.tally.counts import (
    Addable,
    Counts,
    common_order,
    common_tokenizer,
    is_counts_name,
    load_counts,
)
from burstlm.text.corpus import Corpus
from burstlm.text.reading import Reading
from burstlm.text.sources import Source
from burstlm.text.tokenizer import Kind, Tokenizer

Earlier: TypeAlias = Counts | PathLike | Iterable[Counts | PathLike]

DEFAULT_ORDER = 5


def text_and_counts(
    corpus: Source | Earlier | None, counts: Earlier
) -> tuple[Source | None, list[Counts | PathLike]]:
    """The text, if any, and the counts, among them those that were given as the corpus."""

    def is_counts(item: Any) -> bool:
        return isinstance(item, Counts) or (isinstance(item, os.PathLike) and is_counts_name(item))

    earlier = [counts] if isinstance(counts, Counts | str | os.PathLike) else list(counts)
    text: Any = corpus
    if isinstance(corpus, Counts) or (
        isinstance(corpus, str | os.PathLike) and is_counts_name(corpus)
    ):
        text, earlier = None, [*earlier, corpus]
    elif isinstance(corpus, list | tuple) and any(map(is_counts, corpus)):
        earlier += filter(is_counts, corpus)
        text = [item for item in corpus if not is_counts(item)] or None
    if text is None and not earlier:
        raise BurstlmError("There is neither text nor counts. Give a corpus.")
    if isinstance(text, str | os.PathLike):
        _refuse_counts_within(text)
    elif isinstance(text, list | tuple):
        for path in (item for item in text if isinstance(item, os.PathLike)):
            _refuse_counts_within(path)
    return text, [each if isinstance(each, Counts) else location(each) for each in earlier]


def _refuse_counts_within(path: PathLike) -> None:
    """They would pass for text. To add them instead could count the folder's text twice."""
    folder = as_path(path)
    for file in folder.rglob("*.count*") if folder.is_dir() else ():
        hidden = any(part.startswith(".") for part in file.parts[len(folder.parts) :])
        if is_counts_name(file) and not hidden and file.is_file():
            raise BurstlmError(
                f"{file} is named as counts, and a folder is read as text. Move it out of "
                f"{path}. To use counts, give their files by name."
            )


def require_order(order: int | None) -> None:
    if order is not None and not 1 <= order <= MAX_ORDER:
        raise BurstlmError(f"The order is {order}. Give 1 to {MAX_ORDER}.")


def require_words(tokens: int) -> None:
    if not tokens:
        raise BurstlmError("The corpus has no words. Check its path and its format.")


def loaded(earlier: Sequence[Counts | PathLike], reading: Reading) -> list[Counts]:
    return [
        each if isinstance(each, Counts) else load_counts(each, reading.encoding)
        for each in earlier
    ]


def tokenizer_of(tokens: Kind | Tokenizer | None) -> Tokenizer | None:
    return Tokenizer(tokens) if isinstance(tokens, str) else tokens


def settled(
    earlier: Sequence[Addable], order: int | None, tokenizer: Tokenizer | None
) -> tuple[int, Tokenizer]:
    """What is not asked for follows the earlier counts."""
    if not earlier:
        return order or DEFAULT_ORDER, tokenizer or Tokenizer()
    chosen = common_tokenizer(earlier, tokenizer) or Tokenizer("whitespace")
    return common_order(earlier, order), chosen


def counts_of(text: Corpus, order: int, tokenizer: Tokenizer) -> Counts:
    tree = tree_of(counted(text.tokens, len(text.vocabulary), order))
    return Counts(text.vocabulary, tree, tokenizer, text.document_count)
