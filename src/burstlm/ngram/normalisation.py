"""Whether every context's probabilities sum to one, without visiting the whole vocabulary.

With h' for a context h without its first word, and sums over the words listed after h,

    total(h) = sum P(w | h) + backoff(h) * (total(h') - sum P(w | h'))
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from burstlm.base import threads
from burstlm.base.arrays import Floats, Ids, Indexes, block_sums, from_log10
from burstlm.base.messages import notify, progress
from burstlm.ngram.lookup import find_ngram
from burstlm.ngram.suffixes import shorter_logprobs, suffix_links
from burstlm.ngram.trie import Trie
from burstlm.text.markers import BEGIN, END
from burstlm.text.vocabulary import Vocabulary


@dataclass(frozen=True)
class Normalisation:
    contexts: int
    """How many were checked, the empty one included."""
    failures: int
    """How many sum to something further from one than the tolerance."""
    tolerance: float
    worst_sum: float
    worst_context: tuple[str, ...]

    @property
    def ok(self) -> bool:
        return self.failures == 0


def check_sums(trie: Trie, vocabulary: Vocabulary, tolerance: float) -> Normalisation:
    root, *by_level = context_totals(trie)
    contexts, failures = 1, int(not abs(root[0] - 1) <= tolerance)
    worst_sum, worst_context = float(root[0]), []
    for level, totals in enumerate(by_level):
        usable = trie.levels[level].words != END  # Nothing follows the end of a sentence.
        errors = np.nan_to_num(np.abs(totals - 1), copy=False, nan=np.inf, posinf=np.inf)
        errors[~usable] = 0
        contexts += int(np.count_nonzero(usable))
        failures += int(np.count_nonzero(errors > tolerance))
        if len(errors) and errors.max() > abs(worst_sum - 1):
            node = int(errors.argmax())
            worst_sum, worst_context = float(totals[node]), trie.rows(level, node, node + 1)[0]
    if failures and trie.compact:
        notify(
            "A compact model's weights are rounded, so its sums miss one by a few percent. "
            "Check the model that it was made from, or give a tolerance."
        )
    words = tuple(vocabulary[word] for word in worst_context)
    return Normalisation(contexts, failures, tolerance, worst_sum, words)


def context_totals(trie: Trie) -> list[Floats]:
    """Every context's sum, by the context's length. BEGIN is never predicted, so never counted."""
    links = suffix_links(trie)
    totals = [from_log10(trie.levels[0].logprobs[BEGIN + 1 :]).sum(keepdims=True)]

    def fill(level: int, start: int, stop: int) -> None:
        listed, shorter = listed_masses(trie, links, level, start, stop)
        rest = _suffix_totals(trie, links, totals, level, start, stop) - shorter
        weights = from_log10(trie.levels[level].backoffs[start:stop])
        totals[level + 1][start:stop] = listed + weights * rest
        advance(stop - start)

    with progress("Checking", sum(trie.sizes[:-1])) as advance:
        for level, contexts in enumerate(trie.levels[:-1]):
            totals.append(np.empty(len(contexts)))
            threads.run(partial(fill, level), contexts.parent_ranges())
    return totals


def listed_masses(
    trie: Trie, links: Sequence[Indexes], level: int, start: int, stop: int
) -> tuple[Floats, Floats]:
    """For the contexts `start..stop`: sum P(w | h) and sum P(w | h') over their listed words."""
    starts = trie.levels[level].child_starts(start, stop)
    first, last = int(starts[0]), int(starts[-1])
    children = trie.levels[level + 1]
    predicted = children.words[first:last] != BEGIN
    own = from_log10(children.logprobs[first:last]) * predicted
    shorter = from_log10(shorter_logprobs(trie, level + 1, links[level + 1], first, last))
    return block_sums(own, starts - first), block_sums(shorter * predicted, starts - first)


def _suffix_totals(
    trie: Trie, links: Sequence[Indexes], totals: list[Floats], level: int, start: int, stop: int
) -> Floats:
    if level == 0:
        return totals[0]
    known = links[level][start:stop]
    found = totals[level][known]
    if (unlisted := known < 0).any():
        suffixes = trie.rows(level, start, stop)[unlisted, 2:]
        found[unlisted] = [_total_after(trie, totals, suffix) for suffix in suffixes]
    return found


def _total_after(trie: Trie, totals: list[Floats], context: Ids) -> float:
    """An unlisted context predicts exactly as its longest listed suffix does."""
    while (node := find_ngram(trie.address, context)) < 0:
        context = context[1:]
    return totals[len(context)][node]
