"""The percentile bootstrap of Efron (1979), over documents, for sums that are pooled."""

from typing import NamedTuple

import numpy as np

from burstlm.base import threads
from burstlm.base.arrays import Floats, Indexes
from burstlm.text.corpus import Corpus

RESAMPLES = 2000
CONFIDENCE = 0.95
FEWEST_DOCUMENTS = 10

_MOST_UNITS = 5000
_RUNS = 50
_RESAMPLES_AT_ONCE = 100


class Units(NamedTuple):
    """The stretches of a text that are drawn whole, because their tokens are not independent."""

    starts: Indexes
    kind: str

    def __str__(self) -> str:
        return f"{RESAMPLES}x{len(self.starts) - 1}-{self.kind}"


def resampling_units(corpus: Corpus) -> Units:
    """Documents. Too few are cut into runs of sentences, and very many are joined into runs."""
    documents = corpus.document_starts
    if corpus.document_count < FEWEST_DOCUMENTS:
        return Units(runs(corpus.sentence_starts, _RUNS), "sentence-runs")
    if corpus.document_count > _MOST_UNITS:
        return Units(runs(documents, _MOST_UNITS), "document-runs")
    return Units(documents, "documents")


def runs(starts: Indexes, most: int) -> Indexes:
    """Join a row of blocks into at most so many runs, with as many blocks in each."""
    return starts[np.unique(np.arange(most + 1) * (len(starts) - 1) // most)]


def resampled_sums(rows: Floats) -> Floats:
    """For each resample, the column sums of as many rows drawn with replacement.

    All columns share the draws, which pairs them. One row says nothing of chance, and gives NaN.
    """
    count = len(rows)
    if count < 2:
        return np.full((RESAMPLES, rows.shape[1]), np.nan)
    columns = np.ascontiguousarray(rows.T)

    def draw(start: int, stop: int) -> Floats:
        drawn = np.random.default_rng(start).integers(count, size=(stop - start, count))
        return np.column_stack([column[drawn].sum(axis=1) for column in columns])

    return np.concatenate(threads.run(draw, threads.even_ranges(RESAMPLES, _RESAMPLES_AT_ONCE)))


def central_interval(samples: Floats) -> tuple[float, float]:
    tail = (1 - CONFIDENCE) / 2
    low, high = np.quantile(samples, [tail, 1 - tail], method="inverted_cdf").tolist()
    return low, high
