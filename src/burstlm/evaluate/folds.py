"""Ways to deal a corpus's documents into folds: Trnka's "Balancing sets"."""

from typing import Literal, TypeAlias, get_args

import numpy as np

from burstlm.base.arrays import Ids, Indexes
from burstlm.base.errors import BurstlmError, require_at_least
from burstlm.base.messages import notify
from burstlm.retrieval.bags import Bags
from burstlm.retrieval.clusters import cluster_documents
from burstlm.text.corpus import Corpus
from burstlm.text.parts import in_passages

Split: TypeAlias = Literal["balanced", "random", "vocabulary", "spread", "grouped"]

_PASSAGE = 2000
_MOST_TOPICS = 100
_TOPICS_PER_GROUP = 2


def with_enough_documents(corpus: Corpus, folds: int, name: str = "The corpus") -> Corpus:
    """A text with no document marks is cut into passages. Marked documents are never cut."""
    require_at_least(2, folds=folds)
    if corpus.document_count == 1:
        corpus = in_passages(corpus, min(_PASSAGE, max(len(corpus.tokens) // (4 * folds), 1)))
        if corpus.document_count < folds:
            raise BurstlmError(
                f"{name} is one document with too few sentences for {folds} parts. "
                "Give more text, a sentence a line, or ask for fewer parts."
            )
        notify(f"{name} is one document, so it is cut into {corpus.document_count:,} passages.")
    elif corpus.document_count < folds:
        raise BurstlmError(
            f"{name} has {corpus.document_count} documents, too few for {folds} parts. "
            "Ask for fewer, or for smaller documents with --documents paragraph or line."
        )
    return corpus


def assign_folds(corpus: Corpus, folds: int, split: Split = "balanced", seed: int = 0) -> Indexes:
    """Each document's fold, from 0. No fold is empty if there are as many documents as folds."""
    if split not in get_args(Split):
        raise BurstlmError(f"There is no split {split!r}. Use {', '.join(get_args(Split))}.")
    require_at_least(0, seed=seed)
    lengths = np.diff(corpus.document_starts)
    random = np.random.default_rng(seed)
    if split == "random":
        return random.permutation(len(lengths)) % folds
    # Chance reorders documents of nearly the same length, so that each seed gives other folds.
    order = np.argsort(-lengths * random.uniform(0.95, 1.05, len(lengths)))
    if split == "balanced":
        return _dealt(order, lengths, folds)
    starts = corpus.document_starts
    bags = Bags.of(corpus.tokens, starts[:-1], starts[1:], len(corpus.vocabulary))
    if split == "vocabulary":
        return _dealt_to_share_words(order, lengths, folds, bags)
    if split == "spread":
        topics = cluster_documents(bags, min(max(len(bags) // folds, 1), _MOST_TOPICS), seed).labels
        return _dealt(order[np.argsort(topics[order], kind="stable")], lengths, folds)
    topics = cluster_documents(bags, min(_TOPICS_PER_GROUP * folds, len(bags)), seed).labels
    sizes = np.bincount(topics, lengths).astype(np.int64)
    return _dealt(np.argsort(-sizes, kind="stable"), sizes, folds)[topics]


def _dealt(order: Indexes, lengths: Indexes, folds: int) -> Indexes:
    """Deal in rounds of one to each fold. A round's longest goes to the fold with fewest words."""
    assigned, loads = np.empty(len(order), np.int64), np.zeros(folds, np.int64)
    for first in range(0, len(order), folds):
        hand = order[first : first + folds]
        hand = hand[np.argsort(-lengths[hand], kind="stable")]
        assigned[hand] = takers = np.argsort(loads, kind="stable")[: len(hand)]
        loads[takers] += lengths[hand]
    return assigned


def _dealt_to_share_words(order: Indexes, lengths: Indexes, folds: int, bags: Bags) -> Indexes:
    """Deal in rounds, each to leave the fewest unknown tokens if the rest were dealt at random.

    A word is unknown if all its documents are in one fold. Where they have been so far, adding
    another risks all its tokens, at a chance of 1 / folds for each of its documents still to come.
    """
    from scipy.optimize import linear_sum_assignment

    undealt, several = folds, folds + 1
    homes = np.full(bags.vocabulary_size, undealt)
    tokens = np.bincount(bags.words, bags.counts, len(homes))
    to_come = np.bincount(bags.words, minlength=len(homes))
    assigned, loads = np.empty(len(order), np.int64), np.zeros(folds)
    sizes = lengths / lengths.mean()

    def words_of(document: int) -> Ids:
        return bags.words[bags.starts[document] : bags.starts[document + 1]]

    for first in range(0, len(order), folds):
        hand = order[first : first + folds]
        costs = np.outer(sizes[hand], loads - loads.min())  # The growth of the loads' variance.
        for cost, words in zip(costs, map(words_of, hand), strict=True):
            risks = tokens[words] * float(folds) ** (1 - to_come[words])
            cost += np.bincount(homes[words], risks, several + 1)[:folds]
        assigned[hand] = takers = linear_sum_assignment(costs)[1]
        loads[takers] += sizes[hand]
        for fold, words in zip(takers, map(words_of, hand), strict=True):
            alone = (homes[words] == undealt) | (homes[words] == fold)
            homes[words] = np.where(alone, fold, several)
            to_come[words] -= 1
    return assigned
