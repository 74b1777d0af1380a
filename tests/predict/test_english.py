"""The model that comes with the package."""

import pytest

import burstlm
from burstlm.predict.language import ENGLISH


@pytest.fixture(scope="module")
def predictor():
    return burstlm.Predictor()


def words(predictor, text):
    return [suggestion.word for suggestion in predictor.suggest(text)]


def test_it_is_small_adaptive_and_credited(predictor):
    assert sum(path.stat().st_size for path in ENGLISH.iterdir()) < 25e6
    assert predictor.model.info()["adaptive"]
    assert len(list(ENGLISH.glob("LICENSE-*"))) == 2


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I want to ", "go"),
        ("Yesterday ", "I"),
        ("see you on mo", "Monday"),
        ("we flew to lo", "London"),
        ("have you met jo", "John"),
        ("I think it wi", "will"),
        ("Thank you. ", "The"),
        ("a zygot", "zygotes"),
    ],
)
def test_it_suggests_with_proper_capitals(predictor, text, expected):
    assert expected in words(predictor, text)


def test_a_name_once_used_comes_back(predictor):
    assert "Noriega" not in words(predictor, "They said that N")
    assert words(predictor, "General Noriega left. They said that N")[0] == "Noriega"


def test_the_command_needs_no_model(cli):
    assert "go" in cli("predict", "I want to ").out.split()
    assert "shit" not in cli("predict", "sh").out.split()
    assert "shit" in cli("predict", "sh", "--all-words").out.split()


def test_no_withheld_word_is_offered_unasked(predictor):
    withheld = predictor.language.lexicon.withheld
    assert {"shit", "wanker", "u.'s"} < withheld
    for word in withheld:
        for text in word[:2], word[:-1], f"a {word[:-1].title()}", word + "q":
            assert withheld.isdisjoint(map(str.lower, words(predictor, text))), text
    assert "shit" not in [each.word for each in predictor.keypad("7448", k=20)]
    assert "shit" not in predictor.keypad_sentence("64 7448") + predictor.correct("oh shiit")


@pytest.mark.parametrize("word", ["shit", "wanker"])  # Of the model, and of the word list.
def test_a_withheld_word_is_offered_once_the_person_has_used_it(word):
    typed, predictor = f"what a {word[:-1]}", burstlm.Predictor()
    assert predictor.correct(f"what a {word}") == f"what a {word}"
    assert word in words(predictor, f"Oh {word}! {typed}")
    assert word not in words(predictor, typed)
    predictor.learn(word)
    assert word in words(predictor, typed)
    predictor.block(word)
    assert word not in words(predictor, f"Oh {word}! {typed}")
    predictor.forget(word)
    assert word not in words(predictor, typed)
    assert word in words(burstlm.Predictor(all_words=True), typed)


def test_a_name_is_not_taken_for_a_slip_of_a_word_that_is_never_offered(predictor):
    assert "Shitu" in words(predictor, "I met Shitu. I like Shit")


def test_a_later_capital_asks_for_no_first_one(predictor):
    offered = words(predictor, "my new iP")
    assert "iPhone" in offered and not any(word.istitle() and word != "IP" for word in offered)


def test_an_address_is_not_taken_for_a_slip(predictor):
    assert words(predictor, "ann@exa") == []


@pytest.mark.parametrize(
    ("text", "space"),
    [(text, " ") for text in ("Hi 😀", "Hi ❤️", "Hi 👍🏽", "है।", "حق؟", "„ja“", '"go"')]
    + [(text, "") for text in ("say “", 'say ("', 'say—"', "¿")],
)
def test_a_word_gets_a_space_after_a_closing_mark_or_an_emoji(predictor, text, space):
    best = predictor.suggest(text)[0]
    assert best.apply(text) == f"{text}{space}{best.word} "


def test_a_name_is_completed_after_a_long_elision(predictor):
    assert words(predictor, "Voici Maëlys, puisqu'Mae")[0] == "Maëlys"
