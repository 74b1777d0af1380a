import math

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from topical import documents, written

import burstlm
from burstlm import BurstlmError

# An interpolated Kneser-Ney bigram on "a b / a c", worked on paper: "a b", then "a zzz".
A, B, END_AFTER_B, ZZZ, END_AFTER_ZZZ = 551 / 800, 101 / 400, 211 / 400, 9 / 100, 37 / 100


def static(texts, order=2, **options):
    return burstlm.train(texts, order, **{"tokens": "whitespace", "static": True, **options})


def of(*probabilities):
    return math.prod(probabilities) ** (-1 / len(probabilities))


@pytest.fixture(scope="module")
def paper():
    return static(["a b\na c"], smoothing=burstlm.Smoothing(discounts=0.75))


def test_every_variant_matches_paper(paper):
    result = paper.evaluate(["a b", "a zzz"], unseen_words=50, by_document=True)
    assert result.perplexity == approx(of(A, B, END_AFTER_B, A, ZZZ, END_AFTER_ZZZ))
    assert result.perplexity_known == approx(of(A, B, END_AFTER_B, A, END_AFTER_ZZZ))
    assert result.perplexity_words == approx(of(A, B, A, ZZZ))
    assert result.perplexity_known_words == approx(of(A, B, A))
    assert result.perplexity_unseen == approx(of(A, B, END_AFTER_B, A, ZZZ / 50, END_AFTER_ZZZ))
    assert result.geometric_mean == approx(1 / result.perplexity)
    assert "unseen:50" in result.signature
    first, second = result.by_document
    assert (first.document, first.perplexity) == ("document 1", approx(of(A, B, END_AFTER_B)))
    assert (second.unknown, second.perplexity_known) == (1, approx(of(A, END_AFTER_ZZZ)))
    with pytest.raises(BurstlmError, match="unseen words is 0"):
        paper.evaluate(["a"], unseen_words=0)


def test_interval_agrees_with_scipy():
    result = static(documents(30)).evaluate(documents(60, seed=1), intervals=True, by_document=True)
    log10, tokens = np.array([(each.log10, each.tokens) for each in result.by_document]).T
    peer = stats.bootstrap(
        (log10, tokens),
        lambda sums, counts, axis: 10 ** (-sums.sum(axis) / counts.sum(axis)),
        paired=True,
        method="percentile",
        random_state=0,
    ).confidence_interval
    assert result.intervals["perplexity"] == approx(tuple(peer), abs=0.05 * (peer.high - peer.low))
    assert "bootstrap:2000x60-documents" in result.signature


@pytest.mark.parametrize(
    ("text", "units"),
    [(["a b\na c\n" * 60], "50-sentence-runs"), (["a b", "a c c"] * 3000, "5000-document-runs")],
)
def test_too_few_or_too_many_documents_are_resampled_in_runs(paper, text, units):
    assert paper.evaluate(text, intervals=True).signature.endswith(units)


def test_one_sentence_has_no_interval(paper):
    assert np.isnan(paper.evaluate(["a b"], intervals=True).intervals["perplexity"]).all()


def test_pairing_finds_a_small_steady_lead_that_separate_intervals_hide():
    train, test = documents(40), documents(40, seed=1)
    models = [static(train, smoothing=burstlm.Smoothing(discounts=each)) for each in (0.7, 0.72)]
    result = burstlm.compare(models, test)
    first, second = result.all
    own = [model.evaluate(test).perplexity for model in models]
    assert (second.perplexity, second.ratio) == approx((own[1], own[1] / own[0]))
    assert first.interval[0] < second.perplexity < first.interval[1]
    assert second.ratio_interval[1] < 1 and second.p_value < 0.01 and second.wins > second.losses
    assert (first.ratio, first.p_value, first.wins, first.losses) == (1, 1, 0, 0)


def test_three_wins_out_of_three_prove_nothing(paper):
    better = burstlm.compare([paper, static(["a b"] * 9)], ["a b", "a b\na b"]).known[1]
    assert (better.wins, better.losses, better.p_value) == (3, 0, 0.25)


def test_a_small_vocabulary_cannot_win_by_calling_everything_unknown():
    train, test = documents(40), documents(20, seed=1)
    models = {"full": static(train), "tiny": static(train, vocabulary_size=2)}
    result = burstlm.compare(models, test)
    full, tiny = result.models
    assert tiny.perplexity < full.perplexity
    assert result.all is None and result.known_tokens == result.tokens - tiny.unknown
    charged = burstlm.compare(models, test, unseen_words=100).all
    lacked = len(models["full"].vocabulary) - len(models["tiny"].vocabulary)
    expected = models["tiny"].evaluate(test, unseen_words=100 + lacked).perplexity_unseen
    assert charged[1].perplexity == approx(expected) and charged[1].ratio > 1


def test_vocabularies_of_one_size_can_still_differ():
    assert burstlm.compare([static(["a b"]), static(["a c"])], ["a b c"]).all is None


def test_a_zero_probability_is_an_infinite_perplexity(paper):
    result = burstlm.compare([paper, static(["a b\na c"], smoothing="mle")], ["b a"] * 12)
    assert result.all[1].perplexity == result.all[1].ratio == math.inf


def test_different_tokenizers_and_single_models_are_refused(paper):
    with pytest.raises(BurstlmError, match="cut text differently"):
        burstlm.compare([paper, static(["a b"], tokens="chars")], ["a b"])
    with pytest.raises(BurstlmError, match="two different models"):
        burstlm.compare([paper], ["a b"])


def test_one_adaptive_model_meets_its_own_ngram():
    plain = static(documents(20))
    first, second = burstlm.compare([plain.adapted()], documents(12, seed=1)).known
    assert first.perplexity == approx(plain.evaluate(documents(12, seed=1)).perplexity_known)
    assert second.ratio < 1


def test_commands(cli, tmp_path):
    test = written(tmp_path / "test.txt", documents(12, seed=1))
    paths = [tmp_path / "one.blm", tmp_path / "two.blm"]
    for order, path in enumerate(paths, 1):
        static(documents(20), order).save(path)
    assert "intervals" not in cli("eval", paths[0], test, "--json").json
    shown = cli("eval", paths[0], test, "--intervals", "--by-document", "--unseen-words=9").out
    assert "document 12" in shown and shown.count("95%") == 5
    assert cli("compare", *paths, "--test", test, "--json").json["known"][1]["ratio"] < 1
    assert "two.blm" in cli("compare", *paths, "--test", test).out
    test.write_text("w1 w2")
    assert "too little text" in cli("eval", paths[0], test, "--intervals").out
