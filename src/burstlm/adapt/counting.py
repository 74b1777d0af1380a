"""The adaptive parts that are counted from a text, not learned."""

from dataclasses import replace

import numpy as np

from burstlm.adapt.adapter import Adapter, make_plan
from burstlm.adapt.boost import TILT_TERMS
from burstlm.adapt.clustering import cluster, count_pairs
from burstlm.adapt.layout import Layout
from burstlm.adapt.lexicon import (
    Lexicon,
    make_lexicon,
    normalised,
    smoothed_burstiness,
    variant_classes,
)
from burstlm.adapt.mixture import gate_inputs
from burstlm.adapt.neighbours import Library, build_library, empty_library
from burstlm.adapt.network import new_network
from burstlm.adapt.orders import unigram_probabilities
from burstlm.adapt.tables import count_tables
from burstlm.adapt.texts import Text
from burstlm.adapt.topics import Topics, find_topics, no_topics
from burstlm.base import threads
from burstlm.base.arrays import Array, Indexes
from burstlm.burstiness.counts import document_frequencies
from burstlm.ngram.trie import Trie
from burstlm.retrieval.bags import chunk_starts
from burstlm.text.markers import FIRST_WORD, UNKNOWN

_BURST_CHUNK = 1000
_USUAL_BURSTINESS = 0.3


def count_parts(
    layout: Layout, text: Text, stems: Indexes, seed: int, earlier: Adapter | None = None
) -> Adapter:
    """An adapter with the networks of an `earlier` one, whose classes it refines, or new ones."""
    size = len(stems)
    counts = np.bincount(text.tokens, minlength=size)
    # Words met once are clustered as unknown words, and stand in for those yet to be met.
    once = (counts == 1) & (np.arange(size) >= FIRST_WORD)
    weights = counts + 0.1
    weights[UNKNOWN] += once.sum()
    frequency = normalised(weights)
    common = np.where(once[text.tokens], UNKNOWN, text.tokens)
    common_counts = np.bincount(common, minlength=size)
    clusterings = [
        replace(each, classes=min(each.classes, size)) for each in layout.clusterings.values()
    ]
    pairs = {gap: count_pairs(common, size, gap) for gap in {each.distance for each in clusterings}}

    def classes_of(index: int) -> Array:
        start = earlier.lexicon.classes[1 + index] if earlier else None
        settings = clusterings[index]
        return cluster(pairs[settings.distance], common_counts, settings, seed + index, start)

    views = [
        variant_classes(stems, frequency),
        *threads.stream(classes_of, range(len(clusterings))),
    ]
    chunks = chunk_starts(text.document_starts, _BURST_CHUNK)
    burstiness = smoothed_burstiness(*document_frequencies(text.tokens, chunks, size))
    # One gate embeds the classes of every fold's model, so their number cannot depend on the text.
    class_counts = [0, *(FIRST_WORD + each.classes for each in clusterings)]
    lexicon = make_lexicon(frequency, burstiness, np.array(views), class_counts)
    library = build_library(*text, size, layout.chunk_size)
    adapter = _assemble(layout, lexicon, library, find_topics(*text, size, seed), seed)
    if earlier:
        return replace(adapter, gate=earlier.gate, boost=earlier.boost, tilt=earlier.tilt)
    return adapter


def parts_without_corpus(layout: Layout, trie: Trie, stems: Indexes) -> Adapter:
    """Caches alone, with new networks. Frequencies are the model's own unigrams."""
    frequency = unigram_probabilities(trie)
    burstiness = np.full(len(stems), _USUAL_BURSTINESS, np.float32)
    lexicon = make_lexicon(frequency, burstiness, variant_classes(stems, frequency)[None], [0])
    return _assemble(layout, lexicon, empty_library(), no_topics(), 0)


def _assemble(
    layout: Layout, lexicon: Lexicon, library: Library, topics: Topics, seed: int
) -> Adapter:
    """Count the tables from the library's text, and add networks that have learned nothing."""
    plan, embedded = make_plan(layout, lexicon)
    tables, witnesses = (
        count_tables(layout.rows(patterns), lexicon, library.tokens, layout.chunk_size)
        for patterns in (layout.tables, layout.witnesses)
    )
    summary = layout.gate_widths[-1]
    tilt = new_network([summary, TILT_TERMS], 0, seed)
    # The other networks' sizes follow from the counted parts.
    counted = Adapter(plan, lexicon, tables, library, witnesses, topics, tilt, tilt, tilt)
    components, inputs = int(counted.firsts[-1]), len(counted.boost_floors)
    gate = new_network([gate_inputs(components), *layout.gate_widths, components], embedded, seed)
    boost = new_network([inputs, *layout.boost_widths, 1], summary, seed)
    return replace(counted, gate=gate, boost=boost)
