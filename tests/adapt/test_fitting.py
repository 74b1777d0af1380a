"""Training by default, and making other models adaptive."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from adapt.bursty import built_in, documents, fitted
from pytest import approx

import burstlm
from burstlm.adapt.checks import check_adapter
from burstlm.adapt.copies import without_copies
from burstlm.adapt.counting import count_parts
from burstlm.adapt.fitting import LEAST_CORPUS
from burstlm.adapt.layout import WITH_CORPUS
from burstlm.adapt.texts import Text
from burstlm.model import Model
from burstlm.text.markers import END

TEST = documents(9, 12)
SO_FAR = "the t3w1 v2 n7x\na t3w2 v1 n7x\nthe t3w0 v5"


def gain(model, text=TEST):
    """Perplexity over known words, as a share of the plain n-gram's."""
    adaptive, static = (model.evaluate(text, static=static) for static in (False, True))
    return adaptive.perplexity_known / static.perplexity_known


def test_a_fitted_model_beats_the_built_in_networks_which_beat_the_ngram():
    assert gain(fitted()) < 0.8 * gain(fitted().without_adaptation().adapted()) < 0.8 * 0.8


def test_text_is_held_out_and_yet_all_of_it_is_counted():
    static = burstlm.train(documents(0, 330), 3, tokens="whitespace", static=True)
    assert fitted().score_many(TEST).tolist() == static.score_many(TEST).tolist()
    assert len(fitted().parts.adapter.library.tokens) == 330 * 25 * 5 >= LEAST_CORPUS


def test_the_same_seed_gives_the_same_model_on_any_number_of_threads(monkeypatch):
    expected = fitted().checksum
    monkeypatch.setenv("BURSTLM_THREADS", "3")
    assert burstlm.train(documents(0, 330), 3, tokens="whitespace").checksum == expected


def test_a_corpus_with_no_document_marks_and_a_dev_text():
    corpus, dev = ["\n".join(documents(0, 330))], ["\n".join(documents(4, 20))]
    model = burstlm.train(corpus, 3, tokens="whitespace", dev=dev, seed=1)
    assert len(model.parts.adapter.library.tokens) == 330 * 25 * 5
    assert gain(model, ["\n".join(TEST)]) < 0.6


@pytest.mark.parametrize(("count", "sentences"), [(1, 1), (1, 8), (5, 25), (60, 25)])
def test_a_tiny_corpus_is_no_worse_than_static(count, sentences):
    model = burstlm.train(documents(0, count, sentences), tokens="whitespace")
    assert model.evaluate(TEST).perplexity < model.evaluate(TEST, static=True).perplexity


def test_a_small_corpus_of_fixed_commands_is_no_worse_than_static():
    draw = np.random.default_rng(0)
    choices = [["turn"], ["on", "off"], ["the"], ["light", "fan", "oven"], ["now", "later"]]
    lines = [" ".join(map(draw.choice, choices)) for _ in range(2500)]
    model = burstlm.train(["\n".join(lines[:2000])], tokens="whitespace")
    assert gain(model, ["\n".join(lines[2000:])]) < 1.005


def test_a_corpus_of_copies_still_expects_new_text():
    corpus = documents(0, 20) * 17
    model = burstlm.train(corpus, 3, tokens="whitespace")
    assert model.info()["corpus"]["tokens"] >= LEAST_CORPUS
    assert gain(model) < 1


def test_thinning_copies_keeps_natural_repeats_and_documents():
    tokens = [5, END, 6, 7, END, 5, END, 8, 9, END]
    once = Text(np.array(tokens, np.int32), np.array([0, 5, 10]))
    assert without_copies(once) is once
    thinned = without_copies(Text(np.tile(once.tokens, 3), np.arange(0, 31, 5)))
    assert (thinned.tokens.tolist(), thinned.document_starts.tolist()) == (tokens, [0, 5, 10])


def test_sentences_that_repeat_by_chance_are_not_thinned():
    commands = np.random.default_rng(0).integers(3, 9, (5000, 3), np.int32)
    commands[:, -1] = END
    text = Text(commands.ravel(), np.array([0, commands.size]))
    assert without_copies(text) is text


def test_one_gate_suits_folds_that_have_different_words_of_a_small_vocabulary():
    stems, adapter = np.arange(30), None
    for words in (10, 30):
        tokens = np.random.default_rng(0).integers(END, words, 2000, np.int32)
        adapter = count_parts(WITH_CORPUS, Text(tokens, np.array([0, 2000])), stems, 0, adapter)
    check_adapter(adapter, len(stems))
    assert adapter.plan.embedded[:, 2].tolist() == list(range(0, len(adapter.gate.side), 33))


@pytest.mark.parametrize("order", [1, 2, 9])
def test_the_built_in_networks_suit_every_order(order):
    model = burstlm.train(documents(0, 20), order, tokens="whitespace")
    assert model.distribution(SO_FAR).sum() == approx(1, abs=1e-5)
    assert gain(model) < 1


def test_an_arpa_file_is_made_adaptive_and_tuned(tmp_path, cli):
    arpa, plain, tuned = (tmp_path / name for name in ("m.arpa", "plain.blm", "tuned.blm"))
    built_in().save(arpa)
    (tmp_path / "dev.txt").write_text("\n\n".join(documents(4, 60)))
    assert cli("adapt", arpa, "-o", plain).status == 0
    assert cli("adapt", arpa, "-o", tuned, "--dev", tmp_path / "dev.txt").status == 0
    static, plain, tuned = map(burstlm.load, (arpa, plain, tuned))
    assert not static.adaptive
    assert tuned.score(SO_FAR) == static.score(SO_FAR)
    worst, middle, best = (model.evaluate(TEST).perplexity for model in (static, plain, tuned))
    assert best < middle < worst
    assert "ARPA cannot hold" in cli("adapt", arpa, "-o", arpa).err


@pytest.mark.parametrize("unused", [0, 2000])
def test_text_that_was_counted_is_not_tuned_on(unused, caplog):
    corpus = documents(0, 20)
    words = [*" ".join(corpus).split(), *(f"unused{number}" for number in range(unused))]
    model = burstlm.train(corpus, 3, tokens="whitespace", vocabulary=words)
    assert model.adapted(documents(4, 20)).checksum != model.checksum
    assert "as if it were training text" not in caplog.text
    assert model.adapted(corpus[:9]).checksum == model.checksum
    assert "as if it were training text" in caplog.text
    if unused:
        pruned = burstlm.prune(model, ngrams=2400)
        assert pruned.adapted(corpus[:9]).checksum == pruned.checksum


def test_tuning_on_one_word_changes_nothing():
    assert built_in().adapted(["the"]).checksum == built_in().checksum


@pytest.mark.parametrize("change", [burstlm.compact, lambda m: burstlm.prune(m, ngrams=3000)])
def test_smaller_models_stay_adaptive(change):
    smaller = change(fitted())
    assert smaller.distribution(SO_FAR).sum() == approx(1, abs=1e-5)
    assert smaller.evaluate(TEST).perplexity < 1.15 * fitted().evaluate(TEST).perplexity


@pytest.mark.parametrize("make", [fitted, built_in])
def test_saving_and_pickling_change_no_prediction(make, tmp_path):
    make().save(tmp_path / "m.blm")
    loaded = burstlm.load(tmp_path / "m.blm")
    for copy in (loaded, pickle.loads(pickle.dumps(loaded)), pickle.loads(pickle.dumps(make()))):
        assert np.array_equal(copy.distribution(SO_FAR), make().distribution(SO_FAR))


@pytest.mark.parametrize(
    ("part", "field", "change"),
    [
        ("lexicon", "classes", lambda array: array + 900),
        ("tables", "cells", lambda array: array[:-1]),
        ("witnesses", "directories", lambda array: array + 1),
        ("library", "tokens", lambda array: -array),
        ("topics", "vectors", lambda array: array[:-1]),
        ("gate", "weights", lambda array: array * np.nan),
        ("boost", "widths", lambda array: array + 1),
        ("tilt", "weights", lambda array: array.astype(float)),
    ],
)
def test_parts_that_do_not_fit_are_refused_on_opening(part, field, change, tmp_path):
    parts = fitted().parts
    record = getattr(parts.adapter, part)
    spoilt = record._replace(**{field: change(getattr(record, field))})
    Model(replace(parts, adapter=replace(parts.adapter, **{part: spoilt}))).save(tmp_path / "m.blm")
    with pytest.raises(burstlm.BurstlmError, match="damaged"):
        burstlm.load(tmp_path / "m.blm")


def test_a_document_ends_where_a_piece_is_left_out():
    text = Text(np.arange(10, 22, dtype=np.int32), np.array([0, 7, 12]))
    kept = text.select(np.array([0, 3, 5, 9, 12]), np.array([True, False, True, True]))
    assert kept.tokens.tolist() == [10, 11, 12, *range(15, 22)]
    assert kept.document_starts.tolist() == [0, 3, 5, 10]
