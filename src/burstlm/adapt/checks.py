"""Kernels check no bounds, so adaptive parts from a file are checked before any kernel runs."""

from dataclasses import fields
from itertools import pairwise

import numpy as np

from burstlm.adapt.adapter import Adapter
from burstlm.adapt.boost import TILT_TERMS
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
from burstlm.adapt.spread import PREDICTED_CLUSTERINGS
from burstlm.adapt.tables import tables_are_sound
from burstlm.adapt.vectors import DIMENSIONS
from burstlm.base.arrays import Array


def check_adapter(adapter: Adapter, words: int) -> None:
    """Raises ValueError unless kernels can read the arrays safely."""
    plan, lexicon, library = adapter.plan, adapter.lexicon, adapter.library
    for part in fields(adapter):
        Packed(getattr(adapter, part.name))  # Checks the arrays' types.

    views, sizes = len(lexicon.classes) + 1, np.diff(lexicon.class_starts)
    _require(
        "word classes",
        views > 1
        and len(lexicon.frequency) == len(lexicon.burstiness) == lexicon.classes.shape[1] == words
        and _are_starts(lexicon.class_starts, len(lexicon.class_scales), views - 1)
        and (lexicon.classes.max(axis=1) < sizes).all()
        and (sizes <= words + (1 << 16)).all(),
    )
    for patterns in (plan.caches, adapter.tables.patterns, adapter.witnesses.patterns):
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
    _require("word classes", adapter.predicted_views - 1 in (0, PREDICTED_CLUSTERINGS))
    _require("limits", len(plan.likely) == 2 and plan.likely[0] > 0)
    for tables in (adapter.tables, adapter.witnesses):
        _require("tables", tables_are_sound(tables, np.append(words, sizes)))
    _require("tables", _within(adapter.witnesses.patterns[:, OUTPUT], 1, views))
    topical = words if len(library.tokens) else 0
    _require(
        "topics",
        adapter.topics.vectors.shape == (topical, DIMENSIONS)
        and len(adapter.topics.idf) == topical,
    )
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
        and _is_network(boost, len(adapter.boost_floors), 1)
        and min(len(gate.widths), len(boost.widths)) > 2
        and _is_network(adapter.tilt, gate.widths[-2], TILT_TERMS)
        and len(adapter.tilt.widths) == 2
        and len(boost.side) == gate.widths[-2]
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
        len(widths) > 1
        and min(widths) > 0
        and (widths[0], widths[1], widths[-1]) == (inputs, network.side.shape[1], outputs)
        and len(network.weights) == sum((a + 1) * b for a, b in pairwise(widths))
        and bool(np.isfinite(network.weights).all())
    )
