from math import log10

import numpy as np
import pytest
from pytest import approx
from reference import lacking_suffixes, listed, markov_lines, next_words, static

import burstlm
from burstlm.base import threads
from burstlm.ngram import branches, mixing
from burstlm.ngram.scoring import score_rows
from burstlm.text.markers import UNKNOWN


@pytest.fixture(scope="module")
def models():
    """Of different orders, vocabularies and smoothers. One lacks suffixes; one has seen <unk>."""
    return [
        static([line.replace("w7", "<unk>") for line in markov_lines(0, 80, 12)], 3),
        lacking_suffixes(burstlm.prune(static(markov_lines(1, 80, 20), 4), ngrams=400)),
        static("w1 other / words w2", 1, smoothing="witten-bell"),
    ]


def test_unsmoothed_bigrams_worked_on_paper(tmp_path):
    halves = [static(line, 2, smoothing="mle") for line in ("a b", "a c")]
    mixture = burstlm.mix(halves, [0.5, 0.5])
    mixture.save(tmp_path / "m.arpa")
    for model in mixture, burstlm.load(tmp_path / "m.arpa"):
        assert next_words(model, "a") == approx({"a": 0, "b": 0.5, "c": 0.5, "</s>": 0, "<unk>": 0})
        assert model.check(1e-6).ok
    assert mixture.score("a a") == -np.inf
    # The second model does not know b, so after b it falls to its unigrams.
    assert mixture.score("a b") == approx(log10(1 / 2 * (1 / 2 + 1 / 6)))


def test_listed_ngrams_get_the_weighted_sum(models):
    weights = [0.5, 0.3, 0.2]
    mixture = burstlm.mix(models, weights)
    ngrams = listed(mixture)
    assert set(ngrams) == set().union(*map(listed, models))
    for ngram, probability in ngrams.items():
        parts = [probability_of(model, ngram) for model in models]
        assert probability == approx(np.dot(weights, parts), rel=1e-5)
    assert mixture.check(1e-5).ok


def probability_of(model, ngram):
    ids = [model.parts.vocabulary.find(word) for word in ngram]
    row = np.array([[UNKNOWN if each is None else each for each in ids]], np.int32)
    return 0 if ids[-1] is None else 10 ** float(score_rows(model.parts.trie, row)[0])


def test_all_the_weight_on_one_model_gives_that_model(models):
    mixture, lines = burstlm.mix(models, [1, 0, 0]), markov_lines(5, 20)
    assert mixture.vocabulary == models[0].vocabulary
    assert mixture.score_many(lines) == approx(models[0].score_many(lines), abs=1e-4)


def test_tuned_weights_worked_on_paper():
    # The end of a sentence is equally likely under both, so the weights follow a and b.
    halves = [static(word, 1, smoothing="mle") for word in "ab"]
    mixture = burstlm.mix(halves, dev=["a a a b never-seen"])
    assert mixture.info()["weights"] == approx([0.75, 0.25], abs=1e-4)


def test_tuned_mix_beats_its_parts_and_other_weights():
    lines = markov_lines(0, 300)
    parts = [static(lines[:250], 3), static(lines[250:], 2)]
    dev = ["\n".join(markov_lines(1))]
    others = [*parts, burstlm.mix(parts, [0.2, 0.8])]
    tuned = burstlm.mix(parts, dev=dev).evaluate(dev).perplexity
    assert tuned < min(each.evaluate(dev).perplexity for each in others)


def test_ranges_change_nothing(monkeypatch, models):
    expected = burstlm.mix(models, [0.5, 0.3, 0.2]).checksum
    monkeypatch.setattr(threads, "RANGE_SIZE", 23)
    monkeypatch.setattr(mixing, "_RANGE_SIZE", 17)
    monkeypatch.setattr(branches, "_LOAD_PER_BRANCH", 5)
    assert burstlm.mix(models, [0.5, 0.3, 0.2]).checksum == expected


@pytest.mark.parametrize(
    "how, message",
    [
        ({}, "either"),
        ({"weights": [1, 0, 0], "dev": ["a"]}, "either"),
        ({"weights": [0.5, 0.5]}, "2 weights for 3 models"),
        ({"weights": [1, 1, -1]}, "from 0 up"),
        ({"weights": [1, 1, 1]}, "sum to 1"),
        ({"weights": [1, 0, np.nan]}, "sum to 1"),
        ({"dev": [" "]}, "no words"),
    ],
)
def test_bad_settings_are_refused(models, how, message):
    with pytest.raises(burstlm.BurstlmError, match=message):
        burstlm.mix(models, **how)


def test_different_tokenizers_do_not_mix(models):
    with pytest.raises(burstlm.BurstlmError, match="cut text differently"):
        burstlm.mix([models[0], burstlm.train(["Some prose."], 2, static=True)], [0.5, 0.5])
