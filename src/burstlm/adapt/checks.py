"""Kernels check no bounds, so adaptive parts from a file are checked before any kernel runs."""

from itertools import pairwise

import numpy as np

from burstlm.adapt.adapter import Adapter
from burstlm.adapt.boost import BOOST_INPUTS
from burstlm.adapt.history import BAG_COLUMNS, BAG_VIEW
from burstlm.adapt.layout import (
    BY_CHUNK,
    CONTEXT,
    COUNTED_BY,
    LENGTH,
    LONGEST_CONTEXT,
    OUTPUT,
    SKIP,
)
from burstlm.adapt.mixture import gate_inputs
from burstlm.adapt.network import Network
from burstlm.adapt.packing import Packed
from burstlm.adapt.tables import tables_are_sound
from burstlm.base.arrays import Array


def check_adapter(adapter: Adapter, words: int) -> None:
    """Raises ValueError unless kernels can read the arrays safely."""
    plan, lexicon, library = adapter.plan, adapter.lexicon, adapter.library
    for part in (plan, lexicon, adapter.tables, library, adapter.gate, adapter.boost):
        Packed(part)  # Checks the arrays' types.

    views, sizes = len(lexicon.classes) + 1, np.diff(lexicon.class_starts)
    _require(
        "word classes",
        len(lexicon.frequency) == len(lexicon.burstiness) == lexicon.classes.shape[1] == words
        and _are_starts(lexicon.class_starts, len(lexicon.class_scales), views - 1)
        and (lexicon.classes.max(axis=1) < sizes).all()
        and (sizes <= words + (1 << 16)).all(),
    )
    for patterns in (plan.caches, adapter.tables.patterns):
        _require(
            "patterns",
            patterns.shape[1] == CONTEXT + LONGEST_CONTEXT
            and _within(patterns[:, OUTPUT], 0, views)
            and _within(patterns[:, COUNTED_BY], BY_CHUNK, views)
            and _within(patterns[:, LENGTH], 0, LONGEST_CONTEXT + 1)
            and _within(patterns[:, CONTEXT:], SKIP, views),
        )
    _require(
        "caches", plan.bags.shape[1] == BAG_COLUMNS and _within(plan.bags[:, BAG_VIEW], 0, views)
    )
    _require("tables", tables_are_sound(adapter.tables, np.append(words, sizes)))
    _require(
        "neighbours",
        _within(library.tokens, 0, words)
        and _are_starts(library.chunk_starts, len(library.tokens))
        and _are_starts(library.posting_starts, len(library.posting_chunks), len(library.idf))
        and len(library.posting_weights) == len(library.posting_chunks)
        and _within(library.posting_chunks, 0, len(library.chunk_starts) - 1),
    )
    components, gate, boost = int(adapter.firsts[-1]), adapter.gate, adapter.boost
    _require(
        "networks",
        _is_network(gate, gate_inputs(components), components)
        and _is_network(boost, BOOST_INPUTS, 1)
        and len(boost.side) == gate.widths[-2]
        and not (boost.widths[:-1] % 4).any()
        and plan.embedded.shape[1] == 3
        and all(
            0 < distance <= LONGEST_CONTEXT
            and 0 < view < views
            and 0 <= first <= len(gate.side) - sizes[view - 1]
            for distance, view, first in plan.embedded.tolist()
        ),
    )


def _require(part: str, sound: object) -> None:
    if not sound:
        raise ValueError(f"its {part} do not fit the rest of the model")


def _within(values: Array, low: int, past: int) -> bool:
    return not values.size or bool(low <= values.min() and values.max() < past)


def _are_starts(starts: Array, end: int, count: int | None = None) -> bool:
    spans = (
        len(starts) > 0
        and count in (None, len(starts) - 1)
        and starts[[0, -1]].tolist() == [0, end]
    )
    return spans and bool((np.diff(starts) >= 0).all())


def _is_network(network: Network, inputs: int, outputs: int) -> bool:
    widths = network.widths.tolist()
    return (
        len(widths) > 2
        and min(widths) > 0
        and (widths[0], widths[1], widths[-1]) == (inputs, network.side.shape[1], outputs)
        and len(network.weights) == sum((a + 1) * b for a, b in pairwise(widths))
        and bool(np.isfinite(network.weights).all())
    )
