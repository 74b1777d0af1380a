"""`suggest` is a function of the text, however the text came to be."""

import random
from concurrent.futures import ThreadPoolExecutor

from pytest import approx

from burstlm import Predictor
from burstlm.predict.document import WINDOW

EXTRAS = [
    "Zorblat",
    "zorblat",
    "quokka",
    "U.S.",
    '"Go!"',
    "wiht",
    "…",
    "\n",
    "12.",
    "OK",
    "😀",
    "Mr.",
]


def assert_same(offered, expected):
    assert [each._replace(probability=0) for each in offered] == [
        each._replace(probability=0) for each in expected
    ]
    assert [each.probability for each in offered] == approx(
        [each.probability for each in expected], rel=1e-4
    )


def random_text(rng, prose, size):
    return " ".join(rng.choices(prose.split() + 3 * EXTRAS, k=size))


def edited(rng, prose, text):
    place = rng.randrange(len(text) + 1)
    return rng.choice(
        [
            text + rng.choice("wWtzZ .,'\n"),
            text + " " + random_text(rng, prose, rng.randrange(1, 4)),
            text[:-1],
            text[: -rng.randrange(1, 30)],
            text[:place] + rng.choice([*EXTRAS, " ", "x"]) + text[place:],
            text[:place] + text[place + 3 :],
        ]
    )


def test_edits_give_what_a_fresh_predictor_gives(model, prose):
    rng, typist, text = random.Random(0), Predictor(model), ""
    typist.learn("I call zorblat and Wilbur")
    for _ in range(250):
        text = edited(rng, prose, text)
        assert_same(typist.suggest(text), Predictor(model, typist.profile).suggest(text))


def test_so_do_edits_to_a_text_far_longer_than_the_window(model, prose):
    rng, typist = random.Random(1), Predictor(model)
    text = random_text(rng, prose, 3 * WINDOW)
    changes = [
        *[lambda text: edited(rng, prose, text)] * 4,
        lambda text: "Early words. " + text,
        lambda text: text[50:],
        lambda text: text[:-6000],
        lambda text: text + random_text(rng, prose, 2 * WINDOW) + " ",
        lambda text: text[:500],
    ]
    typist.suggest(text)
    for change in changes:
        text = change(text)
        assert_same(typist.suggest(text), Predictor(model).suggest(text))


def test_an_app_may_send_only_the_end_of_a_long_text(cased, prose):
    text, typist = random_text(random.Random(3), prose, 3 * WINDOW), Predictor(cased)
    size = len(text) - 30
    for stop in size // 3, 2 * size // 3, *range(size, len(text)):
        offered = typist.suggest(text[:stop][-size:])
    assert typist._typist._document._start > 0  # It is not all read at each key.
    whole = Predictor(cased).suggest(text[:stop])
    assert [each.word for each in offered] == [each.word for each in whole]


def test_a_word_leaves_with_the_window(predictor):
    assert predictor.suggest("a quokka " + "go " * (WINDOW - 2) + "qu")[0].word == "quokka"
    assert predictor.suggest("a quokka " + "go " * (WINDOW + 2) + "qu") == []


def test_typists_share_a_model_and_no_text(model):
    one, other = Predictor(model), Predictor(model)
    assert one.language is other.language
    one.learn("the plumbago")
    assert one.suggest("a quokka and a qu") and one.suggest("plu")
    assert other.suggest("a qu") == other.suggest("plu") == []


def test_threads_can_share_a_predictor(adaptive, prose):
    rng, shared = random.Random(2), Predictor(adaptive)
    texts = [random_text(rng, prose, 20) + rng.choice([" ", " w"]) for _ in range(60)]
    expected = [shared.suggest(text) for text in texts]
    with ThreadPoolExecutor(4) as pool:
        for offered, wanted in zip(pool.map(shared.suggest, texts), expected, strict=True):
            assert_same(offered, wanted)
