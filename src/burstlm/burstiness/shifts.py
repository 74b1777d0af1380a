"""Topic shifts: places in a document where the history stops predicting what follows."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from burstlm.base import threads
from burstlm.base.arrays import Array, Floats, Ids, Indexes
from burstlm.base.errors import BurstlmError
from burstlm.base.kernel import kernel
from burstlm.burstiness.smoothing import HeldOut, smoothed_rates
from burstlm.burstiness.table import Table
from burstlm.burstiness.units import Units
from burstlm.retrieval.bags import chunk_starts
from burstlm.text.markers import FIRST_WORD

WINDOW = 150


def find_shifts(
    sentences: Units, name: Callable[[int], str], documents: Units, window: int = WINDOW
) -> Table:
    """A row for each sentence with at least half a window of its document on either side.

    `cohesion` is Church's score for the window after the sentence's start, with the window before
    as history and the prior as baseline. A shift is a valley in it, as in Hearst's TextTiling,
    that is below zero: there the history misleads. The rates are learnt from `documents`.
    """
    firsts = np.flatnonzero(np.diff(sentences.documents, prepend=-1, append=-1))
    owners = np.repeat(np.arange(len(firsts) - 1), np.diff(firsts))
    begins, ends = sentences.starts[firsts[owners]], sentences.starts[firsts[owners + 1]]
    places = sentences.starts[:-1]
    rows = np.flatnonzero(np.minimum(places - begins, ends - places) >= window // 2)
    if not len(rows):
        raise BurstlmError(
            f"No sentence has {window // 2} words of its document on both sides. "
            "Give longer documents or a smaller --window."
        )
    places, begins, ends = places[rows], begins[rows], ends[rows]
    spans = np.column_stack(
        [np.maximum(places - window, begins), places, np.minimum(places + window, ends)]
    )
    evidence = _evidence(documents, window)
    cohesion = np.empty(len(rows))
    threads.run(
        lambda first, past: _cohesion(
            sentences.tokens, spans[first:past], evidence, cohesion[first:past]
        ),
        threads.even_ranges(len(rows), 1 << 14),
    )
    return Table.of(
        document=[name(number) for number in sentences.documents[rows]],
        sentence=rows - firsts[owners[rows]] + 1,
        word=places - begins + 1,
        cohesion=cohesion,
        shift=_lowest_nearby(places, begins, cohesion, window) & (cohesion < 0),
        opening=sentences.openings(rows),
    )


def _evidence(documents: Units, window: int) -> Floats:
    """By term, the bits that it scores if absent from the history, and if present."""
    starts = chunk_starts(documents.starts, 2 * window)
    if len(starts) < 3:
        raise BurstlmError(
            "There is too little text to learn which words adapt. "
            "Give a --reference collection or a smaller --window."
        )
    chunks = replace(documents, starts=starts, documents=np.arange(len(starts) - 1))
    first, second = (half.count() for half in chunks.halves())
    counts = first + second
    rates = smoothed_rates(HeldOut([(first, second), (second, first)]), counts)
    return np.log2(
        np.column_stack([rates["negative"], rates["positive"]]) / rates["prior"][:, None]
    )


@kernel
def _cohesion(tokens: Ids, spans: Indexes, evidence: Floats, cohesion: Floats) -> None:
    last_history, last_test = np.full(len(evidence), -1), np.full(len(evidence), -1)
    for row in range(len(spans)):
        for term in tokens[spans[row, 0] : spans[row, 1]]:
            last_history[term] = row
        bits, types = 0.0, 0
        for term in tokens[spans[row, 1] : spans[row, 2]]:
            if term >= FIRST_WORD and last_test[term] != row:
                last_test[term] = row
                bits += evidence[term, int(last_history[term] == row)]
                types += 1
        cohesion[row] = bits / max(types, 1)


@kernel
def _lowest_nearby(places: Indexes, documents: Indexes, cohesion: Floats, window: int) -> Array:
    """Whether each point is the lowest of its document within a window. Of equals, the first."""
    lowest = np.ones(len(places), np.bool_)
    for row in range(len(places)):
        for later in range(row + 1, len(places)):
            if documents[later] != documents[row] or places[later] - places[row] > window:
                break
            lowest[row if cohesion[later] < cohesion[row] else later] = False
    return lowest
