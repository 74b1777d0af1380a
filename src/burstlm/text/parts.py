"""Parts of a corpus that has been read, to train on and to test on."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from burstlm.base import memory
from burstlm.text.corpus import Corpus
from burstlm.text.markers import END, MARKERS
from burstlm.text.tokenizer import Tokenizer


def in_passages(corpus: Corpus, size: int) -> Corpus:
    """Cut long documents between sentences, into documents of about `size` tokens."""
    sentences, documents = corpus.sentence_starts[:-1], corpus.document_starts
    owners = documents.searchsorted(sentences, "right") - 1
    lengths = np.diff(documents)[owners]
    passages = (sentences - documents[owners]) * np.maximum(lengths // size, 1) // lengths
    starts = np.union1d(documents, sentences[1:][np.diff(passages) != 0])
    paragraphs = np.union1d(starts, corpus.paragraph_starts)
    return replace(corpus, document_starts=starts, paragraph_starts=paragraphs, names=None)


def spelled(corpus: Corpus) -> Iterator[str]:
    """Each document as text, from which `verbatim` reads the same tokens."""
    words = np.array(corpus.vocabulary.words, object)
    words[END] = f"{MARKERS[END]}\n"
    for start, stop in pairwise(corpus.document_starts.tolist()):
        yield " ".join(words[corpus.tokens[start:stop]].tolist())


def verbatim(tokenizer: Tokenizer) -> Tokenizer:
    """For text that `tokenizer` has already cut. A list of words is still folded to its case."""
    return Tokenizer("whitespace", tokenizer.lowercase)


def spread_sample(corpus: Corpus, tokens: int, size: int = 1 << 15) -> Corpus:
    """About so many tokens, in evenly spread runs of about `size`. Only those are read."""
    if len(corpus.tokens) <= tokens:
        return corpus
    runs, starts, total = [], [np.zeros(1, np.int64)], 0
    count = max(tokens // size, 1)
    for index in range(count):
        start = len(corpus.tokens) * index // count
        run = corpus.tokens[start : start + tokens // count]
        ends = np.flatnonzero(run == END) + 1
        first, past = ends[[0, -1]] if len(ends) > 1 else (0, len(run))
        runs.append(np.append(run[first : past - 1], np.int32(END)))
        low, high = corpus.document_starts.searchsorted([start + first + 1, start + past])
        starts.append(corpus.document_starts[low:high] - (start + first) + total)
        total += past - first
        starts.append(np.array([total]))
        memory.relieve()
    documents = np.concatenate(starts)
    return Corpus(corpus.vocabulary, np.concatenate(runs), documents, documents)
