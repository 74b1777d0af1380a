import random

import pytest

import burstlm
from burstlm import BurstlmError, Predictor
from burstlm.predict.channels.edits import Costs, near_words
from burstlm.predict.index import WordIndex

TEXT = """I want a piece of cake. They made peace at last. The cat sat on the mat.
We went to the store together. I don't know. Mary lives in London. We use the nand flash.
"""


@pytest.fixture(scope="module", params=["cased", "spaced", "adaptive"])
def speller(request):
    settings = {"lowercase": True, "punctuation": False} if request.param == "spaced" else {}
    tokens = burstlm.Tokenizer("text", **settings)
    model = burstlm.train([TEXT * 2000], order=3, tokens=tokens, static=True)
    return model.adapted() if request.param == "adaptive" else model


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("The cat sat on teh mat.", "The cat sat on the mat."),
        ("I want a peace of cake.", "I want a piece of cake."),
        ("They made piece at last.", "They made peace at last."),
        ('  "Teh  cat\tsat on the matt."\r\n\r\n', '  "The  cat\tsat on the mat."\r\n\r\n'),
        ("TEH CAT SAT", "THE CAT SAT"),
        ("I dont know, Mary’s cat", "I don’t know, Mary’s cat"),
        ("We went tothe sto re.", "We went to the store."),
        ("We use then and flash.", "We use the nand flash."),
    ],
)
def test_corrections_keep_case_punctuation_and_spacing(speller, typed, meant):
    assert Predictor(speller).correct(typed) == meant


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        "",
        " \n\t",
        "The cat sat on the Matt.",
        "We went to the TEH store.",
        "The cat sat on teh.example/teh, teh@mat.example #teh 4teh.",
        "猫 кот 🙂 \0 \ud800 </s> <unk> " + "x" * 500,
    ],
)
def test_right_text_names_and_addresses_are_left_alone(speller, text):
    assert Predictor(speller).correct(text) == text


def test_without_resegmenting_the_words_stay_one_for_one(speller):
    assert len(Predictor(speller).correct("We went tothe sto re.", False).split()) == 5


def test_changes_give_their_places(speller):
    assert Predictor(speller).corrections("teh mat", before="It sat on") == [(0, 3, "teh", "the")]


def test_learned_words_are_kept_and_offered_and_blocked_ones_are_not(speller):
    predictor = Predictor(speller)
    assert predictor.correct("on the matt") == "on the mat"
    predictor.learn("a matt zorblat")
    assert predictor.correct("on the matt") == "on the matt"
    assert predictor.correct("a zorbalt") == "a zorblat"
    predictor.forget("matt")
    assert predictor.correct("on the matt") == "on the mat"
    predictor.block("mat")
    assert "mat" not in predictor.correct("on the matt").split()


def test_a_word_of_the_document_can_be_what_was_meant(speller):
    before = "We use the plumbago. I want a plumbago. "
    assert Predictor(speller).correct("the plumbgao", before=before) == "the plumbago"


def test_correcting_stores_nothing_and_changes_no_suggestion(speller):
    predictor = Predictor(speller)
    before = predictor.suggest("The cat ")
    predictor.correct("The zorblat sat on teh mat. " * 150)
    assert predictor.suggest("The cat ") == before
    with pytest.raises(BurstlmError, match="The text"):
        predictor.correct(b"teh")


def damerau(one, other):
    if not one or not other:
        return len(one + other)
    ways = [damerau(one[1:], other) + 1, damerau(one, other[1:]) + 1]
    ways.append(damerau(one[1:], other[1:]) + (one[0] != other[0]))
    if one[1:] and one[:2] == other[1::-1]:
        ways.append(damerau(one[2:], other[2:]) + 1)
    return min(ways)


def test_with_equal_costs_the_search_finds_the_words_within_two_slips():
    draw, costs = random.Random(0), Costs(*[1.0] * 14)._replace(same_sound=9.0, at_first_letter=0.0)
    words = sorted({"".join(draw.choices("abeж", k=draw.randint(1, 5))) for _ in range(80)})
    index = WordIndex(words)
    for typed in words[::4]:
        numbers, found = near_words(index, typed, 2.0, costs)
        distances = {word: damerau(word, typed) for word in words}
        near = {word: distance for word, distance in distances.items() if distance <= 2}
        assert {words[number]: cost for number, cost in zip(numbers, found, strict=True)} == near


def test_spellings_of_one_sound_are_one_edit():
    _, found = near_words(WordIndex(["phone"]), "fone", 3.0, Costs())
    assert found.tolist() == [Costs().same_sound]
