"""Reading a CMU Sphinx binary trigram. Sphinx's own exporters crash on the English one."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pocketsphinx

_MAGIC = b"Trie Language Model"
_CODE_BITS = 16
_TO_LOG10 = np.log10(1.0001)  # Sphinx's logarithms are to base 1.0001.
_UNIGRAM = np.dtype([("logprob", "<f4"), ("backoff", "<f4"), ("first_child", "<u4")])


class Ngrams(NamedTuple):
    rows: np.ndarray
    """Word ids, an n-gram to a row."""
    logprobs: np.ndarray
    backoffs: np.ndarray


def read_trigram(path: Path) -> tuple[list[str], list[Ngrams]]:
    """The words by id, and the n-grams of each length with log10 weights."""
    with path.open("rb") as file:
        if file.read(len(_MAGIC) + 1) != _MAGIC + b"\3":
            raise SystemExit(f"{path} is not a Sphinx binary trigram. Give en-us.lm.bin.")
        word_count, bigram_count, trigram_count, _ = np.fromfile(file, "<u4", 4).tolist()
        tables = np.fromfile(file, "<f4", 3 << _CODE_BITS).reshape(3, -1) * _TO_LOG10
        unigrams = np.fromfile(file, _UNIGRAM, word_count + 1)
        word_bits, child_bits = word_count.bit_length(), trigram_count.bit_length()
        second, backoffs, bigram_codes, children = _unpack(
            file, bigram_count, [word_bits, _CODE_BITS, _CODE_BITS, child_bits]
        )
        third, trigram_codes = _unpack(file, trigram_count, [word_bits, _CODE_BITS])
        words = file.read()[4:].decode().split("\0")[:word_count]

    # The trie runs from the last word backwards. Its links, not its header, give the true counts.
    singles = np.arange(word_count)[:, None]
    pairs = _extended(singles, unigrams["first_child"], second)
    triples = _extended(pairs, children[: len(pairs) + 1], third)
    return words, [
        Ngrams(singles, *(unigrams[name][:-1] * _TO_LOG10 for name in ("logprob", "backoff"))),
        Ngrams(pairs, tables[0][bigram_codes[: len(pairs)]], tables[1][backoffs[: len(pairs)]]),
        Ngrams(triples, tables[2][trigram_codes[: len(triples)]], np.zeros(len(triples))),
    ]


def require_same_as_sphinx(path: Path, words: list[str], ngrams: list[Ngrams]) -> None:
    """Compare a sample of listed n-grams, and of contexts that back off, with Sphinx's `prob`."""
    theirs = pocketsphinx.NGramModel.readfile(str(path))
    rarest = int(np.argsort(ngrams[0].logprobs)[1])  # After <s>. Hardly any context lists it.

    def logprob(row: list[int]) -> float:
        return theirs.prob([words[word] for word in reversed(row)]) * _TO_LOG10

    for length, (rows, logprobs, backoffs) in enumerate(ngrams, 1):
        for index in range(7, len(rows), 499):
            row = rows[index].tolist()
            errors = [logprob(row) - logprobs[index]]
            if length < len(ngrams):
                shorter = logprob([*row[1:], rarest])
                errors.append(logprob([*row, rarest]) - shorter - backoffs[index])
            if np.abs(errors).max() > 1e-3:
                raise SystemExit(f"{path} was misread at {[words[word] for word in row]}.")


def _unpack(file, count: int, widths: list[int]) -> list[np.ndarray]:
    """The fields of `count` bit-packed records, and of one more that ends them."""
    packed = np.fromfile(file, np.uint8, ((count + 1) * sum(widths) + 7) // 8 + 8)
    eights = np.ndarray(len(packed) - 7, "<i8", packed, strides=(1,))
    starts = np.arange(count + 1) * sum(widths) + np.cumsum([0, *widths[:-1]])[:, None]
    return [
        eights[bit >> 3] >> (bit & 7) & ((1 << width) - 1)
        for bit, width in zip(starts, widths, strict=True)
    ]


def _extended(suffixes: np.ndarray, first_children: np.ndarray, words: np.ndarray) -> np.ndarray:
    repeated = np.repeat(suffixes, np.diff(first_children.astype(np.int64)), axis=0)
    return np.column_stack([words[: len(repeated)], repeated])
