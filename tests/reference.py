"""Slow, plain versions of the maths, and small corpora, for tests to compare against."""

import random
from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np

import burstlm
from burstlm.ngram.renormalising import renormalise
from burstlm.ngram.subset import subset
from burstlm.ngram.suffixes import suffix_links

BEGIN, END, UNKNOWN = "<s>", "</s>", "<unk>"


def static(lines, order, discounts=None, **settings):
    """A plain n-gram model of white-space tokens. `lines` is a list, or is written `a b / a c`."""
    lines = lines.split(" / ") if isinstance(lines, str) else lines
    if discounts is not None:
        settings["smoothing"] = burstlm.Smoothing(discounts=discounts)
    return burstlm.train(["\n".join(lines)], order, tokens="whitespace", static=True, **settings)


def lacking_suffixes(model):
    """As SRILM's pruning leaves a model: some n-grams are listed and their suffixes are not."""
    trie = model.parts.trie
    kept = [np.ones(size, bool) for size in trie.sizes]
    for level in range(1, trie.order - 1):
        kept[level] = np.diff(trie.levels[level].child_starts(0, trie.sizes[level])) > 0
    smaller = subset(trie, kept)
    links = suffix_links(smaller)
    assert any((each < 0).any() for each in links)
    renormalise(smaller, links)
    return burstlm.Model(replace(model.parts, trie=smaller))


def random_lines(seed, lines=200, words=30, longest=12):
    """Sentences of Zipf-distributed words."""
    generator = random.Random(seed)
    vocabulary = [f"w{rank}" for rank in range(words)]
    weights = [1 / (rank + 1) for rank in range(words)]
    return [
        " ".join(generator.choices(vocabulary, weights, k=generator.randint(1, longest)))
        for _ in range(lines)
    ]


def markov_lines(seed, lines=200, words=30):
    """Sentences in which each word depends on the two before it, by one rule for every seed."""
    generator, sentences = random.Random(seed), []
    for _ in range(lines):
        ranks = [0, 0]
        for _ in range(generator.randint(1, 12)):
            step = int(generator.paretovariate(1.2))
            ranks.append((ranks[-1] * 7 + (ranks[-2] % 3 if step % 2 else 0) + step) % words)
        sentences.append(" ".join(f"w{rank}" for rank in ranks[2:]))
    return sentences


def listed(model):
    """Every n-gram that a model lists, with its probability."""
    trie, words = model.parts.trie, model.parts.vocabulary.words
    return {
        tuple(words[word] for word in row): 10 ** float(logprob)
        for index, level in enumerate(trie.levels)
        for row, logprob in zip(trie.rows(index, 0, len(level)), level.logprobs, strict=True)
    }


def next_words(model, text):
    return dict(zip(model.vocabulary, model.distribution(text).tolist(), strict=True))


def ngram_counts(lines, order):
    counts = Counter()
    for line in lines:
        tokens = (BEGIN, *line.split(), END)
        for stop in range(2, len(tokens) + 1):
            counts.update(tokens[start:stop] for start in range(max(stop - order, 0), stop))
    return counts


class KneserNey:
    """Chen and Goodman's interpolated modified Kneser-Ney, as they write it."""

    def __init__(self, lines, order):
        self.order = order
        raw = ngram_counts(lines, order)
        before = Counter(ngram[1:] for ngram in raw)
        self.following = defaultdict(dict)
        for ngram, count in raw.items():
            keeps_count = len(ngram) == order or ngram[0] == BEGIN
            self.following[ngram[:-1]][ngram[-1]] = count if keeps_count else before[ngram]
        self.vocabulary = {*self.following[()], UNKNOWN}
        self.discounts = [self._discounts(length) for length in range(order)]

    def _discounts(self, length):
        contexts = (words for context, words in self.following.items() if len(context) == length)
        n = Counter(count for words in contexts for count in words.values())
        if n[1] and n[2] and n[3]:
            y = n[1] / (n[1] + 2 * n[2])
            estimates = [k - (k + 1) * y * n[k + 1] / n[k] for k in (1, 2, 3)]
            if min(estimates) > 1e-9:
                return [0, *estimates]
        return [0, 0.5, 1, 1.5]

    def probability(self, word, context):
        context = tuple(context)[max(len(context) - self.order + 1, 0) :]
        shorter = self.probability(word, context[1:]) if context else 1 / len(self.vocabulary)
        counts = self.following.get(context)
        if not counts:
            return shorter
        discount = self.discounts[len(context)]
        taken = sum(discount[min(count, 3)] for count in counts.values())
        own = counts.get(word, 0) - discount[min(counts.get(word, 0), 3)]
        return (own + taken * shorter) / sum(counts.values())

    def sentence(self, line):
        """The probability of each token."""
        tokens = [BEGIN, *(w if w in self.vocabulary else UNKNOWN for w in line.split()), END]
        return [self.probability(tokens[i], tokens[:i]) for i in range(1, len(tokens))]
