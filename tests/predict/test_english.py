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
