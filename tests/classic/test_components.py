"""Each component against fractions worked on paper, or a slow reading of its formula."""

from collections import Counter

import numpy as np
import pytest
from pytest import approx
from topical import documents

import burstlm
from burstlm.classic import cases
from burstlm.classic.caches import Cache, exponential_decay, flat_decay, linear_decay
from burstlm.classic.catalogue import build
from burstlm.classic.classes import Classes
from burstlm.classic.evidence import Evidence, of_next, of_text
from burstlm.classic.material import Material
from burstlm.classic.skips import Skips
from burstlm.classic.tagged import split_tags
from burstlm.classic.weights import best_weights, weighed
from burstlm.text.corpus import read_corpus
from burstlm.text.markers import END, UNKNOWN

A, B, C = 3, 4, 5


def read(texts):
    return read_corpus(texts, burstlm.Tokenizer("whitespace"))


def after(component, tokens, words):
    return component.evidence(of_next(np.array(tokens, np.int32), np.array(words, np.int32)))


def whole(corpus, start=0):
    return of_text(corpus.tokens, corpus.document_starts, start, len(corpus.tokens))


@pytest.fixture(scope="module")
def material():
    return Material(read(documents(120)), None, 3, 0)


@pytest.mark.parametrize(
    ("decay", "expected"),
    [
        (flat_decay(9), [2 / 4, 1 / 4, 1 / 4]),
        (flat_decay(3), [1 / 3, 1 / 3, 1 / 3]),
        (linear_decay(4), [(1 + 3) / 10, 2 / 10, 4 / 10]),
        (exponential_decay(0.5), [(1 + 4) / 15, 2 / 15, 8 / 15]),
    ],
)
def test_decays_match_paper(decay, expected):
    [found] = after(Cache(decay), [A, B, A, C], [A, B, C])
    assert found.probabilities == approx(expected)


@pytest.mark.parametrize("across", [False, True])
@pytest.mark.parametrize("decay", [flat_decay(25), linear_decay(25), exponential_decay(0.8)])
def test_ngram_caches_match_a_slow_count(decay, across):
    random = np.random.default_rng(0)
    tokens = random.choice([END, UNKNOWN, A, B, A, C], 300).astype(np.int32)
    starts = np.array([0, 110, 120, 300])
    tokens[starts[1:] - 1] = END

    def context(position, length):
        before = [END, *tokens[:position]][::-1]
        return before[: min(length, before.index(END) + 1)]

    found = Cache(decay, 3, across).evidence(of_text(tokens, starts, 90, 300))
    for length, each in enumerate(found):
        for position in range(90, 300):
            counts, floor = Counter(), 0 if across else starts[starts <= position].max()
            for age, earlier in enumerate(range(position - 1, floor - 1, -1)[: len(decay)]):
                if context(earlier, length) == context(position, length):
                    counts[tokens[earlier]] += decay[age]
            del counts[UNKNOWN]
            assert each.masses[position - 90, 0] == bool(counts)
            expected = counts[tokens[position]] / (counts.total() or 1)
            assert each.probabilities[position - 90] == approx(expected)


def test_cases_match_a_sum_over_the_vocabulary(material):
    ngram = burstlm.train(documents(120), 3, tokens="whitespace", static=True)
    text = read(documents(3, seed=1)).reindexed(material.corpus.vocabulary)
    queries, kinds, bags = whole(text, 20), material.kinds.astype(int), material.nearby.bags
    boosted, cached = build("neighbourhood", {"window": 30, "neighbours": 5}, material).evidence(
        queries
    )
    searches, nearest, _ = material.nearby.search(queries, 5)
    assert set(boosted.cells % cases.CASES) == set(range(cases.CASES))
    for query, (position, start, word) in enumerate(zip(*queries[1:], strict=True)):
        history = np.bincount(text.tokens[start:position][-30:], minlength=material.size)
        history[UNKNOWN] = 0
        chunks = nearest[searches[query]]
        near = np.bincount(bags.words[np.isin(bags.owners, chunks)], minlength=material.size)
        case = np.where(history, 3 + np.minimum(history, 3), np.digitize(near, [1, 2, 4]))
        cells = kinds * cases.CASES + case
        so_far = " ".join(text.vocabulary[token] for token in text.tokens[start:position])
        plain = np.append(0, ngram.distribution(so_far.replace("</s>", "\n")))
        frequency = history / max(history.sum(), 1)
        assert boosted.cells[query] == cells[word]
        assert boosted.probabilities[query] == approx(plain[word])
        masses = np.bincount(cells, plain, cases.KINDS * cases.CASES)
        assert np.allclose(boosted.masses[query], masses, atol=1e-6)
        assert cached.probabilities[query] == approx(frequency[word])
        assert np.allclose(cached.masses[query], np.bincount(kinds, frequency, cases.KINDS))


def test_topics_follow_the_document(material):
    topics = build("topics", {"topics": 4, "order": 1}, material)
    vocabulary = material.corpus.vocabulary
    for topic, text in enumerate(documents(4, seed=1)):
        tokens = read([text]).reindexed(vocabulary).tokens
        [found] = after(topics, tokens, range(len(vocabulary)))
        masses = [found.probabilities[vocabulary.with_prefix(f"t{n}n")].sum() for n in range(4)]
        assert masses[topic] > 0.8 * sum(masses)


def test_each_skip_ignores_one_token_and_heeds_the_others():
    text = read(["a m x b\na m y b\nc n x d\nc n y d"] * 3)
    a, b, c, d, m, n, x, y = map(text.vocabulary.find, "abcdmnxy")
    skips = Skips(text, 3)

    def leads(*context):
        """For the patterns `m _`, `a m _` and `a _ x`: how much likelier b is than d."""
        found = np.array([each.probabilities for each in after(skips, context, [b, d])])
        return found[:, 0] / found[:, 1]

    assert (leads(a, m, x) > 2).all() and (leads(c, n, y) < 0.5).all()
    assert leads(a, m, UNKNOWN) == approx([*leads(a, m, x)[:2], 1])
    assert leads(a, UNKNOWN, x) == approx([1, 1, leads(a, m, x)[2]])


def test_parts_of_speech_match_their_formula():
    text, tags = split_tags(
        read(["we/p can/m fish/v\nthe/d can/n\nthe/d fish/n\nthe/d fish/n"]), ""
    )
    by_tag = burstlm.train(["p m v\nd n\nd n\nd n"], 2, tokens="whitespace", static=True)
    can, fish, the, we = map(text.vocabulary.find, ["can", "fish", "the", "we"])
    model = Classes(text.tokens, tags, len(text.vocabulary), 2, flat_decay(50))
    # The first "can" is read as a modal, and the others as nouns.
    history = [we, can, END, the, can, END, the, can, END, the, fish, END, the]
    plain, cached = after(model, history, [can, fish, we])
    p = dict(zip(by_tag.vocabulary, by_tag.distribution("d"), strict=True))
    assert plain.probabilities == approx([p["m"] + p["n"] / 3, p["v"] + p["n"] * 2 / 3, p["p"]])
    assert cached.probabilities == approx([p["m"] + p["n"] * 2 / 3, p["v"] + p["n"] / 3, p["p"]])


def test_classes_share_what_one_member_was_seen_to_do():
    lines = [f"{first} {second}" for first in "abc" for second in "xyz"][:-1] * 5
    material = Material(read(["\n".join(lines)]), None, 2, 0)
    c, a, z = map(material.corpus.vocabulary.find, "caz")
    [found] = after(build("classes", {"classes": 2, "order": 2}, material), [c], [z, a])
    assert found.probabilities[0] == approx(2 / 8, abs=0.01) and found.probabilities[1] < 0.01


def test_fitting_recovers_the_weights_that_made_the_text():
    random = np.random.default_rng(0)
    first, second, cells = *random.dirichlet(np.ones(12), 2), np.arange(12) % 2
    truth = first * np.array([1, 3])[cells] + 0.5 * second
    truth /= truth.sum()

    def evidence(words):
        masses = np.tile(np.bincount(cells, first).astype(np.float32), (len(words), 1))
        return [Evidence(first[words], cells[words], masses, 1), Evidence.whole(second[words])]

    weights = best_weights(evidence(np.repeat(np.arange(12), (truth * 50_000).astype(int))))
    assert np.concatenate(weights) / weights[0][0] == approx([1, 3, 0.5], rel=0.02)
    assert weighed(evidence(np.arange(12)), weights) == approx(truth, rel=0.01)
