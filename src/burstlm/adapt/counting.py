"""The adaptive parts that are counted from a text, not learned."""

import numpy as np

from burstlm.adapt.adapter import Adapter, first_components, make_plan
from burstlm.adapt.boost import BOOST_INPUTS
from burstlm.adapt.clustering import cluster, count_pairs
from burstlm.adapt.layout import Layout
from burstlm.adapt.lexicon import make_lexicon, normalised, smoothed_burstiness, variant_classes
from burstlm.adapt.mixture import gate_inputs
from burstlm.adapt.neighbours import build_library, empty_library
from burstlm.adapt.network import Network, new_network
from burstlm.adapt.orders import unigram_probabilities
from burstlm.adapt.tables import count_tables
from burstlm.adapt.texts import Text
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
    clusterings = list(layout.clusterings.values())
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
    lexicon = make_lexicon(frequency, burstiness, np.array(views))
    plan, embedded = make_plan(layout, lexicon)
    tables = count_tables(layout.rows(layout.tables), lexicon, text.tokens, layout.chunk_size)
    library = build_library(*text, size, layout.chunk_size)
    if earlier:
        return Adapter(plan, lexicon, tables, library, earlier.gate, earlier.boost)
    components = int(first_components(plan, tables, library)[-1])
    return Adapter(
        plan, lexicon, tables, library, *new_networks(layout, components, embedded, seed)
    )


def parts_without_corpus(layout: Layout, trie: Trie, stems: Indexes) -> Adapter:
    """Caches alone, with new networks. Frequencies are the model's own unigrams."""
    frequency = unigram_probabilities(trie)
    burstiness = np.full(len(stems), _USUAL_BURSTINESS, np.float32)
    lexicon = make_lexicon(frequency, burstiness, variant_classes(stems, frequency)[None])
    plan, embedded = make_plan(layout, lexicon)
    nothing = np.zeros(0, np.int32)
    tables = count_tables(layout.rows(()), lexicon, nothing, layout.chunk_size)
    library = empty_library()
    components = int(first_components(plan, tables, library)[-1])
    return Adapter(plan, lexicon, tables, library, *new_networks(layout, components, embedded, 0))


def new_networks(
    layout: Layout, components: int, embedded: int, seed: int
) -> tuple[Network, Network]:
    gate = new_network([gate_inputs(components), *layout.gate_widths, components], embedded, seed)
    return gate, new_network([BOOST_INPUTS, *layout.boost_widths, 1], layout.gate_widths[-1], seed)
