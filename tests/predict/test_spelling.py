import math
import random

import numpy as np
import pytest
from pytest import approx

import burstlm
from burstlm import BurstlmError, Predictor
from burstlm.decode.decoder import Beam
from burstlm.predict.channels.edits import Costs, near_words
from burstlm.predict.channels.letter_tree import LetterTree
from burstlm.predict.channels.prose import prose_of
from burstlm.predict.index import WordIndex
from burstlm.predict.speller import Speller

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
    priors = {word: -3 * draw.random() for word in words}
    plain = LetterTree(WordIndex(words))
    weighted = LetterTree(WordIndex(words), np.array([*priors.values()]))
    for typed in words[::4]:
        distances = {word: damerau(word, typed) for word in words}
        near = {word: distance for word, distance in distances.items() if distance <= 2}
        assert near_words(plain, typed, 2.0, Beam(99, math.inf), costs) == near
        likeliest = sorted(near, key=lambda word: near[word] - priors[word])[:3]
        assert [*near_words(weighted, typed, 2.0, Beam(3, math.inf), costs)] == likeliest


def test_nothing_typed_or_no_words():
    assert near_words(LetterTree(WordIndex(["a", "bcd"])), "", 2.0, Beam(3, 9.0)).keys() == {"a"}
    assert near_words(LetterTree(WordIndex()), "a", 2.0, Beam(3, 9.0)) == {}


def test_spellings_of_one_sound_are_one_edit():
    found = near_words(LetterTree(WordIndex(["phone"])), "fone", 3.0, Beam(1, 1.0))
    assert found == {"phone": Costs().same_sound}


def test_letter_probabilities_worked_by_hand():
    # Of the word "a": P(a) = (1 + 2/2) / 4, then (1 + P) / 2 for each of the two longer contexts.
    speller = Speller(WordIndex(["a"]))
    assert speller.distribution("") == approx([1 / 8, 7 / 8])
    assert speller.probability("a\0") == approx(7 / 8 * 7 / 8)


@pytest.mark.parametrize(
    "code",
    [
        "We use `on teh matt` at last.",
        "```sh\nteh matt\n\nsat on teh\n```",
        "Like so:\r\n\r\n    teh matt\r\n    sat on teh\r\n",
        "x = teh matt",
        "teh matt --force",
        '<img alt="on teh matt now">',
        "<code>on teh matt now</code>",
        "__tothe__",
    ],
)
def test_code_is_left_alone(speller, code):
    assert Predictor(speller).correct(f"{code}\n\nThe cta sat.") == f"{code}\n\nThe cat sat."


def test_prose_keeps_its_places_and_a_hard_wrap_ends_no_sentence():
    line = "We went to the store together and then we sat on the mat with the"
    text = f"\ufeff{line}\r\ncat, é \ud83d\ude00 `x`.\r\n\r\nYes\rno"
    assert prose_of(text) == (f" {line}  cat, é \ufffd\ufffd 000. \n \nYes\nno", {"x"})


def test_an_earlier_text_leaves_no_trace(speller):
    used, text = Predictor(speller), "The cat sat. We use the matt and teh zorblat."
    used.correct("A matt. A zorblat. A zorbalt. More.")
    assert used.correct(text) == Predictor(speller).correct(text)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("See you on Wendesday in Londn.", "See you on Wednesday in London."),
        ("It is ten oclock.", "It is ten o'clock."),
        ("Ask Priyanka Raghunathan or Jack Robbinson in Tonbury or Vijayanagara.", None),
        ("Londn is my cat, and I love Londn.", None),
        ("Dr. Jones read part iii, btw.", None),
        ("the iau and the ptc met", None),
        ("The Mesopotamians had the corpus's index.", None),
        ("It was très good.", None),
    ],
)
def test_names_and_abbreviations_in_english(typed, meant):
    assert Predictor().correct(typed) == (meant or typed)
