"""Church's experiment: learn the three rates on one collection and score another's documents."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from burstlm.base.arrays import Array, Floats, Indexes
from burstlm.base.errors import BurstlmError
from burstlm.burstiness import formulas
from burstlm.burstiness.counts import Counts
from burstlm.burstiness.expansion import paired
from burstlm.burstiness.neighbourhoods import HISTORY, NEIGHBOURHOOD, OTHERWISE, Collection
from burstlm.burstiness.smoothing import HeldOut, frequency_bins, smoothed_rates, sum_by
from burstlm.burstiness.table import Table
from burstlm.burstiness.units import Units
from burstlm.retrieval.bags import Bags
from burstlm.retrieval.weights import Weighting
from burstlm.text.markers import FIRST_WORD

BIG = 1.0
"""The bits per word type that make a big winner or a big loser."""

_BINS = 4 * 33  # Four levels of repetition for each octave of df.
_UNLIFTED = 5  # How many hits a bin needs before it counts for as much as a lift of one.

LOSSES = ("loss_baseline", "loss_prior", "loss_history", "loss")


@dataclass(frozen=True)
class Experiment:
    documents: Table
    """A row for each document whose test part has a word that training saw.

    `score` is Church's, against df / D, in bits per word type of the test part. It sums only over
    words that occur, so it rewards any overestimate, df / D included. The losses also charge for
    words that do not occur: under df / D, the prior, the history alone, and all three classes.
    """

    def winners(self, count: int = 10) -> Table:
        return self.documents.top("score", count)

    def losers(self, count: int = 10) -> Table:
        return self.documents.top("score", count, lowest=True)

    @property
    def summary(self) -> dict[str, Any]:
        """Means over documents for the score, and pooled over word types for the losses."""
        scores, types = self.documents["score"], self.documents["types"]
        spread = scores.std(ddof=1) / np.sqrt(len(scores)) if len(scores) > 1 else None
        return {
            "documents": len(scores),
            "types": int(types.sum()),
            "unseen": int(self.documents["unseen"].sum()),
            "score": float(scores.mean()),
            "score_margin": None if spread is None else float(formulas.Z * spread),
            "big_winners": float(np.mean(scores >= BIG)),
            "big_losers": float(np.mean(scores <= -BIG)),
            "score_over_prior": float(self.documents["score_over_prior"].mean()),
            **{name: float(np.average(self.documents[name], weights=types)) for name in LOSSES},
        }


def learn_rates(
    training: Units, history: float, k: int, method: Weighting
) -> tuple[Counts, dict[str, Floats]]:
    """The counts of `training`, and each term's smoothed chances of being in a test part.

    Neighbourhood and otherwise are the term's -adapt, with its odds lifted by as much as like
    terms beat their -adapt when each half was searched for the other. A term's own e and f would
    mislead: one that is in a single half is often a neighbour there, and can never be a hit.
    """
    parts = [other.expand(half, history, k, method) for half, other in paired(training)]
    first, second = (part.counts for part in parts)
    smoother = HeldOut([(first, second), (second, first)])
    sums = np.full((_BINS, 4), float(_UNLIFTED))
    for part, searched in zip(parts, (second, first), strict=True):
        e, f = part.cells().T
        g, h = part.counts.c - e, part.counts.d - f
        chance = smoothed_rates(smoother, searched)["negative"]
        hits_and_expected = np.column_stack([e, g, (e + f) * chance, (g + h) * chance])
        sums += sum_by(_bins(searched, len(training)), hits_and_expected, _BINS)
    counts = first + second
    rates = smoothed_rates(smoother, counts)
    lifts = (sums[:, :2] / sums[:, 2:])[_bins(counts, len(training))].T
    near, otherwise = lifts * rates["negative"] / (1 + (lifts - 1) * rates["negative"])
    return counts, rates | {"neighbourhood": near, "otherwise": otherwise}


def _bins(counts: Counts, training_size: int) -> Indexes:
    """By df2 / df1, and by the df that a term would have in half of the training collection."""
    df = np.ceil(counts.df(1) * (training_size / 2 / counts.documents)).astype(np.int64)
    repeated = np.rint(3 * counts.df(2) / np.maximum(counts.df(1), 1)).astype(np.int64)
    return 4 * frequency_bins(df, 1) + repeated


def run_experiment(
    training: Units,
    text: Units,
    name: Callable[[int], str],
    history: float,
    k: int,
    method: Weighting,
) -> Experiment:
    counts, rates = learn_rates(training, history, k, method)
    df = counts.df(1)
    known = (df > 0) & (np.arange(len(df)) >= FIRST_WORD)  # The baseline is zero for the rest.
    found = Collection(training).expand(text, history, k, method)
    tests = found.tests

    def absent(chance: Floats) -> Floats:
        return -np.log2(1 - chance) * known

    extra_if_near = absent(rates["neighbourhood"]) - absent(rates["otherwise"])
    classes, near_cost = found.classify(extra_if_near)

    def chances(in_history: Floats, near: Floats, otherwise: Floats) -> Floats:
        by_class = {HISTORY: in_history, NEIGHBOURHOOD: near, OTHERWISE: otherwise}
        return np.choose(classes, [by_class[number][tests.words] for number in range(3)])

    def over_test(values: Array) -> Floats:
        return _sums(tests, values * known[tests.words])

    def loss(in_history: Floats, near: Floats, otherwise: Floats) -> Floats:
        """Bits for every word's absence, corrected for the history and for what is present."""
        extra = (absent(in_history) - absent(otherwise))[found.histories.words]
        chance = chances(in_history, near, otherwise)
        present = over_test(np.log2(1 - chance) - np.log2(chance))
        return absent(otherwise).sum() + _sums(found.histories, extra) + present

    baseline = np.maximum(df, 1) / counts.documents
    uncertain_baseline = np.minimum(baseline, 1 - 0.5 / counts.documents)
    proposed = (rates["positive"], rates["neighbourhood"], rates["otherwise"])
    bits = {
        "score": over_test(np.log2(chances(*proposed) / baseline[tests.words])),
        "score_over_prior": over_test(np.log2(chances(*proposed) / rates["prior"][tests.words])),
        "loss_baseline": loss(*[uncertain_baseline] * 3),
        "loss_prior": loss(*[rates["prior"]] * 3),
        "loss_history": loss(rates["positive"], rates["negative"], rates["negative"]),
        "loss": loss(*proposed) + near_cost,
    }
    types = over_test(np.ones(len(tests.words))).astype(np.int64)
    scored = np.flatnonzero(types)
    if not len(scored):
        raise BurstlmError(
            "No test part holds a word of the training collection, so there is nothing to score. "
            "Train on more text, in the same language."
        )
    return Experiment(
        Table.of(
            document=[name(number) for number in text.documents[scored]],
            types=types[scored],
            unseen=(np.diff(tests.starts) - types)[scored],
            bits=bits["score"][scored],
            **{name: total[scored] / types[scored] for name, total in bits.items()},
            opening=text.openings(scored),
        )
    )


def _sums(bags: Bags, values: Array) -> Array:
    return np.bincount(bags.owners, values, len(bags))
