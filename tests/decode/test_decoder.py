import itertools
import math
import random

import numpy as np
import pytest
from pytest import approx

import burstlm
from burstlm.decode.decoder import Beam, Decoder, Option
from burstlm.text.markers import END, UNKNOWN

WORDS = list("abcde")
WHOLE = Beam(10_000, math.inf)


def trained(order):
    draw = random.Random(order)
    lines = [" ".join(draw.choices(WORDS, [9, 5, 3, 2, 1], k=6)) for _ in range(40)]
    return burstlm.train(["\n".join(lines)], order=order, tokens="whitespace", static=True)


def option(model, text, channel=0.0, span=1):
    return Option(text, tuple(map(model.parts.vocabulary.find, text.split())), channel, (), span)


def every_path(lattice, position=0):
    if position == len(lattice):
        yield ()
    for first in itertools.chain(*lattice[position : position + 1]):
        yield from ((first, *rest) for rest in every_path(lattice, position + first.span))


@pytest.mark.parametrize("order", [1, 2, 4])
def test_the_best_path_is_the_best_of_all(order):
    model, draw = trained(order), random.Random(0)

    def any_option(span):
        words = draw.choices(WORDS, k=draw.randrange(3))
        return option(model, " ".join(words), -draw.random(), span)

    def score(path):
        sentence = " ".join(each.text for each in path)
        return 0.7 * model.score(sentence) + sum(each.channel for each in path)

    for _ in range(20):
        lattice = [[any_option(span) for span in (1, 1, 1, 2)] for _ in range(3)]
        lattice += [[any_option(1)], [Option("", (END,))]]
        found = Decoder(model).best(lattice, WHOLE, weight=0.7)
        assert found.score == approx(max(map(score, every_path(lattice))), abs=1e-4)
        assert found.score == approx(score(found.options), abs=1e-4)


def test_a_beam_as_wide_as_the_contexts_loses_nothing():
    model, draw = trained(2), random.Random(0)
    for _ in range(20):
        lattice = [[option(model, w, -draw.random()) for w in WORDS * 3] for _ in range(4)]
        exact, narrow = (Decoder(model).best(lattice, b) for b in (WHOLE, Beam(5, math.inf)))
        assert narrow == exact


def test_a_longer_span_is_not_pruned_against_a_shorter_one():
    model = trained(2)
    whole = option(model, "e", -5, span=2)
    lattice = [[option(model, "a"), whole], [option(model, "b", -20)]]
    assert Decoder(model).best(lattice, Beam(4, 1.0)).options == (whole,)


def test_an_extra_adds_to_a_word_but_replaces_the_unknown():
    model = trained(2)
    (word,), plain = option(model, "a").tokens, 10 ** model.score_tokens("a")[0].log10
    options = [Option("", (token,), 0, (0.001,)) for token in (word, UNKNOWN)]
    assert 10 ** Decoder(model).scores(options) == approx([plain + 0.001, 0.001], rel=1e-5)


def test_after_a_document_the_adaptive_model_scores():
    model = trained(3).adapted()
    document = (*option(model, "e d e d e d e d").tokens, END)
    rivals = [option(model, "a b"), option(model, "e d"), option(model, "e a")]
    decoder = Decoder(model)
    assert decoder.best([rivals], WHOLE).options[0].text == "a b"
    decoder.accept(document)
    expected = np.zeros(3)
    for place, rival in enumerate(rivals):
        for size, token in enumerate(rival.tokens):
            reader = model.adaptive.reader()
            reader.extend([*document, *rival.tokens[:size]])
            expected[place] += math.log10(reader.probability(token, boost=False))
    assert decoder.scores(rivals) == approx(expected, abs=1e-5)
    assert decoder.best([rivals], WHOLE).score == approx(expected.max(), abs=1e-5)
    assert expected[1] > Decoder(model).scores(rivals)[1]
