"""The memory that kernels need to read one text."""

from typing import NamedTuple

import numpy as np

from burstlm.adapt.adapter import Adapter
from burstlm.adapt.boost import TILT_TERMS, Booster
from burstlm.adapt.history import WINDOW, start_bags, start_caches
from burstlm.adapt.layout import CLUES, OUTPUT
from burstlm.adapt.lexicon import Lexicon
from burstlm.adapt.linking import link_stages
from burstlm.adapt.mixture import Mixture
from burstlm.adapt.neighbours import start_neighbourhood
from burstlm.adapt.orders import Shares, start_orders
from burstlm.adapt.packing import Packed
from burstlm.adapt.spread import SCANNED, USES, Spread
from burstlm.adapt.tables import start_blocks
from burstlm.adapt.topics import start_subject
from burstlm.adapt.vectors import aligned_rows
from burstlm.base.arrays import Floats


class Workspace(NamedTuple):
    mixture: Packed[Mixture]
    spread: Packed[Spread]
    booster: Packed[Booster]


def new_workspace(adapter: Adapter, shares: Packed[Shares], room: int, words: int) -> Workspace:
    """For a text of up to `room` tokens, whose ids are below `words`."""
    link_stages()
    words += -words % SCANNED
    lexicon = Packed(adapter.lexicon)
    mixture = _start_mixture(adapter, shares, lexicon, room, words)
    spread = _start_spread(adapter, mixture, words)
    return Workspace(mixture, spread, _start_booster(adapter, lexicon, spread, words))


def _zeros(*shape: int) -> Floats:
    return np.zeros(shape, np.float32)


def _start_mixture(
    adapter: Adapter, shares: Packed[Shares], lexicon: Packed[Lexicon], room: int, words: int
) -> Packed[Mixture]:
    orders, blocks, caches, bags, neighbourhood, gate = parts = (
        start_orders(shares),
        start_blocks(Packed(adapter.tables), lexicon),
        start_caches(adapter.plan.caches, lexicon, room, words),
        start_bags(adapter.plan.bags, lexicon, room),
        start_neighbourhood(Packed(adapter.library), lexicon, words),
        Packed(adapter.gate),
    )
    components, widths = int(adapter.firsts[-1]), adapter.gate.widths
    record = Mixture(
        lexicon.address,
        orders.address,
        blocks.address,
        caches.address,
        bags.address,
        neighbourhood.address,
        gate.address,
        embedded=adapter.plan.embedded,
        firsts=adapter.firsts,
        tokens=np.zeros(room, np.int32),
        status=np.array([0, -1], np.int64),
        clues=_zeros(components, CLUES),
        values=_zeros(components),
        credit=_zeros(room, components),
        credited=np.zeros(room, np.int32),
        side_rows=np.zeros(len(adapter.plan.embedded), np.int32),
        layers=_zeros(len(widths), widths.max()),
        weights=_zeros(components),
    )
    return Packed(record, *parts)


def _start_spread(adapter: Adapter, mixture: Packed[Mixture], words: int) -> Packed[Spread]:
    record = Spread(
        mixture.address,
        probabilities=_zeros(words),
        ngrams=_zeros(words),
        history=_zeros(words),
        uses=_zeros(words, USES),
        affinity=_zeros(len(adapter.lexicon.frequency)),
        by_class=_zeros(adapter.lexicon.class_starts[adapter.predicted_views]),
        view_weights=_zeros(adapter.predicted_views),
        joint_classes=adapter.joint_classes,
        likely=adapter.plan.likely,
        likely_bits=int(adapter.plan.likely.view(np.uint32)[0]),
        used=np.full(WINDOW + 1, -1, np.int32),
        candidates=np.zeros(words + 1, np.int32),
    )
    return Packed(record, mixture)


def _start_booster(
    adapter: Adapter, lexicon: Packed[Lexicon], spread: Packed[Spread], words: int
) -> Packed[Booster]:
    boost, tilt, subject, witnesses = parts = (
        Packed(adapter.boost),
        Packed(adapter.tilt),
        start_subject(Packed(adapter.topics)),
        start_blocks(Packed(adapter.witnesses), lexicon),
    )
    views = adapter.witnesses.patterns[:, OUTPUT].copy()
    classes = np.diff(adapter.lexicon.class_starts)[views - 1].max(initial=0)
    record = Booster(
        spread.address,
        boost.address,
        tilt.address,
        subject.address,
        witnesses.address,
        witness_views=views,
        witness_clues=_zeros(len(views), CLUES),
        testimony=_zeros(len(views), classes),
        floors=adapter.boost_floors,
        side_sum=_zeros(adapter.boost.widths[1]),
        layers=aligned_rows(int(adapter.boost.widths.sum())),
        tilt_layers=_zeros(2, max(adapter.tilt.widths[0], TILT_TERMS)),
        boosted=_zeros(words),
    )
    return Packed(record, spread, *parts)
