from collections import Counter
from itertools import pairwise
from math import expm1, log

import numpy as np
import pytest
from pytest import approx
from reference import lacking_suffixes, listed, markov_lines, next_words, static

import burstlm
from burstlm.base import threads
from burstlm.ngram.pruning import costs, marginals
from burstlm.ngram.smoothing.settings import FORMS
from burstlm.ngram.suffixes import suffix_links

TEST = ["\n".join(markov_lines(1))]


@pytest.fixture(scope="module")
def model():
    return static(markov_lines(0, 1500), 4)


def test_threshold_matches_relative_entropy_summed_over_the_vocabulary():
    model = static(markov_lines(0, 60, 12), 3, smoothing="witten-bell")
    ngrams = listed(model)

    def after(context):
        begins = context[:1] == ("<s>",)
        return next_words(model, " ".join(context[1:] if begins else ("zzz", *context)))

    def rise(ngram):
        context = ngram[:-1]
        before, shorter = after(context), after(context[1:])
        others = {each[-1] for each in ngrams if each[:-1] == context and each != ngram}
        weight = (1 - sum(map(before.get, others))) / (1 - sum(map(shorter.get, others)))
        without = {w: p if w in others else weight * shorter[w] for w, p in before.items()}
        history = after(())["</s>" if context[0] == "<s>" else context[0]]
        history *= after(context[:1])[context[1]] if context[1:] else 1
        return expm1(history * sum(p * log(p / without[w]) for w, p in before.items()))

    rises = {ngram: rise(ngram) for ngram in ngrams if len(ngram) > 1}
    for threshold in 5e-4, 2e-3, 1e-2:
        worth = {ngram for ngram, value in rises.items() if value >= threshold}
        smaller = listed(burstlm.prune(model, threshold=threshold))
        needed = {ngram[:2] for ngram in worth} | {ngram[-2:] for ngram in worth}
        assert {each for each in smaller if len(each) > 1} == worth | needed
        assert 0 < len(worth) < len(rises)
        assert smaller == approx({ngram: ngrams[ngram] for ngram in smaller})


def test_marginals_match_the_models_own_text():
    model = static(markov_lines(0, 100, 6), 3)
    trie, lines = model.parts.trie, model.sample(count=2500, seed=0)
    counts = Counter(pair for line in lines for pair in pairwise(["<s>", *line.split(), "</s>"]))
    expected = [counts[g] / counts.total() for g in listed(model) if len(g) == 2]
    assert marginals.marginals(trie, suffix_links(trie)).ngrams[1] == approx(expected, abs=0.01)


@pytest.mark.parametrize("refit", [False, True])
def test_sizes_are_exact_and_smaller_is_worse(model, refit):
    sizes = [100, 400, 1500]
    models = [burstlm.prune(model, ngrams=size, refit=refit) for size in sizes]
    assert [sum(each.info()["ngrams"]) for each in models] == sizes
    perplexities = [each.evaluate(TEST).perplexity for each in models]
    assert perplexities == sorted(perplexities, reverse=True)


def test_refitting_lowers_perplexity(model):
    plain, refitted = (burstlm.prune(model, ngrams=300, refit=each) for each in (False, True))
    assert refitted.evaluate(TEST).perplexity < 0.98 * plain.evaluate(TEST).perplexity


def test_refitting_keeps_a_barely_pruned_model(model):
    barely = burstlm.prune(model, ngrams=sum(model.info()["ngrams"]) - 1)
    assert barely.evaluate(TEST).perplexity == approx(model.evaluate(TEST).perplexity, rel=0.02)


@pytest.mark.parametrize("method", FORMS)
@pytest.mark.parametrize("refit", [False, True])
def test_sums_are_one_after_pruning_twice(method, refit):
    model = static(markov_lines(2), 5, smoothing=method)
    once = lacking_suffixes(burstlm.prune(model, ngrams=900, refit=False))
    twice = burstlm.prune(once, ngrams=250, refit=refit)
    assert once.check(1e-5).ok and twice.check(1e-5).ok
    assert sum(twice.info()["ngrams"]) == 250
    assert twice.distribution("w1 w2").sum() == approx(1, abs=1e-5)
    assert method == "mle" or np.isfinite(twice.evaluate(TEST).perplexity)


@pytest.mark.parametrize("how", [["--threshold", "1e9"], ["--threshold", "inf"], ["--ngrams", 1]])
def test_pruned_as_far_as_it_goes(cli, tmp_path, how):
    static("a b a c a b", 3).save(tmp_path / "m.blm")
    assert cli("prune", tmp_path / "m.blm", "-o", tmp_path / "m.arpa", *how).status == 0
    lines = (tmp_path / "m.arpa").read_text().splitlines()
    promised = sum(int(line.partition("=")[2]) for line in lines if line.startswith("ngram "))
    words = [line.split("\t")[1] for line in lines if "\t" in line]
    assert len(words) == promised and set(words) == {"<s>", "</s>", "<unk>", "a", "b", "c"}
    assert cli("check", tmp_path / "m.arpa", "--tolerance", 1e-5).status == 0


def test_nothing_to_prune_changes_nothing(model):
    for how in {"threshold": 0}, {"ngrams": 10**9}:
        assert burstlm.prune(model, **how).checksum == model.checksum


def test_long_phrases_survive_at_the_size_of_a_trigram():
    phrases = ["p a b c d e f g h i j x", "q a b c d e f g h i j y"]
    lines = markov_lines(0, 400) + phrases * 40
    trigram = static(lines, 3)
    varied = burstlm.prune(static(lines, 12), ngrams=sum(trigram.info()["ngrams"]))
    assert next_words(trigram, phrases[0][:-2])["x"] < 0.51
    assert next_words(varied, phrases[0][:-2])["x"] > 0.9


@pytest.mark.parametrize("refit", [False, True])
def test_ranges_change_nothing(monkeypatch, model, refit):
    expected = burstlm.prune(model, ngrams=800, refit=refit).checksum
    monkeypatch.setattr(threads, "RANGE_SIZE", 101)
    monkeypatch.setattr(costs, "_RANGE_SIZE", 67)
    assert burstlm.prune(model, ngrams=800, refit=refit).checksum == expected


@pytest.mark.parametrize(
    "how",
    [{}, {"threshold": 1, "ngrams": 9}, {"threshold": -1}, {"threshold": np.nan}, {"ngrams": -1}],
)
def test_bad_settings_are_refused(model, how):
    with pytest.raises(burstlm.BurstlmError, match="Give"):
        burstlm.prune(model, **how)
