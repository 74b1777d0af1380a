from collections import Counter
from math import log10

import numpy as np
import pytest
from pytest import approx
from reference import next_words, random_lines, static

import burstlm
from burstlm.ngram.building import TrieBuilder
from burstlm.ngram.lookup import find_child
from burstlm.ngram.scoring import score_rows

LINES = random_lines(1, lines=1500, words=400)
UNSEEN = random_lines(2, lines=40, words=450)


@pytest.fixture(scope="module", params=[1, 2, 4])
def model(request):
    return static(LINES, request.param)


def test_every_way_of_scoring_agrees(model):
    texts = [*UNSEEN, "", " ", "w0\n", "w1 w0\nw2", "<s> w0 </s>", "w0 <s> w1", "w0 w1 " * 700]
    one_by_one = [model.score(text) for text in texts]
    assert model.score_many(iter(texts * 100)).tolist() == one_by_one * 100
    assert [sum(t.log10 for t in model.score_tokens(text)) for text in texts] == approx(one_by_one)
    assert model.evaluate(["\n".join(UNSEEN)]).log10 == approx(sum(one_by_one[: len(UNSEEN)]))


def test_lines_and_markers(model):
    assert model.score("w1 w0\nw2") == approx(model.score("w1 w0") + model.score("w2"))
    assert model.score("<s> w0 </s>") == model.score("w0\n") == model.score("w0")
    assert model.score("") == approx(log10(next_words(model, "")["</s>"]))
    assert model.score_many([]).shape == (0,)


def test_one_string_is_not_many(model):
    with pytest.raises(burstlm.BurstlmError, match="use score"):
        model.score_many("w0 w1")


@pytest.mark.parametrize("text", [None, float("nan"), ["a", "b"], b"a"])
def test_what_is_not_text_is_named(model, text):
    for score in (model.score, lambda text: model.score_many([text, "a"])):
        with pytest.raises(burstlm.BurstlmError, match=f"type {type(text).__name__}"):
            score(text)


def test_no_temperature_draws_an_impossible_token(model):
    assert "<s>" not in " ".join(model.sample(count=20, seed=0, temperature=float("inf")))


def test_scores_are_the_distribution_at_each_step(model):
    """So a score never looks ahead, also across the batches of a long sentence."""
    words = " ".join(LINES[:60]).split()
    assert len(words) > 300
    for position, term in enumerate(model.score_tokens(" ".join(words))):
        following = model.distribution("w3 w4\n" + " ".join(words[:position]))
        assert following.sum() == approx(1, abs=1e-5)
        assert following[model.vocabulary.index(term.token)] == approx(10**term.log10, rel=1e-5)


def test_detail_gives_spelling_length_and_unknown():
    terms = static("a b c / a b d", 3).score_tokens("a b zzz d")
    assert [(term.token, term.length, term.unknown) for term in terms] == [
        ("a", 2, False),
        ("b", 3, False),
        ("zzz", 1, True),
        ("d", 1, False),
        ("</s>", 2, False),
    ]


def test_rows_score_as_sentences_do(model):
    ids = [0, *map(model.parts.vocabulary.find, ["w0", "w9", "w0", "w1"])]
    scores = [score_rows(model.parts.trie, np.array([ids[:n]], np.int32))[0] for n in range(2, 6)]
    assert scores == approx([term.log10 for term in model.score_tokens("w0 w9 w0 w1")][:-1])


@pytest.mark.parametrize("prefix", ["", "w1", "w39", "w399", "x", "<"])
@pytest.mark.parametrize("k", [1, 7, 10_000])
def test_predict_is_the_top_of_the_distribution(model, prefix, k):
    for context in ["", "w0 ", "w0 w1 w0 ", "zzz ", "w1\n", *(line + " " for line in UNSEEN[:8])]:
        words = list(next_words(model, context).items())[2:]
        matching = {word: p for word, p in words if word.startswith(prefix)}
        found = model.predict(context + prefix, k)
        assert [p for _, p in found] == approx(sorted(matching.values(), reverse=True)[:k])
        assert [p for _, p in found] == approx([matching[word] for word, _ in found])
        assert len({word for word, _ in found}) == len(found)


def test_ties_go_to_the_earlier_word():
    assert [word for word, _ in static("x c / x a / x d / x b", 2).predict("x ", 3)] == [*"abc"]


def test_samples_follow_the_distribution():
    model = static("a b / a c / a b", 2, discounts=0.5)
    drawn = Counter(model.sample("a", count=3000, seed=0, max_tokens=1))
    for word, probability in next_words(model, "a").items():
        assert drawn["" if word == "</s>" else word] / 3000 == approx(probability, abs=0.03)
    assert model.sample(count=5, seed=1) == model.sample(count=5, seed=1)
    assert model.sample(count=5, temperature=0.01) == ["a b"] * 5


def test_check_finds_the_context_that_is_off():
    model = static(LINES, 3)
    assert model.check(1e-5).ok
    trie, vocabulary = model.parts.trie, model.parts.vocabulary
    node = find_child(trie.address, 0, vocabulary.find("w1"), vocabulary.find("w0"))
    trie.levels[1].backoffs[node] += 0.2
    result = model.check()
    assert (result.ok, result.failures, result.worst_context) == (False, 1, ("w1", "w0"))
    assert result.worst_sum == approx(model.distribution("w1 w0").sum())


def test_look_up_is_exact_where_hash_tags_run_out():
    size = 400_000
    present = np.random.default_rng(0).random(size) < 0.5
    words = np.flatnonzero(present).astype(np.int32)
    builder = TrieBuilder([size, len(words)])
    builder.place(0, 0, np.arange(size), np.minimum(np.arange(size + 1), 1) * len(words))
    builder.place(1, 0, words, None)
    trie = builder.finish()
    found = [find_child(trie.address, 0, 0, word) for word in range(size)]
    assert found == np.where(present, np.cumsum(present) - 1, -1).tolist()
