import pytest

import burstlm
from burstlm import BurstlmError, Language, Predictor
from burstlm.predict.channels.layouts import LAYOUTS, layout_of


def words(suggestions):
    return [each.word for each in suggestions]


def trained(text):
    return burstlm.train([text], order=2, tokens="whitespace", static=True)


def test_a_whole_word_comes_before_a_commoner_longer_one_and_a_near_one_is_offered():
    predictor = Predictor(trained("cat\n" * 5 + "cattle\n" * 9 + "water\n"))
    assert words(predictor.keypad("228")) == ["cat", "cattle"]
    assert [(each.word, each.source) for each in predictor.keypad("92834")] == [("water", "typo")]


def test_843_is_the(predictor):
    assert predictor.keypad("843")[0].word == "the"
    assert predictor.keypad("843", "We know. ")[0].word == "The"


@pytest.mark.parametrize(("keys", "word"), [("3668", "don't"), ("383", "été")])
def test_accents_and_apostrophes_need_no_keys(predictor, keys, word):
    assert predictor.keypad(keys, "so ")[0].word == word


def test_a_key_probability_is_that_of_the_ordinary_suggestion(predictor):
    ordinary = {each.word: each.probability for each in predictor.suggest("I want to ", 50)}
    best = predictor.keypad("46", "I want to")[0]
    assert (best.word, best.probability) == ("go", pytest.approx(ordinary["go"]))
    assert best.apply("I want to") == "I want to go "


def test_earlier_words_decide_a_word_and_later_ones_a_sentence():
    predictor = Predictor(trained("go home\n" * 3 + "good night\n" * 4 + "home again\n" * 2))
    assert predictor.keypad("4663")[0].word == "good"
    assert predictor.keypad("4663", "go ")[0].word == "home"
    assert predictor.keypad_sentence("4663 24246!  4663064448") == "home again!  good night"
    assert predictor.keypad_sentence("4663", "go") == "home"


def test_wrong_keys_let_a_likely_word_beat_an_exact_one():
    predictor = Predictor(trained("a cat\n" * 200 + "the cab\n"))
    assert predictor.keypad("222", "a ")[0].word == "cab"
    assert predictor.keypad("222", "a ", wrong_keys=0.1)[0].word == "cat"
    assert predictor.keypad_sentence("2 222") == "a cab"
    assert predictor.keypad_sentence("2 222", wrong_keys=0.1) == "a cat"


def test_words_of_the_document_the_profile_and_the_list_are_found(model):
    predictor = Predictor(Language(model, words=["plumbago"]))
    predictor.learn("call zorblat")
    for keys, word in [("9672528", "zorblat"), ("75862246", "plumbago"), ("7859", "qujx")]:
        assert predictor.keypad(keys, "a qujx and ")[0].word == word
        assert predictor.keypad_sentence(keys, "a qujx and ") == word
    predictor.block("plumbago")
    assert not predictor.keypad("75862246")
    assert predictor.keypad_sentence("75862246") == "75862246"


@pytest.mark.parametrize("layout", [*LAYOUTS, {"L": "abcdefghijklm", "R": "nopqrstuvwxyz"}])
def test_every_layout_finds_exactly_the_words_of_its_keys(spaced, layout):
    keys_for, predictor = layout_of(layout).keys_for, Predictor(spaced)
    for word in spaced.vocabulary[2:]:
        same = {other for other in spaced.vocabulary[2:] if keys_for(other) == keys_for(word)}
        assert set(words(predictor.keypad(keys_for(word), k=len(same), layout=layout))) == same


@pytest.mark.parametrize(
    ("keys", "settings", "cause"),
    [
        ("84x", {}, "'x' is not a key"),
        (843, {}, "The keys"),
        ("843", {"layout": "nokia"}, "not a layout"),
        ("1", {"layout": "1=ab 2=bc"}, "twice"),
        ("843", {"wrong_keys": 2}, "probability"),
    ],
)
def test_bad_input_is_explained(cased, keys, settings, cause):
    predictor = Predictor(cased)
    for method in (predictor.keypad, predictor.keypad_sentence):
        with pytest.raises(BurstlmError, match=cause):
            method(keys, **settings)
