"""Each kind of component, and both networks, against a slow and plain version."""

import math
from collections import Counter, defaultdict

import numpy as np
import pytest
from adapt.bursty import documents, fitted, ids
from pytest import approx

from burstlm.adapt.boost import describe_words, gather_evidence
from burstlm.adapt.layout import PRIOR, WITH_CORPUS
from burstlm.adapt.mixture import BAGS, CACHES, NEIGHBOURS, TABLES, probe
from burstlm.adapt.spread import clear_history, mix_all
from burstlm.ngram.prediction import NextWord
from burstlm.text.markers import END, FIRST_WORD, UNKNOWN


@pytest.fixture(params=[56, 57, 58, 60])
def here(request):
    return Position(request.param)


class Position:
    """A place in a text of known words, with every component's distribution there."""

    def __init__(self, length):
        self.model = fitted().adaptive
        self.adapter, size = self.model.adapter, self.model.vocabulary_size
        tokens = ids(fitted(), documents(3, 1)[0])[:length]
        self.tokens = np.where(tokens < size, tokens, np.int32(UNKNOWN))
        self.reader = self.model.reader()
        self.reader.extend(self.tokens)
        self.distribution = self.reader.distribution()
        self.state = self.reader._mixture.record
        rows = []
        for word in range(size):
            probe(self.reader._mixture.address, word)
            rows.append(self.state.values.astype(float))
        self.components = np.transpose(rows)

    def component(self, source, index):
        return self.components[self.adapter.firsts[source] + index]

    def symbols(self, view):
        row = WITH_CORPUS.view(view)
        return self.adapter.lexicon.classes[row - 1] if row else np.arange(len(self.distribution))

    def contexts(self, views, tokens):
        """For each position of `tokens` and for its end, the symbols that a pattern looks at."""
        padded = np.append([END] * len(views), tokens)
        seen = [self.symbols(v)[padded[at:]].tolist() for at, v in enumerate(views) if v != "_"]
        return list(zip(*seen, strict=False))[: len(tokens) + 1]

    def by_word(self, weights, view):
        """P(symbol) P(word | symbol), from a weight for each symbol."""
        symbols, frequency = self.symbols(view), self.adapter.lexicon.frequency.astype(float)
        shares = frequency / np.maximum(np.bincount(symbols, frequency), 1e-30)[symbols]
        total = sum(weights.values()) or 1
        return shares * [weights.get(symbol, 0) / total for symbol in symbols.tolist()]


def run_network(network, inputs, side=0):
    """Every layer's values."""
    layers, weights = [inputs], network.weights.astype(float)
    for width in network.widths[1:]:
        layer, weights = np.split(weights, [(layers[-1].shape[-1] + 1) * width])
        values = layers[-1] @ layer[:-width].reshape(-1, width) + layer[-width:] + side
        layers, side = [*layers, np.maximum(values, 0) if len(weights) else values], 0
    return layers


def test_each_component_sums_to_one_or_is_silent(here):
    speaking = here.state.clues[:, PRIOR] > 0
    assert speaking.sum() > 30
    assert here.components.sum(axis=1) == approx(speaking.astype(int), abs=1e-4)


def test_the_orders_at_their_starting_weights_are_the_static_model(here):
    orders = slice(1, here.adapter.firsts[TABLES])  # The first is <unk> alone.
    mixed = here.state.clues[orders, PRIOR] @ here.components[orders]
    assert mixed == approx(NextWord(here.model.trie).distribution(here.tokens), abs=2e-4)


def test_caches_weigh_each_earlier_match_by_its_distance(here):
    for index, pattern in enumerate(WITH_CORPUS.caches):
        *views, _, output = pattern.split()
        *earlier, now = here.contexts(views, here.tokens)
        weights = Counter()
        for place in range(1, len(earlier)):
            if earlier[place] == now:
                symbol = here.symbols(output)[here.tokens[place]]
                weights[symbol] += (1 + (len(earlier) - place) / 40) ** -1.2
        assert here.component(CACHES, index) == approx(here.by_word(weights, output), abs=1e-6)


def test_bags_favour_recent_rare_and_bursty_words(here):
    words = here.adapter.lexicon
    for index, (view, scale, exponent, bursty) in enumerate(WITH_CORPUS.bags):
        weights = Counter()
        for distance, word in enumerate(here.tokens[::-1], 1):
            strength = words.burstiness[word] / (1 + words.frequency[word] / 3e-4) if bursty else 1
            weights[here.symbols(view)[word]] += strength * (1 + distance / scale) ** -exponent
        assert here.component(BAGS, index) == approx(here.by_word(weights, view), abs=1e-6)


@pytest.mark.parametrize("pattern", ["w w > b", "w _ w > w", "(w) w _ > w", "(c) c > c"])
def test_tables_hold_discounted_counts(here, pattern):
    index, corpus = WITH_CORPUS.tables.index(pattern), here.adapter.library.tokens
    *views, _, output = pattern.split()
    counted_by = views.pop(0).strip("()") if "(" in pattern else None
    kinds = range(len(corpus))
    if counted_by:
        kinds = here.contexts([counted_by, *"_" * len(views)], corpus)
    now, followers = here.contexts(views, here.tokens)[-1], defaultdict(list)
    symbols = here.symbols(output)[corpus].tolist()
    for context, symbol, kind in zip(here.contexts(views, corpus), symbols, kinds, strict=False):
        if context == now:
            followers[symbol].append(kind)
    discounts = np.arange(4) - here.adapter.tables.discounted[index, :4]
    counts = {symbol: len(set(seen)) for symbol, seen in followers.items()}
    weights = {symbol: count - discounts[min(count, 3)] for symbol, count in counts.items()}
    expected = here.by_word(weights if sum(map(len, followers.values())) > 1 else {}, output)
    # Counts above 64 are stored to within 4%.
    assert here.component(TABLES, index) == approx(expected, rel=0.07, abs=1e-6)


def test_neighbours_are_the_chunks_nearest_to_the_recent_text(here):
    library = here.adapter.library
    chunks = np.split(library.tokens, library.chunk_starts[1:-1])
    stale = round(2 ** here.state.clues[here.adapter.firsts[NEIGHBOURS], 1]) - 1
    query = Counter()
    for back, word in enumerate(here.tokens[::-1][stale:]):
        query[word] += math.exp(-back / 120)

    def score(chunk):
        vector = {w: (1 + math.log(n)) * library.idf[w] for w, n in Counter(chunk.tolist()).items()}
        shared = sum(math.log(1 + n) * library.idf[w] * vector.get(w, 0) for w, n in query.items())
        return shared / math.hypot(*vector.values())

    scores = np.array([*map(score, chunks)])
    leads = np.maximum(scores - np.sort(scores)[-81], 0) ** 1.5
    unigrams = Counter()
    for chunk, lead in zip(chunks, leads, strict=True):
        for word in chunk.tolist() if lead else ():
            unigrams[word] += lead
    assert here.component(NEIGHBOURS, 0) == approx(here.by_word(unigrams, "w"), abs=1e-4)


def test_words_of_one_topic_have_near_vectors():
    words, vectors = fitted().parts.vocabulary, fitted().parts.adapter.topics.vectors / 127
    first, second = (vectors[[words.find(f"t{t}w{w}") for t in range(12)]] for w in (0, 1))
    cosines = first @ second.T
    assert cosines.diagonal().min() > 0.8 > 0.3 > np.abs(np.triu(cosines, 1)).max()
    assert not vectors[:FIRST_WORD].any()


def test_the_whole_distribution_follows_the_formula(here):
    adapter, state, size = here.adapter, here.state, len(here.distribution)
    inputs = state.layers[0, : adapter.gate.widths[0]]
    *_, summary, outputs = run_network(
        adapter.gate, inputs, adapter.gate.side[state.side_rows].sum(axis=0)
    )
    weights = state.clues[:, PRIOR] * np.exp(outputs)
    mixture = weights @ here.components / weights.sum()

    spread, booster, position = here.reader._spread, here.reader._booster, len(here.tokens)
    count = mix_all(spread.address, position)
    assert spread.record.probabilities[:size] == approx(mixture, rel=1e-3, abs=1e-9)
    limits = adapter.plan.likely[np.isin(range(size), here.tokens).astype(int)]
    candidates = np.sort(spread.record.candidates[:count])
    assert np.array_equal(candidates, np.flatnonzero(spread.record.probabilities[:size] > limits))

    closeness = booster._owners[3].record.closeness
    terms = [np.log2(mixture + 1e-9) / 4 + 4, np.log2(adapter.lexicon.frequency + 1e-7) / 4 + 4]
    slopes = run_network(adapter.tilt, summary)[-1]
    log_boosts = np.minimum(slopes @ [*terms, 4 * closeness], 4)
    gather_evidence(booster.address, position)
    for word in candidates:
        describe_words(booster.address, position, np.array([word], np.int32))
        inputs = booster.record.layers[: adapter.boost.widths[0], 0]
        output = run_network(adapter.boost, inputs, summary @ adapter.boost.side)[-1][0]
        log_boosts[word] = min(output, 8)
    clear_history(spread.address)
    expected = mixture * np.exp(np.maximum(log_boosts, -15))
    expected /= expected.sum()
    assert here.distribution[candidates] == approx(expected[candidates], rel=3e-3)
    # The tilt's logarithms are rough.
    assert here.distribution == approx(expected, rel=0.025 * np.abs(slopes[:2]).sum() + 3e-3)
