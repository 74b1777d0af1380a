import pytest

import burstlm

PROSE = """I want to go home. I want to go out. I want some water. What do you want?
Come with me. Stay with me. She will go with us. We walked in the wind.
I don't know. I'm done. It is the best. It's the end. The man made a map.
We may go to London on Monday. Then they saw Mary there. I think that is all.
Il fait beau cet été. We use python and paper. I call my mother, and she calls me.
"""
# Discounts estimated from so little text would take all of a count of three.
SMOOTHING = burstlm.Smoothing(discounts=0.5)


@pytest.fixture(scope="session")
def prose():
    return PROSE


@pytest.fixture(scope="session")
def cased():
    return burstlm.train([PROSE], order=3, smoothing=SMOOTHING, static=True)


@pytest.fixture(scope="session")
def spaced():
    """Lower-case words, a sentence a line, as most ARPA files have."""
    sentences = burstlm.Tokenizer("text", lowercase=True, punctuation=False).sentences(PROSE)
    text = "\n".join(map(" ".join, sentences))
    return burstlm.train([text], order=3, tokens="whitespace", smoothing=SMOOTHING, static=True)


@pytest.fixture(scope="session")
def adaptive(cased):
    return cased.adapted()


@pytest.fixture(params=["cased", "spaced", "adaptive"])
def model(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def predictor(model):
    with burstlm.Predictor(model) as opened:
        yield opened
