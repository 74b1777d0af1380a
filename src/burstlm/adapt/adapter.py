"""The adaptive parts of a model, and how they are stored."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, NamedTuple, get_type_hints

import numpy as np

from burstlm.adapt.boost import input_floors
from burstlm.adapt.history import BAG_VIEW
from burstlm.adapt.layout import CONTEXT, OUTPUT, WORD, Layout
from burstlm.adapt.lexicon import Lexicon
from burstlm.adapt.neighbours import NEIGHBOUR_COMPONENTS, Library
from burstlm.adapt.network import Network
from burstlm.adapt.orders import ORDER_COMPONENTS
from burstlm.adapt.packing import IntRows, RealRows, Reals
from burstlm.adapt.tables import Tables
from burstlm.adapt.topics import Topics
from burstlm.base.arrays import Array, Floats, Indexes, starts_of
from burstlm.base.container import sections_under, with_prefix

SOURCES = ("ngram", "history", "neighbours", "classes")
_NGRAM, _HISTORY, _NEIGHBOURS, _CLASSES = range(4)


class Plan(NamedTuple):
    """The parts of a layout that need no corpus."""

    caches: IntRows
    bags: RealRows
    embedded: IntRows
    likely: Reals


def make_plan(layout: Layout, lexicon: Lexicon) -> tuple[Plan, int]:
    """Also returns how many symbols the gate embeds."""
    bags = [(layout.view(view), *rest) for view, *rest in layout.bags]
    views = np.array([layout.view(view) for _, view in layout.embedded], np.int64)
    rows = starts_of(np.diff(lexicon.class_starts)[views - 1])
    embedded = np.column_stack([[distance for distance, _ in layout.embedded], views, rows[:-1]])
    plan = Plan(
        layout.rows(layout.caches),
        np.array(bags, np.float32),
        embedded.astype(np.int32),
        np.array(layout.likely, np.float32),
    )
    return plan, int(rows[-1])


@dataclass(frozen=True, eq=False)
class Adapter:
    """Works with any trie over the same vocabulary, so pruning the n-grams leaves it valid."""

    plan: Plan
    lexicon: Lexicon
    tables: Tables
    library: Library
    witnesses: Tables
    topics: Topics
    gate: Network
    boost: Network
    tilt: Network

    @cached_property
    def firsts(self) -> Indexes:
        """The first component of the orders, tables, caches, bags and neighbours, and the end."""
        counted = map(len, (self.tables.patterns, self.plan.caches, self.plan.bags))
        neighbours = NEIGHBOUR_COMPONENTS if len(self.library.tokens) else 0
        return starts_of(np.array([ORDER_COMPONENTS, *counted, neighbours]))

    @cached_property
    def predicted_views(self) -> int:
        """No component predicts the classes of a later view."""
        outputs = self.tables.patterns[:, OUTPUT], self.plan.caches[:, OUTPUT]
        return int(np.concatenate([*outputs, self.plan.bags[:, BAG_VIEW]]).max(initial=1))

    @cached_property
    def joint_classes(self) -> Indexes:
        """Each word's classes in the four predicted clusterings, for one load to fetch."""
        return self.lexicon.classes[1 : self.predicted_views].T.ravel().view(np.int64)

    @cached_property
    def boost_floors(self) -> Floats:
        has_topics = len(self.topics.vectors) > 0
        return input_floors(self.predicted_views, len(self.witnesses.patterns), has_topics)

    @cached_property
    def sources(self) -> Indexes:
        """For each component, its place in SOURCES. Skip n-grams count as n-grams."""
        patterns = self.tables.patterns
        of_words = (patterns[:, OUTPUT] == WORD) & (patterns[:, CONTEXT:] <= WORD).all(axis=1)
        sources = np.repeat(
            [_NGRAM, _CLASSES, _HISTORY, _HISTORY, _NEIGHBOURS], np.diff(self.firsts)
        )
        sources[ORDER_COMPONENTS + np.flatnonzero(of_words)] = _NGRAM
        return sources

    def sections(self) -> dict[str, Array]:
        sections: dict[str, Array] = {}
        for part in fields(self):
            sections |= with_prefix(part.name, getattr(self, part.name)._asdict())
        return sections

    @classmethod
    def from_sections(cls, sections: Mapping[str, Array]) -> "Adapter":
        kinds: dict[str, Any] = get_type_hints(cls)
        return cls(**{name: kind(**sections_under(name, sections)) for name, kind in kinds.items()})
