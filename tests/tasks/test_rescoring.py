import itertools
import json

import pytest
from pytest import approx

import burstlm
from burstlm import BurstlmError

TEXT = (
    "we recognise speech\nwe recognise speech\nshe eats an apple\nthey eat a pear\na nice beach\n"
)


@pytest.fixture(scope="module")
def model():
    return burstlm.train([TEXT * 20], order=3, tokens="whitespace", static=True)


def lists(scale=1.0):
    def one(reference, *pairs):
        hypotheses = [{"text": text, "score": scale * score} for text, score in pairs]
        return {"reference": reference, "hypotheses": hypotheses}

    return [
        one("we recognise speech", ("we wreck a nice beach", -1), ("we recognise speech", -2)),
        one("she eats a pear", ("she eats a pear", -1), ("she eats an apple", -50)),
        one("they eat"),
    ]


def test_the_rate_pools_errors_over_words():
    references, hypotheses = ["a b c d", "e"], ["a x d y", ""]
    assert burstlm.word_error_rate(references, hypotheses) == approx(4 / 5)
    with pytest.raises(BurstlmError, match="no words"):
        burstlm.word_error_rate([""], ["a"])


@pytest.mark.parametrize("scale", [1e-3, 1, 1e4])
def test_tuning_finds_weights_in_any_units(model, scale):
    found = burstlm.rescore(model, lists(scale), dev=lists(scale))
    assert found.texts == ["we recognise speech", "she eats a pear", ""]
    assert found.errors == approx((6 / 9, 2 / 9, 2 / 9, 9))


def test_the_choice_flips_where_the_formula_says(model):
    balance = 49 / (model.score("she eats an apple") - model.score("she eats a pear"))
    for weight, text in [
        (0.999 * balance, "she eats a pear"),
        (1.001 * balance, "she eats an apple"),
    ]:
        assert burstlm.rescore(model, lists(), weights=(weight, 0)).texts[1] == text
    assert burstlm.rescore(model, lists(), weights=(0, -0.51)).texts[0] == "we recognise speech"
    assert burstlm.rescore(model, lists(), weights=(0, -0.49)).texts[0] == "we wreck a nice beach"


def test_an_adaptive_model_remembers_within_a_document_only(model):
    def last(document, static=False):
        first = {"document": 1, "hypotheses": [{"text": "a zorblat a zorblat", "score": 0}]}
        rivals = [{"text": "a sorbet", "score": 0}, {"text": "a zorblat", "score": -0.5}]
        both = [first, {"document": document, "hypotheses": rivals}]
        return burstlm.rescore(model.adapted(), both, weights=(1, 0), static=static).texts[1]

    assert [last(1), last(2), last(1, static=True)] == ["a zorblat", "a sorbet", "a sorbet"]


def test_the_command_reads_both_formats(cli, model, tmp_path):
    path, jsonl, moses, references = (
        tmp_path / n for n in ("m.blm", "a.jsonl", "a.nbest", "r.txt")
    )
    model.save(path)
    two = lists()[:2]
    jsonl.write_text("\r\n\r\n".join(map(json.dumps, two)), "utf-8-sig", newline="")
    rows = [(n, one["text"], one["score"]) for n in (0, 1) for one in two[n]["hypotheses"]]
    moses.write_text("".join("{} ||| {} ||| tm= 0 ||| {}\n".format(*row) for row in rows))
    references.write_text("we recognise speech\nshe eats a pear\n")
    outcome = cli("rescore", path, moses, "--dev", jsonl, "--references", references)
    assert outcome.out == references.read_text()
    assert "57.14% before, 0.00% after" in outcome.err
    assert (
        cli("rescore", path, jsonl, "--weights", "0,0", "--json").json["errors"]["after"] == 4 / 7
    )
    assert cli("choose", "she {eat|eats} {a|an} apple", "-m", path).out == "she eats an apple\n"


def test_moses_lists_with_segments_and_alignments(model, tmp_path):
    (tmp_path / "lists").write_text(
        "0 ||| she eats |0-1| a pear |2-3|  ||| LM0= -27.1 WordPenalty0= -4 ||| -2.5 ||| 0-0 1-1\n"
        "0 ||| she ||| LM0= -9 ||| -3\n"
        "1 ||| a ||| 0-0 ||| F0= -2 ||| -2\n1 |||  ||| F0= -1 ||| -1\n"
    )
    found = burstlm.rescore(model, tmp_path / "lists", weights=(0, 0))
    assert found.texts == ["she eats a pear", ""]


def test_kaldi_lists_and_references_by_id(cli, model, tmp_path):
    model.save(path := tmp_path / "m.blm")
    files = {
        "text": "sw-a-1 a pear \nsw-a-2 an apple \nsw-b-1 \n",
        "ac_cost": "sw-b-1 0 \nsw-a-1 100 \nsw-a-2 95 \n",
        "lm_cost": "sw-a-1 3 \nsw-a-2 4 \nsw-b-1 0 \n",
        "right": "sw-b we eat\nsw-c lost\nsw-a a pear\n",
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    command = "rescore", path, tmp_path, "--weights", "0,0", "--references", tmp_path / "right"
    outcome = cli(*command, "--ids")
    assert outcome.out == "sw-a a pear\nsw-b \n"
    assert "over 4 words: 50.00% before" in outcome.err
    assert "1 of the references" in outcome.err
    assert cli(*command, "--acoustic-scale", 1).out == "an apple\n\n"
    with pytest.raises(BurstlmError, match=r"sw-b.* no reference"):
        burstlm.rescore(model, tmp_path, references={"sw-a": "a pear"})
    (tmp_path / "lm_cost").write_text("sw-a-1 3\n")
    assert "lm_cost has no finite cost for 'sw-a-2'" in cli(*command).err


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no n-best lists"),
        ('\n{"hypotheses": [{"text": "a"}]}', "line 2.*score"),
        ("utt-1 plain text", "line 1.*Kaldi"),
        ("0 ||| a ||| f ||| nan", "line 1: expected"),
        ("0 ||| a ||| f ||| 1\n1 ||| a ||| f ||| 1\n0 ||| b ||| f ||| 1", "line 3.*Sort"),
    ],
)
def test_bad_lists_are_explained(model, tmp_path, content, cause):
    (tmp_path / "lists").write_text(content)
    with pytest.raises(BurstlmError, match=cause):
        burstlm.rescore(model, tmp_path / "lists")


def test_the_best_path_is_the_best_of_every_sentence(model):
    slots = [["she", "they"], ["eat", "eats", "recognise"], ["a", "an", "", "a nice"], ["apple"]]
    sentences = [" ".join(" ".join(words).split()) for words in itertools.product(*slots)]
    best = max(sentences, key=model.score)
    for template in (slots, "{she|they} {eat|eats|recognise} {a|an||a nice} apple"):
        assert burstlm.best_path(model, template) == (best, approx(model.score(best), abs=1e-5))
    assert burstlm.best_path(model, "they eat{s|} a pear").text == "they eat a pear"
    assert burstlm.best_path(model, ["they", {"eat": -20, "eats": 0}]).text == "they eats"
    for bad in ("a {b|c", "{a|{b|c}}", [[]]):
        with pytest.raises(BurstlmError):
            burstlm.best_path(model, bad)
