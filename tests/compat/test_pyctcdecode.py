"""The language model for pyctcdecode, in the real decoder."""

import math
import pickle
import random
import sys

import numpy as np
import pytest
from pytest import approx

import burstlm

pyctcdecode = pytest.importorskip("pyctcdecode")

from burstlm.compat.pyctcdecode import LanguageModel, build_ctcdecoder  # noqa: E402

LABELS = ["", " ", *"abcdehmnorst"]
WORDS = ["the", "cat", "bat", "sat", "on", "a", "mat", "hat", "and", "ran", "home", "red"]


def sentences(count, seed=0):
    chance = random.Random(seed)
    return [" ".join(chance.choices(WORDS, range(12, 0, -1), k=4)) for _ in range(count)]


def noisy_logits(text, seed, noise=1.6):
    frames = [LABELS.index(label) for char in text for label in (char, "")]
    logits = np.random.default_rng(seed).normal(0, noise, (len(frames), len(LABELS)))
    logits[np.arange(len(frames)), frames] += 5
    return logits


def beams(decoder, count=6):
    """The best transcripts of some utterances, and their scores."""
    utterances = [noisy_logits(text, seed) for seed, text in enumerate(sentences(count, 1))]
    found = [beam for each in utterances for beam in decoder.decode_beams(each, 12)[:3]]
    return [beam[0] for beam in found], approx([beam[-1] for beam in found], rel=1e-5)


def decoder_of(language_model):
    alphabet = pyctcdecode.Alphabet.build_alphabet(LABELS)
    return pyctcdecode.BeamSearchDecoderCTC(alphabet, language_model)


def assert_same(one, other):
    (texts, scores), (other_texts, other_scores) = beams(one), beams(other)
    assert texts == other_texts
    assert scores.expected == other_scores


@pytest.fixture(scope="module")
def arpa(tmp_path_factory):
    path = tmp_path_factory.mktemp("decoder") / "m.arpa"
    burstlm.train(sentences(200), order=3, tokens="whitespace", static=True).save(path)
    return str(path)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"alpha": 1.2, "beta": 0.1, "unk_score_offset": -2.0, "lm_score_boundary": False},
        {"unigrams": [*WORDS[:8], "moon"]},
    ],
    ids=str,
)
def test_the_same_transcripts_as_with_kenlm(arpa, settings):
    pytest.importorskip("kenlm")
    ours = build_ctcdecoder(LABELS, arpa, **settings)
    assert_same(ours, pyctcdecode.build_ctcdecoder(LABELS, arpa, **settings))
    assert beams(ours)[0] != beams(build_ctcdecoder(LABELS))[0]


def test_kenlm_is_not_needed(arpa, monkeypatch):
    monkeypatch.delattr(sys.modules["pyctcdecode.language_model"], "kenlm", raising=False)
    assert build_ctcdecoder(LABELS, arpa).decode(noisy_logits("the cat", 0, 1)) == "the cat"


def test_saving_pickling_and_resetting(arpa, tmp_path):
    model = LanguageModel(arpa, WORDS[:8])
    decoder = decoder_of(model)
    decoder.reset_params(alpha=0.9, lm_score_boundary=False)
    assert (model.alpha, model.beta, model.score_boundary) == (0.9, 1.5, False)
    decoder.save_to_dir(tmp_path)
    assert_same(decoder, decoder_of(LanguageModel.load_from_dir(tmp_path / "language_model")))
    assert_same(decoder, decoder_of(pickle.loads(pickle.dumps(model))))


def test_a_static_model_has_nothing_to_adapt(arpa):
    adaptive = LanguageModel(arpa, adaptive=True)
    adaptive.text_so_far = "the bat ran home\n"
    assert_same(decoder_of(adaptive), decoder_of(LanguageModel(arpa)))


def test_the_text_so_far_reaches_the_model(arpa):
    scorer = LanguageModel(arpa, alpha=1, beta=0, adaptive=True)
    scorer.text_so_far = "red hat\nthe"
    _, state = scorer.score(scorer.get_start_state(), "cat")
    expected = scorer.model.distribution("red hat\nthe cat")[scorer.model.vocabulary.index("sat")]
    assert scorer.score(state, "sat")[0] == approx(math.log(expected))


def test_a_word_said_before_wins_a_close_call():
    corpus = sentences(200)
    model = burstlm.train(corpus, order=2, tokens="whitespace", static=True).adapted()
    scorer = LanguageModel(model, adaptive=True)
    logits = noisy_logits("a mat", 0, noise=0) * 3
    logits[4, LABELS.index("h")] = logits[4, LABELS.index("m")]
    for word in ["mat", "hat"]:
        scorer.text_so_far = f"the cat sat on a {word}\na {word}\n" * 3
        assert decoder_of(scorer).decode(logits) == f"a {word}"
