"""Which n-grams stay, and the model that they make."""

from collections.abc import Sequence

import numpy as np

from burstlm.base import threads
from burstlm.base.arrays import Floats, Indexes
from burstlm.base.kernel import kernel
from burstlm.ngram.arpa.completing import with_orphans
from burstlm.ngram.pruning.costs import listed_costs, marginal_costs
from burstlm.ngram.pruning.marginals import Marginals, marginals
from burstlm.ngram.pruning.refitting import refit
from burstlm.ngram.renormalising import renormalise
from burstlm.ngram.scoring import score_rows
from burstlm.ngram.subset import Masks, subset
from burstlm.ngram.suffixes import suffix_links
from burstlm.ngram.trie import Trie


def pruned(trie: Trie, threshold: float | None, ngrams: int | None, refitted: bool) -> Trie:
    """Keep the n-grams that are worth `threshold`, or else the best `ngrams`, and all unigrams."""
    if trie.order == 1 or threshold == 0 or (ngrams is not None and ngrams >= sum(trie.sizes)):
        return trie
    links, full = suffix_links(trie), None
    if refitted:
        trie, links = _with_every_suffix(trie, links)
        full = marginals(trie, links)
    costs = marginal_costs(trie, links, full) if full else listed_costs(trie, links)
    _protect_needed(trie, costs, links)
    if ngrams is None:  # The threshold is on the relative rise in perplexity, exp(D) - 1.
        kept: Masks = [each >= min(np.log1p(threshold or 0), 1e30) for each in costs]
    else:
        kept = _costliest(costs, ngrams)
    smaller = subset(trie, kept)
    links = suffix_links(smaller)
    if full:
        contexts, joint = (
            [masses[mask] for masses, mask in zip(levels, kept, strict=False)]
            for levels in (full.contexts, full.ngrams)
        )
        refit(smaller, links, Marginals(contexts, joint))
    renormalise(smaller, links)
    return smaller


def _with_every_suffix(trie: Trie, links: list[Indexes]) -> tuple[Trie, list[Indexes]]:
    """List the suffixes that an earlier pruning left out. No score changes."""
    missing = []
    for level in range(2, trie.order):
        for start, stop in threads.even_ranges(trie.sizes[level]):
            if (unlinked := links[level][start:stop] < 0).any():
                rows = trie.rows(level, start, stop)[unlinked]
                for suffixes in (np.ascontiguousarray(rows[:, cut:]) for cut in range(1, level)):
                    weights = np.zeros((len(suffixes), 2), np.float32)
                    weights[:, 0] = score_rows(trie, suffixes)
                    missing.append((suffixes, weights))
    if not missing:
        return trie, links
    complete = with_orphans(trie, missing)
    return complete, suffix_links(complete)


def _protect_needed(trie: Trie, costs: list[Floats], links: Sequence[Indexes]) -> None:
    """An n-gram stays while a longer one has it as its context or its suffix, as in OpenGrm."""
    for level in range(trie.order - 2, 0, -1):
        for start, stop in threads.even_ranges(trie.sizes[level]):
            starts = trie.levels[level].child_starts(start, stop)
            parents, children = np.arange(start, stop), slice(starts[0], starts[-1])
            _raise_to(costs[level], parents.repeat(np.diff(starts)), costs[level + 1][children])
        _raise_to(costs[level], links[level + 1], costs[level + 1])


def _costliest(costs: Sequence[Floats], count: int) -> Masks:
    """Exactly so many. Ties go to the shorter n-grams, which the longer ones may need."""
    together = np.concatenate(costs)
    together.partition(len(together) - count)
    least = together[len(together) - count]
    kept = [each > least for each in costs]
    spare = count - sum(map(np.count_nonzero, kept))
    for mask, each in zip(kept, costs, strict=True):
        tied = np.flatnonzero(each == least)[:spare]
        mask[tied] = True
        spare -= len(tied)
    return kept


@kernel
def _raise_to(costs: Floats, places: Indexes, floors: Floats) -> None:
    for index in range(len(places)):
        if places[index] >= 0:
            costs[places[index]] = max(costs[places[index]], floors[index])
