"""Explanations and ablations."""

import pytest
from adapt.bursty import built_in, documents, fitted
from pytest import approx

import burstlm

SO_FAR = "the t3w1 v2 zorblat\na t3w2 v1 zorblat\nthe t3w0 v5"


@pytest.mark.parametrize("word", ["zorblat", "n1x", "t3w1", "</s>", "unheard"])
def test_an_explanation_adds_up(word):
    probability, *sources, boost = fitted().explain(SO_FAR, word)
    assert min(sources) >= 0
    assert sum(sources) * boost == approx(probability)
    if word in fitted().vocabulary:
        index = fitted().vocabulary.index(word)
        assert probability == approx(fitted().distribution(SO_FAR)[index], rel=1e-5)


def test_a_new_word_comes_from_the_history_alone():
    explained = fitted().explain(SO_FAR, "zorblat")
    assert explained.history > 0.01
    assert explained.ngram == explained.neighbours == explained.classes == 0


def test_an_ablation_runs_from_the_static_model_to_the_whole():
    text = documents(9, 12)
    rows = dict(fitted().ablate(text))
    assert rows["static"] == approx(fitted().evaluate(text, static=True).perplexity_known)
    assert rows["+ boost"] == approx(fitted().evaluate(text).perplexity_known)
    assert rows["static"] > rows["+ history"] > rows["+ neighbours"] > rows["+ boost"]
    assert rows["no boost, no history"] > rows["+ gated orders and skips"]
    assert "+ neighbours" not in dict(built_in().ablate(text))


def test_the_commands(tmp_path, cli):
    model, text = tmp_path / "m.blm", tmp_path / "text.txt"
    built_in().save(model)
    text.write_text(SO_FAR)
    rows = cli("explain", model, SO_FAR, "zorblat", "--json").json["explanations"]
    assert rows == [{"word": "zorblat", **built_in().explain(SO_FAR, "zorblat")._asdict()}]
    assert len(cli("explain", model, SO_FAR, "-k", 3, "--json").json["explanations"]) == 3
    assert "+ boost" in cli("eval", model, text, "--ablate").out
    assert "Give one word" in cli("explain", model, SO_FAR, "two words").err


def test_the_command_ranks_new_words_folds_case_and_owns_up_to_unknown_words(tmp_path, cli):
    model = tmp_path / "m.blm"
    built_in().with_tokenizer(burstlm.Tokenizer("whitespace", lowercase=True)).save(model)
    rows = cli("explain", model, SO_FAR, "-k", 30, "--json").json["explanations"]
    assert "zorblat" in [row["word"] for row in rows]
    assert rows == sorted(rows, key=lambda row: -row["probability"])
    upper, lower = cli("explain", model, SO_FAR, "THE", "the", "--json").json["explanations"]
    assert upper == lower
    assert burstlm.load(model).explain(SO_FAR, "THE").probability == lower["probability"]
    warned = cli("explain", model, SO_FAR, "unheard", "zorblat").err
    assert "'unheard' is unknown" in warned and "zorblat" not in warned


def test_a_static_model_says_how_to_make_it_adaptive():
    static = built_in().without_adaptation()
    for ask in (lambda: static.explain("the", "a"), lambda: static.ablate(["the"])):
        with pytest.raises(burstlm.BurstlmError, match="burstlm adapt"):
            ask()
