import pickle
import re

import numpy as np
import pytest
from pytest import approx
from topical import documents, written

import burstlm
from burstlm import BurstlmError, Classics
from burstlm.classic.names import TRIED
from burstlm.text.corpus import read_corpus

TRAIN, DEV, TEST = documents(60), documents(12, seed=1), documents(6, seed=2)
SMALL = {"topics": "topics:topics=4", "classes": "classes:classes=6", "kept": "kept:window=150"}
MODELS = [*(SMALL.get(name, name) for name in TRIED), "neighbourhood:window=9+linear:window=7+skip"]


def tagged(texts):
    """A noun has one tag as a subject, and another as an object."""
    tags = ["det", "subject", "verb", "det", "object"]
    return [
        "\n".join(
            " ".join(map("/".join, zip(line.split(), tags, strict=True)))
            for line in text.split("\n")
        )
        for text in texts
    ]


@pytest.fixture(scope="module")
def classics():
    return Classics(tagged(TRAIN), 3, dev=tagged(DEV), tagged=True)


@pytest.fixture(scope="module", params=MODELS)
def model(classics, request):
    return classics.fit(request.param)


def log10s(model, texts):
    return model.score_corpus(read_corpus(texts, model.tokenizer)).log10


def test_each_score_is_the_share_of_a_distribution_that_has_seen_only_the_past(model):
    text = f"{TEST[0]}\nthe the t1n1 never never <unk>"
    tokens = re.findall(r"\S+|\n", f"{text}\n")
    scores = log10s(model, [text])
    assert model.score(text) == approx(scores.sum())
    for position in [*range(8), 16, 17, 33, *range(len(tokens) - 8, len(tokens))]:
        distribution = model.distribution(" ".join(tokens[:position]))
        word = tokens[position].replace("\n", "</s>")
        index = model.vocabulary.index(word if word in model.vocabulary else "<unk>")
        assert distribution.sum() == approx(1, abs=1e-5) and distribution.min() > 0
        assert np.log10(distribution[index]) == approx(scores[position], abs=1e-5)


def test_batches_do_not_show_and_only_the_kept_cache_crosses_documents(model, monkeypatch):
    together = log10s(model, TEST)
    apart = np.concatenate([log10s(model, [text]) for text in TEST])
    assert np.allclose(together, apart, atol=1e-5) != model.description.startswith("kept")
    monkeypatch.setattr("burstlm.classic.model.BATCH", 37)
    assert np.allclose(log10s(model, TEST), together, atol=1e-5)
    assert model.distribution("the").sum() == approx(1, abs=1e-5)


def test_the_baseline_is_the_static_model_and_the_adaptive_ones_beat_it(classics):
    static = burstlm.train(TRAIN, 3, tokens="whitespace", static=True)
    result = classics.compare(tagged(TEST), MODELS, beside={"static": static})
    ratios = {row.model.partition(":")[0]: row.ratio for row in result.known}
    assert ratios.pop("ngram") == 1 and ratios.pop("static") == approx(1)
    for name in ("jelinek", "case-based", "neighbourhood", "topics", "pos-cache"):
        assert ratios[name] < 0.9
    assert max(ratios.values()) < 1.02


def test_a_description_names_the_same_model_again(classics):
    model = classics.fit("Exponential + flat")
    assert re.fullmatch(r"exponential:rate=0\.\d+\+flat:window=\d+", model.description)
    again = pickle.loads(pickle.dumps(classics.fit(model.description)))
    assert again.evaluate(TEST) == model.evaluate(tagged(TEST), tagged=True)


def test_without_dev_text_is_held_out_and_then_counted():
    classics = Classics(tagged(TRAIN), 3, tagged=True)
    static = burstlm.train(TRAIN, 3, tokens="whitespace", static=True)
    assert classics.fit("ngram").distribution("the") == approx(static.distribution("the"))
    for name in ("neighbourhood", "topics:topics=4", "pos-cache"):
        known = classics.fit(name).evaluate(TEST).perplexity_known
        assert known < 0.9 * static.evaluate(TEST).perplexity_known


@pytest.mark.parametrize("order", [1, 4])
def test_tiny_corpora_work(order):
    classics = Classics(["a/x b/y\nc/x"], order, tagged=True)
    for model in map(classics.fit, classics.names):
        assert model.distribution("a z " * 20).sum() == approx(1, abs=1e-5)
        assert model.score("") < 0


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("cache", "no model 'cache'"),
        ("flat+", "no model ''"),
        ("flat:rate=2", "no setting 'rate'. It has window"),
        ("flat:window=2.5", "a whole number from 1"),
        ("exponential:rate=nan", "a number from 0.01"),
        ("pos", "needs parts of speech"),
    ],
)
def test_bad_names_are_refused(name, message):
    with pytest.raises(BurstlmError, match=message):
        Classics(["a b\nc d"]).fit(name)


def test_bad_texts_are_refused():
    with pytest.raises(BurstlmError, match="document 2 has 'b', which is not word/TAG"):
        Classics(["1/2/cd a/x", "a/x b"], tagged=True)
    with pytest.raises(BurstlmError, match="already cut"):
        Classics(["a/x"], tagged=True, tokens="text")
    with pytest.raises(BurstlmError, match="Give --dev"):
        Classics(["a b"])


def test_command(cli, tmp_path):
    train, test = written(tmp_path / "a.txt", TRAIN), written(tmp_path / "b.txt", TEST)
    burstlm.train(train, 2, tokens="whitespace", static=True).save(other := tmp_path / "m.blm")
    command = ["classics", train, "--test", test, "--models=flat:window=50,skip", "--beside", other]
    rows = cli(*command, "--tokens=whitespace", "--json").json["known"]
    assert [row["model"][:4] for row in rows[:3]] == ["ngra", "flat", "skip"]
    assert "m.blm" in cli(*command, "--tokens=whitespace").out
    assert "cut text differently" in cli(*command).err
