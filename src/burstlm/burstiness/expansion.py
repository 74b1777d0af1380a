"""Tables of what neighbourhoods are worth: by word, by size, by stratum and by method."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from burstlm.base.arrays import Array, Indexes
from burstlm.burstiness import formulas
from burstlm.burstiness.neighbourhoods import Collection, Neighbourhoods
from burstlm.burstiness.smoothing import frequency_bins, method_one_cells, sum_by
from burstlm.burstiness.table import Table
from burstlm.burstiness.texts import listed
from burstlm.burstiness.units import Units
from burstlm.retrieval.weights import WEIGHTINGS, Weighting

LARGEST_K = 100
HISTORY_SHARES = (0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95)

_BINS_PER_OCTAVE = 4


def paired(text: Units, reference: Units | None = None) -> list[tuple[Units, Collection]]:
    """Without a reference, each half of the text is expanded against the other."""
    if reference is not None:
        return [(text, Collection(reference))]
    first, second = text.strangers()
    return [(first, Collection(second)), (second, Collection(first))]


@dataclass(frozen=True)
class Expansion:
    """Some texts, each with a collection of other documents to expand its histories against."""

    pairs: Sequence[tuple[Units, Collection]]
    history: float
    k: int
    method: Weighting
    find: Callable[[list[str]], Indexes]

    def expand(self, k: int | None = None) -> list[Neighbourhoods]:
        return [
            collection.expand(text, self.history, k or self.k, self.method)
            for text, collection in self.pairs
        ]

    def by_word(self, words: Iterable[str] | None = None) -> Table:
        """Church's table with three rows, for these words or for all, the commonest first.

        As in the talk, this table's `prior` is df / D and not (a + c) / D.
        """
        parts = self.expand()
        if words is None:
            df = np.sum([part.counts.df(1) for part in parts], axis=0)
            terms = np.argsort(-df, kind="stable")[: np.count_nonzero(df)]
            names = self.pairs[0][0].terms.spell(terms)
        else:
            names = listed(words)
            terms = self.find(names)
        a, b, c, d = _method_one(parts, terms)
        e, f = np.sum([part.cells()[terms] for part in parts], axis=0).T
        low, high = formulas.interval(e, e + f)
        return Table.of(
            word=names,
            prior=(a + b + c) / (a + b + c + d),
            a=a,
            b=b,
            history=formulas.ratio(a, a + b),
            **_split(c, d, e, f),
            neighbourhood_low=low,
            neighbourhood_high=high,
        )

    def by_k(self, words: Iterable[str] | None = None) -> Table:
        """The table for every k from 1 to 100: for each of these words, or pooled over all."""
        if words is None:
            return _sweep(self.expand(LARGEST_K))
        names = listed(words)
        terms, parts = self.find(names), self.expand(LARGEST_K)
        distinct, places = np.unique(terms, return_inverse=True)
        rows = np.full(len(self.pairs[0][0].terms), -1)
        rows[distinct] = np.arange(len(distinct))
        cells = np.sum([part.cells_by_k(rows, len(distinct)) for part in parts], axis=0)[places]
        a, b, c, d = np.repeat(_method_one(parts, terms), LARGEST_K, axis=1)
        return Table.of(
            word=np.repeat(np.array(names, object), LARGEST_K),
            k=np.tile(np.arange(1, LARGEST_K + 1), len(terms)),
            a=a,
            b=b,
            **_split(c, d, *cells.reshape(-1, 2).T),
        )

    def by_frequency(self) -> Table:
        """The three rates for terms binned by their df in the collection searched."""
        parts = self.expand()
        terms, df, a, b, c, d = _binned(parts, 1).T
        e, f = _binned_cells(parts, 1)[:, -1].T
        table = Table.of(
            df=formulas.ratio(df, terms),
            prior=formulas.ratio(a + c, a + b + c + d),
            history=formulas.ratio(a, a + b),
            **_split(c, d, e, f),
        )
        return table.take(terms > 0)

    def by_history(self) -> Table:
        """The best k for each share of the document taken as history."""
        tables = []
        for share in HISTORY_SHARES:
            sweep = replace(self, history=share).by_k()
            lengths = np.concatenate(
                [text.cuts(share) - text.starts[:-1] for text, _ in self.pairs]
            )
            best = sweep.top("gain", 1).select("k", "size", "ratio", "gain")
            tables.append(Table.of(history=share, history_words=lengths.mean(), **best))
        return Table.stacked(tables)

    def by_holders(self) -> Table:
        """Neighbours by how many near documents hold them, beside what their df alone predicts."""
        parts = self.expand()
        c, d = _binned(parts, _BINS_PER_OCTAVE).T[-2:]
        cells = _binned_cells(parts, _BINS_PER_OCTAVE, by_holders=True)
        e, f = cells.sum(axis=0).T
        expected = (c / np.maximum(c + d, 1)) @ cells.sum(axis=2)
        low, high = formulas.interval(e, e + f)
        return Table.of(
            holders=np.arange(1, self.k + 1),
            e=e,
            f=f,
            neighbourhood=formulas.ratio(e, e + f),
            neighbourhood_low=low,
            neighbourhood_high=high,
            expected=formulas.ratio(expected, e + f),
            lift=formulas.ratio(e, expected),
        )

    def by_method(self) -> Table:
        """Each retrieval method, and a random draw, at this k and at its best."""
        largest = max(self.k, LARGEST_K)
        runs: dict[str, list[Neighbourhoods]] = {
            method: replace(self, method=method).expand(largest) for method in WEIGHTINGS
        }
        runs["random"] = [part.at_random() for part in runs[self.method]]
        tables = []
        for method, parts in runs.items():
            sweep = _sweep(parts)
            best = sweep.top("gain", 1)
            here = sweep.take(sweep["k"] == self.k).select("k", "size", "ratio", "gain")
            tables.append(Table.of(method=method, **here, best_k=best["k"], best_gain=best["gain"]))
        return Table.stacked(tables)


def _split(c: Array, d: Array, e: Array, f: Array) -> dict[str, Array]:
    """c = e + g and d = f + h."""
    cells = {"e": e, "f": f, "g": c - e, "h": d - f}
    return {**cells, **formulas.neighbourhood_rates(*cells.values())}


def _method_one(parts: Sequence[Neighbourhoods], terms: Indexes) -> Indexes:
    picked = [part.counts.take(terms) for part in parts]
    return np.sum([[counts.a, counts.b, counts.c, counts.d] for counts in picked], axis=0)


def _rows(parts: Sequence[Neighbourhoods], per_octave: int) -> tuple[list[Indexes], int]:
    """Each term's bin by df in the collection, or -1 if it is not there; and how many bins."""
    rows = [frequency_bins(part.collection.df, per_octave) - 1 for part in parts]
    return rows, max(int(np.max(rows)) + 1, 1)


def _binned(parts: Sequence[Neighbourhoods], per_octave: int) -> Indexes:
    """By bin, the number of terms and the sums of their df, a, b, c and d."""
    rows, height = _rows(parts, per_octave)
    total = np.zeros((height, 6), np.int64)
    for part, bins in zip(parts, rows, strict=True):
        df, counts = part.collection.df, part.counts
        cells = np.column_stack([df > 0, df, method_one_cells(counts), counts.d])
        total += sum_by(bins[df > 0], cells[df > 0], height).astype(np.int64)
    return total


def _binned_cells(
    parts: Sequence[Neighbourhoods], per_octave: int, by_holders: bool = False
) -> Indexes:
    rows, height = _rows(parts, per_octave)
    tally = Neighbourhoods.cells_by_holders if by_holders else Neighbourhoods.cells_by_k
    return np.sum([tally(part, bins, height) for part, bins in zip(parts, rows, strict=True)], 0)


def _sweep(parts: Sequence[Neighbourhoods]) -> Table:
    """For each k, the pooled table, and the bits per document that neighbourhoods tell of the test.

    Any documents at all hold the common words, so the pooled ratio flatters them. The gain is the
    mutual information among words of like frequency, which a random draw leaves near zero.
    """
    c, d = _binned(parts, _BINS_PER_OCTAVE).T[-2:]
    e, f = _binned_cells(parts, _BINS_PER_OCTAVE).T
    bits = formulas.log_likelihood
    gain = (bits(e, f) + bits(c - e, d - f) - bits(c, d)).sum(axis=1)
    documents = sum(part.counts.documents for part in parts)
    return Table.of(
        k=np.arange(1, len(e) + 1),
        size=(e + f).sum(axis=1) / documents,
        **_split(c.sum(), d.sum(), e.sum(axis=1), f.sum(axis=1)),
        gain=gain / documents,
    )
