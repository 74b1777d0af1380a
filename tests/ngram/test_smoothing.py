from collections import Counter, defaultdict

import pytest
from pytest import approx
from reference import next_words, ngram_counts, random_lines, static

import burstlm
from burstlm import Smoothing
from burstlm.base import threads
from burstlm.ngram.smoothing import backoff, interpolation
from burstlm.ngram.smoothing.settings import FORMS

EVERY_FORM = [(method, form) for method, forms in FORMS.items() for form in forms]
PAPER = "a b / a b / a c"  # Nine tokens: a 3, b 2, c 1, </s> 3. With <unk>, five words.


def after(context, smoothing, lines=PAPER, order=2):
    words = next_words(static(lines, order, smoothing=smoothing), context)
    return [words[word] for word in ("a", "b", "c", "</s>", "<unk>")]


@pytest.mark.parametrize(
    "smoothing, context, numerators, denominator",
    [
        (Smoothing("mle"), "a", [0, 2, 1, 0, 0], 3),
        (Smoothing("mle"), "zzz", [3, 2, 1, 3, 0], 9),
        (Smoothing("add-k"), "zzz", [4, 3, 2, 4, 1], 14),
        (Smoothing("add-k"), "a", [4, 9, 6, 4, 1], 24),
        (Smoothing("add-k", "flat"), "a", [1, 3, 2, 1, 1], 8),
        (Smoothing("add-k", "flat", k=0.5), "a", [1, 5, 3, 1, 1], 11),
        (Smoothing("add-k", "flat"), "zzz", [1, 1, 1, 1, 1], 5),
        (Smoothing("add-k", "interpolated"), "a", [20, 43, 24, 20, 5], 112),
        (Smoothing("witten-bell"), "zzz", [19, 14, 9, 19, 4], 65),
        (Smoothing("witten-bell"), "a", [38, 158, 83, 38, 8], 325),
        (Smoothing("witten-bell", "backoff"), "zzz", [3, 2, 1, 3, 4], 13),
        (Smoothing("witten-bell", "backoff"), "a", [3, 10, 5, 3, 4], 25),
        (Smoothing("witten-bell", "flat"), "a", [2, 6, 3, 2, 2], 15),
        (Smoothing("absolute", discounts=0.5), "zzz", [29, 19, 9, 29, 4], 90),
        (Smoothing("absolute", discounts=0.5), "a", [29, 154, 54, 29, 4], 270),
        (Smoothing("absolute", "backoff", discounts=0.5), "a", [5, 21, 7, 5, 4], 42),
        (Smoothing("kneser-ney", "backoff", discounts=0.5), "a", [1, 12, 4, 3, 4], 24),
        (Smoothing("jelinek-mercer", weights=[0.1, 0.3, 0.6]), "a", [36, 146, 76, 36, 6], 300),
        (Smoothing("jelinek-mercer", weights=[0.25, 0.75]), "a", [3, 20, 10, 3, 0], 36),
        (Smoothing("witten-bell", cutoffs=[0, 1]), "a", [57, 172, 27, 57, 12], 325),
    ],
)
def test_worked_on_paper(smoothing, context, numerators, denominator):
    assert after(context, smoothing) == approx([each / denominator for each in numerators])


def test_katz_worked_on_paper():
    # n1 = 10 with </s>, n2 = 3, n3 = 1. So 3 n3 / n1 = 3/10, d1 = 3/7 and d2 = 2/7.
    line = "a a a b b c c d d e f g h i j k l m"
    words = next_words(static(line, 1, smoothing=Smoothing("katz", k=2)), "")
    expected = [3 / 19, 4 / 7 / 19, 3 / 7 / 19, 10 / 19]
    assert [words[word] for word in ("a", "b", "e", "<unk>")] == approx(expected)


def test_katz_leaves_room_after_a_context_of_large_counts():
    model = static(random_lines(0, 900, 900) + ["san francisco"] * 9, 2, smoothing="katz")
    assert model.info()["discounts"][1][-1] == 0
    assert next_words(model, "san")["francisco"] == approx(9 / 10)


@pytest.mark.parametrize("order", [1, 2, 3])
def test_good_turing_on_singletons_keeps_everything_possible(order):
    model = static("x y z", order, smoothing="good-turing")
    assert min(model.distribution(context).min() for context in ["", "x", "x y", "q"]) > 0


@pytest.mark.parametrize("method", [method for method, form in EVERY_FORM if form == "flat"])
def test_flat_forms_treat_unseen_words_alike(method):
    lines = random_lines(1, 500, 3000)
    seen = {ngram[1] for ngram in ngram_counts(lines, 2) if ngram[:-1] == ("w5",)}
    words = next_words(static(lines, 2, smoothing=Smoothing(method, "flat")), "w5")
    unseen = [probability for word, probability in words.items() if word not in seen]
    assert min(unseen) == approx(max(unseen), rel=1e-5)


@pytest.mark.parametrize("method, form", EVERY_FORM)
@pytest.mark.parametrize("cutoffs", [(), (0, 1)])
def test_every_context_sums_to_one(method, form, cutoffs):
    corpora = ["a", "a b / a b", "a <unk> / <unk> a a / <unk> <unk> / a", "a " * 500]
    for lines in [*corpora, random_lines(1, 500, 300)]:
        for order in 2, 4:
            model = static(lines, order, smoothing=Smoothing(method, form, cutoffs=cutoffs))
            assert model.check(1e-5).ok
            for context in ["", "a", "w0 w1", "zzz"]:
                assert model.distribution(context).sum() == approx(1, abs=1e-5)
                assert method == "mle" or model.distribution(context).min() > 0


@pytest.mark.parametrize("method, form", EVERY_FORM)
def test_ranges_change_nothing(monkeypatch, method, form):
    lines, smoothing = random_lines(2, 300, 200), Smoothing(method, form, cutoffs=[0, 0, 1])
    expected = static(lines, 4, smoothing=smoothing).checksum
    for module, name in (
        (threads, "RANGE_SIZE"),
        (backoff, "_RANGE_SIZE"),
        (interpolation, "_RANGE_SIZE"),
    ):
        monkeypatch.setattr(module, name, 97)
    assert static(lines, 4, smoothing=smoothing).checksum == expected


def test_katz_matches_the_paper_at_every_order():
    lines = random_lines(3, 1500, 20000)
    model = static(lines, 3, smoothing=Smoothing("katz", k=3))
    counts, following = ngram_counts(lines, 3), defaultdict(dict)
    n = Counter((len(ngram), count) for ngram, count in counts.items())
    for ngram, r in counts.items():
        order = len(ngram)
        common = 4 * n[order, 4] / n[order, 1]
        ratio = ((r + 1) * n[order, r + 1] / (r * n[order, r]) - common) / (1 - common)
        following[ngram[:-1]][ngram[-1]] = r, (ratio if r <= 3 else 1)

    def katz(context):
        shorter = katz(context[1:]) if context else dict.fromkeys(model.vocabulary, 1)
        total = sum(r for r, _ in following[context].values())
        seen = {word: r * ratio / total for word, (r, ratio) in following[context].items()}
        alpha = (1 - sum(seen.values())) / sum(p for w, p in shorter.items() if w not in seen)
        return {word: seen.get(word, alpha * p) for word, p in shorter.items()}

    for context in ["w0 w1", "w5 w0", "zzz w3"]:
        assert next_words(model, context) == approx(katz(tuple(context.split())), rel=1e-4)


def test_cutoffs_leave_out_exactly_the_rare_ngrams():
    lines = random_lines(4, 400)
    model = static(lines, 4, smoothing=Smoothing(cutoffs=[0, 1, 2]))
    kept = Counter(len(g) for g, n in ngram_counts(lines, 4).items() if n > min(len(g) - 1, 2))
    assert model.info()["ngrams"][1:] == [kept[2], kept[3], kept[4]]


def test_unigram_cutoff_makes_rare_words_unknown():
    model = static(PAPER, 2, smoothing=Smoothing(cutoffs=[1]))
    assert model.vocabulary == ("</s>", "<unk>", "a", "b")


def test_learned_weights_beat_guessed_ones():
    lines, dev, test = random_lines(5, 800), random_lines(6), ["\n".join(random_lines(7))]
    guessed = static(lines, 3, smoothing=Smoothing("jelinek-mercer", weights=[0.1, 0.3, 0.3, 0.3]))
    for held_out in None, ["\n".join(dev)]:
        learned = static(lines, 3, smoothing="jelinek-mercer", dev=held_out)
        assert learned.evaluate(test).perplexity < 0.95 * guessed.evaluate(test).perplexity
        assert learned.info()["lambdas"][2][0] < 0.2  # The words are independent.


def test_weights_follow_the_dev_text():
    lines = random_lines(5, 800)
    same = static(lines, 3, smoothing="jelinek-mercer", dev=["\n".join(lines)])
    assert same.info()["lambdas"][2][0] > 0.9


@pytest.mark.parametrize(
    "settings, message",
    [
        ({"method": "laplace"}, "no smoothing 'laplace'"),
        ({"method": "katz", "form": "interpolated"}, "Use backoff"),
        ({"method": "katz", "k": 2.5}, "whole number"),
        ({"method": "add-k", "k": 0}, "from 1e-12"),
        ({"method": "mle", "discounts": 0.5}, "takes no discounts"),
        ({"method": "jelinek-mercer", "weights": [1]}, "Give 3"),
        ({"method": "jelinek-mercer", "weights": [1, 1, 1]}, "sum to 1"),
        ({"cutoffs": [1, 0]}, "never fall"),
        ({"cutoffs": [0, float("nan")]}, "whole numbers"),
        ({"cutoffs": [0, 1, 1]}, "at most 2"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(burstlm.BurstlmError, match=message):
        static(PAPER, 2, smoothing=Smoothing(**settings))
