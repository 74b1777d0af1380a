"""Every smoother by name: from counts and settings to a finished trie."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from burstlm.base import spilling
from burstlm.base.arrays import Ids, Indexes
from burstlm.base.messages import notify
from burstlm.ngram.counting import Counts
from burstlm.ngram.smoothing import discounts, shares
from burstlm.ngram.smoothing.backoff import back_off
from burstlm.ngram.smoothing.interpolation import Shares, interpolate
from burstlm.ngram.smoothing.jelinek_mercer import given_lambdas, learned_lambdas
from burstlm.ngram.smoothing.kneser_ney import (
    FALLBACK_DISCOUNTS,
    checked_discounts,
    continuation_counts,
    discounted_shares,
    estimate_discounts,
)
from burstlm.ngram.smoothing.settings import Smoothing
from burstlm.ngram.subset import Mask, subset
from burstlm.ngram.suffixes import suffix_links
from burstlm.ngram.trie import Trie
from burstlm.text.markers import BEGIN

_FALLBACK_DISCOUNT = (0.5,)


def checked_smoothing(given: str | Smoothing, order: int) -> Smoothing:
    """Refuse bad settings before any text is read."""
    smoothing = given if isinstance(given, Smoothing) else Smoothing(given)  # type: ignore[arg-type]
    smoothing.require_fits(order)
    if smoothing.discounts is not None:
        checked_discounts(smoothing.discounts)
    return smoothing


def smooth(
    counts: Counts, smoothing: Smoothing, tokens: Ids, dev: Ids | None = None
) -> tuple[Trie, dict[str, Any]]:
    """The model of the counted `tokens`, and the settings that it came to, as JSON values.

    It is `counts.trie`, filled in, unless n-grams are left out.
    """
    trie, form = counts.trie, smoothing.chosen_form
    links = suffix_links(trie)
    used = counts.occurrences
    if smoothing.method == "kneser-ney":
        used = continuation_counts(counts, links)
    by_level, found = _shares(counts, used, smoothing, tokens, dev)
    settings = {"smoothing": smoothing.method, "form": form, **found}
    kept = None
    if smoothing.cutoff(trie.order - 1):
        settings["cutoffs"] = [smoothing.cutoff(level) for level in range(trie.order)]
        limits = [-1, *settings["cutoffs"][1:]]  # Rare words have already become <unk>.
        kept = list(map(_above, counts.occurrences, limits))
    if form == "flat":
        used = _longest_only(counts)
    (interpolate if form == "interpolated" else back_off)(trie, links, used, by_level, kept)
    return trie if kept is None else subset(trie, kept), settings


def _above(counts: Indexes, limit: int) -> Mask:
    return spilling.tabulated(len(counts), np.bool_, lambda part: counts[part] > limit)


def _shares(
    counts: Counts, used: Sequence[Indexes], smoothing: Smoothing, tokens: Ids, dev: Ids | None
) -> tuple[list[Shares], dict[str, Any]]:
    """Each level's smoother, and its parameters."""
    order = counts.trie.order
    match smoothing.method:
        case "mle":
            return [shares.maximum_likelihood] * order, {}
        case "witten-bell":
            return [shares.witten_bell] * order, {}
        case "add-k":
            k, words = float(smoothing.k or 1), counts.trie.sizes[0] - 1
            interpolated = smoothing.chosen_form == "interpolated"
            return [partial(shares.add_k, k, words, interpolated)] * order, {"k": k}
        case "jelinek-mercer":
            if smoothing.weights is None:
                lambdas = learned_lambdas(counts, tokens, dev)
            else:
                lambdas = given_lambdas([float(each) for each in smoothing.weights], order)
                if lambdas[0] == [1]:
                    notify("The uniform distribution has no weight, so unseen words score zero.")
            return [partial(shares.weighted, each) for each in lambdas], {"lambdas": lambdas}
        case "good-turing":
            unigrams = discounts.good_turing_unigrams(used[0])
            taken = [unigrams and [0.0], *map(discounts.good_turing_discounts, used[1:])]
            by_level, _ = _discounting(taken, _FALLBACK_DISCOUNT)
            if unigrams and (order == 1 or smoothing.chosen_form != "flat"):
                by_level[0] = lambda counts, starts: unigrams
            return by_level, {}
        case "katz":
            katz = partial(discounts.katz_discounts, k=int(smoothing.k or 5))
            return _discounting(list(map(katz, used)), _FALLBACK_DISCOUNT)
    if smoothing.discounts is not None:
        return _discounting([checked_discounts(smoothing.discounts)] * order, ())
    if smoothing.method == "absolute":
        return _discounting(list(map(discounts.absolute_discounts, used)), _FALLBACK_DISCOUNT)
    return _discounting(list(map(estimate_discounts, used)), FALLBACK_DISCOUNTS)


def _discounting(
    estimates: Sequence[Sequence[float] | None], fallback: Sequence[float]
) -> tuple[list[Shares], dict[str, Any]]:
    if sparse := [str(order) for order, each in enumerate(estimates, 1) if each is None]:
        values = " and ".join(", ".join(f"{each:g}" for each in fallback).rsplit(", ", 1))
        notify(
            f"Too few rare n-grams to estimate discounts at order {', '.join(sparse)}: "
            f"using {values} there."
        )
    taken = [list(each or fallback) for each in estimates]
    return [partial(discounted_shares, np.array(each)) for each in taken], {"discounts": taken}


def _longest_only(counts: Counts) -> list[Indexes]:
    """Without counts, the shorter contexts are uniform. Those that start with <s> are whole."""
    emptied = []
    after_begin = BEGIN + 1
    for level, occurrences in zip(counts.trie.levels, counts.occurrences[:-1], strict=False):
        emptied.append(spilling.zeros(len(occurrences), occurrences.dtype))
        spilling.copy_into(emptied[-1], occurrences[:after_begin])
        after_begin = level.first_child(after_begin)
    return [*emptied, counts.occurrences[-1]]
