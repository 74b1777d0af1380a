"""Parts of a corpus that has been read, to train on and to test on."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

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
