import string
from math import log10

import numpy as np
import pytest
from pytest import approx
from reference import KneserNey, next_words, ngram_counts, random_lines, static

import burstlm
from burstlm.base import arrays, threads
from burstlm.ngram import branches, counting
from burstlm.text.corpus import read_corpus


@pytest.fixture(scope="module")
def model_k():
    return static("a b / a c", 2, discounts=0.75)


def probabilities(model, sentence):
    return [10**term.log10 for term in model.score_tokens(sentence)]


def test_unigrams_worked_on_paper(model_k):
    expected = {"a": 0.17, "b": 0.17, "c": 0.17, "</s>": 0.37, "<unk>": 0.12}
    assert next_words(model_k, "zzz") == approx(expected)


def test_sentence_worked_on_paper(model_k):
    assert probabilities(model_k, "a b") == approx([551 / 800, 101 / 400, 211 / 400])
    assert model_k.score("a b") == approx(log10(551 / 800 * 101 / 400 * 211 / 400))
    result = model_k.evaluate(["a b"])
    assert (result.perplexity, result.tokens, result.unknown) == (approx(2.217268), 3, 0)


def test_unknown_word_worked_on_paper(model_k):
    assert probabilities(model_k, "a zzz") == approx([551 / 800, 9 / 100, 37 / 100])
    result = model_k.evaluate(["a zzz"])
    assert (result.perplexity, result.unknown) == (approx(3.519638), 1)
    assert result.perplexity_known == approx((551 / 800 * 37 / 100) ** -0.5)


def test_lowest_order_counts_contexts_not_occurrences():
    model = static(["new york"] * 5 + ["red hat", "old hat"], 2, discounts=0.75)
    unigrams = next_words(model, "zzz")
    assert (unigrams["hat"], unigrams["york"]) == approx((53 / 224, 25 / 224))


def test_discounts_worked_on_paper():
    model = static("a x / b x / a y / b y / a z / a z", 2)
    assert model.info()["discounts"][0] == approx([3 / 7, 19 / 14, 3])


def test_negative_discount_falls_back_and_says_so(caplog):
    model = static(["a", *"bb", *"ccc", *"ddd", *"eee"], 2)
    assert model.info()["discounts"][1] == [0.5, 1, 1.5]
    assert "2: using 0.5, 1 and 1.5" in caplog.text
    assert model.check(1e-6).ok


@pytest.mark.parametrize("lines", ["a b / a b", "a a b b a / b a b", "a", "a " * 500])
@pytest.mark.parametrize("order", [1, 2, 5])
def test_tiny_and_repetitive_corpora_sum_to_one(lines, order):
    model = static(lines, order)
    assert model.check(1e-5).ok
    for context in ["", "a", "a b", "b b b", "zzz"]:
        assert model.distribution(context).sum() == approx(1, abs=1e-5)
        assert model.distribution(context).min() > 0


def test_characters_train_without_flags():
    model = burstlm.train(["the cat sat on the mat"] * 3, 7, tokens="chars", static=True)
    assert model.check(1e-5).ok
    assert model.predict("the ca", 1)[0].word == "t"


def test_literal_unknown_is_a_word():
    counts = counted(["a <unk> b", "c <unk> b"], 2)
    assert counts["<unk>", "b"] == 2
    assert ("a", "b") not in counts


def test_listed_word_that_never_occurs_has_a_probability():
    assert next_words(static("a b", 2, vocabulary=["a", "b", "c"]), "a")["c"] > 0


def test_last_line_needs_no_line_end(tmp_path):
    checksums = set()
    for content in b"a b\na c", b"a b\na c\n":
        (tmp_path / "text").write_bytes(content)
        checksums.add(
            burstlm.train(tmp_path / "text", 2, tokens="whitespace", static=True).checksum
        )
    assert len(checksums) == 1


@pytest.mark.parametrize("order", [1, 20, 64])
def test_extreme_orders(order, tmp_path):
    line = " ".join(string.ascii_lowercase)
    model = static([line], order)
    model.save(tmp_path / "m.blm")
    assert burstlm.load(tmp_path / "m.blm").score(line) == model.score(line)
    assert probabilities(model, line) == approx(KneserNey([line], order).sentence(line), rel=1e-5)


def counted(lines, order):
    corpus = read_corpus(["\n".join(lines)], burstlm.Tokenizer("whitespace"))
    counts = counting.count_ngrams(corpus.tokens, len(corpus.vocabulary), order)
    return {
        tuple(corpus.vocabulary[word] for word in row): count
        for level, occurrences in enumerate(counts.occurrences)
        for row, count in zip(
            counts.trie.rows(level, 0, len(occurrences)), occurrences, strict=True
        )
        if count
    }


@pytest.mark.parametrize("seed", range(4))
def test_counts_match_the_reference(seed):
    lines = random_lines(seed, words=5 + 40 * seed)
    assert counted(lines, 4) == ngram_counts(lines, 4)


@pytest.mark.parametrize("order", [1, 2, 3, 6])
def test_probabilities_match_the_reference(order):
    lines = random_lines(order, lines=600, words=200)
    model, reference = static(lines, order), KneserNey(lines, order)
    for line in lines[:20] + random_lines(99, lines=30, words=220):
        assert probabilities(model, line) == approx(reference.sentence(line), rel=1e-5)


@pytest.mark.parametrize("thread_count", ["1", "3"])
def test_schedule_and_integer_width_change_nothing(monkeypatch, thread_count):
    lines = random_lines(0, lines=400)
    expected = static(lines, 4).checksum
    monkeypatch.setenv("BURSTLM_THREADS", thread_count)
    monkeypatch.setattr(threads, "RANGE_SIZE", 37)
    monkeypatch.setattr(branches, "_LOAD_PER_BRANCH", 50)
    monkeypatch.setattr(arrays, "NARROW_LIMIT", 100)
    assert static(lines, 4).checksum == expected


def test_positions_sorted_in_parts_count_the_same(monkeypatch):
    tokens = np.random.default_rng(0).integers(1, 9, 400_000).astype(np.int32)
    tokens[-1] = 1
    results = []
    for thread_count in "13":
        monkeypatch.setenv("BURSTLM_THREADS", thread_count)
        results.append(counting.count_ngrams(tokens, 9, 3).occurrences)
    assert results[0][0].tolist() == np.bincount(tokens).tolist()
    assert all(map(np.array_equal, *results))


@pytest.mark.parametrize(
    "settings, message",
    [
        ({"order": 0}, "Give 1 to 64"),
        ({"order": 65}, "Give 1 to 64"),
        ({"discounts": 1.5}, "at most 1"),
        ({"discounts": [0.5, 1]}, "or three"),
        ({"discounts": float("nan")}, "above 0"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(burstlm.BurstlmError, match=message):
        static("a b", **{"order": 2, **settings})


def test_empty_corpus_is_refused():
    with pytest.raises(burstlm.BurstlmError, match="no words"):
        burstlm.train([" \n"], tokens="whitespace")
