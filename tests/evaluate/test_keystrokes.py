import random

import pytest
from pytest import approx

import burstlm
from burstlm import BurstlmError, Conventions, Language, Predictor
from burstlm.evaluate.keystrokes import type_documents
from burstlm.evaluate.keystrokes_baseline import SimplePredictor
from burstlm.evaluate.keystrokes_rules import steps_of


def plain_count(suggest, documents, window):
    """Keys pressed, by the letter of the protocol."""
    pressed = 0
    for document in documents:
        text = ""
        for line in document.splitlines():
            for word in line.split():
                offered = [
                    typed
                    for typed in range(len(word))
                    if word in [each.lower() for each in suggest(text + word[:typed], window)]
                ]
                pressed += min(offered, default=len(word)) + 1
                text += word + " "
            text = text[:-1] + "\n"
    return pressed


def random_documents(rng, count):
    def line():
        return " ".join("".join(rng.choices("abc", k=rng.randint(1, 5))) for _ in range(6))

    return ["\n".join(line() for _ in range(3)) + "\n" for _ in range(count)]


@pytest.mark.parametrize("tokens", ["whitespace", "text"])
@pytest.mark.parametrize("skip_passed", [False, True])
def test_lower_case_words_agree_with_a_plain_count(tokens, skip_passed, tmp_path):
    rng = random.Random(0)
    model = burstlm.train(random_documents(rng, 8), order=3, tokens=tokens, static=True)
    language = Language(model, words=" ".join(random_documents(rng, 5)).split())
    documents, predictor = random_documents(rng, 3), Predictor(language)
    (tmp_path / "test.txt").write_text("\n".join(documents))
    result = burstlm.keystrokes(predictor, tmp_path / "test.txt", skip_passed=skip_passed)

    def suggest(text, k):
        return [each.word for each in predictor.suggest(text, k, skip_passed=skip_passed)]

    assert result.unaided_keys == sum(map(len, documents))
    assert result.pressed_keys == {k: plain_count(suggest, documents, k) for k in range(1, 11)}
    simple = plain_count(SimplePredictor(language).suggest, documents, 3)
    assert result.baseline[3] == approx(100 * (1 - simple / result.unaided_keys))


@pytest.mark.parametrize(
    ("settings", "unaided", "pressed"),
    [
        # H i , _ A n n _ s a i d . \n: 14 characters. "hi", "Ann" and "said" are always offered.
        ({"punctuation": "attached"}, 14, 4 + 1 + 6),
        ({"punctuation": "typed"}, 14, 3 + 1 + 3),
        ({"punctuation": "dropped"}, 12, 3),
        ({"punctuation": "dropped", "capitals": "matched"}, 12, 3 + 1 + 1),
        ({"punctuation": "dropped", "capitals": "shifted"}, 14, 4 + 1 + 1),
        ({"punctuation": "dropped", "line_ends": "key"}, 12, 4),
        ({"punctuation": "dropped", "line_ends": "free"}, 11, 3),
        ({"punctuation": "dropped", "mode": "completion"}, 12, 6),
        ({"punctuation": "dropped", "mode": "completion", "capitals": "shifted"}, 14, 4 + 3 + 2),
    ],
)
def test_each_convention(settings, unaided, pressed):
    rules = Conventions(**settings)
    steps = steps_of(["Hi,  Ann said.", ""], rules)
    assert sum(step.unaided for step in steps) == unaided
    assert type_documents(lambda text, k: ["hi", "Ann", "said"], [steps], [3], rules) == {
        3: pressed
    }


def test_limits():
    model = burstlm.train(["red kite"], order=2, tokens="whitespace", static=True)
    result = burstlm.keystrokes(model, ["red heron red heron\n"], windows=[2])
    limits = result.theoretical_limit, result.document_limit, result.vocabulary_limit
    assert limits == approx([100 * (1 - keys / 20) for keys in (4, 9, 14)])


def test_the_baseline_fills_its_list_tier_by_tier():
    text = "a b tri\n" + "x b tbi\n" * 5 + "".join(f"{w} tuni\n" for w in "cdefghij")
    model = burstlm.train([text], order=4, tokens="whitespace", static=True)
    simple = SimplePredictor(Language(model, words=["tlist", "tcache"]))
    assert simple.suggest("tcache tcache\na b t", 9) == ["tri", "tbi", "tuni", "tcache", "tlist"]


def test_bad_settings_are_explained():
    model = burstlm.train(["red kite"], order=2, static=True)
    with pytest.raises(BurstlmError, match="ignored, matched, shifted"):
        Conventions(capitals="two")
    with pytest.raises(BurstlmError, match="sizes of 1 to"):
        burstlm.keystrokes(model, ["red\n"], windows=[0])
    with pytest.raises(BurstlmError, match="no words"):
        burstlm.keystrokes(model, ["...\n"])
