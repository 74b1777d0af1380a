"""Smoothing tables of rare terms by what happens to other terms that look like them."""

from collections.abc import Iterable, Sequence
from typing import Literal, TypeAlias, get_args

import numpy as np

from burstlm.base import spilling
from burstlm.base.arrays import Array, Floats, Indexes
from burstlm.burstiness import formulas
from burstlm.burstiness.counts import Counts
from burstlm.burstiness.table import Table
from burstlm.ngram.smoothing.discounts import good_turing_discounts

Smoothing: TypeAlias = Literal["enhanced", "deleted-interpolation", "good-turing"]
SMOOTHINGS: tuple[Smoothing, ...] = get_args(Smoothing)

BIN_WEIGHT = {"enhanced": 30.0, "deleted-interpolation": 15.0, "good-turing": 20.0}
"""How many of a term's own documents its bin counts for. Chosen by held-out likelihood."""

_WIDER_BIN_WEIGHT = 20
_EXACT_UP_TO = 10
_KEYS = 2048


def method_one_cells(counts: Counts) -> Array:
    return np.column_stack([counts.a, counts.b, counts.c])


def frequency_bins(df: Indexes, per_octave: int, exact: int = 1) -> Indexes:
    """A bin for each df up to `exact`, and then `per_octave` for each doubling."""
    wide = exact + np.ceil(per_octave * np.log2(np.maximum(df, exact) / exact)).astype(np.int64)
    return np.minimum(df, wide)


def sum_by(keys: Indexes, cells: Array, size: int = 0) -> Floats:
    """The rows of `cells` summed by key."""
    return np.column_stack([np.bincount(keys, column, size) for column in cells.T])


def held_out_bins(binned: Counts, held_out: Counts, keys: Indexes) -> Table:
    """Church's deleted interpolation: each bin's mean table in other documents, C / N.

    The tables are scaled to the number of documents that made the bins.
    """
    seen = (binned.df(1) > 0) | (held_out.df(1) > 0)
    _, bins, sizes = np.unique(keys[seen], return_inverse=True, return_counts=True)
    own = sum_by(bins, np.column_stack([binned.df(1), binned.df(2)])[seen]) / sizes[:, None]
    repeats = [held_out.df(j) for j in range(1, held_out.repeats + 1)]
    cells = np.column_stack([method_one_cells(held_out), held_out.d, held_out.tokens, *repeats])
    scale = binned.documents / held_out.documents
    a, b, c, d, count, *df = (sum_by(bins, cells[seen]) * scale / sizes[:, None]).T
    second = {f"positive{j + 1}": formulas.ratio(df[j], df[j - 1]) for j in range(1, len(df))}
    rates = formulas.rates(a, b, c, d)
    return Table.of(
        df1=own[:, 0],
        df2=own[:, 1],
        words=sizes,
        count=count,
        a=a,
        b=b,
        c=c,
        d=d,
        **rates,
        **second,
    )


def exact_bins(binned: Counts, held_out: Counts, enhanced: bool) -> Table:
    """A bin for each df1 or, enhanced, for each pair of df1 and df2."""
    keys = binned.df(1) * (binned.documents + 1) + enhanced * binned.df(2)
    table = held_out_bins(binned, held_out, keys)
    table["df1"], table["df2"] = table["df1"].astype(np.int64), table["df2"].astype(np.int64)
    return table if enhanced else table.select(*(name for name in table if name != "df2"))


def good_turing_bins(counts: Counts) -> Table:
    df, sizes = np.unique(counts.df(1)[counts.df(1) > 0], return_counts=True)
    a, b, c = GoodTuring([counts]).adjusted(df, np.zeros(3)).T
    d = np.maximum(counts.documents - a - b - c, 0)
    return Table.of(df1=df, words=sizes, a=a, b=b, c=c, d=d, **formulas.rates(a, b, c, d))


class _Bins:
    """Cells per unit of df in nested bins. A bin with little in it leans on the next wider."""

    def __init__(self, enhanced: bool) -> None:
        self._enhanced = enhanced
        self._sums = np.zeros((3, _KEYS, 4))  # By width of bin and key: df, a, b and c.

    def add(self, df1: Indexes, df2: Indexes, mass: Array, cells: Array) -> None:
        columns = np.array([mass, *cells.T], np.float64).T  # Each contiguous, as bincount wants.
        for sums, keys in zip(self._sums, self._keys(df1, df2), strict=True):
            sums += sum_by(keys, columns, _KEYS)

    def shares(self, df1: Indexes, df2: Indexes) -> Floats:
        # A start above zero keeps every probability so.
        shares = np.full((1, 3), 0.25)
        weights = (1, _WIDER_BIN_WEIGHT, _WIDER_BIN_WEIGHT)
        for sums, keys, weight in zip(self._sums, self._keys(df1, df2), weights, strict=True):
            shares = (sums[keys, 1:] + weight * shares) / (sums[keys, :1] + weight)
        return shares

    def _keys(self, df1: Indexes, df2: Indexes) -> list[Indexes]:
        repeated = self._enhanced * df2 / np.maximum(df1, 1)
        thirds, tenths = (np.rint(steps * repeated).astype(np.int64) for steps in (3, 10))
        return [
            11 * (df1 > 0) + thirds,
            11 * frequency_bins(df1, 1) + thirds,
            11 * frequency_bins(df1, 2, _EXACT_UP_TO) + tenths,
        ]


class HeldOut(_Bins):
    """Deleted interpolation: a term's own cells, mixed with what its bin did in other documents."""

    def __init__(self, pairs: Iterable[tuple[Counts, Counts]], enhanced: bool = True) -> None:
        """Each pair is counts to bin by, and counts of other documents."""
        super().__init__(enhanced)
        self.bin_weight = BIN_WEIGHT["enhanced" if enhanced else "deleted-interpolation"]
        # Whole numbers are added first, so that terms can come in any number of slices.
        by_scale: dict[float, _Bins] = {}
        for binned, other in pairs:
            df1, df2 = binned.df(1), binned.df(2)
            seen = (df1 > 0) | (other.df(1) > 0)
            bins = by_scale.setdefault(binned.documents / other.documents, _Bins(enhanced))
            bins.add(df1[seen], df2[seen], np.maximum(df1[seen], 1), method_one_cells(other)[seen])
        for scale, bins in by_scale.items():
            self._sums += bins._sums * [1, scale, scale, scale]

    def smooth(self, counts: Counts) -> Floats:
        """The cells to expect in as many new documents as `counts` came from."""
        df = counts.df(1)[:, None]
        expected = self.shares(counts.df(1), counts.df(2)) * np.maximum(df, 1)
        return (df * method_one_cells(counts) + self.bin_weight * expected) / (df + self.bin_weight)


class GoodTuring(_Bins):
    """Leave one document out: what it holds of terms with df + 1 is the forecast for df."""

    def __init__(self, slices: Iterable[Counts]) -> None:
        super().__init__(enhanced=False)
        self.bin_weight = BIN_WEIGHT["good-turing"]
        every_df = spilling.Spool(np.int64)
        for counts in slices:
            seen = counts.df(1) > 0
            df = counts.df(1)[seen]
            self.add(df - 1, df, df, method_one_cells(counts)[seen])
            every_df.append(df)
        self._discounts = np.array(good_turing_discounts(every_df.finish()) or [0.0])

    def smooth(self, counts: Counts) -> Floats:
        """As `HeldOut.smooth`, but NaN for an unseen term: how many of those exist is unknown."""
        return self.adjusted(counts.df(1), method_one_cells(counts))

    def adjusted(self, df: Indexes, cells: Array) -> Floats:
        """Simple Good-Turing's df*, shared out as a term's own cells and its bin's are."""
        mixed = cells + self.bin_weight * self.shares(df, df)
        discounted = df - self._discounts[np.minimum(df, len(self._discounts)) - 1]
        return mixed * (np.where(df > 0, discounted, np.nan) / mixed.sum(axis=1))[:, None]


def fit(
    method: Smoothing, slices: Iterable[tuple[Counts, Sequence[tuple[Counts, Counts]]]]
) -> HeldOut | GoodTuring:
    """From the counts and the pairs of each slice of the terms."""
    if method == "good-turing":
        return GoodTuring(counts for counts, _ in slices)
    return HeldOut((pair for _, pairs in slices for pair in pairs), enhanced=method == "enhanced")


def smoothed_rates(smoother: HeldOut | GoodTuring, counts: Counts) -> dict[str, Floats]:
    a, b, c = smoother.smooth(counts).T
    d = np.maximum(counts.documents - a - b - c, 0.5)  # Never zero, so that nothing is certain.
    return formulas.rates(a, b, c, d)
